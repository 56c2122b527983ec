package feed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const flushTimeout = 15 * time.Second

var usableTopic = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// CloudEvent is one record of the topic.
type CloudEvent struct {
	ID, Type string
	// Subject is also the record's key, which keeps the events of one subject in order.
	Subject string
	Time    warehouse.Time
	// Sequence is zero for an event that is not a movement.
	Sequence int64
	JSON     []byte
}

// Producer writes CloudEvents to a Kafka topic, in binary mode. It is for one goroutine.
type Producer struct {
	source, topic string
	options       []kgo.Opt
	client        *kgo.Client
	connecting    lastFailure
}

// NewProducer takes the options that reach the brokers. It connects only once there is something to send.
func NewProducer(brokers []kgo.Opt, topic, source string) (*Producer, error) {
	if !usableTopic.MatchString(topic) {
		return nil, fmt.Errorf("the topic is %q: use up to 249 letters, digits, dots, hyphens and underscores", topic)
	}
	p := &Producer{source: source, topic: topic}
	// The library's defaults add the rest of what order needs: idempotent writes, confirmed by all replicas.
	p.options = append(slices.Clip(brokers),
		kgo.DefaultProduceTopic(topic), kgo.AllowAutoTopicCreation(), kgo.WithHooks(&p.connecting),
		// No record is sent or given up on while others are being added, so none can land ahead of one that failed.
		kgo.ManualFlushing(), kgo.UnknownTopicRetries(-1),
	)
	return p, nil
}

// lastFailure keeps why a broker could not be connected to. The library only tries again, until time runs out.
type lastFailure struct{ atomic.Pointer[error] }

// OnBrokerConnect implements kgo.HookBrokerConnect.
func (l *lastFailure) OnBrokerConnect(_ kgo.BrokerMetadata, _ time.Duration, _ net.Conn, err error) {
	if err != nil {
		l.Store(&err)
	}
}

// Send returns nil once the brokers have confirmed every event.
func (p *Producer) Send(ctx context.Context, events []CloudEvent) (err error) {
	if p.client == nil {
		if p.client, err = kgo.NewClient(p.options...); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	p.connecting.Store(nil)
	var outcome kgo.FirstErrPromise
	for _, event := range events {
		p.client.Produce(context.WithoutCancel(ctx), p.record(event), outcome.Promise())
	}
	if err = p.client.Flush(ctx); err == nil {
		err = outcome.Err()
	}
	if err == nil {
		return nil
	}
	// Only closing takes back a record that is in flight.
	defer p.Close()
	if cause := p.connecting.Load(); cause != nil {
		return fmt.Errorf("connect to a broker: %w: check its address, and whether it needs TLS or SASL", *cause)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no broker confirmed the records within %v: check that Kafka can be reached, and has the topic %q", flushTimeout, p.topic)
	}
	return fmt.Errorf("publish to the topic %q: %w", p.topic, err)
}

func (p *Producer) record(event CloudEvent) *kgo.Record {
	header := func(key, value string) kgo.RecordHeader { return kgo.RecordHeader{Key: key, Value: []byte(value)} }
	headers := []kgo.RecordHeader{
		header("ce_specversion", "1.0"), header("ce_id", event.ID), header("ce_source", p.source), header("ce_type", event.Type),
		header("ce_subject", event.Subject), header("ce_time", event.Time.String()), header("content-type", "application/json"),
	}
	if event.Sequence != 0 {
		headers = append(headers, header("ce_sequence", strconv.FormatInt(event.Sequence, 10)))
	}
	return &kgo.Record{Key: []byte(event.Subject), Value: event.JSON, Headers: headers}
}

// Close drops the connections. A later Send makes new ones.
func (p *Producer) Close() {
	if p.client != nil {
		p.client.Close()
		p.client = nil
	}
}
