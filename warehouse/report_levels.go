package warehouse

// ReportLevels is the query for the lines that would report what some levels had on hand at one time.
// Its places are stored spellings.
type ReportLevels struct {
	Places []Place
	AsOf   Time
}

// Answer implements Query. A supplier's level has a cost only if it has a price of its own.
func (q ReportLevels) Answer(tx *Tx) ([]ReportLine, error) {
	lines := make([]ReportLine, len(q.Places))
	for i, place := range q.Places {
		level := tx.level(place)
		lines[i] = ReportLine{Code: tx.reportedCode(place), Quantity: level.OnHand() - tx.flowAfter(level, q.AsOf).OnHand(), UnitCost: level.UnitCost}
		if tx.owns(place.Warehouse) {
			lines[i].UnitCost = tx.unitCost(&level)
		}
	}
	return lines, nil
}
