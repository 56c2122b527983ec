package barcode

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// family describes the application identifiers whose first two digits lie in a range. Those two
// digits are enough to split an element string, even at an identifier that has no rule here.
type family struct {
	first, last      string
	identifierLength int
	// valueLength is 0 where the value runs to the next separator.
	valueLength int
}

var families = []family{
	{"00", "00", 2, ssccLength},
	{"01", "03", 2, gtinLength},
	{"10", "10", 2, 0},
	{"11", "19", 2, 6},
	{"20", "20", 2, 2},
	{"21", "22", 2, 0},
	{"23", "25", 3, 0},
	{"30", "30", 2, 0},
	{"31", "36", 4, 6},
	{"37", "37", 2, 0},
	{"39", "39", 4, 0},
	{"40", "40", 3, 0},
	{"41", "41", 3, 13},
	{"42", "42", 3, 0},
	{"43", "43", 4, 0},
	{"70", "70", 4, 0},
	{"71", "71", 3, 0},
	{"72", "72", 4, 0},
	{"80", "82", 4, 0},
	{"90", "99", 2, 0},
}

// rules hold what a value must satisfy beyond its family's length.
var rules = map[string]func(value string) error{
	"00":  verifyCheckDigit, // SSCC
	"01":  verifyCheckDigit, // GTIN
	"02":  verifyCheckDigit, // GTIN of the contents
	"10":  atMost(20),       // lot
	"11":  verifyDate,       // production
	"12":  verifyDate,       // payment due
	"13":  verifyDate,       // packaging
	"15":  verifyDate,       // best before
	"16":  verifyDate,       // sell by
	"17":  verifyDate,       // expiry
	"21":  atMost(20),       // serial number
	"22":  atMost(20),       // variant
	"30":  verifyCount,      // items in a variable-measure item
	"37":  verifyCount,      // items contained
	"240": atMost(30),       // the maker's own code
	"241": atMost(30),       // the customer's part number
	"400": atMost(30),       // the customer's order number
}

// familyAt finds the family of the identifier that text starts with.
func familyAt(text string) (family, bool) {
	for _, family := range families {
		if len(text) >= family.identifierLength && family.first <= text[:2] && text[:2] <= family.last {
			return family, isDigits(text[:family.identifierLength])
		}
	}
	return family{}, false
}

func isIdentifier(text string) bool {
	family, ok := familyAt(text)
	return ok && len(text) == family.identifierLength
}

type element struct{ identifier, value string }

func (e element) verify() error {
	family, _ := familyAt(e.identifier)
	switch {
	case !isIdentifier(e.identifier):
		return fmt.Errorf("(%s) is not a GS1 application identifier", e.identifier)
	case e.value == "":
		return fmt.Errorf("(%s) has no value", e.identifier)
	case family.valueLength > 0 && (len(e.value) != family.valueLength || !isDigits(e.value)):
		return fmt.Errorf("(%s) takes %d digits, not %q", e.identifier, family.valueLength, e.value)
	case strings.ContainsFunc(e.value, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fmt.Errorf("(%s) takes ASCII letters, digits and punctuation, not %q", e.identifier, e.value)
	}
	if rule, ok := rules[e.identifier]; ok {
		if err := rule(e.value); err != nil {
			return fmt.Errorf("(%s): %w", e.identifier, err)
		}
	}
	return nil
}

func atMost(limit int) func(string) error {
	return func(value string) error {
		if len(value) > limit {
			return fmt.Errorf("%q is longer than %d characters; %w", value, limit, errSeparatorLost)
		}
		return nil
	}
}

var errSeparatorLost = errors.New("check that the scanner sends the GS separator")

func verifyCount(value string) error {
	if len(value) > 8 || !isDigits(value) {
		return fmt.Errorf("%q is not a count of at most 8 digits; %w", value, errSeparatorLost)
	}
	if strings.Trim(value, "0") == "" {
		return errors.New("the count is 0")
	}
	return nil
}

func verifyDate(value string) error {
	layout, date := "060102", value
	if month, noDay := strings.CutSuffix(value, "00"); noDay {
		layout, date = "0601", month
	}
	if _, err := time.Parse(layout, date); err != nil {
		return fmt.Errorf("%s is not a date as YYMMDD", value)
	}
	return nil
}
