package server

import (
	"context"
	"fmt"

	"github.com/entrepot-inventory/entrepot/internal/feed"
	"github.com/entrepot-inventory/entrepot/internal/wire"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func (s *Server) addKafka() error {
	if len(s.config.Kafka) == 0 {
		return nil
	}
	brokers, err := s.config.kafkaOptions()
	if err != nil {
		return err
	}
	producer, err := feed.NewProducer(brokers, s.config.KafkaTopic, "/entrepot/"+s.shop.Ledger)
	if err != nil {
		return fmt.Errorf("--kafka-topic cannot be used: %w", err)
	}
	s.onClose(func() error { producer.Close(); return nil })
	// Each topic has its own cursor, so a new one is filled from the ledger's start.
	relay := feed.Relay{Store: s.store, Name: "kafka " + s.config.KafkaTopic, Sink: kafkaSink{producer}}
	s.onLeader("publish to Kafka", relayInterval, func(ctx context.Context) error { return relay.Poll(ctx, 0) })
	s.measureLag("kafka", s.storedCursor(relay.Name))
	return nil
}

type kafkaSink struct{ *feed.Producer }

// Movements implements feed.Sink.
func (k kafkaSink) Movements(ctx context.Context, movements []warehouse.Movement) error {
	events := make([]feed.CloudEvent, len(movements))
	for i, movement := range movements {
		data, err := wire.Marshal(showMovement(movement))
		if err != nil {
			return err
		}
		// A restored ledger uses sequences again, and the hash keeps those movements from passing for repeats.
		events[i] = feed.CloudEvent{
			ID: fmt.Sprintf("%d-%s", movement.Sequence, movement.Hash), Type: "entrepot.v1.movement",
			Subject: string(movement.SKU), Time: movement.CreateTime, Sequence: movement.Sequence, JSON: data,
		}
	}
	return k.Send(ctx, events)
}

// Incidents implements feed.Sink.
func (k kafkaSink) Incidents(ctx context.Context, incidents []warehouse.Incident) error {
	events := make([]feed.CloudEvent, len(incidents))
	for i, incident := range incidents {
		data, err := publishedIncident(incident)
		if err != nil {
			return err
		}
		events[i] = feed.CloudEvent{
			ID: fmt.Sprintf("%s-%d", incident.ID, incident.UpdateTime), Type: "entrepot.v1.incident",
			Subject: string(incident.ID), Time: incident.UpdateTime, JSON: data,
		}
	}
	return k.Send(ctx, events)
}
