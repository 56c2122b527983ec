package server

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/ratelimit"
	"github.com/entrepot-inventory/entrepot/internal/rediscache"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const slowestRateLimit, fastestRateLimit = 0.001, 1_000_000

// rateLimitConfig says how often keys and buyers may call.
type rateLimitConfig struct {
	KeyRateLimit   float64 `placeholder:"N" help:"The calls a second that each key may make, other than an ADMIN key. No limit by default."`
	BuyerRateLimit float64 `placeholder:"N" help:"The orders a second that each buyer may place, such as 0.5. No limit by default."`
}

// rateLimit holds each key, or each buyer, to a rate.
type rateLimit struct {
	kind string
	rate ratelimit.Rate
	// who returns "" for a call that the limit does not concern.
	who   func(ctx context.Context, request any) string
	local *ratelimit.Limiter
}

type rateLimits []rateLimit

// An admin must be able to get in while a key is misbehaving.
func limitedKey(ctx context.Context, _ any) string {
	if who := callerOf(ctx); who.Role != warehouse.Admin {
		return string(who.ID)
	}
	return ""
}

func limitedBuyer(_ context.Context, request any) string {
	order, _ := request.(*pb.CreateReservationRequest)
	if buyer := warehouse.ID(order.GetBuyer()); buyer != "" && buyer.Check("buyer") == nil {
		return buyer.Key()
	}
	return ""
}

func (c rateLimitConfig) rateLimits() (limits rateLimits, _ error) {
	// The buyer comes first, so that one who is refused does not use up the key that all buyers share.
	for _, limit := range (rateLimits{
		{kind: "buyer", rate: ratelimit.Rate(c.BuyerRateLimit), who: limitedBuyer},
		{kind: "key", rate: ratelimit.Rate(c.KeyRateLimit), who: limitedKey},
	}) {
		switch {
		case limit.rate >= slowestRateLimit && limit.rate <= fastestRateLimit:
			limit.local = ratelimit.New(limit.rate)
			limits = append(limits, limit)
		case limit.rate != 0:
			return nil, fmt.Errorf("--%s-rate-limit is %v: use a number from %v to %d, or leave it out", limit.kind, limit.rate, slowestRateLimit, fastestRateLimit)
		}
	}
	return limits, nil
}

// check refuses a call for which take says that someone must wait.
func (limits rateLimits) check(ctx context.Context, request any, take func(limit rateLimit, who string) time.Duration) error {
	for _, limit := range limits {
		who := limit.who(ctx, request)
		if who == "" {
			continue
		}
		if wait := take(limit, who); wait > 0 {
			seconds := strconv.FormatInt(int64((wait+time.Second-1)/time.Second), 10)
			return &warehouse.Refusal{
				Reason:   warehouse.RateLimited,
				Message:  fmt.Sprintf("%s %q is over its limit of %v a second: repeat the call in %s s", limit.kind, who, limit.rate, seconds),
				Metadata: map[string]string{"retryAfterSeconds": seconds},
			}
		}
	}
	return nil
}

// onThisNode counts the calls that this node sees. Whoever is over a limit here is over it in all.
func (limits rateLimits) onThisNode(ctx context.Context, _ string, request any, next grpc.UnaryHandler) (any, error) {
	if err := limits.check(ctx, request, func(limit rateLimit, who string) time.Duration { return limit.local.Take(who, time.Now()) }); err != nil {
		return nil, err
	}
	return next(ctx, request)
}

// onAllNodes counts calls in Redis.
func (limits rateLimits) onAllNodes(redis *rediscache.Link) middleware {
	return func(ctx context.Context, _ string, request any, next grpc.UnaryHandler) (any, error) {
		ctx = redis.ShareTimeout(ctx)
		if err := limits.check(ctx, request, func(limit rateLimit, who string) time.Duration {
			return redis.Limit(ctx, limit.kind+":"+who, limit.rate)
		}); err != nil {
			return nil, err
		}
		return next(ctx, request)
	}
}
