package warehouse

import "cmp"

// Count is what was counted of one SKU, at one time.
type Count struct {
	SKU      Name
	Quantity int64
	// UnitCost is in stored form, and for one unit of the SKU.
	UnitCost Money
	AsOf     Time
	// key is the SKU's, and position that of the count among its report's lines.
	key      string
	position int32
	// create says that the SKU was not known, and that the report may create it.
	create bool
}

// Tally counts levels by what a report made of them.
type Tally struct {
	Changed   int64 `json:"changed"`
	Unchanged int64 `json:"unchanged"`
	Outdated  int64 `json:"outdated"`
}

// Add adds another tally to this one.
func (t *Tally) Add(other Tally) {
	t.Changed, t.Unchanged, t.Outdated = t.Changed+other.Changed, t.Unchanged+other.Unchanged, t.Outdated+other.Outdated
}

// Change is what a correction did to the available units of a level.
type Change struct {
	SKU           Name
	Before, After int64
}

// verdict is what a count means for a level.
type verdict struct {
	outdated bool
	// correction is what must be added to the available units.
	correction int64
}

func (v verdict) tally() Tally {
	switch {
	case v.outdated:
		return Tally{Outdated: 1}
	case v.correction == 0:
		return Tally{Unchanged: 1}
	}
	return Tally{Changed: 1}
}

// judge compares a level with what was counted there and what has moved since.
func (tx *Tx) judge(level Level, count Count, basis Basis) verdict {
	if count.AsOf < level.ReportTime {
		return verdict{outdated: true}
	}
	return verdict{correction: count.Quantity + tx.flowAfter(level, count.AsOf).counted(basis) - level.counted(basis)}
}

// flowAfter is the net of a level's shelf movements that occurred after a time, this batch's included.
func (tx *Tx) flowAfter(level Level, after Time) Quantities {
	if level.ShelfTime <= after {
		return Quantities{}
	}
	flow, _ := get(tx, Flow{Level: level.Key(), After: after})
	for i := range tx.movements {
		if movement := &tx.movements[i]; movement.OccurTime > after && movement.Shelf == flow.Level {
			flow.Net.Apply(movement.From, movement.To, movement.Quantity)
		}
	}
	return flow.Net
}

// count makes one level agree with a count. The SKU must be a stored spelling and no bundle, and AsOf a checked time.
func (tx *Tx) count(home Warehouse, count Count, basis Basis, reference ID) verdict {
	level := tx.level(Place{count.SKU, home.ID})
	verdict := tx.judge(level, count, basis)
	if verdict.outdated {
		return verdict
	}
	price := level.UnitCost
	if home.Kind == Supplier {
		price = cmp.Or(count.UnitCost, price)
	}
	if verdict.correction == 0 && level.Version > 0 && level.ReportTime == count.AsOf && level.Basis == basis && level.UnitCost == price {
		return verdict
	}
	level.ReportTime, level.Basis, level.UnitCost = count.AsOf, basis, price
	// putLevel keeps Found within what is in transit.
	level.Found += max(0, verdict.correction)
	tx.correct(&level, verdict.correction, why{reason: "report", reference: reference, occurred: count.AsOf, unitCost: count.UnitCost})
	tx.putLevel(level)
	return verdict
}
