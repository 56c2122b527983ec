package warehouse

import "cmp"

// SendBack returns received units of a purchase to their supplier: from Warehouse, or else from where they arrived.
type SendBack struct {
	GetInbound
	Version   *int64
	Warehouse Name
	Lines     []ReceiptLine
	Reason    string
	OccurTime Time
}

// Decide implements Command.
func (c SendBack) Decide(tx *Tx) error {
	occurred, err := tx.past("occur_time", c.OccurTime)
	if c.Version == nil {
		err = cmp.Or(err, tx.requireRequestID())
	}
	if err := cmp.Or(checkEach("lines", c.Lines, 1, maxLines, ReceiptLine.check), checkText("reason", c.Reason), err); err != nil {
		return err
	}
	inbound, err := c.open(tx, c.Version)
	if err != nil {
		return err
	}
	if inbound.FromWarehouse != "" && tx.owns(inbound.FromWarehouse) {
		return Refuse(Invalid, "inbound %q is a transfer, which has no supplier: name the purchase, with the warehouse that holds the units", inbound.ID)
	}
	home, homeErr := tx.workplace(cmp.Or(c.Warehouse, inbound.Warehouse))
	good, damaged, err := Receive{Lines: c.Lines}.arrived(tx, inbound)
	if err := cmp.Or(homeErr, err); err != nil {
		return err
	}
	positions := inbound.positions()
	for _, leaving := range good.lines {
		var line InboundLine
		i, listed := positions[leaving.SKU]
		if listed {
			line = inbound.Lines[i]
		}
		broken := damaged.of(leaving.SKU)
		if all, kept := leaving.Quantity+broken, line.Received+line.Damaged-line.SentBack; all > kept {
			return Refuse(QuantityExceeded, "lines name %d of %q, but inbound %q has %d received and not yet sent back: name no more than that", all, leaving.SKU, inbound.ID, kept)
		}
		inbound.Lines[i].SentBack += leaving.Quantity + broken
		level := tx.level(Place{leaving.SKU, home.ID})
		// If a report has seen the units leave, they are no longer among the available.
		if !level.hasCounted(occurred) {
			err = cmp.Or(err, checkHolds(level.Place, leaving.Quantity, max(0, level.Available), "available"))
		}
		err = cmp.Or(err, checkHolds(level.Place, broken, level.Damaged, "damaged"))
		why := inbound.why(CauseSendBack, line, occurred)
		why.reason = c.Reason
		tx.move(level.Place, Available, Outside, leaving.Quantity, why)
		tx.move(level.Place, Damaged, Outside, broken, why)
	}
	tx.putInbound(inbound)
	return err
}
