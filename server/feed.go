package server

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/feed"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// A relay writes its cursor after each poll that found something, so polling faster would take from orders.
	relayInterval = 250 * time.Millisecond
	// Each stream of movements reads the database for itself.
	maxMovementStreams = 256
)

// feedConfig says where changes are published.
type feedConfig struct {
	KafkaTopic     string          `default:"entrepot.changes" help:"The topic that movements and incidents are published to."`
	WebhookRetries []time.Duration `default:"5s,5m,30m,2h,5h,10h,14h,20h,24h" help:"The pause before each further attempt at a subscription's webhook."`
}

type feedService struct {
	pb.UnimplementedFeedServiceServer
	*Server
	streams chan struct{}
}

func (s *Server) addFeed(context.Context) error {
	service := feedService{Server: s, streams: make(chan struct{}, maxMovementStreams)}
	// A subscription's URL often is a credential, so even reading one takes an admin.
	register(s, &pb.FeedService_ServiceDesc, service, pb.NewFeedServiceClient, pb.RegisterFeedServiceHandlerClient, map[string]rights{
		"WatchMovements": reader, "CreateSubscription": admin, "GetSubscription": reader, "ListSubscriptions": reader,
		"PauseSubscription": admin, "ResumeSubscription": admin, "DeleteSubscription": admin,
		"ListDeliveries": reader, "ReplayDeliveries": admin,
	})
	s.addDeliveries()
	return s.addKafka()
}

// WatchMovements reads at its reader's pace from the ledger itself, so a slow reader has no queue and misses nothing.
func (s feedService) WatchMovements(r *pb.WatchMovementsRequest, stream grpc.ServerStreamingServer[pb.WatchMovementsResponse]) error {
	ctx := stream.Context()
	select {
	case s.streams <- struct{}{}:
		defer func() { <-s.streams }()
	default:
		return warehouse.Refuse(warehouse.Unavailable, "this node serves %d streams of movements, which is its limit: use another node, or Kafka", maxMovementStreams)
	}
	bookmark, err := s.bookmarkOf(ctx, r)
	if err != nil {
		return err
	}
	for sentAt := (time.Time{}); ; {
		seen := s.cache.Head().MovementHash
		movements, next, err := feed.Next(ctx, s.store.Reader, bookmark)
		if errors.Is(err, feed.ErrDiverged) {
			return warehouse.Refuse(warehouse.WrongState, "the ledger does not hold movement %d as the reader saw it, as after a restore from a backup: resume from an earlier one, or from 0", bookmark.Sequence)
		}
		if err != nil {
			return err
		}
		if bookmark = next; len(movements) > 0 || time.Since(sentAt) >= watchHeartbeat {
			if err := stream.Send(&pb.WatchMovementsResponse{Sequence: next.Sequence, Hash: string(next.Hash), Movements: each(movements, showMovement)}); err != nil {
				return err
			}
			sentAt = time.Now()
		}
		// The cache follows the log anyway, so a quiet stream waits on it and leaves the database alone.
		for waiting := len(movements) < feed.PageSize; waiting; {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(followInterval):
				waiting = s.cache.Head().MovementHash == seen && time.Since(sentAt) < watchHeartbeat
			}
		}
	}
}

func (s feedService) bookmarkOf(ctx context.Context, r *pb.WatchMovementsRequest) (feed.Bookmark, error) {
	switch {
	case r.GetAfterSequence() < 0:
		return feed.Bookmark{}, warehouse.Refuse(warehouse.Invalid, "after_sequence is %d: use the last sequence seen, or 0 for the whole ledger", r.GetAfterSequence())
	case r.GetAfterSequence() == 0 && r.GetAfterHash() != "":
		return feed.Bookmark{}, warehouse.Refuse(warehouse.Invalid, "after_hash needs the after_sequence of the same movement: give both, or leave it out")
	case r.AfterSequence != nil:
		return feed.Bookmark{Sequence: r.GetAfterSequence(), Hash: warehouse.Hash(r.GetAfterHash())}, nil
	}
	head, err := s.store.Head(ctx)
	return feed.Bookmark{Sequence: head.Sequence, Hash: head.MovementHash}, err
}
