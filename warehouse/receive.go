package warehouse

import (
	"cmp"
	"slices"
)

// open returns the inbound for a change, under its optimistic lock.
func (q GetInbound) open(tx *Tx, version *int64) (Inbound, error) {
	inbound, err := q.Answer(tx)
	if err != nil {
		return inbound, err
	}
	inbound.Lines = slices.Clone(inbound.Lines)
	return inbound, checkVersion("inbound", version, inbound.Version)
}

func (tx *Tx) putInbound(inbound Inbound) {
	inbound.Version++
	inbound.UpdateTime = tx.now
	tx.put(inbound)
}

// Receive books units of an inbound as arrived: those that it names, or all that are owed.
type Receive struct {
	GetInbound
	Version     *int64
	Lines       []ReceiptLine
	AllowExcess bool
	OccurTime   Time
}

// Decide implements Command.
func (c Receive) Decide(tx *Tx) error {
	occurred, err := tx.past("occur_time", c.OccurTime)
	if len(c.Lines) > 0 && c.Version == nil {
		err = cmp.Or(err, tx.requireRequestID())
	}
	if err := cmp.Or(checkEach("lines", c.Lines, 0, maxLines, ReceiptLine.check), err); err != nil {
		return err
	}
	inbound, err := c.open(tx, c.Version)
	if err != nil {
		return err
	}
	if inbound.State == InboundClosed {
		return Refuse(WrongState, "inbound %q is closed: create a new one for units that still arrive", inbound.ID)
	}
	good, damaged, err := c.arrived(tx, inbound)
	if err != nil || len(good.lines) == 0 {
		return err
	}

	positions := inbound.positions()
	for _, arrival := range good.lines {
		i, listed := positions[arrival.SKU]
		if !listed {
			i = len(inbound.Lines)
			inbound.Lines = append(inbound.Lines, InboundLine{Line: Line{SKU: arrival.SKU}})
		}
		line, broken := &inbound.Lines[i], damaged.of(arrival.SKU)
		if all := arrival.Quantity + broken; all > line.Owed() && !c.AllowExcess {
			advice := "set allow_excess"
			if tx.envelope.Caller.Outsider {
				// A callback has no such field.
				advice = "confirm what is owed, and send the rest under a new id with inbound.shipped and inbound.confirmed"
			}
			return Refuse(QuantityExceeded, "lines bring %d of %q, but inbound %q owes %d: count again, or %s", all, line.SKU, inbound.ID, line.Owed(), advice)
		}
		tx.unload(inbound, *line, Available, arrival.Quantity, occurred)
		line.Received += arrival.Quantity
		tx.unload(inbound, *line, Damaged, broken, occurred)
		line.Damaged += broken
	}
	if !slices.ContainsFunc(inbound.Lines, func(l InboundLine) bool { return l.Owed() > 0 }) {
		inbound.State = InboundReceived
	}
	tx.putInbound(inbound)
	return checkCount("the inbound's lines", len(inbound.Lines), 1, maxLines)
}

// arrived sums the receipt by SKU. Every SKU is among the good, even if all of it was damaged.
func (c Receive) arrived(tx *Tx, inbound Inbound) (good, damaged tally, failure error) {
	if len(c.Lines) == 0 {
		for _, line := range inbound.Lines {
			if line.Owed() > 0 {
				good.add(line.SKU, line.Owed(), 1)
			}
		}
	}
	var unknown []Name
	for _, line := range c.Lines {
		sku, units, found := tx.lineSKU(line.SKU)
		if !found {
			unknown = append(unknown, line.SKU)
		}
		failure = cmp.Or(failure, sku.checkStocked())
		good.add(sku.Code, line.Quantity, units)
		damaged.add(sku.Code, line.Damaged, units)
	}
	return good, damaged, cmp.Or(refuseUnknownSKUs(unknown), failure, good.check(), damaged.check())
}

// unload moves units out of transit. Any beyond what is owed were never in it.
func (tx *Tx) unload(inbound Inbound, line InboundLine, to State, units int64, occurred Time) {
	if units == 0 {
		return
	}
	place, owed := Place{line.SKU, inbound.Warehouse}, min(units, line.Owed())
	why := inbound.why(CauseReceive, line, occurred)
	tx.move(place, InTransit, to, owed, why)
	tx.move(place, Outside, to, units-owed, why)
	tx.expect(place, inbound.ArrivalTime, -owed)
}

// CloseInbound gives up on what is still owed: cancelled for a purchase, and lost or sent back for a transfer.
type CloseInbound struct {
	GetInbound
	Version        *int64
	ReturnToSource bool
	OccurTime      Time
}

// Decide implements Command.
func (c CloseInbound) Decide(tx *Tx) error {
	occurred, timeErr := tx.past("occur_time", c.OccurTime)
	inbound, err := c.open(tx, c.Version)
	switch err := cmp.Or(timeErr, err); {
	case err != nil:
		return err
	case c.ReturnToSource && inbound.FromWarehouse == "":
		return Refuse(Invalid, "return_to_source is for transfers, and inbound %q is a purchase: leave it out", inbound.ID)
	case inbound.State == InboundClosed:
		return nil
	case inbound.State == InboundReceived:
		return Refuse(WrongState, "inbound %q has been received in full, so there is nothing to close", inbound.ID)
	}
	for _, line := range inbound.Lines {
		place, why := Place{line.SKU, inbound.Warehouse}, inbound.why(CauseClose, line, occurred)
		tx.move(place, InTransit, Outside, line.Owed(), why)
		tx.expect(place, inbound.ArrivalTime, -line.Owed())
		if c.ReturnToSource {
			tx.move(Place{line.SKU, inbound.FromWarehouse}, Outside, Available, line.Owed(), why)
		}
	}
	inbound.State = InboundClosed
	tx.putInbound(inbound)
	return nil
}
