package stockfile

import "github.com/entrepot-inventory/entrepot/internal/sheet"

const costPlaces = 4

// costColumn is what a reading knows of its unit costs.
type costColumn struct {
	// books is the ISO code of the currency that costs must be in. If it is empty, any will do.
	books string
	// heading is the currency that the header names, if any.
	heading *string
	warned  bool
}

// unitCost returns a cost as a decimal string, or "" if the row has none in the books' currency.
func (r *reading) unitCost(row sheet.Row, column int) (string, error) {
	if isBlank(row.Cell(column)) {
		return "", nil
	}
	cost, err := r.table.Number(row, column)
	if err != nil {
		return "", err
	}
	if cost.IsNegative() {
		return "", r.table.Invalidf(row, column, "is a negative cost: correct it, or leave the cell empty")
	}
	if r.isForeign(row, column) {
		return "", nil
	}
	if cost.Exponent() < -costPlaces {
		if rounded := cost.Round(costPlaces); !rounded.Equal(cost) {
			r.warn("row %d: the cost %s is rounded to %s", row.Number, cost, rounded)
			cost = rounded
		}
	}
	return cost.String(), nil
}

// isForeign warns of the first cost that its cell or its header puts in another currency than the books'.
func (r *reading) isForeign(row sheet.Row, column int) bool {
	costs := &r.costs
	if costs.heading == nil {
		costs.heading = new(sheet.CurrencyInHeading(r.table.Header.Cell(column)))
	}
	for _, mark := range [...]string{sheet.CurrencyIn(row.Cell(column)), *costs.heading} {
		if mark == "" || costs.books == "" || sheet.MayMean(mark, costs.books) {
			continue
		}
		if !costs.warned {
			costs.warned = true
			r.warn("row %d: the cost is in %s, but the books are in %s: such costs are left out, so convert them or give them on an inbound with a rate",
				row.Number, mark, costs.books)
		}
		return true
	}
	return false
}
