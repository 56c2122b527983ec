package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/feed"
	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/wire"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	deliveryTimeout = 15 * time.Second
	// keptDeliveries bounds what one subscription can store, however long its endpoint is away.
	keptDeliveries = 200_000
	trimInterval   = time.Minute
)

// addDeliveries adds the jobs that turn changes into deliveries, send those, and prune them.
func (s *Server) addDeliveries() {
	relay := feed.Relay{Store: s.store, Name: "webhooks", Sink: webhookSink{s}}
	s.onLeader("collect webhooks", relayInterval, func(ctx context.Context) error {
		floor, err := s.firstSubscribedPosition(ctx)
		if floor == 0 {
			return err
		}
		return relay.Poll(ctx, floor)
	})
	s.measureLag("webhooks", func(ctx context.Context) (warehouse.Head, error) {
		if floor, err := s.firstSubscribedPosition(ctx); err == nil && floor == 0 {
			return s.store.Head(ctx)
		}
		return s.storedCursor(relay.Name)(ctx)
	})

	outcomes := s.metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "entrepot_webhooks_total", Help: "Attempts at subscriptions' webhooks by outcome, and webhooks dropped for lack of room.",
	}, []string{"outcome"})
	attempts := map[bool]prometheus.Counter{true: outcomes.WithLabelValues("delivered"), false: outcomes.WithLabelValues("failed")}
	dispatcher := &feed.Dispatcher{
		Store: s.store, Log: s.log, Retries: s.config.WebhookRetries,
		Client:    outbound.NewClient(outbound.Options{AllowPrivate: s.config.AllowPrivateAddresses, Timeout: deliveryTimeout}),
		OnAttempt: func(delivered bool) { attempts[delivered].Inc() },
		OnGone: func(ctx context.Context, id warehouse.ID) error {
			pause := warehouse.PauseSubscription{GetSubscription: warehouse.GetSubscription{ID: id}, Paused: true, Reason: "the endpoint answered 410 Gone"}
			_, err := committer.Submit(ctx, s.committer, warehouse.Envelope{}, pause)
			return err
		},
	}
	s.onLeader("send webhooks", relayInterval, dispatcher.Dispatch)
	s.onClose(func() error {
		dispatcher.Wait()
		dispatcher.Client.CloseIdleConnections()
		return nil
	})
	dropped := outcomes.WithLabelValues("dropped")
	s.onLeader("prune webhooks", trimInterval, func(ctx context.Context) error { return s.pruneDeliveries(ctx, dropped) })
}

// firstSubscribedPosition returns the batch up to which nothing concerns any subscription, or 0 if there are none.
func (s *Server) firstSubscribedPosition(ctx context.Context) (first int64, err error) {
	subscriptions, err := s.store.AllSubscriptions(ctx)
	for _, subscription := range subscriptions {
		if first == 0 || subscription.StartPosition < first {
			first = subscription.StartPosition
		}
	}
	return first, err
}

func (s *Server) pruneDeliveries(ctx context.Context, dropped prometheus.Counter) error {
	subscriptions, err := s.store.AllSubscriptions(ctx)
	if err != nil {
		return err
	}
	for _, subscription := range subscriptions {
		lost, err := s.store.TrimDeliveries(ctx, subscription.ID, keptDeliveries)
		if lost > 0 {
			dropped.Add(float64(lost))
			s.log.Warn("a subscription is full, and its oldest undelivered webhooks were dropped", "subscription", subscription.ID, "dropped", lost)
		}
		if err != nil {
			return err
		}
	}
	return s.store.PruneDeliveries(ctx, warehouse.TimeOf(time.Now().Add(-feed.DeliveryRetention)))
}

type webhookSink struct{ *Server }

// Movements implements feed.Sink.
func (w webhookSink) Movements(ctx context.Context, movements []warehouse.Movement) error {
	// The node's cache may not have heard yet of another node's movements, so the rows come from the database.
	found, err := cache.Read(ctx, w.store, warehouse.Head{}, warehouse.Caller{}, warehouse.StockEvents{Movements: movements})
	if err != nil {
		return err
	}
	events := make([]feed.Event, len(found))
	for i, event := range found {
		subject, data := describeStockEvent(event)
		events[i] = feed.Event{Kind: event.Kind, Time: event.Movement.CreateTime, Subject: subject}
		if events[i].JSON, err = wire.Marshal(data); err != nil {
			return err
		}
	}
	return feed.Enqueue(ctx, w.store, events)
}

func describeStockEvent(event warehouse.StockEvent) (subject string, data proto.Message) {
	movement := event.Movement
	if event.Kind == warehouse.EventReservationExpired {
		return string(movement.Reference), showReservation(event.Reservation)
	}
	return string(movement.Hash), &pb.LevelEvent{
		Sku: string(movement.SKU), Warehouse: string(movement.Warehouse), Sequence: movement.Sequence, Available: units(movement.AvailableAfter),
		SafetyStock: units(event.Level.SafetyStock), ReorderPoint: units(event.Level.ReorderPoint), Sellable: units(event.Sellable),
	}
}

// Incidents implements feed.Sink.
func (w webhookSink) Incidents(ctx context.Context, incidents []warehouse.Incident) (err error) {
	events := make([]feed.Event, len(incidents))
	for i, incident := range incidents {
		events[i] = feed.Event{Kind: warehouse.EventIncident, Time: incident.UpdateTime, Subject: string(incident.ID)}
		if events[i].JSON, err = publishedIncident(incident); err != nil {
			return err
		}
	}
	return feed.Enqueue(ctx, w.store, events)
}

// publishedIncident leaves out the context, which is large and holds costs and buyers. A key can fetch it.
func publishedIncident(incident warehouse.Incident) ([]byte, error) {
	shown := showIncident(incident)
	shown.Context = nil
	return wire.Marshal(shown)
}
