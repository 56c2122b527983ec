package audit

import (
	"encoding/binary"
	"iter"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// total is all that a replay knows of one level.
type total struct {
	account
	// books has no month until the level has an entry.
	books replayed
}

func (t *total) numbers() []*int64 {
	moved, documents, f := &t.moved, &t.documents, &t.books.figures
	return []*int64{
		&moved.InTransit, &moved.Available, &moved.Reserved, &moved.Committed, &moved.Picking, &moved.Damaged,
		&documents.InTransit, &documents.Available, &documents.Reserved, &documents.Committed, &documents.Picking, &documents.Damaged,
		&t.last, &t.drift.previous, &t.drift.sequence, &t.drift.excess, &t.drift.wanted, (*int64)(&t.books.month),
		&f.Opening.Held.Quantity, &f.Opening.InTransit.Quantity, &f.Opening.Uncosted,
		&f.Closing.Held.Quantity, &f.Closing.InTransit.Quantity, &f.Closing.Uncosted,
		&f.Purchased.Quantity, &f.Sold.Quantity, &f.Adjusted.Quantity, &f.Transferred.Quantity, &f.UncostedSold,
	}
}

func (t *total) amounts() []*decimal.Decimal {
	f := &t.books.figures
	return []*decimal.Decimal{
		&f.Opening.Held.Value, &f.Opening.InTransit.Value, &f.Closing.Held.Value, &f.Closing.InTransit.Value,
		&f.Purchased.Value, &f.Sold.Value, &f.Adjusted.Value, &f.Transferred.Value, &f.Delivery,
	}
}

func (t *total) pack() string {
	packed := make([]byte, 0, 256)
	for _, number := range t.numbers() {
		packed = binary.AppendVarint(packed, *number)
	}
	for _, amount := range t.amounts() {
		if !amount.IsZero() {
			packed = append(packed, amount.String()...)
		}
		packed = append(packed, ' ')
	}
	return string(packed)
}

func unpack(packed string) (t total) {
	if packed == "" {
		return t
	}
	rest, size := []byte(packed), 0
	for _, number := range t.numbers() {
		*number, size = binary.Varint(rest)
		rest = rest[size:]
	}
	texts := packed[len(packed)-len(rest):]
	for _, amount := range t.amounts() {
		var text string
		text, texts, _ = strings.Cut(texts, " ")
		*amount = warehouse.Money(text).Decimal()
	}
	return t
}

// totals holds a total for each level. Most of their figures are zero, so they are kept packed.
type totals map[warehouse.Place]string

func (all totals) of(place warehouse.Place) total { return unpack(all[place]) }

func (all totals) change(place warehouse.Place, edit func(*total)) {
	t := all.of(place)
	edit(&t)
	all[place] = t.pack()
}

func (all totals) each() iter.Seq2[warehouse.Place, total] {
	return func(yield func(warehouse.Place, total) bool) {
		for place, packed := range all {
			if !yield(place, unpack(packed)) {
				return
			}
		}
	}
}
