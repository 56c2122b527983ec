package warehouse

import (
	"cmp"
	"slices"
)

// Revalue gives the units of a SKU that we hold, or have in transit, a new unit cost. They still remember their
// inbounds, so a cost that is added later comes on top.
type Revalue struct {
	SKU, Warehouse Name
	UnitCost       Money
	OnlyUnknown    bool
	Reason         string
}

// Decide implements Command.
func (c Revalue) Decide(tx *Tx) error {
	unitCost, err := c.UnitCost.Checked("unit_cost")
	if err == nil && unitCost == "" {
		err = Refuse(Invalid, `unit_cost is required: give what each unit is worth, such as "12.50"`)
	}
	if err := cmp.Or(tx.requireRequestID(), checkText("reason", c.Reason), err); err != nil {
		return err
	}
	places, err := c.places(tx)
	if err != nil {
		return err
	}
	books := tx.openBooks(1)
	books.voucher.Reason = c.Reason
	for _, place := range places {
		layers, entry := &books.holding(place).Layers, BookEntry{Place: place, Cause: causeRevalue}
		entry.InTransit = c.apply(layers.InTransit, unitCost)
		entry.Adjusted = entry.InTransit
		tx.editShelf(books.holding(place), false, func(pile *Pile) bool {
			entry.Adjusted = entry.Adjusted.plus(c.apply(*pile, unitCost))
			return true
		})
		// Otherwise the next correction would bring the old cost back.
		c.apply(layers.Lost, unitCost)
		if !c.OnlyUnknown || layers.Latest == "" {
			layers.Latest = unitCost
		}
		books.enter(entry)
	}
	books.close()
	return nil
}

func (c Revalue) places(tx *Tx) (places []Place, err error) {
	sku, err := tx.sku(c.SKU)
	var only Warehouse
	if err = cmp.Or(err, sku.checkStocked()); err == nil && c.Warehouse != "" {
		only, err = tx.warehouse("warehouse", c.Warehouse)
	}
	for _, id := range sku.Warehouses {
		if (c.Warehouse == "" || id == only.ID) && tx.owns(id) {
			places = append(places, Place{sku.Code, id})
		}
	}
	if err == nil && len(places) == 0 {
		err = Refuse(WrongState, "%q has no stock on our books there: for a supplier's price, set unit_cost on its level or on the SKU", sku.Code)
	}
	return places, err
}

// apply returns the value that a pile gains.
func (c Revalue) apply(pile Pile, unitCost Money) Amount {
	before := worth(pile)
	for i := range pile {
		layer := &pile[i]
		if c.OnlyUnknown && !layer.uncosted() {
			continue
		}
		layer.UnitCost, layer.Legs = unitCost, slices.Clone(layer.Legs)
		for at := range layer.Legs {
			layer.Legs[at].Replaced = layer.Legs[at].Share
		}
	}
	return worth(pile).minus(before)
}

// Answer returns the books of each level that was revalued.
func (c Revalue) Answer(tx *Tx) ([]StatementLine, error) {
	places, err := c.places(tx)
	lines := make([]StatementLine, len(places))
	for i, place := range places {
		holding, _ := get(tx, Holding{Place: place})
		lines[i] = StatementLine{place, holding.Figures}
	}
	return lines, err
}
