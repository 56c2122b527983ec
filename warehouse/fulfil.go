package warehouse

import (
	"cmp"
	"slices"
)

// Handling is what the steps that a warehouse takes on an order have in common.
type Handling struct {
	GetReservation
	// Warehouse limits the step to what is allocated there. Lines that are allocated elsewhere move to it.
	Warehouse Name
	Lines     []Line
	OccurTime Time
}

// Pick records that a warehouse or supplier has taken units of an order on.
type Pick struct {
	Handling
	SupplierOrder ID
}

// Decide implements Command.
func (c Pick) Decide(tx *Tx) error {
	if err := checkOptional("supplier_order", c.SupplierOrder); err != nil {
		return err
	}
	return c.change(tx, func(o *order) error {
		if err := cmp.Or(o.checkUnfenced("pick"), o.checkLive("pick")); err != nil {
			return err
		}
		o.pay()
		return c.advance(o, CausePick, []State{Committed}, Picking, func(i int, units int64) error {
			if c.SupplierOrder == "" {
				return nil
			}
			o.Allocations[i].consign(c.SupplierOrder.trimmed(), units)
			return tx.linkSupplierOrder(c.SupplierOrder, Link{Reservation: o.ID, Warehouse: o.Allocations[i].Warehouse})
		})
	})
}

// Unpick records that a warehouse has handed units of an order back. Missing ones are booked as lost too.
type Unpick struct {
	Handling
	Missing bool
}

// Decide implements Command.
func (c Unpick) Decide(tx *Tx) error {
	return c.change(tx, func(o *order) error {
		return c.advance(o, CauseUnpick, []State{Picking}, Committed, func(i int, units int64) error {
			o.Allocations[i].SupplierOrder = o.Allocations[i].latestConsigned()
			if c.Missing {
				tx.move(o.Allocations[i].Place, Available, Outside, units, why{cause: CauseMissing, reference: o.ID, occurred: min(c.OccurTime, tx.now)})
			}
			return nil
		})
	})
}

// Ship records that units of an order have left. It is never refused for a shortfall, since it has happened.
type Ship struct{ Handling }

// Decide implements Command.
func (c Ship) Decide(tx *Tx) error {
	return c.change(tx, func(o *order) error {
		if err := o.checkLive("ship"); err != nil {
			return err
		}
		o.pay()
		return c.advance(o, CauseShip, []State{Picking, Committed}, Outside, func(int, int64) error { return nil })
	})
}

// optionalWorkplace returns "" if the step may happen in any warehouse.
func (tx *Tx) optionalWorkplace(id Name) (Name, error) {
	if id == "" && tx.envelope.Caller.Warehouse == "" {
		return "", nil
	}
	home, err := tx.workplace(id)
	return home.ID, err
}

// advance moves the step's units to a state, taking them from the given states in turn, and calls then for each lot.
func (h Handling) advance(o *order, cause Cause, from []State, to State, then func(allocation int, units int64) error) error {
	occurred, timeErr := o.tx.past("occur_time", h.OccurTime)
	here, err := o.tx.optionalWorkplace(h.Warehouse)
	if err := cmp.Or(timeErr, err); err != nil {
		return err
	}
	ready := func(a Allocation) (units int64) {
		for _, state := range from {
			if here == "" || a.Warehouse == here {
				units += *a.in(state)
			}
		}
		return units
	}
	units, err := o.covered(h.Lines, ready)
	if err != nil {
		return err
	}
	if err := o.gather(units, here, ready, slices.Contains(from, Committed)); err != nil {
		return err
	}
	for _, line := range units {
		for _, state := range from {
			for _, i := range o.allocationsOf(line.SKU) {
				lot := min(line.Quantity, *o.Allocations[i].in(state), ready(o.Allocations[i]))
				if lot == 0 {
					continue
				}
				line.Quantity -= lot
				o.shift(i, state, to, lot, why{cause: cause, occurred: occurred})
				o.Allocations[i].trimConsignments()
				if err := then(i, lot); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// gather makes sure that the units are ready. Where it may, it moves committed units here from other warehouses.
func (o *order) gather(units []Line, here Name, ready func(Allocation) int64, mayMove bool) error {
	// A caller that is confined to one warehouse must not change another's levels.
	mayMove = mayMove && here != "" && o.tx.envelope.Caller.Warehouse == ""
	movable := func(a Allocation) int64 {
		if mayMove && a.Warehouse != here {
			return a.Committed
		}
		return 0
	}
	var short []Shortage
	for _, line := range units {
		have := o.sum(line.SKU, ready)
		missing := line.Quantity - have
		if missing <= 0 {
			continue
		}
		if elsewhere := o.sum(line.SKU, movable); missing > elsewhere {
			return o.refuseExcess(line, have+elsewhere, "ready for this step")
		}
		if available := o.tx.level(Place{line.SKU, here}).Available; available < missing {
			short = append(short, Shortage{line.SKU, missing, max(0, available)})
			continue
		}
		for _, i := range o.releaseOrder(line.SKU) {
			lot := min(missing, movable(o.Allocations[i]))
			missing -= lot
			o.reallocate(i, here, lot)
		}
	}
	return refuseShortages(short, "available in "+string(here), "use the warehouse that the order is allocated to")
}
