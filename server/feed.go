package server

import (
	"context"
	"time"
)

// FeedConfig says where changes are published.
type FeedConfig struct {
	Kafka          []string        `placeholder:"HOST:PORT" help:"Kafka brokers. Every movement and incident is published to them."`
	KafkaTopic     string          `default:"entrepot.changes" help:"The topic that movements and incidents are published to."`
	WebhookRetries []time.Duration `default:"5s,5m,30m,2h,5h,10h,14h,20h,24h" help:"The pause before each further attempt at a subscription's webhook."`
}

func (s *Server) addFeed(context.Context) error { return nil }
