// Package rediscache keeps in Redis what SQL can always give again: display figures, rows for nodes' cache misses,
// sale gates and rate limits. Nothing in it grants a unit, and every caller goes on without it when it fails.
package rediscache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	// backgroundTimeout bounds the calls that no request waits for.
	backgroundTimeout = 2 * time.Second
	callsAtOnce       = 500
)

// The breaker logs each outage once. The library would print every failed dial, and outside the node's log.
func init() { logging.Disable() }

var errDown = errors.New("redis is not in use until it answers again")

// Link is a connection to Redis behind a breaker. One failure opens it, and only Probe closes it,
// so no request is ever spent on finding out whether Redis is back.
type Link struct {
	client  redis.UniversalClient
	prefix  string
	timeout time.Duration
	log     *slog.Logger
	down    atomic.Bool
}

// Open returns a link whose keys carry a ledger's identity. timeout is the longest that a request waits for Redis.
func Open(address, ledger string, timeout time.Duration, log *slog.Logger) (*Link, error) {
	client, err := newClient(address)
	if malformed, ok := errors.AsType[*url.Error](err); ok {
		// Its text quotes the URL, or a part that may be the password.
		return nil, fmt.Errorf("cannot %s the URL: percent-encode any special character in its password", malformed.Op)
	}
	if err != nil {
		return nil, err
	}
	return &Link{client: client, prefix: "entrepot:" + ledger + ":", timeout: timeout, log: log}, nil
}

// Close closes the connections.
func (l *Link) Close() error { return l.client.Close() }

// Probe opens or closes the breaker by whether Redis answers in the time that a request would give it.
func (l *Link) Probe(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, l.timeout)
	defer cancel()
	if err := ping(ctx, l.client); err != nil {
		l.trip(err)
	} else if l.down.Swap(false) {
		l.log.Info("Redis answers again")
	}
}

func (l *Link) trip(cause error) {
	if !errors.Is(cause, context.Canceled) && !l.down.Swap(true) {
		l.log.Warn("Redis failed, so the node goes on without it until it answers again", "error", cause)
	}
}

type deadlineKey struct{}

// ShareTimeout gives all the Redis calls of a request one timeout between them.
func (l *Link) ShareTimeout(ctx context.Context) context.Context {
	return context.WithValue(ctx, deadlineKey{}, time.Now().Add(l.timeout))
}

// forRequest makes calls that a request waits for.
func (l *Link) forRequest(ctx context.Context, calls func(context.Context) error) error {
	timeout := l.timeout
	if deadline, shared := ctx.Value(deadlineKey{}).(time.Time); shared {
		timeout = time.Until(deadline)
	}
	// A caller that gives up early says nothing about Redis.
	return l.within(context.WithoutCancel(ctx), timeout, calls)
}

func (l *Link) inBackground(ctx context.Context, calls func(context.Context) error) error {
	return l.within(ctx, backgroundTimeout, calls)
}

// within returns errDown if Redis is away, and any other error if it has refused a command.
func (l *Link) within(ctx context.Context, timeout time.Duration, calls func(context.Context) error) error {
	if l.down.Load() || timeout <= 0 {
		return errDown
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := calls(ctx)
	if err == nil || errors.Is(err, redis.Nil) {
		return nil
	}
	if _, answered := errors.AsType[redis.Error](err); answered {
		return err
	}
	l.trip(err)
	return errDown
}

// unlessDown drops the error of an outage, which the breaker has logged.
func unlessDown(err error) error {
	if errors.Is(err, errDown) {
		return nil
	}
	return err
}

// call is one run of a script.
type call struct {
	script    *redis.Script
	keys      []string
	arguments []any
}

// run sends calls in one round trip, and again with their source if Redis has lost its scripts.
func (l *Link) run(ctx context.Context, calls []call) ([]*redis.Cmd, error) {
	answers, pipe := make([]*redis.Cmd, len(calls)), l.client.Pipeline()
	for i, c := range calls {
		answers[i] = c.script.EvalSha(ctx, pipe, c.keys, c.arguments...)
	}
	if _, err := pipe.Exec(ctx); err == nil {
		return answers, nil
	}
	for i, c := range calls {
		if redis.HasErrorPrefix(answers[i].Err(), "NOSCRIPT") {
			answers[i] = c.script.Eval(ctx, pipe, c.keys, c.arguments...)
		}
	}
	_, err := pipe.Exec(ctx)
	for _, answer := range answers {
		if err == nil {
			err = answer.Err()
		}
	}
	return answers, err
}

// write runs calls in the background, in order.
func (l *Link) write(ctx context.Context, calls []call) (refused error) {
	for some := range slices.Chunk(calls, callsAtOnce) {
		err := l.inBackground(ctx, func(ctx context.Context) error {
			_, err := l.run(ctx, some)
			return err
		})
		if errors.Is(err, errDown) {
			return err
		}
		refused = cmp.Or(refused, err)
	}
	return refused
}

// hashes reads whole hashes in the background. One that is absent is empty.
func (l *Link) hashes(ctx context.Context, keys []string) ([]map[string]string, error) {
	found := make([]map[string]string, len(keys))
	return found, l.inBackground(ctx, func(ctx context.Context) error {
		pipe := l.client.Pipeline()
		for _, key := range keys {
			pipe.HGetAll(ctx, key)
		}
		answers, err := pipe.Exec(ctx)
		for i, answer := range answers {
			found[i] = answer.(*redis.MapStringStringCmd).Val()
		}
		return err
	})
}

// remove deletes keys of one slot in the background.
func (l *Link) remove(ctx context.Context, keys ...string) error {
	return l.inBackground(ctx, func(ctx context.Context) error { return l.client.Unlink(ctx, keys...).Err() })
}

// Prefix begins every key.
func (l *Link) Prefix() string { return l.prefix }
