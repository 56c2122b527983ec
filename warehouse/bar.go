package warehouse

import "cmp"

var barredBuyers = &Table{Name: "barred_buyers"}

// BarredBuyer is a buyer whom every sale refuses more units.
type BarredBuyer struct {
	Buyer      ID     `json:"id"`
	Reason     string `json:"reason"`
	Actor      string `json:"actor"`
	CreateTime Time   `json:"create_time"`
}

// Address implements Row.
func (b BarredBuyer) Address() Address { return Address{barredBuyers, b.Buyer.Key()} }

// BarBuyer bars a buyer from sales, or changes the reason of a bar.
type BarBuyer struct {
	Buyer  ID
	Reason string
}

// Decide implements Command.
func (c BarBuyer) Decide(tx *Tx) error {
	if err := cmp.Or(c.Buyer.Check("buyer"), checkText("reason", c.Reason)); err != nil {
		return err
	}
	bar, _ := get(tx, BarredBuyer{Buyer: c.Buyer.trimmed(), Actor: tx.envelope.Caller.Name, CreateTime: tx.now})
	bar.Reason = c.Reason
	tx.put(bar)
	return nil
}

// Answer implements Query.
func (c BarBuyer) Answer(tx *Tx) (BarredBuyer, error) {
	bar, _ := get(tx, BarredBuyer{Buyer: c.Buyer.trimmed()})
	return bar, nil
}

// UnbarBuyer lifts a bar, if there is one.
type UnbarBuyer struct {
	Nothing
	Buyer ID
}

// Decide implements Command.
func (c UnbarBuyer) Decide(tx *Tx) error {
	if err := c.Buyer.Check("buyer"); err != nil {
		return err
	}
	if bar, found := get(tx, BarredBuyer{Buyer: c.Buyer}); found {
		tx.remove(bar)
	}
	return nil
}

// Standing is where a buyer stands in a sale.
type Standing struct {
	Units  int64
	Barred bool
}

// ListStandings is the query for the standing of some buyers, in the order asked.
type ListStandings struct {
	Sale   Name
	Buyers []ID
}

// Answer implements Query.
func (q ListStandings) Answer(tx *Tx) ([]Standing, error) {
	standings := make([]Standing, len(q.Buyers))
	for i, id := range q.Buyers {
		buyer, _ := get(tx, SaleBuyer{Sale: q.Sale, Buyer: id})
		_, barred := get(tx, BarredBuyer{Buyer: id})
		standings[i] = Standing{buyer.Units, barred}
	}
	return standings, nil
}
