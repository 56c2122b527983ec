package server

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/follower"
	"github.com/entrepot-inventory/entrepot/internal/rediscache"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	defaultRedisTimeout = 100 * time.Millisecond
	gateFlushInterval   = 20 * time.Millisecond
	stockFlushInterval  = 50 * time.Millisecond
	redisProbeInterval  = time.Second
	gateWarmInterval    = time.Second
)

// redisConfig holds the settings of Redis, which is optional.
type redisConfig struct {
	Redis        string        `placeholder:"URL" help:"Keep display figures, sale gates and shared rate limits in redis://…, redis+sentinel://… or redis+cluster://…"`
	RedisTimeout time.Duration `default:"100ms" help:"The longest that an order waits for Redis before the node goes on without it."`
}

// redisParts are all nil without --redis.
type redisParts struct {
	redis   *rediscache.Link
	gates   *rediscache.Gates
	display *rediscache.Display
}

func (s *Server) addRedis(ctx context.Context) (err error) {
	if s.config.Redis == "" {
		return nil
	}
	if s.config.RedisTimeout <= 0 {
		return fmt.Errorf("--redis-timeout is %v: use a time such as %v", s.config.RedisTimeout, defaultRedisTimeout)
	}
	if s.redis, err = rediscache.Open(s.config.Redis, s.shop.Ledger, s.config.RedisTimeout, s.log); err != nil {
		return fmt.Errorf("--redis cannot be used: %w", err)
	}
	s.onClose(s.redis.Close)
	s.log.Info("using Redis", "key_prefix", s.redis.Prefix())
	s.redis.Probe(ctx)

	rows := rediscache.NewRows(s.redis, s.loader, s.cache)
	s.gates, s.display, s.loader = rediscache.NewGates(s.redis, s.store), rediscache.NewDisplay(s.redis, s.store, s.cache), rows
	s.followers = slices.Insert(s.followers, 0, follower.Handler(rows))
	s.committer.OnCommit(func(commit committer.Commit) {
		rows.Committed(commit.Previous, commit.Effects)
		s.gates.Committed(commit.Effects)
		s.display.Committed(commit.Effects)
	})
	s.middleware = append(s.middleware, s.displayWhatIsRead)

	s.every("probe Redis", redisProbeInterval, func(ctx context.Context) error { s.redis.Probe(ctx); return nil })
	s.every("write sales to Redis", gateFlushInterval, s.gates.Flush)
	s.every("write stock to Redis", stockFlushInterval, func(ctx context.Context) error { return errors.Join(rows.Flush(ctx), s.display.Flush(ctx)) })
	s.onLeader("warm the sale gates", gateWarmInterval, s.gates.Warm)
	return nil
}

// displayWhatIsRead lets a page that misses in Redis fill it, by asking the API.
func (s *Server) displayWhatIsRead(ctx context.Context, _ string, request any, next grpc.UnaryHandler) (any, error) {
	answer, err := next(ctx, request)
	switch read := answer.(type) {
	case *pb.Stock:
		if err == nil {
			s.display.Read(warehouse.Name(read.GetSku()))
		}
	case *pb.ListStockResponse:
		for _, stock := range read.GetStock() {
			s.display.Read(warehouse.Name(stock.GetSku()))
		}
	}
	return answer, err
}

// repairRedis compares the sale gates and the display cache with SQL, and repairs them. It describes each real drift,
// and none that is only requests in flight or lag. Without Redis, or while it is away, there is none.
func (s *Server) repairRedis(ctx context.Context) ([]rediscache.Drift, error) {
	if s.redis == nil {
		return nil, nil
	}
	ofGates, gatesErr := s.gates.Repair(ctx)
	ofDisplay, displayErr := s.display.Repair(ctx)
	return append(ofGates, ofDisplay...), errors.Join(gatesErr, displayErr)
}
