package store

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/reservation"
	"github.com/entrepot-inventory/entrepot/ent/shopevent"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A small insert keeps SQLite's one writer free for orders.
const eventsInInsert = 200

var shopEventTable = describe[warehouse.ShopEvent](shopevent.Table)

// AddShopEvents stores the events whose ids are new, and counts them. Of two with one id, the first stands.
func (s *Store) AddShopEvents(ctx context.Context, events []warehouse.ShopEvent) (added int, err error) {
	// In the order of their keys, two inserts cannot deadlock.
	events = slices.SortedStableFunc(slices.Values(events), func(a, b warehouse.ShopEvent) int { return cmp.Compare(a.ID, b.ID) })
	events = slices.CompactFunc(events, func(a, b warehouse.ShopEvent) bool { return a.ID == b.ID })
	for some := range slices.Chunk(events, eventsInInsert) {
		stored, err := s.client.ShopEvent.Query().Where(shopevent.IDIn(eventIDs(some)...)).Count(ctx)
		if err != nil {
			return added, err
		}
		builder := entsql.Dialect(s.dialect).Insert(shopevent.Table).Columns(append([]string{idColumn}, names(shopEventTable.columns)...)...)
		for _, event := range some {
			values, err := appendValues([]any{string(event.ID)}, shopEventTable.columns, reflect.ValueOf(event))
			if err != nil {
				return added, err
			}
			builder.Values(values...)
		}
		query, arguments := builder.OnConflict(entsql.ConflictColumns(idColumn), entsql.DoNothing()).Query()
		if _, err := s.writer.conn.ExecContext(ctx, query, arguments...); err != nil {
			return added, err
		}
		added += len(some) - stored
	}
	return added, nil
}

func eventIDs(events []warehouse.ShopEvent) []string {
	ids := make([]string, len(events))
	for i, event := range events {
		ids[i] = string(event.ID)
	}
	return ids
}

// DueShopEvents returns events that are due to be tied, longest overdue first.
func (r *Reader) DueShopEvents(ctx context.Context, now warehouse.Time, limit int) ([]warehouse.ShopEvent, error) {
	return fetch[warehouse.ShopEvent](ctx, r.client.ShopEvent.Query().Where(shopevent.DueTimeLTE(int64(now))).Order(shopevent.ByDueTime()).Limit(limit).Select)
}

// MarkTied records that some events are due no longer.
func (s *Store) MarkTied(ctx context.Context, events []warehouse.ShopEvent) error {
	for some := range slices.Chunk(eventIDs(events), pruneSlice) {
		if err := s.writer.client.ShopEvent.Update().Where(shopevent.IDIn(some...)).ClearDueTime().Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// ShopEventsOf returns the events of some orders, oldest first.
func (r *Reader) ShopEventsOf(ctx context.Context, orders []warehouse.ID, limit int) ([]warehouse.ShopEvent, error) {
	ids := make([]string, len(orders))
	for i, id := range orders {
		ids[i] = string(id)
	}
	events, err := fetch[warehouse.ShopEvent](ctx, r.client.ShopEvent.Query().Where(shopevent.ReservationIn(ids...)).Limit(limit).Select)
	// An ORDER BY could tempt the database into walking the index of times.
	slices.SortFunc(events, func(a, b warehouse.ShopEvent) int {
		return cmp.Or(cmp.Compare(a.OccurTime, b.OccurTime), cmp.Compare(a.ID, b.ID))
	})
	return events, err
}

// CountedShopEvents returns a counter's events from the last one before a time through another time, oldest first.
func (r *Reader) CountedShopEvents(ctx context.Context, counter string, from, through warehouse.Time, limit int) ([]warehouse.ShopEvent, error) {
	earlier, err := r.client.ShopEvent.Query().Where(shopevent.Counter(counter), shopevent.OccurTimeLT(int64(from))).
		Order(shopevent.ByOccurTime(descending)).Limit(1).Select(shopevent.FieldOccurTime).Ints(ctx)
	if err != nil {
		return nil, err
	}
	if len(earlier) > 0 {
		from = warehouse.Time(earlier[0])
	}
	return fetch[warehouse.ShopEvent](ctx, r.client.ShopEvent.Query().
		Where(shopevent.Counter(counter), shopevent.OccurTimeGTE(int64(from)), shopevent.OccurTimeLTE(int64(through))).
		Order(shopevent.ByOccurTime(), shopevent.ByID()).Limit(limit).Select)
}

// UnmentionedOrders returns the reservations that a channel made from one time until another, and that no event names.
func (r *Reader) UnmentionedOrders(ctx context.Context, channel warehouse.Name, from, until warehouse.Time, limit int) (ids []warehouse.ID, err error) {
	unmentioned := func(orders *entsql.Selector) {
		builder := entsql.Dialect(orders.Dialect())
		events := builder.Table(shopevent.Table)
		orders.Where(entsql.NotExists(builder.Select(events.C(idColumn)).From(events).
			Where(entsql.ColumnsEQ(events.C(shopevent.FieldReservation), orders.C(idColumn)))))
	}
	err = r.client.Reservation.Query().
		Where(reservation.CreateTimeGTE(int64(from)), reservation.CreateTimeLT(int64(until)), reservation.Channel(string(channel)), unmentioned).
		Limit(limit).Select(reservation.FieldID).Scan(ctx, &ids)
	return ids, err
}

// PruneShopEvents deletes the events that occurred before a time.
func (s *Store) PruneShopEvents(ctx context.Context, before warehouse.Time) error {
	return s.pruneTable(ctx, shopevent.Table, shopevent.FieldOccurTime, int64(before))
}
