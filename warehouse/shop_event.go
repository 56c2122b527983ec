package warehouse

import (
	"cmp"
	"time"
)

// ShopEventType says what the shop has done.
type ShopEventType string

// The types of a shop's event.
const (
	OrderCreated   ShopEventType = "ORDER_CREATED"
	StockDeduct    ShopEventType = "STOCK_DEDUCT"
	OrderPaid      ShopEventType = "ORDER_PAID"
	OrderCancelled ShopEventType = "ORDER_CANCELLED"
	OrderShipped   ShopEventType = "ORDER_SHIPPED"
	Restock        ShopEventType = "RESTOCK"
)

// ShopEvent is something that the shop says has happened to one SKU of an order or, without a SKU, to all of it.
type ShopEvent struct {
	ID          ID            `json:"id"`
	Type        ShopEventType `json:"type"`
	SKU         Name          `json:"sku"`
	Reservation ID            `json:"reservation"`
	Buyer       ID            `json:"buyer"`
	Quantity    int64         `json:"quantity"`
	// Counter is the SKU's key if StockAfter is the shop's own count of it. Only those events are indexed by SKU.
	Counter    string `json:"counter"`
	StockAfter int64  `json:"stock_after"`
	OccurTime  Time   `json:"occur_time"`
	// DueTime is when the event is to be tied against the ledger, and zero once it has been.
	DueTime Time `json:"due_time"`
}

// Checked returns the event as it is stored. counted says whether it came with a StockAfter.
func (e ShopEvent) Checked(now Time, counted bool) (ShopEvent, error) {
	e.ID, e.SKU, e.Reservation, e.Buyer = e.ID.trimmed(), e.SKU.trimmed(), e.Reservation.trimmed(), e.Buyer.trimmed()
	occurred, err := (&Tx{now: now}).past("occur_time", e.OccurTime)
	err = cmp.Or(
		e.ID.Check("event_id"),
		checkOneOf("event_type", e.Type, OrderCreated, StockDeduct, OrderPaid, OrderCancelled, OrderShipped, Restock),
		checkOptional("order_id", e.Reservation), checkOptional("user_id", e.Buyer), err,
	)
	if e.Type != Restock {
		err = cmp.Or(err, e.Reservation.Check("order_id"))
	}
	if e.SKU != "" || e.Type == OrderCreated || e.Type == StockDeduct || e.Type == Restock {
		err = cmp.Or(err, e.SKU.Check("product_id"))
		if e.Quantity < 1 || e.Quantity > maxQuantity {
			err = cmp.Or(err, Refuse(Invalid, "quantity is %d: use a number from 1 to %d", e.Quantity, maxQuantity))
		}
	}
	if counted && e.SKU != "" && (e.Type == StockDeduct || e.Type == Restock || e.Type == OrderCancelled) {
		e.Counter = e.SKU.Key()
	}
	e.OccurTime = cmp.Or(occurred, now)
	return e, err
}

// WindowEnd returns the end of the window that a time falls in.
func WindowEnd(t Time, window time.Duration) Time {
	return (t - t%Time(window.Microseconds())).Add(window)
}

// Due returns when the event is to be tied: a window after its own has ended. One that arrives later than that is
// given a window too, so that those that were held up with it can arrive.
func (e ShopEvent) Due(arrived Time, window time.Duration) Time {
	if due := WindowEnd(e.OccurTime, window).Add(window); due > arrived {
		return due
	}
	return arrived.Add(window)
}

// CounterBreaks returns the events whose stock_after follows from no other's. It takes a stretch of one SKU's counted
// events, oldest first. Links are matched by figure and not by time, since busy shops stamp events out of order.
func CounterBreaks(events []ShopEvent) (breaks []ShopEvent) {
	left := make(map[int64]int, len(events))
	for _, event := range events {
		left[event.StockAfter]++
	}
	for _, event := range events {
		if before := event.stockBefore(); left[before] > 0 {
			left[before]--
		} else {
			breaks = append(breaks, event)
		}
	}
	// Any stretch has a start.
	return breaks[min(1, len(breaks)):]
}

func (e ShopEvent) stockBefore() int64 {
	if e.Type == StockDeduct {
		return e.StockAfter + e.Quantity
	}
	return e.StockAfter - e.Quantity
}
