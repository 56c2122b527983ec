package warehouse

import (
	"iter"
	"slices"
)

// Report is stock that someone else has counted.
//
// It may be too long for one command, so it is taken in steps: [CheckReport], [CheckLines], [ResolveCodes] and
// [SumCounts] turn it into one count for each SKU, [PreviewCounts] and [CheckEmptied] judge those, and [ReportSlice]
// applies them.
type Report struct {
	Warehouse Name
	AsOf      Time
	Basis     Basis
	// Complete counts the levels that have no line as 0.
	Complete   bool
	CreateSKUs bool
	Force      bool `digest:"-"`
	// Undated says that AsOf is only when the call arrived, which a repeat of the call does not share.
	Undated bool
	// Source names the file that it came from.
	Source string `digest:"-"`
	// Lines may be ranged over more than once.
	Lines iter.Seq[ReportLine] `digest:"-"`
	// Uncounted lists codes without a quantity. A complete report leaves their levels alone.
	Uncounted iter.Seq[ReportLine] `digest:"-"`
}

// ReportLine is what was counted of a SKU or an alias.
type ReportLine struct {
	Code     Name
	Quantity int64
	// Blank says that the line came without a quantity.
	Blank    bool `digest:"-"`
	UnitCost Money
	// AsOf, if set, replaces the report's. A SKU with several lines is counted as of the earliest.
	AsOf Time
	// Row, if set, is where the line stands in a file.
	Row int `digest:"-"`
}

var reports = &Table{Name: "reports"}

// ReportRecord is how far a report has been applied, and what it did.
type ReportRecord struct {
	ID        ID     `json:"id"`
	Warehouse Name   `json:"warehouse"`
	AsOf      Time   `json:"as_of"`
	Basis     Basis  `json:"basis"`
	Complete  bool   `json:"complete"`
	Source    string `json:"source"`
	Actor     string `json:"actor"`
	Tally
	UnknownCodes int64 `json:"unknown_codes"`
	// Reached is the key of the last SKU that was counted. Counts are applied in the order of their keys.
	Reached    string `json:"reached"`
	Finished   bool   `json:"finished"`
	CreateTime Time   `json:"create_time"`
}

// Address implements Row.
func (r ReportRecord) Address() Address { return Address{reports, r.ID.Key()} }

// Remaining returns those of some summed counts that the report has not reached.
func (r ReportRecord) Remaining(counts []Count) []Count {
	if r.Finished {
		return nil
	}
	i, found := searchCounts(counts, r.Reached)
	if found {
		i++
	}
	return counts[i:]
}

// ReportSlice applies the next counts of a report. Counts that its record has reached are not applied again.
type ReportSlice struct {
	// Content stands for the whole call, when its request id is compared.
	Content Hash
	// Record is the report's as the caller last saw it, without a CreateTime before the first slice.
	Record ReportRecord `digest:"-"`
	Counts []Count      `digest:"-"`
	// After is the last count of the slice before, which may have been queued but have failed.
	After Count `digest:"-"`
	// Last finishes the report. Only then is it news from the warehouse.
	Last bool `digest:"-"`
	// Overtaken says that a report with the same as_of has come since this one began, and so stands.
	Overtaken bool `digest:"-"`
}

// SliceResult is a report's record after a slice, and the corrections of that slice.
type SliceResult struct {
	Record  ReportRecord
	Changes []Change
	// Sequence is the ledger's after the slice.
	Sequence int64
}

// Needs implements LongCommand.
func (c ReportSlice) Needs() []Address {
	needs := append(make([]Address, 0, len(c.Counts)+2), c.Record.Address(), Warehouse{ID: c.Record.Warehouse}.Address())
	for _, count := range c.Counts {
		if !count.create {
			needs = append(needs, Address{levels, Place{count.SKU, c.Record.Warehouse}.Key()})
		}
	}
	return needs
}

