package warehouse

// Minus returns by how much each figure exceeds the other's.
func (q Quantities) Minus(other Quantities) Quantities {
	return Quantities{
		q.InTransit - other.InTransit, q.Available - other.Available, q.Reserved - other.Reserved,
		q.Committed - other.Committed, q.Picking - other.Picking, q.Damaged - other.Damaged,
	}
}

// Plus returns the sum of each figure and the other's.
func (q Quantities) Plus(other Quantities) Quantities { return q.Minus(Quantities{}.Minus(other)) }

// Distance is the most by which any figure differs from the other's.
func (q Quantities) Distance(other Quantities) (units int64) {
	d := q.Minus(other)
	for _, excess := range [...]int64{d.InTransit, d.Available, d.Reserved, d.Committed, d.Picking, d.Damaged} {
		units = max(units, excess, -excess)
	}
	return units
}

// Rebuild makes a level the sum of its movements again, lets it sell, and resolves its incident. It is the one change
// of a quantity that is no movement, because it undoes a change that was none.
type Rebuild struct {
	Nothing
	Place Place
	// Excess is by how much the level exceeded its movements at Time. Later movements change both alike.
	Excess Quantities
	Time   Time
}

// Decide implements Command.
func (c Rebuild) Decide(tx *Tx) error {
	fault := Fault{Kind: LedgerMismatch, Place: c.Place}
	level := tx.level(c.Place)
	if alarm, _ := get(tx, Alarm{Key: fault.Key()}); alarm.ClearTime > c.Time {
		return Refuse(VersionConflict, "%q in %s was put right while it was being replayed, and is now at version %d: look at it again", c.Place.SKU, c.Place.Warehouse, level.Version)
	}
	if c.Excess != (Quantities{}) {
		// Not putLevel: a level whose row was deleted is still listed on its SKU.
		level.Quantities, level.Version = level.Minus(c.Excess), level.Version+1
		tx.put(level)
	}
	tx.clearFault(fault)
	return nil
}
