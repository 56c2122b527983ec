package warehouse

import (
	"cmp"
	"slices"
)

// Release gives an order's units back, all of them or those that it names.
type Release struct {
	GetReservation
	Lines []Line
}

// Decide implements Command.
func (c Release) Decide(tx *Tx) error {
	return c.change(tx, func(o *order) error {
		units, err := o.covered(c.Lines, Allocation.releasable)
		if err != nil {
			return err
		}
		return o.release(units)
	})
}

// Expired units count, so that a late payment does not take again what the buyer has cancelled.
func (a Allocation) releasable() int64 { return a.Open() + a.Expired }

func (a Allocation) picking() int64 { return a.Picking }

func (o *order) release(units []Line) error {
	for _, line := range units {
		open, picking := o.sum(line.SKU, Allocation.releasable), o.sum(line.SKU, Allocation.picking)
		if line.Quantity > open {
			return o.refuseExcess(line, open, "open")
		}
		if line.Quantity > open-picking {
			return Refuse(WrongState, "reservation %q has %d of %q in picking: unpick them once the warehouse has handed them back", o.ID, picking, line.SKU)
		}
		for _, i := range o.releaseOrder(line.SKU) {
			allocation := &o.Allocations[i]
			lapsed := min(line.Quantity, allocation.Expired)
			freed := min(line.Quantity-lapsed, *allocation.in(o.waiting()))
			o.shift(i, o.waiting(), Available, freed, why{cause: CauseRelease})
			allocation.Expired -= lapsed
			allocation.Released += lapsed + freed
			line.Quantity -= lapsed + freed
		}
	}
	return nil
}

// releaseOrder frees first where stock is short, and then from the warehouse that was the order's last choice.
func (o *order) releaseOrder(sku Name) []int {
	positions := slices.Clone(o.allocationsOf(sku))
	slices.Reverse(positions)
	shortfall := func(i int) int64 { return o.tx.level(o.Allocations[i].Place).Shortfall() }
	slices.SortStableFunc(positions, func(a, b int) int { return cmp.Compare(shortfall(b), shortfall(a)) })
	return positions
}

// Expire frees those of the named holds whose time has run out by the ledger's clock.
type Expire struct{ IDs []ID }

// Decide implements Command.
func (c Expire) Decide(tx *Tx) (failure error) {
	for _, id := range c.IDs {
		failure = cmp.Or(failure, GetReservation{id}.change(tx, func(o *order) error {
			if o.State != ReservationHeld || o.ExpireTime > tx.now {
				return nil
			}
			for i, allocation := range o.Allocations {
				o.shift(i, Reserved, Available, allocation.Reserved, why{cause: CauseExpire})
				o.Allocations[i].Expired += allocation.Reserved
			}
			return nil
		}))
	}
	return failure
}

// Answer counts the named reservations that are still held.
func (c Expire) Answer(tx *Tx) (held int, _ error) {
	for _, id := range c.IDs {
		if reservation, _ := get(tx, Reservation{ID: id}); reservation.State == ReservationHeld {
			held++
		}
	}
	return held, nil
}
