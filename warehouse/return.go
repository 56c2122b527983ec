package warehouse

import "cmp"

// Return takes shipped units back: into Warehouse, or else where they left from. Without lines, all of them.
type Return struct {
	GetReservation
	Warehouse Name
	Lines     []ReceiptLine
	OccurTime Time
}

func (a Allocation) returnable() int64 { return a.Shipped - a.Returned }

// Decide implements Command.
func (c Return) Decide(tx *Tx) error {
	occurred, timeErr := tx.past("occur_time", c.OccurTime)
	into, err := tx.optionalWorkplace(c.Warehouse)
	if err := cmp.Or(checkEach("lines", c.Lines, 0, maxLines, ReceiptLine.check), tx.requireRequestID(), timeErr, err); err != nil {
		return err
	}
	return c.change(tx, func(o *order) error {
		goodLines, damagedLines := splitReceipt(c.Lines)
		good, goodErr := o.named(goodLines)
		damaged, damagedErr := o.named(damagedLines)
		if err := cmp.Or(goodErr, damagedErr); err != nil {
			return err
		}
		if len(c.Lines) == 0 {
			good.lines = o.totals(Allocation.returnable)
		}
		for _, line := range good.lines {
			all := Line{line.SKU, line.Quantity + damaged.of(line.SKU)}
			if out := o.sum(line.SKU, Allocation.returnable); all.Quantity > out {
				return o.refuseExcess(all, out, "shipped and not yet returned")
			}
			o.takeBack(line, into, Available, occurred)
			o.takeBack(Line{line.SKU, damaged.of(line.SKU)}, into, Damaged, occurred)
		}
		return nil
	})
}

func (o *order) takeBack(line Line, into Name, to State, occurred Time) {
	// Units that come back to a warehouse are most likely the ones that it sent.
	for _, sentFromThere := range []bool{true, false} {
		for _, i := range o.allocationsOf(line.SKU) {
			if allocation := &o.Allocations[i]; (allocation.Warehouse == into) == sentFromThere {
				lot := min(line.Quantity, allocation.returnable())
				line.Quantity -= lot
				allocation.Returned += lot
				place := Place{line.SKU, cmp.Or(into, allocation.Warehouse)}
				o.tx.move(place, Outside, to, lot, why{cause: CauseReturn, reference: o.ID, occurred: occurred})
			}
		}
	}
}
