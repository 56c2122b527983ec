package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/status"
)

const (
	callers      = 16
	pushInterval = 200 * time.Millisecond
	// So many changes are acknowledged before each fault, which therefore meets a service at work.
	changesBetweenFaults = 30
)

// load is the callers, and the record of their calls.
type load struct {
	nodes []*node
	began time.Time
	// pace has a tick for each call.
	pace *time.Ticker
	// pushed tells whoever listens that a node has just answered a push with 200.
	pushed  []chan struct{}
	changes atomic.Int64
	// ending makes the callers stop once their calls are settled.
	ending atomic.Bool

	mutex sync.Mutex
	calls []call
}

func newLoad(nodes []*node, rate int) *load {
	l := &load{nodes: nodes, began: time.Now(), pace: time.NewTicker(max(1, time.Second/time.Duration(rate)))}
	for range nodes {
		l.pushed = append(l.pushed, make(chan struct{}))
	}
	return l
}

func (l *load) now() time.Duration { return time.Since(l.began) }

// start adds the callers and the supplier to a group.
func (l *load) start(ctx context.Context, group *errgroup.Group, seed uint64) {
	for i := range uint64(callers) {
		c := &caller{load: l, name: i, random: rand.New(rand.NewPCG(seed, i+1))}
		group.Go(func() (err error) {
			for err == nil && !l.ending.Load() {
				err = c.takeTurn(ctx)
			}
			return err
		})
	}
	group.Go(func() error { return l.pushStock(ctx) })
}

func (l *load) pushStock(ctx context.Context) error {
	for number := 1; !l.ending.Load(); number++ {
		c, err := l.settle(ctx, call{Verb: push, SKU: supplied, ID: strconv.Itoa(number), Units: 1}, number)
		if err != nil {
			return err
		}
		select {
		case l.pushed[c.last().Node] <- struct{}{}:
		default:
		}
		sleep(ctx, pushInterval)
	}
	return nil
}

// settle sends a call to one node after another until it is answered, and records it.
func (l *load) settle(ctx context.Context, c call, node int) (call, error) {
	select {
	case <-l.pace.C:
	case <-ctx.Done():
		return c, ctx.Err()
	}
	if err := eventually(ctx, "settle "+string(c.Verb)+" "+c.ID, func(ctx context.Context) (err error) {
		try := attempt{Node: (node + len(c.Attempts)) % len(l.nodes), span: span{Start: l.now()}}
		if c.answer, err = l.nodes[try.Node].send(ctx, c); err != nil {
			try.Failure = status.Code(err).String()
		}
		try.End = l.now()
		c.Attempts = append(c.Attempts, try)
		return err
	}); err != nil {
		return c, err
	}
	if c.changed() {
		l.changes.Add(1)
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.calls = append(l.calls, c)
	return c, nil
}

// awaitWork waits until the service has done some more.
func (l *load) awaitWork(ctx context.Context) error {
	wanted := l.changes.Load() + changesBetweenFaults
	return eventually(ctx, "wait for the service to recover", func(context.Context) error {
		if l.changes.Load() < wanted {
			return errors.New("too few changes are acknowledged")
		}
		return nil
	})
}
