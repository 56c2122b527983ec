package barcode

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// separator is how a scanner sends the FNC1 that ends a value of variable length.
const separator = "\x1d"

var (
	rawStart       = regexp.MustCompile(`^(00\d{18}|0[12]\d{14})`)
	bracketedStart = regexp.MustCompile(`^\(\d{2,4}\)`)
	bracketed      = regexp.MustCompile(`\(\d{2,4}\)`)
	linkStart      = regexp.MustCompile(`(?i)^https?://`)
)

// splitRaw splits an element string as a barcode holds it. It never guesses where a lost
// separator stood.
func splitRaw(text string) ([]element, error) {
	if bracketedStart.MatchString(text) { // Some scanners add the brackets and keep the prefix.
		return splitBracketed(text)
	}
	var elements []element
	for run := range strings.SplitSeq(text, separator) {
		for run != "" {
			family, ok := familyAt(run)
			if !ok {
				return nil, fmt.Errorf("%q does not start with a GS1 application identifier", run)
			}
			end := len(run)
			if family.valueLength > 0 {
				end = min(end, family.identifierLength+family.valueLength)
			}
			elements = append(elements, element{run[:family.identifierLength], run[family.identifierLength:end]})
			run = run[end:]
		}
	}
	if len(elements) == 0 {
		return nil, errors.New("it holds only separators")
	}
	return elements, nil
}

// splitBracketed splits the form printed under a barcode, such as "(01) 0952… (10) A1".
func splitBracketed(text string) ([]element, error) {
	text = strings.NewReplacer(" ", "", separator, "").Replace(text)
	identifiers := bracketed.FindAllString(text, -1)
	values := bracketed.Split(text, -1)[1:]
	elements := make([]element, len(identifiers))
	for index, identifier := range identifiers {
		elements[index] = element{strings.Trim(identifier, "()"), values[index]}
	}
	return elements, nil
}

// splitLink reads a GS1 Digital Link. Any other URL has no elements.
func splitLink(text string) ([]element, error) {
	text, _, _ = strings.Cut(text, "#")
	address, query, _ := strings.Cut(text, "?")
	elements := pathElements(strings.Split(strings.TrimSuffix(address, "/"), "/")[2:])
	if elements == nil {
		return nil, nil
	}
	if strings.HasSuffix(address, "/") {
		return nil, errors.New("the path of a Digital Link must not end with a slash")
	}
	for parameter := range strings.SplitSeq(query, "&") {
		if name, value, _ := strings.Cut(parameter, "="); isDigits(name) {
			elements = append(elements, element{name, value})
		}
	}
	for index, escaped := range elements {
		value, err := url.PathUnescape(escaped.value)
		if err != nil {
			return nil, fmt.Errorf("(%s): %w", escaped.identifier, err)
		}
		if escaped.identifier == "01" && isGTINLength(len(value)) {
			value = pad(value)
		}
		elements[index].value = value
	}
	return elements, nil
}

// pathElements reads identifier and value pairs from the right, as far as the GTIN or SSCC.
// The first segment is the host.
func pathElements(segments []string) []element {
	var elements []element
	for index := len(segments) - 2; index > 0 && isIdentifier(segments[index]); index -= 2 {
		identifier, value := segments[index], segments[index+1]
		elements = append(elements, element{identifier, value})
		if (identifier == "00" || identifier == "01") && isDigits(value) {
			return elements
		}
	}
	return nil
}
