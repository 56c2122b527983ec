package warehouse

import "cmp"

func (t *tie) missedReserve() bool { return !t.found && t.stillWanted() }

func (t *tie) missedCommit() bool {
	return t.paid.made() && t.stillWanted() && (t.State == ReservationHeld || t.State == ReservationExpired)
}

// missedRelease returns the cancelled units that the order still holds.
func (t *tie) missedRelease() (units []Line) {
	for _, line := range t.totals(Allocation.Open) {
		if surplus := min(line.Quantity, t.sum(line.SKU, Allocation.kept)-t.wanted(line.SKU)); surplus > 0 {
			units = append(units, Line{line.SKU, surplus})
		}
	}
	return units
}

// CatchUp makes the calls that the shop has plainly missed: it reserves, commits and releases.
type CatchUp struct {
	Nothing
	Account OrderAccount
}

// Decide implements Command.
func (c CatchUp) Decide(tx *Tx) error {
	t, target := c.Account.open(tx), GetReservation{c.Account.ID}
	if t.unreadable != nil {
		return t.unreadable
	}
	if t.missedReserve() {
		reserve := Reserve{GetReservation: target, Lines: t.placed().named, Commit: t.paid.made(), AllowOversell: true}
		for _, event := range t.Events {
			reserve.Buyer = cmp.Or(reserve.Buyer, event.Buyer)
		}
		if err := reserve.Decide(tx); err != nil {
			return err
		}
	} else if t.missedCommit() {
		if err := (Commit{target}).Decide(tx); err != nil {
			return err
		}
	}
	if units := c.Account.open(tx).missedRelease(); len(units) > 0 {
		return target.change(tx, func(o *order) error { return o.release(units) })
	}
	return nil
}
