// Package backdate writes history, for tests and benchmarks that need months that are over.
package backdate

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Ledger commits at the time that it was last set to. The ledger's own clock still never runs back.
type Ledger struct {
	*committer.Committer
	committer.Store
	now atomic.Int64
}

// Write opens a database that no node is serving, and lets history submit commands to it.
func Write(ctx context.Context, location string, history func(*Ledger) error) error {
	db, err := store.Open(ctx, location)
	if err != nil {
		return err
	}
	ledger := &Ledger{Store: db}
	ledger.Committer = committer.New(ledger, slog.Default())
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { ledger.Run(ctx) })
	err = history(ledger)
	stop()
	running.Wait()
	return errors.Join(err, db.Close())
}

// SetClock dates the commands that follow.
func (l *Ledger) SetClock(now time.Time) { l.now.Store(int64(warehouse.TimeOf(now))) }

// Begin implements committer.Store.
func (l *Ledger) Begin(ctx context.Context, likely ...warehouse.Address) (store.Batch, error) {
	batch, err := l.Store.Begin(ctx, likely...)
	return datedBatch{batch, warehouse.Time(l.now.Load())}, err
}

type datedBatch struct {
	store.Batch
	now warehouse.Time
}

func (b datedBatch) Now() warehouse.Time { return b.now }
