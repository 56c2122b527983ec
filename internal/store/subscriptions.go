package store

import (
	"context"
	"math"
	"reflect"
	"slices"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/delivery"
	"github.com/entrepot-inventory/entrepot/ent/predicate"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() { bind[warehouse.Subscription]() }

// Subscriptions lists the subscriptions.
func (r *Reader) Subscriptions(ctx context.Context, page Page) (Listing[warehouse.Subscription], error) {
	return byKey[warehouse.Subscription](ctx, r.client.Subscription.Query(), page)
}

// AllSubscriptions returns every subscription. They are few.
func (r *Reader) AllSubscriptions(ctx context.Context) ([]warehouse.Subscription, error) {
	return fetch[warehouse.Subscription](ctx, r.client.Subscription.Query().Select)
}

// DeliveryState is how far a delivery has come.
type DeliveryState string

// The states of a delivery.
const (
	DeliveryPending   DeliveryState = "PENDING"
	DeliveryRetrying  DeliveryState = "RETRYING"
	DeliveryFailed    DeliveryState = "FAILED"
	DeliveryDelivered DeliveryState = "DELIVERED"
)

// Delivery is one event on its way to one subscription.
type Delivery struct {
	Subscription warehouse.ID `json:"subscription"`
	// WebhookID sorts in the order of the events.
	WebhookID string              `json:"webhook_id"`
	Event     warehouse.EventKind `json:"event"`
	Body      string              `json:"body"`
	State     DeliveryState       `json:"state"`
	// Attempts counts those that failed, and Failure describes the last of them.
	Attempts int64  `json:"attempts"`
	Failure  string `json:"failure"`
	// DueTime is zero once no further attempt is to be made.
	DueTime    warehouse.Time `json:"due_time"`
	CreateTime warehouse.Time `json:"create_time"`
}

func (d Delivery) key() string { return string(d.Subscription) + " " + d.WebhookID }

var (
	deliveryTable   = describe[Delivery](delivery.Table)
	failingDelivery = entsql.FieldIn(delivery.FieldState, string(DeliveryRetrying), string(DeliveryFailed))
)

// AddDeliveries stores deliveries, and leaves any that are there already as they are.
func (s *Store) AddDeliveries(ctx context.Context, deliveries []Delivery) error {
	for some := range slices.Chunk(deliveries, pruneSlice) {
		insert := entsql.Dialect(s.dialect).Insert(delivery.Table).Columns(append([]string{idColumn}, names(deliveryTable.columns)...)...)
		for _, d := range some {
			values, err := appendValues([]any{d.key()}, deliveryTable.columns, reflect.ValueOf(d))
			if err != nil {
				return err
			}
			insert.Values(values...)
		}
		query, arguments := insert.OnConflict(entsql.ConflictColumns(idColumn), entsql.DoNothing()).Query()
		if _, err := s.writer.conn.ExecContext(ctx, query, arguments...); err != nil {
			return err
		}
	}
	return nil
}

// Deliveries lists a subscription's deliveries, or only those that are retrying or have failed, newest first.
func (r *Reader) Deliveries(ctx context.Context, subscription warehouse.ID, failing bool, page Page) (Listing[Delivery], error) {
	query := r.client.Delivery.Query().Where(delivery.Subscription(string(subscription)))
	if failing {
		query.Where(failingDelivery)
	}
	if page.After != "" {
		query.Where(delivery.WebhookIDLT(page.After))
	}
	rows, err := fetch[Delivery](ctx, query.Order(delivery.ByWebhookID(descending)).Limit(page.Size+1).Select)
	return cut(rows, page, func(d Delivery) string { return d.WebhookID }), err
}

// DueSubscriptions returns those among some subscriptions that have a delivery due.
func (r *Reader) DueSubscriptions(ctx context.Context, among []string, now warehouse.Time) (due []string, err error) {
	err = r.client.Delivery.Query().Where(delivery.SubscriptionIn(among...), delivery.DueTimeLTE(int64(now))).
		GroupBy(delivery.FieldSubscription).Scan(ctx, &due)
	return due, err
}

// DueDeliveries returns a subscription's deliveries that are due, longest overdue first.
func (r *Reader) DueDeliveries(ctx context.Context, subscription warehouse.ID, now warehouse.Time, limit int) ([]Delivery, error) {
	return fetch[Delivery](ctx, r.client.Delivery.Query().
		Where(delivery.Subscription(string(subscription)), delivery.DueTimeLTE(int64(now))).
		Order(delivery.ByDueTime(), delivery.ByWebhookID()).Limit(limit).Select)
}

// MarkDelivered ends some deliveries.
func (s *Store) MarkDelivered(ctx context.Context, deliveries []Delivery) error {
	if len(deliveries) == 0 {
		return nil
	}
	keys := make([]string, len(deliveries))
	for i, d := range deliveries {
		keys[i] = d.key()
	}
	return s.writer.client.Delivery.Update().Where(delivery.IDIn(keys...)).SetState(string(DeliveryDelivered)).ClearDueTime().Exec(ctx)
}

// MarkFailure records a failed attempt. A delivery without a due time has then failed for good.
func (s *Store) MarkFailure(ctx context.Context, d Delivery) error {
	update := s.writer.client.Delivery.Update().Where(delivery.ID(d.key())).SetAttempts(d.Attempts).SetFailure(d.Failure)
	if d.DueTime == 0 {
		return update.SetState(string(DeliveryFailed)).ClearDueTime().Exec(ctx)
	}
	return update.SetState(string(DeliveryRetrying)).SetDueTime(int64(d.DueTime)).Exec(ctx)
}

// ReplayDeliveries makes one delivery pending again or, without a webhook id, all that are retrying or have failed.
func (s *Store) ReplayDeliveries(ctx context.Context, subscription warehouse.ID, webhookID string, now warehouse.Time) (int, error) {
	chosen, most := delivery.ID(Delivery{Subscription: subscription, WebhookID: webhookID}.key()), 1
	if webhookID == "" {
		chosen, most = delivery.And(delivery.Subscription(string(subscription)), failingDelivery), math.MaxInt
	}
	return s.changeDeliveries(ctx, chosen, most, func(slice predicate.Delivery) error {
		return s.writer.client.Delivery.Update().Where(slice).
			SetState(string(DeliveryPending)).SetAttempts(0).SetFailure("").SetDueTime(int64(now)).Exec(ctx)
	})
}

// DeleteDeliveries deletes all of a subscription's deliveries.
func (s *Store) DeleteDeliveries(ctx context.Context, subscription warehouse.ID) error {
	_, err := s.deleteDeliveries(ctx, delivery.Subscription(string(subscription)), math.MaxInt)
	return err
}

// PruneDeliveries deletes the deliveries of events from before a time.
func (s *Store) PruneDeliveries(ctx context.Context, before warehouse.Time) error {
	if old, err := s.client.Delivery.Query().Where(delivery.CreateTimeLT(int64(before))).Exist(ctx); !old {
		return err
	}
	return s.pruneTable(ctx, delivery.Table, delivery.FieldCreateTime, int64(before))
}

// TrimDeliveries cuts a subscription's deliveries down to a number. It takes the delivered ones first, and the
// oldest of each state, and returns how many it took that were never delivered.
func (s *Store) TrimDeliveries(ctx context.Context, subscription warehouse.ID, keep int) (lost int, err error) {
	own := delivery.Subscription(string(subscription))
	count, err := s.client.Delivery.Query().Where(own).Count(ctx)
	if err != nil {
		return 0, err
	}
	for _, state := range []DeliveryState{DeliveryDelivered, DeliveryFailed, DeliveryRetrying, DeliveryPending} {
		deleted, err := s.deleteDeliveries(ctx, delivery.And(own, delivery.State(string(state))), count-keep)
		if count -= deleted; state != DeliveryDelivered {
			lost += deleted
		}
		if err != nil {
			return lost, err
		}
	}
	return lost, nil
}

func (s *Store) deleteDeliveries(ctx context.Context, chosen predicate.Delivery, most int) (int, error) {
	return s.changeDeliveries(ctx, chosen, most, func(slice predicate.Delivery) error {
		_, err := s.writer.client.Delivery.Delete().Where(slice).Exec(ctx)
		return err
	})
}

// changeDeliveries changes the oldest of the chosen deliveries a slice at a time, which keeps SQLite's one writer
// free for orders. They must be of one subscription.
func (s *Store) changeDeliveries(ctx context.Context, chosen predicate.Delivery, most int, change func(slice predicate.Delivery) error) (changed int, err error) {
	for after := ""; changed < most; {
		keys, err := s.client.Delivery.Query().Where(chosen, delivery.IDGT(after)).
			Order(delivery.ByID()).Limit(min(most-changed, pruneSlice)).IDs(ctx)
		if err != nil || len(keys) == 0 {
			return changed, err
		}
		if err := change(delivery.IDIn(keys...)); err != nil {
			return changed, err
		}
		changed, after = changed+len(keys), keys[len(keys)-1]
	}
	return changed, nil
}
