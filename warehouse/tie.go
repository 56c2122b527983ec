package warehouse

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// OrderAccount is all that the shop has said about one order, which may be nothing.
type OrderAccount struct {
	ID     ID
	Events []ShopEvent
	// Breaks are those of its events that CounterBreaks has found.
	Breaks []ShopEvent
}

// claim is what the events of one type add up to, in stocked units.
type claim struct {
	tally
	// named is the lines as the shop spelt them. whole is set by an event that names no SKU.
	named []Line
	whole bool
}

func (c *claim) made() bool { return c.whole || len(c.named) > 0 }

// tie is an order beside the shop's account of it.
type tie struct {
	*order
	OrderAccount
	found bool
	// ordered is the reservation's lines or, if there is none, the shop's.
	ordered                                                tally
	created, deducted, paid, cancelled, shipped, restocked claim
	// unreadable is set if the events name a SKU that we do not know.
	unreadable error
}

func (a OrderAccount) open(tx *Tx) *tie {
	reservation, found := get(tx, Reservation{ID: a.ID})
	t := &tie{order: &order{tx: tx, Reservation: reservation}, OrderAccount: a, found: found}
	claims := map[ShopEventType]*claim{
		OrderCreated: &t.created, StockDeduct: &t.deducted, OrderPaid: &t.paid,
		OrderCancelled: &t.cancelled, OrderShipped: &t.shipped, Restock: &t.restocked,
	}
	for _, event := range a.Events {
		if c := claims[event.Type]; event.SKU == "" {
			c.whole = true
		} else {
			c.named = append(c.named, Line{event.SKU, event.Quantity})
		}
	}
	for _, c := range []*claim{&t.created, &t.deducted, &t.paid, &t.cancelled, &t.shipped, &t.restocked} {
		var err error
		c.tally, err = t.named(c.named)
		t.unreadable = cmp.Or(t.unreadable, err)
	}
	if t.ordered = t.placed().tally; found {
		t.ordered, _ = expand(t.Lines)
	}
	return t
}

// placed is the claim that says what the order is for.
func (t *tie) placed() *claim {
	if t.created.made() {
		return &t.created
	}
	return &t.paid
}

// wanted is what the buyer still wants of a SKU, by the shop's account.
func (t *tie) wanted(sku Name) int64 {
	if t.cancelled.whole {
		return 0
	}
	// An amended order has lost its cancelled units already.
	return max(0, max(t.ordered.of(sku), t.created.of(sku))-t.cancelled.of(sku))
}

func (t *tie) stillWanted() bool {
	return slices.ContainsFunc(t.ordered.lines, func(line Line) bool { return t.wanted(line.SKU) > 0 })
}

// TieOrders is the query for how some orders differ from the shop's account of them.
type TieOrders struct {
	Accounts []OrderAccount
	// Patience is how long a difference that a late event could explain is kept out of the gap.
	Patience time.Duration
}

// Tie answers TieOrders for one order. Its Summary is empty if the two agree.
type Tie struct {
	Sighting
	// Behind says that CatchUp has a call to make.
	Behind bool
	// Reserved says that there is a reservation, and Channel is then its channel.
	Reserved bool
	Channel  Name
}

// A long order can differ in every line.
const maxFindingsPerOrder = 20

// Answer implements Query.
func (q TieOrders) Answer(tx *Tx) ([]Tie, error) {
	ties := make([]Tie, len(q.Accounts))
	for i, account := range q.Accounts {
		t, latest := account.open(tx), Time(0)
		for _, event := range account.Events {
			latest = max(latest, event.OccurTime)
		}
		overdue := tx.now.Sub(cmp.Or(latest, t.CreateTime)) > q.Patience
		answer := Tie{Reserved: t.found, Channel: t.Channel, Behind: t.missedReserve() || t.missedCommit() || len(t.missedRelease()) > 0}
		answer.Fault = Fault{Kind: OrderMismatch, Reference: account.ID}
		for _, d := range t.differences() {
			if answer.Summary == "" {
				answer.SKU, answer.Summary = d.sku, fmt.Sprintf("order %q: %s", account.ID, d.text)
				answer.Context.Events = account.Events[:min(len(account.Events), maxFindingsPerOrder)]
			}
			if len(answer.Context.Findings) < maxFindingsPerOrder {
				answer.Context.Findings = append(answer.Context.Findings, d.text)
			}
			if overdue || !d.silence {
				answer.Gap = max(answer.Gap, d.units)
			}
		}
		ties[i] = answer
	}
	return ties, nil
}

