package warehouse

import (
	"cmp"
	"fmt"
)

const (
	maxLines    = 5000
	maxQuantity = 1_000_000_000
)

// Line is some units of a SKU.
type Line struct {
	SKU      Name  `json:"sku"`
	Quantity int64 `json:"quantity"`
}

// ReceiptLine is units that came in: Quantity good ones, and Damaged more.
type ReceiptLine struct {
	SKU               Name
	Quantity, Damaged int64
}

func checkQuantity(field string, quantity, least int64) error {
	if quantity < least || quantity > maxQuantity {
		return Refuse(Invalid, "%s is %d: use a whole number from %d to %d", field, quantity, least, maxQuantity)
	}
	return nil
}

func checkCount(field string, count, least, most int) error {
	if count < least {
		return Refuse(Invalid, "%s is empty: name at least one", field)
	}
	if count > most {
		return Refuse(TooLarge, "%s has %d entries, and the limit is %d: split it", field, count, most)
	}
	return nil
}

// checkEach checks a list's length and its entries. check starts its message with the name of the entry's field.
func checkEach[E any](field string, entries []E, least, most int, check func(E) error) error {
	if err := checkCount(field, len(entries), least, most); err != nil {
		return err
	}
	for i, entry := range entries {
		if err := check(entry); err != nil {
			return &Refusal{Reason: ReasonOf(err), Message: fmt.Sprintf("%s[%d].%s", field, i, err)}
		}
	}
	return nil
}

func (l Line) check() error {
	return cmp.Or(l.SKU.Check("sku"), checkQuantity("quantity", l.Quantity, 1))
}

func (l ReceiptLine) check() error {
	least := int64(1)
	if l.Damaged > 0 {
		least = 0
	}
	return cmp.Or(l.SKU.Check("sku"), checkQuantity("damaged", l.Damaged, 0), checkQuantity("quantity", l.Quantity, least))
}

// splitReceipt separates the good units from the damaged.
func splitReceipt(lines []ReceiptLine) (good, damaged []Line) {
	for _, line := range lines {
		good = append(good, Line{line.SKU, line.Quantity})
		if line.Damaged > 0 {
			damaged = append(damaged, Line{line.SKU, line.Damaged})
		}
	}
	return good, damaged
}

// tally sums units by SKU, and keeps the SKUs in the order in which they came. Names must be stored spellings.
type tally struct {
	lines []Line
	index map[Name]int
}

// Most orders have a line or two, which are found sooner without a map.
const maxUnindexedLines = 8

func (t *tally) find(sku Name) (int, bool) {
	if t.index != nil {
		i, found := t.index[sku]
		return i, found
	}
	for i, line := range t.lines {
		if line.SKU == sku {
			return i, true
		}
	}
	return 0, false
}

// add counts quantity times units. A sum stops growing just past the limit, so it can be refused but cannot overflow.
func (t *tally) add(sku Name, quantity, units int64) {
	i, found := t.find(sku)
	if !found {
		i = len(t.lines)
		t.lines = append(t.lines, Line{SKU: sku})
		if t.index != nil {
			t.index[sku] = i
		} else if len(t.lines) > maxUnindexedLines {
			t.index = make(map[Name]int)
			for at, line := range t.lines {
				t.index[line.SKU] = at
			}
		}
	}
	t.lines[i].Quantity = min(t.lines[i].Quantity+quantity*units, maxQuantity+1)
}

func (t *tally) of(sku Name) int64 {
	if i, found := t.find(sku); found {
		return t.lines[i].Quantity
	}
	return 0
}

// check refuses sums that repeated lines, bundles or cartons have taken past the limits.
func (t *tally) check() error {
	for _, line := range t.lines {
		if line.Quantity > maxQuantity {
			return Refuse(Invalid, "lines add up to more than %d units of %q: split them", maxQuantity, line.SKU)
		}
	}
	return checkCount("lines", len(t.lines), 0, maxLines)
}
