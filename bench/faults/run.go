package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/metadata"
)

// faultsAtOnce is how many faults may overlap, each upon another victim.
const faultsAtOnce = 2

// run returns what it saw, also after an error.
func (o *options) run(ctx context.Context, database, folder string) (h *history, err error) {
	h = &history{}
	c := &cluster{}
	defer func() { err = errors.Join(err, c.close()) }()
	if err := c.start(ctx, o.Program, database, folder, o.Plant != "async"); err != nil {
		return h, err
	}
	ctx, stop := context.WithCancel(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+adminKey))
	defer stop()
	l := newLoad(c.nodes, o.Rate)
	defer func() { h.Calls = l.calls }()
	if err := l.openShop(ctx); err != nil {
		return h, err
	}
	feeds := make([]*feedReader, len(c.nodes))
	for i := range feeds {
		feeds[i] = &feedReader{}
		go feeds[i].follow(ctx, c.nodes, i)
	}

	group, groupCtx := errgroup.WithContext(ctx)
	l.start(groupCtx, group, o.Seed)
	group.Go(func() (err error) {
		defer l.ending.Store(true)
		if h.Faults, err = inflict(groupCtx, l, plan(c, l, o.Seed, o.Faults)); err != nil {
			return err
		}
		return l.awaitWork(groupCtx)
	})
	if err := group.Wait(); err != nil {
		return h, err
	}
	return h, h.takeStock(ctx, l, feeds)
}

func inflict(ctx context.Context, l *load, faults []fault) (strikes []strike, _ error) {
	var mutex sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(faultsAtOnce)
	for _, f := range faults {
		group.Go(func() error {
			f.victim.Lock()
			defer f.victim.Unlock()
			if err := l.awaitWork(ctx); err != nil {
				return err
			}
			start := l.now()
			if err := f.strike(ctx); err != nil {
				return fmt.Errorf("%s: %w", f.name, err)
			}
			mutex.Lock()
			defer mutex.Unlock()
			if strikes = append(strikes, strike{f.name, span{start, l.now()}}); len(strikes)%50 == 0 {
				fmt.Printf("%d of %d faults\n", len(strikes), len(faults))
			}
			return nil
		})
	}
	err := group.Wait()
	return strikes, err
}
