package main

import "maps"

// shelf is the model: one SKU, as a single-threaded shop would keep it. It shares no code with the product.
type shelf struct {
	level
	// orders holds the open ones only.
	orders map[string]order
}

type order struct {
	buyer string
	paid  bool
}

func (s shelf) equal(other shelf) bool {
	return s.level == other.level && maps.Equal(s.orders, other.orders)
}

// step says whether a call could get its answer from this shelf, and what the shelf then is.
func (s shelf) step(c call) (bool, shelf) {
	if refusals := s.refusals(c); c.Refusal != "" {
		return refusals[c.Refusal], s
	} else if len(refusals) > 0 {
		return false, s
	}
	next, state := s.apply(c)
	// A repeat shows things as they are by then, which only a release leaves no doubt about.
	if c.repeated() && c.Verb != release && c.Verb != lastRead {
		return true, next
	}
	return c.State == state && (c.Level == nil || *c.Level == next.level), next
}

// refusals returns the reasons for which a call must be refused.
func (s shelf) refusals(c call) map[string]bool {
	reasons := map[string]bool{}
	_, open := s.orders[c.ID]
	switch c.Verb {
	case reserve, enterSale:
		if open {
			return nil
		}
		reasons["INSUFFICIENT_STOCK"] = c.Units > s.Available
		if c.Verb == enterSale {
			reasons["SOLD_OUT"] = len(s.orders) >= saleUnits
			for _, o := range s.orders {
				reasons["BUYER_LIMIT"] = reasons["BUYER_LIMIT"] || o.buyer == c.Buyer
			}
		}
	case commit, ship:
		reasons["WRONG_STATE"] = !open
	case adjust:
		reasons["INSUFFICIENT_STOCK"] = -c.Units > max(0, s.Available+s.Reserved+s.Committed)
	}
	maps.DeleteFunc(reasons, func(_ string, holds bool) bool { return !holds })
	return reasons
}

// apply returns the shelf after a call that is not refused, and the state of the call's reservation.
func (s shelf) apply(c call) (_ shelf, state string) {
	o, open := s.orders[c.ID]
	holding := &s.Reserved
	if o.paid {
		holding = &s.Committed
	}
	move := func(from, to *int32) { *from, *to = *from-c.Units, *to+c.Units }
	outside := new(int32)
	orders := map[string]order{}
	maps.Copy(orders, s.orders)
	s.orders = orders

	switch c.Verb {
	case reserve, enterSale:
		move(&s.Available, &s.Reserved)
		s.orders[c.ID], state = order{buyer: c.Buyer}, "HELD"
	case commit:
		move(holding, &s.Committed)
		s.orders[c.ID], state = order{o.buyer, true}, "COMMITTED"
	case ship:
		move(holding, outside)
		delete(s.orders, c.ID)
		state = "SHIPPED"
	case release:
		// An order is released once at most, so one that is closed has shipped.
		if !open {
			return s, "SHIPPED"
		}
		move(holding, &s.Available)
		delete(s.orders, c.ID)
		state = "RELEASED"
	case adjust:
		move(outside, &s.Available)
	case purchase:
		move(outside, &s.InTransit)
	case receive:
		move(&s.InTransit, &s.Available)
	case cancel:
		move(&s.InTransit, outside)
	}
	return s, state
}
