package console

import (
	"math/big"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
)

type tone string

const (
	good    tone = "good"
	bad     tone = "bad"
	warning tone = "warning"
	notice  tone = "notice"
	faint   tone = "faint"
	strong  tone = "strong"
)

// tones colours the values of enums. The others are grey.
var tones = map[string]tone{
	"SHIPPED": good, "RECEIVED": good, "APPLIED": good, "PASSED": good, "DELIVERED": good, "RESOLVED": good, "SUCCESS": good, "SUBMITTED": good,
	"COMMITTED": notice, "OPEN": notice, "PENDING": notice, "PROCESSING": notice,
	"HELD": warning, "UNMATCHED": warning, "RETRYING": warning, "MANUAL_REVIEW": warning, "NOTICE": warning,
	"REFUSED": bad, "FAILED": bad, "P0": bad,
}

// cell is one value, in a table or elsewhere. Label is translated, and Text is not.
type cell struct {
	Label          phrase
	Text, Detail   string
	Link, Tip      string
	Tone           tone
	Number, Badge  bool
	Button, Unwrap bool
	Meter          *meter
	Marks          []cell
	Forms          []form
}

type meter struct{ Value, Max float64 }

type table struct {
	Columns []column
	Rows    [][]cell
	Empty   phrase
	// First and Next lead to other pages of the list.
	First, Next string
}

type column struct {
	Label phrase
	// Name heads a column that is named by the user.
	Name   string
	Detail phrase
	Number bool
}

// tableOf makes a row of each item. Columns of numbers are aligned as their first cell is.
func tableOf[T any](items []T, empty phrase, labels []phrase, row func(T) []cell) *table {
	t := &table{Rows: each(items, row), Empty: empty}
	for i, label := range labels {
		t.Columns = append(t.Columns, column{Label: label, Number: len(items) > 0 && t.Rows[0][i].Number})
	}
	return t
}

// without drops a column that the page makes needless.
func (t *table) without(label phrase) *table {
	i := slices.IndexFunc(t.Columns, func(c column) bool { return c.Label == label })
	t.Columns, t.Rows = slices.Delete(t.Columns, i, i+1), each(t.Rows, func(row []cell) []cell { return slices.Delete(row, i, i+1) })
	return t
}

// paged adds the links to the other pages of a list.
func (v *visit) paged(t *table, nextToken string) *table {
	if v.query("page") != "" {
		t.First = v.here()
	}
	if nextToken != "" {
		t.Next = v.here("page", nextToken)
	}
	return t
}

func text(value string) cell { return cell{Text: value} }

// heading names a row that has no page of its own.
func heading(value string) cell { return cell{Text: value, Tone: strong} }

func link(name, id string) cell { return cell{Text: id, Link: address(name, "id", id), Unwrap: true} }

func button(label phrase, to string) cell { return cell{Label: label, Link: to, Button: true} }

func mark(label phrase, t tone) cell { return cell{Label: label, Tone: t, Badge: true} }

func (c cell) over(detail string) cell {
	c.Detail = detail
	return c
}

func (c cell) toned(t tone, when bool) cell {
	if when {
		c.Tone = t
	}
	return c
}

func number[N int | int32 | int64](n N) cell {
	return cell{Text: printer.Sprintf("%d", n), Number: true}.toned(faint, n == 0).toned(bad, n < 0)
}

func change[N int | int32 | int64](n N) cell {
	if n <= 0 {
		return number(n)
	}
	return cell{Text: printer.Sprintf("%+d", n), Number: true, Tone: good}
}

func share[N int32 | int64](part, whole N) cell {
	return cell{Text: printer.Sprintf("%d / %d", part, whole), Unwrap: true, Meter: &meter{float64(part), float64(whole)}}
}

// money shows a decimal as it came, with at least two places and its digits grouped.
func money(amount string) cell { return moneyTo(2, amount) }

// moneyTo is money with at least some number of places. It never rounds.
func moneyTo(places int, amount string) cell {
	whole, fraction, _ := strings.Cut(amount, ".")
	if amount == "" {
		return cell{Number: true}
	}
	for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
		whole = whole[:i] + "," + whole[i:]
	}
	return cell{Text: whole + "." + fraction + strings.Repeat("0", max(0, places-len(fraction))), Number: true}
}

// roundedMoney is for a headline. The exact amount shows under the pointer.
func roundedMoney(amount string) cell {
	exact, valid := new(big.Rat).SetString(amount)
	if !valid {
		return money(amount)
	}
	rounded := exact.FloatString(2)
	if rounded == "-0.00" {
		rounded = "0.00"
	}
	c := money(rounded)
	if whole := money(amount).Text; whole != c.Text {
		c.Tip = whole
	}
	return c
}

func nameOf(value protoreflect.Enum) string {
	if found := value.Descriptor().Values().ByNumber(value.Number()); found != nil {
		return string(found.Name())
	}
	return ""
}

func word(value protoreflect.Enum) cell { return cell{Label: wordFor(nameOf(value)), Unwrap: true} }

func badge(value protoreflect.Enum) cell { return mark(wordFor(nameOf(value)), tones[nameOf(value)]) }

func (v *visit) when(moment *timestamppb.Timestamp) cell {
	if moment == nil {
		return cell{}
	}
	return cell{Text: moment.AsTime().In(v.zone).Format("2006-01-02 15:04"), Unwrap: true}
}

// span rounds a duration down to the unit that a person would use.
func (v *visit) span(d time.Duration) string {
	switch {
	case d < 2*time.Minute:
		return v.say("%d s", int(d.Seconds()))
	case d < 2*time.Hour:
		return v.say("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return v.say("%d h", int(d.Hours()))
	}
	return v.say("%d days", int(d.Hours()/24))
}

// summary names the first few of some items.
func summary[T any](v *visit, items []T, name func(T) string) cell {
	const shown = 3
	c := text(strings.Join(each(items[:min(len(items), shown)], name), ", "))
	if len(items) > shown {
		c.Detail = v.say("and %d more", len(items)-shown)
	}
	return c
}

type line interface {
	GetSku() string
	GetQuantity() int32
}

func describeLine[L line](l L) string {
	return printer.Sprintf("%s\u00a0×\u00a0%d", l.GetSku(), l.GetQuantity())
}