type difference struct {
	sku   Name
	units int64
	// silence marks what the shop has not said, as opposed to what it has said wrongly.
	silence bool
	text    string
}

func (t *tie) differences() (found []difference) {
	differ := func(sku Name, units int64, silence bool, format string, arguments ...any) {
		found = append(found, difference{sku, units, silence, fmt.Sprintf(format, arguments...)})
	}
	switch {
	case t.unreadable != nil:
		differ("", 1, false, "its events cannot be read: %v", t.unreadable)
	case len(t.Events) == 0:
		for _, line := range t.totals(Allocation.kept) {
			differ(line.SKU, line.Quantity, true, "we hold %d of %q for it, but the shop has not mentioned it", line.Quantity, line.SKU)
		}
	case t.found:
		t.compare(differ)
	default:
		t.compareUnreserved(differ)
	}
	for _, event := range t.Breaks {
		sku, _, _ := t.tx.lineSKU(event.SKU)
		differ(sku.Code, event.Quantity, true, "event %q takes %q from %d to %d, but no event left it at %[3]d", event.ID, event.SKU, event.stockBefore(), event.StockAfter)
	}
	return found
}

type noteDifference func(sku Name, units int64, silence bool, format string, arguments ...any)

func (t *tie) compareUnreserved(differ noteDifference) {
	for _, line := range t.ordered.lines {
		if wanted := t.wanted(line.SKU); wanted > 0 {
			differ(line.SKU, wanted, false, "the shop has an order for %d of %q, which could not be reserved", wanted, line.SKU)
		}
	}
	for _, line := range t.deducted.lines {
		if left := line.Quantity - t.restocked.of(line.SKU); left > 0 && !t.cancelled.made() && !t.placed().made() {
			differ(line.SKU, left, true, "the shop has deducted %d of %q, but there is no such order", left, line.SKU)
		}
	}
	if t.shipped.made() || t.paid.whole && !t.created.made() && !t.cancelled.made() {
		differ("", 1, true, "the shop has it as paid or shipped, but there is no such order")
	}
}

func (t *tie) compare(differ noteDifference) {
	for _, step := range []struct {
		*claim
		verb string
	}{{&t.created, "an order for"}, {&t.deducted, "deducted"}, {&t.paid, "been paid for"}} {
		for _, line := range step.lines {
			ours, undone := t.ordered.of(line.SKU), max(t.cancelled.of(line.SKU), t.restocked.of(line.SKU))
			// What the shop has undone since, we may have amended away, or released.
			if excess := line.Quantity - ours; excess < 0 || excess > undone {
				differ(line.SKU, max(-excess, excess-undone), excess < 0, "the shop has %s %d of %q, and we have reserved %d", step.verb, line.Quantity, line.SKU, ours)
			}
		}
	}
	for _, line := range t.ordered.lines {
		sku, wanted := line.SKU, t.wanted(line.SKU)
		if t.paid.made() && !t.Paid && wanted > 0 {
			differ(sku, wanted, false, "the shop has been paid for %d of %q, but the reservation is %s", wanted, sku, t.State)
		}
		if kept := t.sum(sku, func(a Allocation) int64 { return a.kept() - a.Returned }); kept > wanted {
			differ(sku, kept-wanted, false, "the shop has cancelled %d of %q that are picked or shipped", kept-wanted, sku)
		}
		said, ours := t.shipped.of(sku), t.sum(sku, func(a Allocation) int64 { return a.Shipped })
		if t.shipped.whole {
			said = wanted
		}
		if said > ours {
			differ(sku, said-ours, false, "the shop has shipped %d of %q, and we have shipped %d", said, sku, ours)
		}
	}
	if i := slices.IndexFunc(t.Events, func(e ShopEvent) bool { return e.Buyer != "" && e.Buyer != t.Buyer }); i >= 0 && t.Buyer != "" {
		first := t.ordered.lines[0]
		differ(first.SKU, first.Quantity, false, "the shop's buyer is %q, and ours is %q", t.Events[i].Buyer, t.Buyer)
	}
}
