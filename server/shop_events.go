package server

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"google.golang.org/protobuf/encoding/protojson"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/reconciler"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// A dead node's partitions go to the others after this long.
	eventsSessionTimeout = 10 * time.Second
	// Before this, in 1973, a number of milliseconds is surely one of seconds.
	earliestMillisecond = 100_000_000_000
)

func (s incidentService) RecordShopEvents(ctx context.Context, r *pb.RecordShopEventsRequest) (*pb.RecordShopEventsResponse, error) {
	if count := len(r.GetEvents()); count > reconciler.MaxEventsInCall {
		return nil, warehouse.Refuse(warehouse.TooLarge, "events has %d entries, and the limit is %d: split it", count, reconciler.MaxEventsInCall)
	}
	events := make([]warehouse.ShopEvent, len(r.GetEvents()))
	for i, given := range r.GetEvents() {
		var err error
		if events[i], err = shopEventOf(given); err != nil {
			return nil, warehouse.Refuse(warehouse.Invalid, "events[%d].%v", i, err)
		}
	}
	receipt, err := s.reconciler.Record(ctx, events)
	return &pb.RecordShopEventsResponse{Recorded: int32(receipt.Recorded), Repeated: int32(receipt.Repeated), Outdated: int32(receipt.Outdated)}, err
}

func shopEventOf(e *pb.ShopEvent) (warehouse.ShopEvent, error) {
	occurred := e.GetOccurTime()
	if occurred != 0 && occurred < earliestMillisecond || occurred > math.MaxInt64/1000 {
		return warehouse.ShopEvent{}, warehouse.Refuse(warehouse.Invalid, "occur_time is %d: use milliseconds since 1970, such as %d", occurred, time.Now().UnixMilli())
	}
	return warehouse.ShopEvent{
		ID: warehouse.ID(e.GetEventId()), Type: word[warehouse.ShopEventType](e.GetEventType()), SKU: warehouse.Name(e.GetProductId()),
		Reservation: warehouse.ID(e.GetOrderId()), Buyer: warehouse.ID(e.GetUserId()), Quantity: int64(e.GetQuantity()),
		StockAfter: int64(e.GetStockAfter()), OccurTime: warehouse.TimeOf(time.UnixMilli(occurred)),
	}.Checked(warehouse.TimeOf(time.Now()), e.StockAfter != nil)
}

// consumeShopEvents records the events of the shop's topic until something fails. Offsets are committed after the
// events are stored, and a repeat counts once.
func (s incidentService) consumeShopEvents(ctx context.Context) error {
	brokers, err := s.config.kafkaOptions()
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(append(brokers,
		kgo.ConsumeTopics(s.config.EventsTopic), kgo.ConsumerGroup("entrepot-"+s.shop.Ledger),
		kgo.DisableAutoCommit(), kgo.SessionTimeout(eventsSessionTimeout),
		// Orders from before this ledger began must not be reserved as missed.
		kgo.ConsumeResetOffset(kgo.NewOffset().AfterMilli(s.shop.CreateTime.Time().UnixMilli())),
	)...)
	if err != nil {
		return err
	}
	defer client.Close()
	for {
		fetches := client.PollRecords(ctx, reconciler.MaxEventsInCall)
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("read the topic %q: %w", s.config.EventsTopic, err)
		}
		if _, err := s.reconciler.Record(ctx, s.readShopEvents(fetches.Records())); err != nil {
			return err
		}
		if err := client.CommitUncommittedOffsets(ctx); err != nil {
			return err
		}
	}
}

// readShopEvents skips what it cannot read, since nobody can be asked to send it again.
func (s incidentService) readShopEvents(records []*kgo.Record) (events []warehouse.ShopEvent) {
	var skipped []any
	for _, record := range records {
		var (
			given pb.ShopEvent
			event warehouse.ShopEvent
		)
		// The topic is the shop's own, and may carry fields for its other readers.
		err := protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(record.Value, &given)
		if err == nil {
			event, err = shopEventOf(&given)
		}
		if err == nil {
			events = append(events, event)
		} else if skipped == nil {
			skipped = []any{"topic", record.Topic, "partition", record.Partition, "offset", record.Offset, "error", err}
		}
	}
	if skipped != nil {
		s.log.Error("skipped shop events that cannot be read, of which this is the first", append(skipped, "skipped", len(records)-len(events))...)
	}
	return events
}