// Decide implements Command.
func (c ReportSlice) Decide(tx *Tx) error {
	record := c.Record
	record.Actor, record.CreateTime = tx.envelope.Caller.Name, tx.now
	record, begun := get(tx, record)
	if !begun && c.Record.CreateTime != 0 {
		return Refuse(Unavailable, "the first part of the report is no longer in the ledger: send it again")
	}
	if record.Finished {
		return nil
	}
	if record.Reached < c.After.key {
		return Refuse(Unavailable, "a part of the report did not apply: send it again")
	}
	home, err := tx.workplace(record.Warehouse)
	// A count may change a SKU, its level and its books.
	tx.Grow(3*len(c.Counts), len(c.Counts))
	for _, count := range record.Remaining(c.Counts) {
		// The time was checked by a node's clock, which may be ahead of the ledger's.
		count.AsOf, record.Reached = min(count.AsOf, record.CreateTime), count.key
		level := tx.level(Place{count.SKU, record.Warehouse})
		sku, stocked := tx.countedSKU(level, count.create)
		switch count.SKU = sku; {
		case !stocked:
			record.UnknownCodes++
		case c.Overtaken && level.Version > 0 && level.ReportTime == count.AsOf:
			record.Outdated++
		case err == nil:
			record.Add(tx.count(home, count, record.Basis, record.ID).tally())
		}
	}
	if err != nil {
		return err
	}
	if record.Finished = c.Last; c.Last {
		tx.noteReport(record)
	}
	tx.put(record)
	return nil
}

// countedSKU checks again what was resolved before the command ran.
func (tx *Tx) countedSKU(level Level, create bool) (code Name, stocked bool) {
	if level.Version > 0 {
		// A SKU with a level can be neither deleted nor made a bundle.
		return level.SKU, true
	}
	if !create {
		sku, found := get(tx, SKU{Code: level.SKU})
		return sku.Code, found && !sku.IsBundle()
	}
	sku, err := tx.skuOrNew(level.SKU)
	return sku.Code, err == nil && !sku.IsBundle()
}

func (tx *Tx) noteReport(record ReportRecord) {
	before, _ := get(tx, Warehouse{ID: record.Warehouse})
	home, asOf := before, min(record.AsOf, record.CreateTime)
	home.ReportTime = max(home.ReportTime, asOf)
	if record.Complete && asOf >= home.CompleteTime {
		home.CompleteTime, home.CompleteBasis = asOf, record.Basis
	}
	if home != before {
		tx.put(home)
	}
}

// Answer implements Query.
func (c ReportSlice) Answer(tx *Tx) (SliceResult, error) {
	record, _ := get(tx, c.Record)
	result := SliceResult{Record: record, Sequence: tx.sequence()}
	for _, movement := range slices.Backward(tx.movements) {
		if movement.CreateTime != tx.now {
			break
		}
		var moved Quantities
		moved.Apply(movement.From, movement.To, movement.Quantity)
		result.Changes = append(result.Changes, Change{movement.SKU, movement.AvailableAfter - moved.Available, movement.AvailableAfter})
	}
	slices.Reverse(result.Changes)
	return result, nil
}

// CountLatecomers counts as 0 the levels that were created while a complete report was being applied: too late for
// its search for absent levels, and too early to start with its time.
type CountLatecomers struct {
	Nothing
	Record ReportRecord
	SKUs   []Name
}

// Decide implements Command.
func (c CountLatecomers) Decide(tx *Tx) error {
	home, err := tx.workplace(c.Record.Warehouse)
	asOf := min(c.Record.AsOf, c.Record.CreateTime)
	for _, sku := range c.SKUs {
		if tx.level(Place{sku, c.Record.Warehouse}).ReportTime < asOf && err == nil {
			tx.count(home, Count{SKU: sku, AsOf: asOf}, c.Record.Basis, c.Record.ID)
		}
	}
	return err
}
