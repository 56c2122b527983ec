package warehouse

import "cmp"

// GetLevel is the query for one level. A known SKU has a level of zeros in every warehouse.
type GetLevel struct{ Warehouse, SKU Name }

// Answer implements Query.
func (q GetLevel) Answer(tx *Tx) (LevelStock, error) {
	place, err := q.place(tx, tx.sku)
	if err != nil {
		return LevelStock{}, err
	}
	return tx.levelStock(place), nil
}

func (q GetLevel) place(tx *Tx, findSKU func(Name) (SKU, error)) (Place, error) {
	home, err := tx.workplace(q.Warehouse)
	if err != nil {
		return Place{}, err
	}
	sku, err := findSKU(q.SKU)
	return Place{sku.Code, home.ID}, cmp.Or(err, sku.checkStocked())
}

// ListLevels is the query for the levels at some places, whose names are stored spellings.
type ListLevels struct{ Places []Place }

// Answer implements Query.
func (q ListLevels) Answer(tx *Tx) ([]LevelStock, error) {
	found := make([]LevelStock, len(q.Places))
	for i, place := range q.Places {
		found[i] = tx.levelStock(place)
	}
	return found, nil
}

// PutLevel replaces a level's settings.
type PutLevel struct {
	GetLevel
	SafetyStock, ReorderPoint int64
	UnitCost                  Money
}

// Decide implements Command.
func (c PutLevel) Decide(tx *Tx) error {
	unitCost, err := c.UnitCost.Checked("unit_cost")
	if err := cmp.Or(err, checkQuantity("safety_stock", c.SafetyStock, 0), checkQuantity("reorder_point", c.ReorderPoint, 0)); err != nil {
		return err
	}
	place, err := c.place(tx, tx.sku)
	if err != nil {
		return err
	}
	level := tx.level(place)
	level.SafetyStock, level.ReorderPoint, level.UnitCost = c.SafetyStock, c.ReorderPoint, unitCost
	tx.putLevel(level)
	return nil
}

// Adjust books units that were found or lost.
type Adjust struct {
	GetLevel
	Delta     int64
	Reason    string
	UnitCost  Money
	Version   *int64
	OccurTime Time
}

// Decide implements Command.
func (c Adjust) Decide(tx *Tx) error {
	if c.Delta == 0 {
		return Refuse(Invalid, "delta is 0: give the units found as a positive number, or those lost as a negative one")
	}
	unitCost, costErr := c.UnitCost.Checked("unit_cost")
	occurred, timeErr := tx.past("occur_time", c.OccurTime)
	if err := cmp.Or(tx.requireRequestID(), checkQuantity("delta", c.Delta, -maxQuantity), checkText("reason", c.Reason), costErr, timeErr); err != nil {
		return err
	}
	findSKU := tx.sku
	if c.Delta > 0 {
		findSKU = tx.skuOrNew
	}
	place, err := c.place(tx, findSKU)
	if err != nil {
		return err
	}
	level := tx.level(place)
	if err := checkVersion("level", c.Version, level.Version); err != nil {
		return err
	}
	// A dated loss may be of units whose receipt has not been heard of yet.
	if c.Delta < 0 && occurred == 0 {
		if err := checkHolds(place, -c.Delta, level.OnHand(), "on hand"); err != nil {
			return err
		}
	}
	from, to, quantity := signedMove(c.Delta)
	tx.move(place, from, to, quantity, why{cause: CauseAdjust, reason: c.Reason, occurred: occurred, unitCost: unitCost})
	return nil
}

func checkHolds(place Place, wanted, have int64, state string) error {
	if wanted <= have {
		return nil
	}
	return refuseShortages([]Shortage{{place.SKU, wanted, max(0, have)}}, state, "take no more than warehouse "+string(place.Warehouse)+" holds")
}

// Move sets units aside as damaged, takes them back, or writes them off.
type Move struct {
	GetLevel
	Quantity int64
	From, To State
	Reason   string
}

// Decide implements Command.
func (c Move) Decide(tx *Tx) error {
	if err := cmp.Or(
		tx.requireRequestID(),
		checkQuantity("quantity", c.Quantity, 1),
		checkOneOf("from", c.From, Available, Damaged),
		checkOneOf("to", c.To, Available, Damaged, Outside),
		checkText("reason", c.Reason),
	); err != nil {
		return err
	}
	if c.From == c.To {
		return Refuse(Invalid, "from and to are both %s: name two different states", c.From)
	}
	place, err := c.place(tx, tx.sku)
	if err != nil {
		return err
	}
	// Promised units break too, so as with any loss the limit is what is on hand.
	level := tx.level(place)
	have, state := level.OnHand(), "on hand"
	if c.From == Damaged {
		have, state = level.Damaged, "damaged"
	}
	if err := checkHolds(place, c.Quantity, have, state); err != nil {
		return err
	}
	tx.move(place, c.From, c.To, c.Quantity, why{cause: CauseMove, reason: c.Reason})
	return nil
}
