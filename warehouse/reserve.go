package warehouse

import (
	"cmp"
	"time"
)

const (
	defaultTTL = 15 * time.Minute
	maxTTL     = 366 * 24 * time.Hour
)

// Reserve takes stock for a new order, all of it or none.
type Reserve struct {
	GetReservation
	Lines []Line
	Routing
	Buyer  ID
	Amount Money
	Sale   Name
	TTL    time.Duration
	// Commit records an order that is already paid, and AllowOversell one that a marketplace has already accepted.
	Commit, AllowOversell bool
}

// Decide implements Command.
func (c Reserve) Decide(tx *Tx) error {
	amount, err := c.Amount.Checked("amount")
	if err := cmp.Or(
		c.ID.Check("id"), checkEach("lines", c.Lines, 1, maxLines, Line.check),
		checkOptional("buyer", c.Buyer), checkOptional("sale", c.Sale), checkDuration("ttl", c.TTL, maxTTL), err,
	); err != nil {
		return err
	}
	o := &order{tx: tx, Reservation: Reservation{
		ID: c.ID.trimmed(), Buyer: c.Buyer.trimmed(), Amount: amount, Sale: c.Sale, Paid: c.Commit,
		CreateTime: tx.now, Digest: digest(c),
	}}
	if earlier, found := get(tx, o.Reservation); found {
		return checkRepeat("id", c.ID, earlier.Digest, o.Digest)
	}
	if !o.Paid {
		o.ExpireTime = tx.now.Add(cmp.Or(c.TTL, defaultTTL))
	}
	if o.Routing, err = c.checked(tx); err != nil {
		return err
	}
	if o.Lines, err = o.read(c.Lines); err != nil {
		return err
	}
	units, err := expand(o.Lines)
	if err != nil {
		return err
	}
	if err := o.enterSale(o.Lines[0].Quantity, true); err != nil {
		return err
	}
	if err := o.take(units.lines, c.AllowOversell); err != nil {
		return err
	}
	o.save()
	return nil
}

// Commit records that an order was paid. After expiry it takes the stock again.
type Commit struct{ GetReservation }

// Decide implements Command.
func (c Commit) Decide(tx *Tx) error {
	return c.change(tx, func(o *order) error {
		if err := o.checkUnfenced("commit"); err != nil {
			return err
		}
		if o.State == ReservationExpired {
			return o.payLate()
		}
		if err := o.checkLive("commit"); err != nil {
			return err
		}
		o.pay()
		return nil
	})
}

func (o *order) pay() {
	o.Paid, o.ExpireTime = true, 0
	for i, allocation := range o.Allocations {
		o.shift(i, Reserved, Committed, allocation.Reserved, why{cause: CauseCommit})
	}
}

func (a Allocation) expired() int64 { return a.Expired }

func (o *order) payLate() error {
	// The buyer ordered in time, so a sale that has ended since is no bar.
	if err := o.enterSale(o.sets(Allocation.expired), false); err != nil {
		return err
	}
	wanted := o.totals(Allocation.expired)
	for i := range o.Allocations {
		o.Allocations[i].Expired = 0
	}
	o.pay()
	return o.take(wanted, false)
}

// Extend gives a hold more time, counted from now.
type Extend struct {
	GetReservation
	TTL time.Duration
}

// Decide implements Command.
func (c Extend) Decide(tx *Tx) error {
	if err := checkDuration("ttl", c.TTL, maxTTL); err != nil {
		return err
	}
	return c.change(tx, func(o *order) error {
		if o.State != ReservationHeld {
			return cmp.Or(o.checkLive("extend"), Refuse(WrongState, "reservation %q is %s, so it no longer expires: only a held one can be extended", o.ID, o.State))
		}
		o.ExpireTime = tx.now.Add(cmp.Or(c.TTL, defaultTTL))
		return nil
	})
}

// Amend replaces an order's totals, and takes or frees the difference. Without lines, only the amount changes.
type Amend struct {
	GetReservation
	Lines  []Line
	Amount Money
}

// Decide implements Command.
func (c Amend) Decide(tx *Tx) error {
	amount, err := c.Amount.Checked("amount")
	if err != nil {
		return err
	}
	if len(c.Lines) == 0 && amount == "" {
		return Refuse(Invalid, "lines is empty: give the order's new totals or a new amount, or release it")
	}
	if len(c.Lines) > 0 {
		if err := cmp.Or(checkEach("lines", c.Lines, 1, maxLines, Line.check), tx.requireRequestID()); err != nil {
			return err
		}
	}
	return c.change(tx, func(o *order) error {
		if err := cmp.Or(o.checkUnfenced("amend"), o.checkLive("amend")); err != nil {
			return err
		}
		if o.Amount = cmp.Or(amount, o.Amount); len(c.Lines) == 0 {
			return nil
		}
		return o.amend(c.Lines)
	})
}

func (o *order) amend(lines []Line) (err error) {
	if o.Lines, err = o.read(lines); err != nil {
		return err
	}
	wanted, err := expand(o.Lines)
	if err != nil {
		return err
	}
	if err := o.enterSale(o.Lines[0].Quantity, true); err != nil {
		return err
	}
	var more, fewer []Line
	for _, line := range o.totals(Allocation.kept) {
		if surplus := line.Quantity - wanted.of(line.SKU); surplus > o.sum(line.SKU, Allocation.Open) {
			return Refuse(QuantityExceeded, "lines leave %d of %q, but more have shipped: book a return instead", wanted.of(line.SKU), line.SKU)
		} else if surplus > 0 {
			fewer = append(fewer, Line{line.SKU, surplus})
		}
	}
	for _, line := range wanted.lines {
		if missing := line.Quantity - o.sum(line.SKU, Allocation.kept); missing > 0 {
			more = append(more, Line{line.SKU, missing})
		}
	}
	if err := o.release(fewer); err != nil {
		return err
	}
	return o.take(more, false)
}
