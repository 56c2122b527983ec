package server

import (
	"context"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/follower"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// Stock also changes without a commit: a warehouse goes stale, or a sale ends.
	watchRefresh   = 2 * time.Second
	watchHeartbeat = 20 * time.Second
	// Past this many batches, reading the stock again is cheaper than reading the log.
	maxResumeBatches = 20_000
)

var errFellBehind = warehouse.Refuse(warehouse.Unavailable, "the stream was dropped because its reader fell behind: connect again with after_sequence set to the last sequence seen")

// watch is one WatchStock stream. It sends present figures, so changes that come faster than it sends cost nothing.
type watch struct {
	*Server
	stream   grpc.ServerStreamingServer[pb.WatchStockResponse]
	query    warehouse.ListStock
	sequence int64
	sentAt   time.Time
	// sent holds the last figures of each named SKU. It is nil if all are watched.
	sent map[string]*pb.Stock
}

func (s stockService) WatchStock(r *pb.WatchStockRequest, stream grpc.ServerStreamingServer[pb.WatchStockResponse]) error {
	ctx := stream.Context()
	subscription, err := s.hub.Subscribe()
	if err != nil {
		return err
	}
	defer s.hub.Unsubscribe(subscription)
	go func() {
		select {
		case <-subscription.Dropped:
			endStream(ctx, errFellBehind)
		case <-ctx.Done():
		}
	}()

	w := &watch{Server: s.Server, stream: stream, query: warehouse.ListStock{SKUs: texts[warehouse.Name](r.GetSkus()), Channel: warehouse.Name(r.GetChannel())}}
	if err := w.open(ctx, r.AfterSequence, subscription.Start); err != nil {
		return err
	}
	refresh := time.NewTicker(watchRefresh)
	defer refresh.Stop()
	for err == nil {
		select {
		case news := <-subscription.News:
			err = w.tell(ctx, news)
		case <-refresh.C:
			err = w.send(ctx, w.query.SKUs, w.sequence, false)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// open sends what the reader has missed, or else the present.
func (w *watch) open(ctx context.Context, after *int64, start warehouse.Head) error {
	if _, err := ask(ctx, w.Server, w.query); err != nil {
		return err
	}
	if len(w.query.SKUs) > 0 {
		w.sent = map[string]*pb.Stock{}
	}
	// Named SKUs are few, and sending them all also covers what changed without a commit.
	if after == nil || w.sent != nil {
		return w.send(ctx, w.query.SKUs, start.Sequence, false)
	}
	// Batches that moved no stock share their sequence with the one before, so the search starts a batch early.
	from, err := w.store.HeadBefore(ctx, *after)
	if err != nil {
		return err
	}
	head, err := w.store.Head(ctx)
	if err != nil {
		return err
	}
	if *after > head.Sequence || head.Position-from.Position > maxResumeBatches {
		return w.tell(ctx, follower.News{Head: start, Rebuilt: true})
	}
	// The subscription brings what comes after start. Reading further would send figures that the cache lacks yet.
	if w.sequence = *after; from.Position < start.Position {
		if _, err := follower.CatchUp(ctx, through{w.store, start.Position}, from, start, w); err != nil {
			return err
		}
	}
	return w.send(ctx, nil, w.sequence, false)
}

// through is a log that ends at a position.
type through struct {
	follower.Log
	position int64
}

func (t through) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	return t.Log.Entries(ctx, after, int(min(int64(limit), t.position-after)))
}

// Apply implements follower.Handler, for resuming.
func (w *watch) Apply(ctx context.Context, previous warehouse.Head, entries []warehouse.Entry) error {
	if previous.Sequence < w.sequence && entries[0].Sequence == w.sequence {
		// The reader has seen this very batch.
		entries = entries[1:]
	}
	return w.tell(ctx, follower.NewsOf(entries))
}

// Rebuild implements follower.Handler, for resuming from further back than the log goes.
func (w *watch) Rebuild(ctx context.Context, _, head warehouse.Head) error {
	return w.tell(ctx, follower.News{Head: head, Rebuilt: true})
}

func (w *watch) tell(ctx context.Context, news follower.News) error {
	if w.sent != nil {
		return w.send(ctx, w.query.SKUs, news.Head.Sequence, false)
	}
	if news.Rebuilt {
		w.sequence = news.Head.Sequence
	}
	ripple, err := ask(ctx, w.Server, warehouse.Affected{Changed: news.Changed})
	if err != nil {
		return err
	}
	// Only the last part may claim the new sequence, or a reader that resumed from an earlier one would miss the rest.
	for len(ripple.SKUs) > warehouse.MaxSKUsInRead {
		if err := w.send(ctx, ripple.SKUs[:warehouse.MaxSKUsInRead], w.sequence, false); err != nil {
			return err
		}
		ripple.SKUs = ripple.SKUs[warehouse.MaxSKUsInRead:]
	}
	return w.send(ctx, ripple.SKUs, max(w.sequence, news.Head.Sequence), news.Rebuilt || ripple.Wide)
}

func (w *watch) send(ctx context.Context, skus []warehouse.Name, sequence int64, resync bool) error {
	found, err := ask(ctx, w.Server, warehouse.ListStock{SKUs: skus, Channel: w.query.Channel})
	if err != nil {
		return err
	}
	stock := each(found.Stock, callerOf(ctx).showStock)
	if w.sent != nil {
		stock = slices.DeleteFunc(stock, func(shown *pb.Stock) bool {
			redact(callerOf(ctx), shown)
			unchanged := proto.Equal(w.sent[shown.GetSku()], shown)
			w.sent[shown.GetSku()] = shown
			return unchanged
		})
	}
	if w.sequence = sequence; len(stock) == 0 && !resync && time.Since(w.sentAt) < watchHeartbeat {
		return nil
	}
	w.sentAt = time.Now()
	return w.stream.Send(&pb.WatchStockResponse{Sequence: sequence, Stock: stock, Resync: resync})
}
