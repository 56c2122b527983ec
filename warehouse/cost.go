package warehouse

import "cmp"

// CostKind says what a later cost is for.
type CostKind string

// The kinds of later cost.
const (
	Freight     CostKind = "FREIGHT"
	Duty        CostKind = "DUTY"
	PriceChange CostKind = "PRICE_CHANGE"
)

// Spread says how the lines of a document share a cost.
type Spread string

// The ways to spread a cost.
const (
	ByQuantity Spread = "BY_QUANTITY"
	ByValue    Spread = "BY_VALUE"
)

// CostTerms is what a caller says of a later cost. It names an Inbound or a Reservation.
type CostTerms struct {
	Kind        CostKind `json:"kind"`
	Inbound     ID       `json:"inbound"`
	Reservation ID       `json:"reservation"`
	SKU         Name     `json:"sku"`
	Amount      Money    `json:"amount"`
	Currency    string   `json:"currency"`
	Rate        Money    `json:"rate"`
	Spread      Spread   `json:"spread"`
}

var costs = &Table{Name: "costs"}

// Cost is a later cost or, if negative, a credit. Value is its amount in the books' currency.
type Cost struct {
	ID ID `json:"id"`
	CostTerms
	Value      Money `json:"value"`
	CreateTime Time  `json:"create_time"`
	Digest     int64 `json:"digest"`
}

// Address implements Row.
func (c Cost) Address() Address { return Address{costs, c.ID.Key()} }

// BookedCost is a cost with the entries that it made.
type BookedCost struct {
	Cost    Cost
	Voucher Voucher
}

// GetCost is the query for one cost.
type GetCost struct{ ID ID }

// Answer implements Query.
func (q GetCost) Answer(tx *Tx) (BookedCost, error) {
	if err := q.ID.Check("id"); err != nil {
		return BookedCost{}, err
	}
	cost, found := get(tx, Cost{ID: q.ID})
	if !found {
		return BookedCost{}, refuseUnknown("cost", q.ID)
	}
	voucher, _ := get(tx, Voucher{CreateTime: cost.CreateTime})
	return BookedCost{cost, voucher}, nil
}

// AddCost books a later cost or credit.
type AddCost struct {
	GetCost
	CostTerms
}

// Decide implements Command.
func (c AddCost) Decide(tx *Tx) error {
	terms, err := c.checked(tx)
	if err := cmp.Or(c.ID.Check("id"), err); err != nil {
		return err
	}
	cost := Cost{ID: c.ID.trimmed(), CostTerms: terms, Value: terms.Amount.times(terms.Rate.Decimal()), CreateTime: tx.now, Digest: digest(c)}
	if earlier, found := get(tx, cost); found {
		return checkRepeat("id", c.ID, earlier.Digest, cost.Digest)
	}
	if cost.SKU != "" {
		sku, err := tx.sku(cost.SKU)
		if err := cmp.Or(err, sku.checkStocked()); err != nil {
			return err
		}
		cost.SKU = sku.Code
	}
	tx.put(cost)
	books := tx.openBooks(1)
	if cost.Inbound != "" {
		err = books.chargeInbound(cost)
	} else {
		err = books.chargeOrder(cost)
	}
	books.close()
	return err
}

// checked returns the terms in stored form, with their defaults.
func (t CostTerms) checked(tx *Tx) (CostTerms, error) {
	var amountErr, exchangeErr error
	t.Inbound, t.Reservation, t.Spread = t.Inbound.trimmed(), t.Reservation.trimmed(), cmp.Or(t.Spread, ByQuantity)
	t.Amount, amountErr = t.Amount.signed("amount", moneyPlaces)
	t.Currency, t.Rate, exchangeErr = tx.exchange(t.Currency, t.Rate)
	err := cmp.Or(
		checkOneOf("kind", t.Kind, Freight, Duty, PriceChange), checkOneOf("spread", t.Spread, ByQuantity, ByValue),
		checkOptional("inbound", t.Inbound), checkOptional("reservation", t.Reservation), amountErr, exchangeErr,
	)
	switch {
	case err != nil:
	case (t.Inbound == "") == (t.Reservation == ""):
		err = Refuse(Invalid, "a cost belongs to one document: give either inbound or reservation")
	case t.Amount.Decimal().IsZero():
		err = Refuse(Invalid, `amount is required and cannot be 0: give a cost such as "12.50", or a credit such as "-12.50"`)
	}
	return t, err
}
