package warehouse

// Recount is one line of a report, without the checks and the record of a whole one.
type Recount struct {
	Nothing
	Place
	Quantity int64
	UnitCost Money
	AsOf     Time
}

func (c Recount) Decide(tx *Tx) error {
	home, err := tx.workplace(c.Warehouse)
	if err != nil {
		return err
	}
	sku, err := tx.skuOrNew(c.SKU)
	if c.AsOf == 0 {
		c.AsOf = tx.now
	}
	tx.count(home, Count{SKU: sku.Code, Quantity: c.Quantity, UnitCost: c.UnitCost, AsOf: c.AsOf}, OnHand, "")
	return err
}
