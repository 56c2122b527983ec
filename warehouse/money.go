package warehouse

import (
	"regexp"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	moneyPlaces = 4
	// A rate such as rupiah to yuan has no digit in its first three places.
	ratePlaces = 10
)

// No exponent, so that a few characters cannot stand for an enormous number.
var decimalText = regexp.MustCompile(`^-?[0-9]{1,15}(\.[0-9]{1,30})?$`)

// Money is an exact decimal amount as text, such as "12.50". Empty means unknown.
type Money string

// MoneyOf writes an amount in the form that is stored and shown: two decimal places, or more if it needs them.
func MoneyOf(amount decimal.Decimal) Money {
	if amount.Equal(amount.Round(2)) {
		return Money(amount.StringFixed(2))
	}
	return Money(amount.String())
}

// Decimal returns the amount for arithmetic. An unknown amount is zero.
func (m Money) Decimal() decimal.Decimal {
	if m == "" {
		return decimal.Decimal{}
	}
	amount, _ := decimal.NewFromString(string(m))
	return amount
}

// plus and minus skip the allocations of adding zero, which most figures of most entries are.
func plus(a, b decimal.Decimal) decimal.Decimal {
	switch {
	case b.IsZero():
		return a
	case a.IsZero():
		return b
	}
	return a.Add(b)
}

func minus(a, b decimal.Decimal) decimal.Decimal {
	if b.IsZero() {
		return a
	}
	return plus(a, b.Neg())
}

// signed checks a caller's amount and returns it in stored form. Unknown stays unknown.
func (m Money) signed(field string, places int32) (Money, error) {
	text := Money(strings.TrimSpace(string(m)))
	if text == "" {
		return "", nil
	}
	if !decimalText.MatchString(string(text)) {
		return "", Refuse(Invalid, `%s is %.50q: use a decimal of up to 15 digits before the point, such as "12.50"`, field, text)
	}
	amount := text.Decimal()
	if !amount.Equal(amount.Truncate(places)) {
		return "", Refuse(Invalid, "%s is %s: use at most %d decimal places", field, text, places)
	}
	return MoneyOf(amount), nil
}

// Checked returns a caller's amount in stored form, or refuses one that is malformed or negative.
func (m Money) Checked(field string) (Money, error) {
	amount, err := m.signed(field, moneyPlaces)
	if strings.HasPrefix(string(amount), "-") {
		return "", Refuse(Invalid, "%s is %s: it cannot be negative", field, amount)
	}
	return amount, err
}

// times returns the amount multiplied by factor, rounded to the books' precision.
func (m Money) times(factor decimal.Decimal) Money {
	if m == "" {
		return ""
	}
	return MoneyOf(m.Decimal().Mul(factor).Round(moneyPlaces))
}

// per returns the amount divided among units, rounded to the books' precision.
func (m Money) per(units int64) Money {
	if m == "" || units == 1 {
		return m
	}
	return MoneyOf(m.Decimal().DivRound(decimal.NewFromInt(units), moneyPlaces))
}

// exchange checks a currency and its rate to the books' currency, and fills in their defaults.
func (tx *Tx) exchange(currency string, rate Money) (string, Money, error) {
	currency, err := letterCode("currency", currency, "USD")
	if err != nil {
		return "", "", err
	}
	if rate, err = rate.signed("rate", ratePlaces); err != nil {
		return "", "", err
	}
	const one Money = "1.00"
	switch books := tx.shop().Currency; {
	case currency == "" || currency == books:
		if rate != "" && rate != one {
			return "", "", Refuse(Invalid, "rate is %s, but the amounts are in the books' own %s: name their currency or leave rate out", rate, books)
		}
		return books, one, nil
	case !rate.Decimal().IsPositive():
		return "", "", Refuse(Invalid, "rate is required for currency %s: give the %s that one %[1]s costs, above zero", currency, books)
	}
	return currency, rate, nil
}
