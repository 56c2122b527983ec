package warehouse

import (
	"cmp"
	"slices"
)

// CheckLines is the query that checks some lines of a checked report. Its counts bear their lines' codes, not yet SKUs.
type CheckLines struct {
	Report Report
	Lines  []ReportLine
	// First is the position of the first of them in the report.
	First int
}

// Answer implements Query.
func (q CheckLines) Answer(tx *Tx) ([]Count, error) {
	counts := make([]Count, len(q.Lines))
	for i, line := range q.Lines {
		unitCost, costErr := line.UnitCost.Checked("unit_cost")
		asOf, timeErr := tx.past("as_of", line.AsOf)
		quantity := max(0, line.Quantity)
		quantityErr := checkQuantity("quantity", quantity, 0)
		if line.Blank {
			quantityErr = Refuse(Invalid, "quantity is required: give 0 if there are none, or leave the line out")
		}
		if err := cmp.Or(line.Code.unmarked().Check("sku"), quantityErr, costErr, timeErr); err != nil {
			if line.Row > 0 {
				return nil, Refuse(Invalid, "row %d: %v", line.Row, err)
			}
			return nil, Refuse(Invalid, "lines[%d].%v", q.First+i, err)
		}
		counts[i] = Count{
			SKU: line.Code, Quantity: quantity, UnitCost: unitCost, AsOf: cmp.Or(asOf, q.Report.AsOf),
			key: line.Code.Key(), position: int32(q.First + i),
		}
	}
	return counts, nil
}

// ResolveCodes is the query that reads the codes of checked lines as their report's warehouse means them.
type ResolveCodes struct {
	Report Report
	Counts []Count
}

// Resolved is lines as counts of SKUs, and the lines whose codes have none.
type Resolved struct {
	Counts, Unknown []Count
}

// Answer implements Query.
func (q ResolveCodes) Answer(tx *Tx) (Resolved, error) {
	resolved := Resolved{Counts: make([]Count, 0, len(q.Counts))}
	for _, count := range q.Counts {
		sku, units, found := tx.resolveReported(count.SKU, q.Report.Warehouse)
		if count.SKU, count.create = count.SKU.trimmed(), !found; sku.IsBundle() || !found && !q.Report.CreateSKUs {
			resolved.Unknown = append(resolved.Unknown, count)
			continue
		}
		if found {
			count.SKU, count.key = sku.Code, sku.Code.Key()
			count.Quantity, count.UnitCost = count.Quantity*units, count.UnitCost.per(units)
		} else if own := count.SKU.unmarked().trimmed(); own != count.SKU {
			count.SKU, count.key = own, own.Key()
		}
		resolved.Counts = append(resolved.Counts, count)
	}
	return resolved, nil
}

// ResolveLines is [CheckLines] and [ResolveCodes] in one query, for a short report.
type ResolveLines struct {
	Report Report
	Lines  []ReportLine
}

// Answer implements Query.
func (q ResolveLines) Answer(tx *Tx) (Resolved, error) {
	counts, err := CheckLines{Report: q.Report, Lines: q.Lines}.Answer(tx)
	if err != nil {
		return Resolved{}, err
	}
	return ResolveCodes{q.Report, counts}.Answer(tx)
}

// UnknownCodes counts the codes of a report that stand for no SKU, and keeps the first Limit of them.
type UnknownCodes struct {
	Limit int
	Total int64
	kept  []Count
	last  string
}

// Add takes in the next unknown lines, in the order of [SortCounts].
func (u *UnknownCodes) Add(lines []Count) {
	for _, line := range lines {
		if line.key != u.last {
			u.Total, u.kept, u.last = u.Total+1, append(u.kept, line), line.key
		}
	}
	slices.SortFunc(u.kept, func(a, b Count) int { return cmp.Compare(a.position, b.position) })
	u.kept = u.kept[:min(len(u.kept), u.Limit)]
}

// First returns the kept codes, as the report orders and first spells them.
func (u *UnknownCodes) First() (codes []Name) {
	for _, line := range u.kept {
		codes = append(codes, line.SKU)
	}
	return codes
}
