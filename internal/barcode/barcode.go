// Package barcode reads what warehouse scanners send: GTINs of every length, GS1 element
// strings, GS1 Digital Links and plain text, with or without a symbology prefix.
package barcode

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// maxLength is above the 7,089 digits of the largest QR code.
const maxLength = 8192

// ErrMalformed marks a scan that has the shape of a GS1 code but breaks its rules.
var ErrMalformed = errors.New("malformed barcode")

// Code is one scan. For anything but a GS1 code, only Text is set.
type Code struct {
	// Text is the scan without its symbology prefix and surrounding white space.
	Text string
	// GTIN names the trade item, padded to 14 digits.
	GTIN string
	// Spellings are the ways a catalogue may have written the GTIN: with 14, 13, 12 and 8
	// digits and as UPC-E, where each applies. Eight digits that are valid both as UPC-E and
	// as EAN-8 give the spellings of both, in that order.
	Spellings []string
	// SSCC names the carton or pallet.
	SSCC string
	// Count is how many of the trade item the label states (AI 37, else 30), or 0.
	Count int64
	// Fields holds the values of an element string or Digital Link by application identifier
	// (AI), as they were sent: "10" is the lot and "17" the expiry as YYMMDD.
	Fields map[string]string
}

var symbologyPrefix = regexp.MustCompile(`^\][A-Za-z][0-9A-Za-z]`)

// Parse reads one scan. Text is set even beside an error, which wraps [ErrMalformed]: a seller's
// own code may look like a broken GS1 one, so look Text up before reporting the error.
func Parse(scan string) (Code, error) {
	scan = strings.TrimSpace(scan)
	prefix := symbologyPrefix.FindString(scan)
	text := strings.TrimSpace(scan[len(prefix):])
	code, err := parse(prefix, text)
	if err != nil {
		return Code{Text: text}, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	code.Text = text
	return code, nil
}

func parse(prefix, text string) (Code, error) {
	if text == "" {
		return Code{}, errors.New("it is empty")
	}
	if len(text) > maxLength {
		return Code{}, fmt.Errorf("it has %d bytes, and the limit is %d", len(text), maxLength)
	}
	switch prefix {
	case "]C1", "]d2", "]Q3", "]e0": // GS1-128, DataMatrix, QR and DataBar
		return fromElements(splitRaw(text))
	case "]E0": // EAN-13, UPC-A and UPC-E
		return fromGTIN(text)
	case "]E4":
		return fromEAN8(text)
	}
	// Most scanners send no prefix, so the shape has to tell.
	switch {
	case isDigits(text) && isGTINLength(len(text)):
		return fromGTIN(text)
	case isDigits(text) && len(text) == ssccLength && verifyCheckDigit(text) == nil:
		return Code{SSCC: text}, nil
	case bracketedStart.MatchString(text):
		return fromElements(splitBracketed(text))
	case linkStart.MatchString(text):
		return fromElements(splitLink(text))
	case rawStart.MatchString(text), strings.Contains(text, separator):
		return fromElements(splitRaw(text))
	}
	return Code{}, nil
}

func fromElements(elements []element, err error) (Code, error) {
	if err != nil || len(elements) == 0 {
		return Code{}, err
	}
	fields := make(map[string]string, len(elements))
	for _, element := range elements {
		if err := element.verify(); err != nil {
			return Code{}, err
		}
		if earlier, repeated := fields[element.identifier]; repeated && earlier != element.value {
			return Code{}, fmt.Errorf("(%s) is both %q and %q", element.identifier, earlier, element.value)
		}
		fields[element.identifier] = element.value
	}

	code := Code{Fields: fields, SSCC: fields["00"], GTIN: fields["01"]}
	count, counted := fields["37"]
	// (37) counts the contents, so it must not multiply the case that holds them.
	if contents := fields["02"]; contents != "" && (counted || code.GTIN == "") {
		code.GTIN = contents
	}
	if code.GTIN != "" {
		code.Spellings = spellings(code.GTIN)
	}
	if !counted {
		count, counted = fields["30"]
	}
	if counted {
		code.Count, err = strconv.ParseInt(count, 10, 64)
	}
	return code, err
}

func isDigits(text string) bool {
	return text != "" && strings.Trim(text, "0123456789") == ""
}
