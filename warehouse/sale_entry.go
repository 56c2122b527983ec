package warehouse

import (
	"cmp"
	"fmt"
)

// EnterSale is Reserve for an order in a sale, where other nodes may be refusing losers from memory.
//
// Such a node learns only after a moment that a sold-out sale has units again. Whoever won one in that moment would
// be taken for a loser there on a repeat. So nobody wins until the caller has waited that moment out.
type EnterSale struct {
	Reserve
	// Outwaited is the number of the sale's reopenings that every node is sure to know of.
	Outwaited int64 `digest:"-"`
}

// ReopenedError asks for an order to be made again once it has outwaited a sale's latest reopening.
type ReopenedError struct{ Reopenings int64 }

func (e ReopenedError) Error() string {
	return fmt.Sprintf("the sale's reopening %d has not been outwaited", e.Reopenings)
}

// Decide implements Command.
func (c EnterSale) Decide(tx *Tx) error {
	before := tx.Mark()
	if err := c.Reserve.Decide(tx); err != nil || tx.Mark() == before {
		return err
	}
	if sale, _ := get(tx, Sale{ID: c.Sale}); sale.Reopenings > c.Outwaited {
		return ReopenedError{sale.Reopenings}
	}
	return nil
}

// Contest is the query for the sale that an order would be measured against, if its ids are new.
//
// It answers with the zero Sale unless the order is sure to pass every check that comes before the sale's caps.
type Contest struct{ Order *Reserve }

// Answer implements Query.
func (q Contest) Answer(tx *Tx) (Sale, error) {
	c := q.Order
	_, err := c.Amount.Checked("amount")
	if len(c.Lines) != 1 || cmp.Or(
		err, c.ID.Check("id"), c.Lines[0].check(), c.Buyer.Check("buyer"), c.Sale.Check("sale"), checkDuration("ttl", c.TTL, maxTTL),
	) != nil {
		return Sale{}, nil
	}
	if c.Routing != (Routing{}) {
		_, err = c.checked(tx)
	}
	sale, _ := get(tx, Sale{ID: c.Sale})
	sku, found := get(tx, SKU{Code: c.Lines[0].SKU})
	if err != nil || !found || sku.Code != sale.SKU || !sale.Open(tx.now) {
		return Sale{}, nil
	}
	if sku.IsBundle() {
		if _, err := expand([]OrderLine{{Line{sku.Code, c.Lines[0].Quantity}, sku.Components}}); err != nil {
			return Sale{}, nil
		}
	}
	return sale, nil
}

// CheckCaps is the query that refuses an order as its sale's caps would, if its ids are new.
type CheckCaps struct{ Contest }

// Answer implements Query.
func (q CheckCaps) Answer(tx *Tx) (Nothing, error) {
	sale, err := q.Contest.Answer(tx)
	if sale.ID == "" {
		return Nothing{}, err
	}
	return Nothing{}, tx.checkCaps(sale, q.Order.Buyer, q.Order.Lines[0].Quantity)
}

// IDsUsed is the query for whether a reservation id, or the request id that comes with it, has been used.
type IDsUsed struct{ Reservation, Request ID }

// Answer implements Query.
func (q IDsUsed) Answer(tx *Tx) (bool, error) {
	_, used := get(tx, Reservation{ID: q.Reservation})
	if q.Request == "" {
		return used, nil
	}
	_, requested := get(tx, Request{Key: q.Request.Key()})
	return used || requested, nil
}
