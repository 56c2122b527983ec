package warehouse

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	maxNameLength = 128
	// Folding can lengthen a name, and two folded names must fit in one database key.
	maxKeyBytes   = 768
	maxTextLength = 500
	// No name may hold a control character, so one can join the parts of a key.
	keySeparator = "\x1f"
)

// Name names a SKU, alias, warehouse, channel or sale. Names match regardless of surrounding space, letter case
// and Unicode normal form. Stored rows always hold a name as it was first spelt, so those compare with ==.
type Name string

// Key returns the form in which names are matched.
func (n Name) Key() string {
	key := n.appendKey(make([]byte, 0, usualKeyBytes))
	if string(key) == string(n) {
		return string(n)
	}
	return string(key)
}

// Rules make keys all the time, so one of this length is built on the stack, in one pass.
const usualKeyBytes = 96

func (n Name) appendKey(key []byte) []byte {
	text, start := string(n.trimmed()), len(key)
	key = append(key, text...)
	for i := start; i < len(key); i++ {
		if letter := key[i]; letter >= utf8.RuneSelf {
			return append(key[:start], norm.NFC.String(cases.Fold().String(norm.NFD.String(text)))...)
		} else if 'A' <= letter && letter <= 'Z' {
			key[i] += 'a' - 'A'
		}
	}
	return key
}

func pairKey(first, second Name) string {
	return string(second.appendKey(append(first.appendKey(make([]byte, 0, usualKeyBytes)), keySeparator...)))
}

func (n Name) trimmed() Name { return Name(strings.TrimSpace(string(n))) }

// Check refuses a name that is empty, too long or unprintable.
func (n Name) Check(field string) error {
	if err := ID(n).Check(field); err != nil {
		return err
	}
	if len(n) > maxNameLength && len(n.Key()) > maxKeyBytes {
		return Refuse(Invalid, "%s is longer than %d bytes once normalized: shorten it", field, maxKeyBytes)
	}
	return nil
}

// ID is chosen by a caller for a reservation, inbound, request or buyer. IDs are trimmed and otherwise exact.
type ID string

// Key returns the form in which ids are matched.
func (id ID) Key() string { return strings.TrimSpace(string(id)) }

func (id ID) trimmed() ID { return ID(id.Key()) }

// Check refuses an id that is empty, too long or unprintable.
func (id ID) Check(field string) error {
	text := id.Key()
	switch length := utf8.RuneCountInString(text); {
	case length == 0:
		return Refuse(Invalid, "%s is required", field)
	case length > maxNameLength:
		return Refuse(Invalid, "%s has %d characters: use at most %d", field, length, maxNameLength)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return Refuse(Invalid, "%s %q holds a control character or is not UTF-8: use printable text", field, text)
	}
	return nil
}

// checkOptional checks a name or id only if one was given.
func checkOptional[T interface {
	~string
	Check(field string) error
}](field string, value T) error {
	if value == "" {
		return nil
	}
	return value.Check(field)
}

func checkText(field, text string) error {
	if length := utf8.RuneCountInString(text); length > maxTextLength {
		return Refuse(Invalid, "%s has %d characters: use at most %d", field, length, maxTextLength)
	}
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return Refuse(Invalid, "%s holds a NUL character or is not UTF-8: use printable text", field)
	}
	return nil
}

// letterCode returns a country or currency code in capitals. It may be empty.
func letterCode(field, code, example string) (string, error) {
	code = strings.ToUpper(strings.TrimSpace(code))
	notLetter := func(r rune) bool { return r < 'A' || r > 'Z' }
	if code != "" && (len(code) != len(example) || strings.ContainsFunc(code, notLetter)) {
		return "", Refuse(Invalid, "%s is %.20q: use a code of %d letters, such as %s", field, code, len(example), example)
	}
	return code, nil
}

// checkOneOf refuses a word that is not among the choices.
func checkOneOf[W ~string](field string, word W, choices ...W) error {
	for _, choice := range choices {
		if word == choice {
			return nil
		}
	}
	return Refuse(Invalid, "%s is %q: use one of %v", field, word, choices)
}
