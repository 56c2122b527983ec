package warehouse

import (
	"cmp"
	"slices"
)

// A count is submitted from memory, as one report.
const maxCountedSKUs = 1_000_000

// CountState says whether a count still takes scans.
type CountState string

// The states of a count.
const (
	CountOpen CountState = "OPEN"
	// CountSubmitting takes no more scans, and its report may not have applied yet.
	CountSubmitting CountState = "SUBMITTING"
	CountSubmitted  CountState = "SUBMITTED"
	CountDiscarded  CountState = "DISCARDED"
)

var (
	counts     = &Table{Name: "counts"}
	countLines = &Table{Name: "count_lines"}
)

// ShelfCount is the scans that share a reference. It moves no stock until it is submitted as a report.
type ShelfCount struct {
	Reference  ID         `json:"id"`
	Warehouse  Name       `json:"warehouse"`
	State      CountState `json:"state"`
	SKUs       int64      `json:"skus"`
	Units      int64      `json:"units"`
	Scans      int64      `json:"scans"`
	CreateTime Time       `json:"create_time"`
	UpdateTime Time       `json:"update_time"`
}

// Address implements Row.
func (c ShelfCount) Address() Address { return Address{counts, c.Reference.Key()} }

// Report returns the report that the count's lines make: each SKU as of its first scan. What is being picked is off the shelves.
func (c ShelfCount) Report(lines []CountLine) (Report, error) {
	if c.State == CountDiscarded {
		return Report{}, c.refuseEnded()
	}
	report, counted := Report{Warehouse: c.Warehouse, Basis: NetOfPicking, Source: "count " + c.Reference.Key()}, make([]ReportLine, len(lines))
	for i, line := range lines {
		counted[i] = ReportLine{Code: ownCodeMark + line.SKU, Quantity: line.Quantity, AsOf: line.FirstTime}
		report.AsOf = max(report.AsOf, line.FirstTime)
	}
	report.Lines = slices.Values(counted)
	return report, nil
}

func (c ShelfCount) refuseEnded() error {
	return Refuse(WrongState, "count %q is %s: begin another under a new reference", c.Reference, c.State)
}

// CountLine is what a count has found of one SKU. It is a row of its own, so a scan costs the same in any count.
type CountLine struct {
	Reference ID    `json:"reference"`
	SKU       Name  `json:"sku"`
	Quantity  int64 `json:"quantity"`
	// FirstTime is when the earliest of its scans occurred, whenever that one arrived.
	FirstTime Time `json:"first_time"`
}

// Address implements Row.
func (l CountLine) Address() Address {
	return Address{countLines, l.Reference.Key() + keySeparator + l.SKU.Key()}
}

func (c Scan) addToCount(tx *Tx, place Place, units int64) error {
	occurred, err := tx.past("occur_time", c.OccurTime)
	count, _ := get(tx, ShelfCount{Reference: c.Reference.trimmed(), Warehouse: place.Warehouse, State: CountOpen, CreateTime: tx.now})
	line, found := get(tx, CountLine{Reference: count.Reference, SKU: place.SKU})
	if !found {
		count.SKUs++
	}
	switch total := line.Quantity + units; {
	case err != nil:
		return err
	case count.Warehouse != place.Warehouse:
		return Refuse(IDReused, "reference %q is that of a count in another warehouse: choose a new one", count.Reference)
	case count.State != CountOpen:
		return count.refuseEnded()
	case count.SKUs > maxCountedSKUs:
		return Refuse(TooLarge, "count %q has %d SKUs, which is the limit: go on under a new reference", count.Reference, maxCountedSKUs)
	case total < 0 || total > maxQuantity:
		return Refuse(QuantityExceeded, "count %q has %d of %q, and this scan would make it %d: keep it from 0 to %d", count.Reference, line.Quantity, place.SKU, total, maxQuantity)
	}
	line.Quantity, line.FirstTime = line.Quantity+units, sooner(line.FirstTime, cmp.Or(occurred, tx.now))
	count.Units, count.Scans, count.UpdateTime = count.Units+units, count.Scans+1, tx.now
	tx.put(line)
	tx.put(count)
	return nil
}

// GetCount is the query for one count.
type GetCount struct{ Reference ID }

// Answer implements Query.
func (q GetCount) Answer(tx *Tx) (ShelfCount, error) {
	if err := q.Reference.Check("reference"); err != nil {
		return ShelfCount{}, err
	}
	count, found := get(tx, ShelfCount{Reference: q.Reference})
	if !found {
		return ShelfCount{}, Refuse(NotFound, "there is no count %q: a count begins with its first COUNT scan", q.Reference.Key())
	}
	if tx.confine(count.Warehouse) != nil {
		return ShelfCount{}, tx.refuseForeign("count", q.Reference)
	}
	return count, nil
}

// AdvanceCount puts a count in a later state. One that has got there already stays as it is.
// A discarded count keeps its reference, so that a scanner's late queue cannot begin half a count under it.
type AdvanceCount struct {
	GetCount
	To CountState
}

// Decide implements Command.
func (c AdvanceCount) Decide(tx *Tx) error {
	count, err := c.Answer(tx)
	switch {
	case err != nil:
		return err
	case count.State == c.To, count.State == CountSubmitted && c.To == CountSubmitting:
		return nil
	case count.State == CountOpen, count.State == CountSubmitting && c.To == CountSubmitted:
		count.State, count.UpdateTime = c.To, tx.now
		tx.put(count)
		return nil
	}
	return count.refuseEnded()
}
