package reconciler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// PatientWindows is how long the shop's silence is put down to lateness before it counts as a gap.
	PatientWindows = 24

	// Events beyond this wait for the next window, so that a backlog cannot hold up the other checks.
	maxEventsInWindow = 20_000
	maxEventsInRead   = 100_000
	ordersAtOnce      = 200
	rechecksInWindow  = 400
)

// spoken is a window in which the shop has reported orders of a channel, and so should have reported them all.
type spoken struct {
	channel warehouse.Name
	end     warehouse.Time
}

// tieOrders ties the orders that have news or an incident, and then those that the shop has passed over. Orders that
// tie one by one also tie in total, per SKU and per buyer, and two errors cannot cancel out.
func (w *window) tieOrders(ctx context.Context) error {
	due, err := w.Store.DueShopEvents(ctx, w.found.End, maxEventsInWindow)
	if err != nil {
		return err
	}
	orders, placed := w.ordersToRecheck(), map[warehouse.ID]warehouse.Time{}
	for _, event := range due {
		if event.Reservation != "" {
			orders[event.Reservation] = true
		}
		if event.Type == warehouse.OrderCreated || event.Type == warehouse.StockDeduct {
			placed[event.Reservation] = event.OccurTime
		}
	}
	ties, err := w.tie(ctx, slices.Sorted(maps.Keys(orders)))
	if err != nil {
		return err
	}
	windows := map[spoken]bool{}
	for _, tie := range ties {
		if occurred, news := placed[tie.Reference]; news && tie.Reserved {
			windows[spoken{tie.Channel, w.windowEnd(occurred)}] = true
		}
	}
	var unmentioned []warehouse.ID
	for window := range windows {
		ids, err := w.Store.UnmentionedOrders(ctx, window.channel, window.end.Add(-w.Window), window.end, maxUnresolved)
		if err != nil {
			return err
		}
		if unmentioned = append(unmentioned, ids...); len(unmentioned) >= maxUnresolved {
			break
		}
	}
	if _, err := w.tie(ctx, unmentioned); err != nil {
		return err
	}
	w.progress = append(w.progress, func(ctx context.Context) error { return w.Store.MarkTied(ctx, due) })
	return nil
}

// ordersToRecheck takes the orders with an incident in turn, since the ledger may have caught up with them.
func (w *window) ordersToRecheck() map[warehouse.ID]bool {
	var waiting []warehouse.ID
	for _, incident := range w.found.Unresolved {
		switch {
		case incident.Kind != warehouse.OrderMismatch:
		case w.found.End.Sub(incident.CreateTime) > w.Retention:
			w.clear(incident.Fault())
		case incident.Reference > w.lastRechecked:
			waiting = append(waiting, incident.Reference)
		}
	}
	slices.Sort(waiting)
	if w.lastRechecked = ""; len(waiting) > rechecksInWindow {
		waiting, w.lastRechecked = waiting[:rechecksInWindow], waiting[rechecksInWindow-1]
	}
	orders := map[warehouse.ID]bool{}
	for _, id := range waiting {
		orders[id] = true
	}
	return orders
}

// tie makes the calls that the shop has missed for some orders, and notes what then still differs.
func (w *window) tie(ctx context.Context, orders []warehouse.ID) (all []warehouse.Tie, err error) {
	breaks := map[stretch][]warehouse.ShopEvent{}
	for some := range slices.Chunk(orders, ordersAtOnce) {
		query := warehouse.TieOrders{Patience: PatientWindows * w.Window}
		if query.Accounts, err = w.accounts(ctx, some, breaks); err != nil {
			return nil, err
		}
		ties, err := ask(ctx, w.Reconciler, query)
		if err != nil {
			return nil, err
		}
		refusals := make([]error, len(ties))
		if slices.ContainsFunc(ties, func(tie warehouse.Tie) bool { return tie.Behind }) {
			if refusals, err = w.catchUp(ctx, query.Accounts, ties); err != nil {
				return nil, err
			}
			if ties, err = ask(ctx, w.Reconciler, query); err != nil {
				return nil, err
			}
		}
		for i, tie := range ties {
			if tie.Summary == "" {
				w.clear(tie.Fault)
				continue
			}
			if refusals[i] != nil {
				tie.Context.Findings = append(tie.Context.Findings, fmt.Sprint("the missed call was refused: ", refusals[i]))
			}
			w.see(tie.Sighting)
		}
		all = append(all, ties...)
	}
	return all, nil
}

// catchUp submits the missed calls together, so that they share a batch, and returns each one's refusal.
func (w *window) catchUp(ctx context.Context, accounts []warehouse.OrderAccount, ties []warehouse.Tie) ([]error, error) {
	refusals := make([]error, len(ties))
	var calls sync.WaitGroup
	for i, tie := range ties {
		if tie.Behind {
			calls.Go(func() { refusals[i] = w.submit(ctx, warehouse.CatchUp{Account: accounts[i]}) })
		}
	}
	calls.Wait()
	for _, err := range refusals {
		if reason := warehouse.ReasonOf(err); err != nil && (reason == "" || reason == warehouse.Unavailable) {
			return nil, err
		}
	}
	return refusals, nil
}

// stretch is one window of one of the shop's counters.
type stretch struct {
	counter string
	end     warehouse.Time
}

// accounts returns what the shop has said about some orders. It leaves out those with an event that is not yet due,
// whose own call may be on its way. breaks keeps what has been found in each stretch.
func (w *window) accounts(ctx context.Context, orders []warehouse.ID, breaks map[stretch][]warehouse.ShopEvent) (accounts []warehouse.OrderAccount, err error) {
	events, err := w.Store.ShopEventsOf(ctx, orders, maxEventsInRead)
	if err != nil {
		return nil, err
	}
	if len(events) == maxEventsInRead && len(orders) > 1 {
		earlier, err := w.accounts(ctx, orders[:len(orders)/2], breaks)
		if err != nil {
			return nil, err
		}
		later, err := w.accounts(ctx, orders[len(orders)/2:], breaks)
		return append(earlier, later...), err
	}
	byOrder := map[warehouse.ID][]warehouse.ShopEvent{}
	for _, event := range events {
		byOrder[event.Reservation] = append(byOrder[event.Reservation], event)
	}
	for _, id := range orders {
		account := warehouse.OrderAccount{ID: id, Events: byOrder[id]}
		if slices.ContainsFunc(account.Events, func(e warehouse.ShopEvent) bool { return e.DueTime > w.found.End }) {
			continue
		}
		for _, event := range account.Events {
			if broken, err := w.breaksCounter(ctx, event, breaks); err != nil {
				return nil, err
			} else if broken {
				account.Breaks = append(account.Breaks, event)
			}
		}
		accounts = append(accounts, account)
	}
	return accounts, nil
}

func (w *window) breaksCounter(ctx context.Context, event warehouse.ShopEvent, breaks map[stretch][]warehouse.ShopEvent) (bool, error) {
	if event.Counter == "" {
		return false, nil
	}
	within := stretch{event.Counter, w.windowEnd(event.OccurTime)}
	if _, known := breaks[within]; !known {
		// The windows on either side hold the links of events that were stamped a little out of order.
		events, err := w.Store.CountedShopEvents(ctx, within.counter, within.end.Add(-2*w.Window), within.end.Add(w.Window), maxEventsInRead)
		if err != nil {
			return false, err
		}
		breaks[within] = warehouse.CounterBreaks(events)
	}
	return slices.ContainsFunc(breaks[within], func(broken warehouse.ShopEvent) bool { return broken.ID == event.ID }), nil
}
