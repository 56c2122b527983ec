package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

// longFault outlasts the lease and the time for which the database bears with a silent node.
const longFault = 7 * time.Second

// fault is something that goes wrong. strike returns once it is over.
type fault struct {
	name   string
	victim *sync.Mutex
	strike func(context.Context) error
}

// plan returns so many faults. Each kind has its turn before any has another.
func plan(c *cluster, l *load, seed uint64, count int) (faults []fault) {
	random := rand.New(rand.NewPCG(seed, 0))
	for len(faults) < count {
		round := everyFault(c, l, random)
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		faults = append(faults, round...)
	}
	return faults[:count]
}

// everyFault returns one fault of each kind that the cluster can suffer.
func everyFault(c *cluster, l *load, random *rand.Rand) (faults []fault) {
	onNode := func(name string, strike func(context.Context, int, time.Duration) error) {
		i, length := random.IntN(len(c.nodes)), time.Duration(100+random.IntN(1400))*time.Millisecond
		if random.IntN(12) == 0 {
			length = longFault
		}
		faults = append(faults, fault{name, &c.nodes[i].struck, func(ctx context.Context) error { return strike(ctx, i, length) }})
	}
	onLink := func(name string, of func(*node) *link, harm func(*link, context.Context, time.Duration)) {
		onNode(name, func(ctx context.Context, i int, length time.Duration) error {
			harm(of(c.nodes[i]), ctx, length)
			return nil
		})
	}
	onEveryHarm := func(name string, of func(*node) *link) {
		onLink(name+": cut", of, (*link).cut)
		onLink(name+": delayed", of, (*link).delay)
		onLink(name+": replies lost", of, (*link).loseReplies)
	}

	onNode("node killed", func(ctx context.Context, i int, length time.Duration) error { return c.nodes[i].crash(ctx, length) })
	onNode("node killed on answering a push", func(ctx context.Context, i int, length time.Duration) error {
		select {
		case <-l.pushed[i]:
			return c.nodes[i].crash(ctx, length)
		case <-time.After(patience):
			return errors.New("a node takes no pushes")
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	onNode("node frozen", func(ctx context.Context, i int, length time.Duration) error { return c.nodes[i].freeze(ctx, length) })
	onEveryHarm("link from callers", func(n *node) *link { return n.callers })
	onEveryHarm("link to Redis", func(n *node) *link { return n.redis })
	faults = append(faults, fault{"Redis flushed", &c.redisStruck, c.flushRedis})
	if c.primary != nil {
		onEveryHarm("link to the database", func(n *node) *link { return n.database })
	}
	if c.standby != nil {
		faults = append(faults,
			fault{"primary killed, standby promoted", &c.databaseStruck, c.failOver},
			fault{"primary killed after a reset of connections", &c.databaseStruck, c.failOverAfterReset})
	} else if c.primary != nil {
		faults = append(faults, fault{"database killed", &c.databaseStruck, c.primary.Restart})
	}
	return faults
}

func (c *cluster) flushRedis(ctx context.Context) error {
	client := redis.NewClient(&redis.Options{Addr: c.redis.Address(), ReadTimeout: patience})
	return errors.Join(client.FlushAll(ctx).Err(), client.Close())
}
