package warehouse

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
)

// HarmlessEmptied is how many levels any report may empty.
const HarmlessEmptied = 10

// CheckReport is the query that checks a report, its lines aside, and fills in its defaults.
type CheckReport struct{ Report }

// Answer implements Query.
func (q CheckReport) Answer(tx *Tx) (Report, error) {
	report := q.Report
	home, homeErr := tx.workplace(q.Warehouse)
	asOf, timeErr := tx.past("as_of", q.AsOf)
	if q.AsOf == 0 {
		timeErr = Refuse(Invalid, "as_of is required: give the time at which the stock was counted, so that sales since then are kept")
	}
	report.Warehouse, report.AsOf, report.Basis = home.ID, asOf, cmp.Or(q.Basis, OnHand)
	report.CreateSKUs = q.CreateSKUs && !tx.envelope.Caller.Outsider
	return report, cmp.Or(homeErr, timeErr, checkOneOf("basis", report.Basis, OnHand, NetOfPicking), checkText("name", q.Source))
}

// SumCounts leaves one count for each SKU, in the order of their keys. It works in place.
func SumCounts(counts []Count) ([]Count, error) {
	SortCounts(counts)
	summed := counts[:0]
	for _, count := range counts {
		if last := len(summed) - 1; last >= 0 && summed[last].key == count.key {
			summed[last].add(count)
		} else {
			summed = append(summed, count)
		}
		if summed[len(summed)-1].Quantity > maxQuantity {
			return nil, Refuse(Invalid, "lines add up to more than %d units of %q: check the quantities, and the units of its aliases", maxQuantity, count.SKU)
		}
	}
	return summed, nil
}

// add takes in another bin of the same SKU. Costs that differ are averaged by quantity.
func (c *Count) add(bin Count) {
	if c.UnitCost != "" && bin.UnitCost != "" && c.UnitCost != bin.UnitCost && bin.Quantity > 0 {
		value := c.UnitCost.Decimal().Mul(decimal.NewFromInt(c.Quantity)).Add(bin.UnitCost.Decimal().Mul(decimal.NewFromInt(bin.Quantity)))
		c.UnitCost = MoneyOf(value).per(c.Quantity + bin.Quantity)
	}
	c.Quantity, c.UnitCost, c.AsOf = c.Quantity+bin.Quantity, cmp.Or(c.UnitCost, bin.UnitCost), min(c.AsOf, bin.AsOf)
}

func searchCounts(summed []Count, key string) (int, bool) {
	return slices.BinarySearchFunc(summed, key, func(count Count, key string) int { return strings.Compare(count.key, key) })
}

// Unlisted returns those of the SKUs that some summed counts leave out. It works in place.
func Unlisted(skus []Name, summed []Count) []Name {
	return slices.DeleteFunc(skus, func(sku Name) bool {
		_, listed := searchCounts(summed, sku.Key())
		return listed
	})
}

// Absent is the count of a level that a complete report leaves out.
func (r Report) Absent(sku Name) Count { return Count{SKU: sku, AsOf: r.AsOf, key: sku.Key()} }

// PreviewCounts is the query for what some counts of a checked report would do.
type PreviewCounts struct {
	Report Report
	Counts []Count
}

// Preview is what counts would do.
type Preview struct {
	Tally
	Changes []Change
	// Emptied is how many stocked levels would be left with nothing.
	Emptied int
}

// Answer implements Query.
func (q PreviewCounts) Answer(tx *Tx) (preview Preview, err error) {
	for _, count := range q.Counts {
		level := tx.level(Place{count.SKU, q.Report.Warehouse})
		verdict := tx.judge(level, count, q.Report.Basis)
		if preview.Add(verdict.tally()); verdict.correction == 0 {
			continue
		}
		preview.Changes = append(preview.Changes, Change{count.SKU, level.Available, level.Available + verdict.correction})
		if counted := level.counted(q.Report.Basis); count.Quantity == 0 && counted > 0 && counted+verdict.correction <= 0 {
			preview.Emptied++
		}
	}
	return preview, nil
}

// CheckEmptied refuses a report that looks like a file cut short. stocked is how many levels have units on hand.
func (r Report) CheckEmptied(emptied, stocked int) error {
	if r.Force || emptied <= HarmlessEmptied || 2*emptied <= stocked {
		return nil
	}
	return &Refusal{
		Reason: SuspiciousReport,
		Message: fmt.Sprintf("the report would empty %d of the %d stocked levels in warehouse %q: check that it is whole, and if it is, send it again with force",
			emptied, stocked, r.Warehouse),
		Metadata: map[string]string{"emptied": fmt.Sprint(emptied), "stocked": fmt.Sprint(stocked)},
	}
}

// Chain returns the fingerprint of some content that is followed by this report, its lines aside.
func (r Report) Chain(previous Hash) Hash {
	if r.Undated {
		r.AsOf = 0
	}
	return hashOf(appendContent(appendText(nil, previous), reflect.ValueOf(r)))
}

// ChainLines returns the fingerprint of some content that is followed by these lines.
func ChainLines(previous Hash, lines []ReportLine) Hash {
	return hashOf(appendContent(appendText(nil, previous), reflect.ValueOf(lines)))
}

// Record returns the record that a checked report starts with. The same call finds the same record again.
func (r Report) Record(call ID, content Hash) ReportRecord {
	id := hashOf(appendText(appendText(appendText(nil, call.Key()), content), r.Warehouse.Key()))
	return ReportRecord{ID: ID(id), Warehouse: r.Warehouse, AsOf: r.AsOf, Basis: r.Basis, Complete: r.Complete, Source: r.Source}
}
