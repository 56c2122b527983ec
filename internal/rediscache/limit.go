package rediscache

import (
	"context"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/ratelimit"
)

// Limit counts a call against a rate that all nodes share, and returns zero or how long the caller must wait.
// While Redis is away it lets every call through.
func (l *Link) Limit(ctx context.Context, caller string, rate ratelimit.Rate) (wait time.Duration) {
	_ = l.forRequest(ctx, func(ctx context.Context) error {
		microseconds, err := limitScript.Run(ctx, l.client, []string{l.prefix + "limit:" + caller}, rate.Interval().Microseconds(), rate.Tolerance().Microseconds()).Int64()
		wait = time.Duration(microseconds) * time.Microsecond
		return err
	})
	return wait
}
