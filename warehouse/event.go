package warehouse

import "slices"

// EventKind is something that can be subscribed to.
type EventKind string

// The kinds of event.
const (
	EventOutOfStock         EventKind = "OUT_OF_STOCK"
	EventBackInStock        EventKind = "BACK_IN_STOCK"
	EventBelowReorderPoint  EventKind = "BELOW_REORDER_POINT"
	EventReservationExpired EventKind = "RESERVATION_EXPIRED"
	EventIncident           EventKind = "INCIDENT"
)

var eventKinds = []EventKind{EventOutOfStock, EventBackInStock, EventBelowReorderPoint, EventReservationExpired, EventIncident}

// StockEvent is what some movements meant, with the rows that it concerns as they are now.
type StockEvent struct {
	Kind EventKind
	// Movement is the one that completed it.
	Movement Movement
	// Level and Sellable, which is the whole SKU's, are set unless Reservation is.
	Level       Level
	Sellable    int64
	Reservation Reservation
}

// StockEvents is the query for the events in some consecutive movements.
type StockEvents struct{ Movements []Movement }

// Answer implements Query.
func (q StockEvents) Answer(tx *Tx) (events []StockEvent, _ error) {
	// A command's movements share a time. It is judged whole, since it may give units back only to take them again.
	for rest := q.Movements; len(rest) > 0; {
		length := slices.IndexFunc(rest, func(m Movement) bool { return m.CreateTime != rest[0].CreateTime })
		if length < 0 {
			length = len(rest)
		}
		events = append(events, tx.expiries(rest[:length])...)
		events = append(events, tx.crossings(rest[:length])...)
		rest = rest[length:]
	}
	return events, nil
}

// expiries returns an event for each reservation that a command's movements expired.
func (tx *Tx) expiries(command []Movement) (events []StockEvent) {
	var last ID
	for _, movement := range command {
		if movement.Cause == CauseExpire && movement.Reference != last {
			last = movement.Reference
			reservation, _ := get(tx, Reservation{ID: last})
			events = append(events, StockEvent{Kind: EventReservationExpired, Movement: movement, Reservation: reservation})
		}
	}
	return events
}

// crossings returns an event for each threshold that a command's movements took a level's available across.
func (tx *Tx) crossings(command []Movement) (events []StockEvent) {
	net, last := map[Place]int64{}, map[Place]int64{}
	for _, movement := range command {
		var change Quantities
		if change.Apply(movement.From, movement.To, movement.Quantity); change.Available != 0 {
			net[movement.Place] += change.Available
			last[movement.Place] = movement.Sequence
		}
	}
	for _, movement := range command {
		if last[movement.Place] != movement.Sequence {
			continue
		}
		level := tx.level(movement.Place)
		for _, kind := range level.crossed(movement.AvailableAfter-net[movement.Place], movement.AvailableAfter) {
			sku, _ := get(tx, SKU{Code: movement.SKU})
			events = append(events, StockEvent{Kind: kind, Movement: movement, Level: level, Sellable: tx.stock(sku, Channel{}, "").Sellable})
		}
	}
	return events
}

func (l Level) crossed(before, after int64) (kinds []EventKind) {
	if l.ReorderPoint > 0 && before > l.ReorderPoint && after <= l.ReorderPoint {
		kinds = append(kinds, EventBelowReorderPoint)
	}
	switch had, has := before > l.SafetyStock, after > l.SafetyStock; {
	case had && !has:
		kinds = append(kinds, EventOutOfStock)
	case has && !had:
		kinds = append(kinds, EventBackInStock)
	}
	return kinds
}
