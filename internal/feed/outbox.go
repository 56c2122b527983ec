package feed

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// DeliveryRetention is how long after its event a delivery is kept, whatever has become of it.
const DeliveryRetention = 30 * 24 * time.Hour

var webhookTypes = map[warehouse.EventKind]string{
	warehouse.EventOutOfStock:         "level.out_of_stock",
	warehouse.EventBackInStock:        "level.back_in_stock",
	warehouse.EventBelowReorderPoint:  "level.below_reorder_point",
	warehouse.EventReservationExpired: "reservation.expired",
	warehouse.EventIncident:           "incident.changed",
}

// Event is something that subscriptions may want to hear of.
type Event struct {
	Kind warehouse.EventKind
	Time warehouse.Time
	// Subject tells it from other events of the same kind and time.
	Subject string
	JSON    json.RawMessage
}

// webhookID is the same however often the event is read from the ledger, and sorts by time.
func (e Event) webhookID() string {
	sum := sha256.Sum256([]byte(string(e.Kind) + " " + e.Subject))
	return fmt.Sprintf("msg_%014x%x", int64(e.Time), sum[:8])
}

// Enqueue stores a delivery of each event for each subscription that wants it. Doing so twice changes nothing.
func Enqueue(ctx context.Context, ledger *store.Store, events []Event) error {
	if len(events) == 0 {
		return nil
	}
	// Read after the events, the list holds every subscription that is older than they are.
	subscriptions, err := ledger.AllSubscriptions(ctx)
	if err != nil {
		return err
	}
	var deliveries []store.Delivery
	for _, event := range events {
		if time.Since(event.Time.Time()) > DeliveryRetention {
			continue
		}
		body, err := json.Marshal(struct {
			Type      string          `json:"type"`
			Timestamp string          `json:"timestamp"`
			Data      json.RawMessage `json:"data"`
		}{webhookTypes[event.Kind], event.Time.String(), event.JSON})
		if err != nil {
			return err
		}
		delivery := store.Delivery{
			WebhookID: event.webhookID(), Event: event.Kind, Body: string(body),
			State: store.DeliveryPending, DueTime: event.Time, CreateTime: event.Time,
		}
		for _, subscription := range subscriptions {
			if subscription.Wants(event.Kind, event.Time) {
				delivery.Subscription = subscription.ID
				deliveries = append(deliveries, delivery)
			}
		}
	}
	return ledger.AddDeliveries(ctx, deliveries)
}
