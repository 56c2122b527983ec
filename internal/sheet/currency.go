package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"
)

var currencyMark = regexp.MustCompile(`(?:US|HK|NT|AU|CA|NZ|CN|JP|[ACRS])?\p{Sc}|[美欧日港]?元|円|美金|港币|英镑|人民币|CNY|RMB|USD|EUR|GBP|JPY|HKD|CAD|AUD|CHF`)

// localMarks are those that Unicode's tables do not give.
var localMarks = map[string][]string{
	"CNY": {"元", "RMB", "人民币"}, "USD": {"美元", "美金"}, "EUR": {"欧元"}, "GBP": {"英镑"}, "JPY": {"円", "日元"},
	"HKD": {"元", "港元", "港币"}, "TWD": {"元"}, "AUD": {"AU$"}, "CAD": {"C$"}, "SGD": {"S$"},
}

// CurrencyIn returns the first sign or name of a currency in a cell, or "".
func CurrencyIn(cell string) string {
	if strings.Trim(cell, "0123456789.,") == "" {
		return ""
	}
	return currencyMark.FindString(norm.NFKC.String(cell))
}

var (
	codeInBrackets = regexp.MustCompile(`[(（\[]([A-Z]{3})[)）\]]`)
	longWord       = regexp.MustCompile(`\p{Latin}{4,}`)
)

// CurrencyInHeading is CurrencyIn for words, of which "audited" is no AUD. It also takes any ISO code in brackets.
func CurrencyInHeading(heading string) string {
	if found := codeInBrackets.FindStringSubmatch(heading); found != nil {
		if _, err := currency.ParseISO(found[1]); err == nil {
			return found[1]
		}
	}
	return CurrencyIn(strings.ToUpper(longWord.ReplaceAllString(heading, " ")))
}

// MayMean says whether a mark from CurrencyIn can stand for the currency with an ISO code, as $ can for many.
func MayMean(mark, code string) bool {
	if mark == code || slices.Contains(localMarks[code], mark) {
		return true
	}
	unit, err := currency.ParseISO(code)
	return err == nil && (mark == fmt.Sprint(currency.NarrowSymbol(unit)) || mark == fmt.Sprint(currency.Symbol(unit)))
}
