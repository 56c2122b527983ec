package committer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// lookahead drafts the next batch while the last is being written. The draft only counts if that write succeeds, and
// no other node's follows it: both show in the head that the next batch locks.
//
// Until stop returns, its goroutine owns these fields, the queue, and the outcome of every job that is not in flight.
type lookahead struct {
	// taken holds the jobs that have left the queue meanwhile.
	taken []*job
	draft *draft
	// halt and halted are nil unless it is running.
	halt, halted chan struct{}
}

// flight is the batch that is being written.
type flight struct {
	previous warehouse.Head
	warehouse.Effects
	// now was the database's time when its lock was granted, at begun by this node's clock.
	now   warehouse.Time
	begun time.Time
}

// lookAhead starts a draft with the jobs that did not fit in a flight, and adds those that come until it is stopped.
func (c *Committer) lookAhead(ctx context.Context, f flight, jobs []*job, expected int) {
	a, streak := &c.ahead, c.streak
	a.halt, a.halted, jobs = make(chan struct{}), make(chan struct{}), slices.Clone(jobs)
	go func() {
		defer close(a.halted)
		view := c.memory.View()
		view.Seed(f.Writes)
		a.draft = newDraft(view, f.Entry.Head, f.now, streak, expected)
		for {
			a.draft.tx.Advance(f.now.Add(time.Since(f.begun)))
			a.draft.guess(jobs)
			if a.draft.full() || len(a.draft.ran) < len(jobs) {
				break
			}
			select {
			case <-a.halt:
				return
			case j := <-c.queue:
				come := c.gather([]*job{j}, maxBatchCommands-len(jobs))
				jobs, a.taken = append(jobs, come...), append(a.taken, come...)
			}
		}
		// No more jobs fit, so there is time to check the guesses. What can't be loaded now is loaded under the lock.
		if len(a.draft.ran) > 0 && view.Misses() < loadAheadFrom {
			return
		}
		if err := a.draft.decide(ctx, aside{c.store, f}, jobs); err == nil && a.draft.full() {
			a.draft.finish(c.store).Encode(a.halt)
		}
	}()
}

// stop waits until the draft and the jobs may be used.
func (a *lookahead) stop() {
	if a.halt != nil {
		close(a.halt)
		<-a.halted
		a.halt, a.halted = nil, nil
	}
}

// Fewer rows are as soon loaded under the lock as in a snapshot of their own.
const loadAheadFrom = 64

var errOutOfStep = errors.New("the rows cannot be read beside the batch that is being written")

// aside loads rows that a flight does not change, and so are the same before and after it.
type aside struct {
	store  Store
	flight flight
}

// Load implements cache.Loader.
func (a aside) Load(ctx context.Context, addresses []warehouse.Address) (rows store.Rows, err error) {
	// A flow is summed from movements, of which the flight has some.
	flows := warehouse.Flow{}.Address().Table
	if slices.ContainsFunc(addresses, func(address warehouse.Address) bool { return address.Table == flows }) {
		return nil, errOutOfStep
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), asideTimeout)
	defer cancel()
	err = a.store.Snapshot(ctx, func(reader *store.Reader) error {
		// After a failover, a reader's connection may still lead to another history.
		head, err := reader.Head(ctx)
		if err != nil || head != a.flight.previous && head != a.flight.Entry.Head {
			return errors.Join(errOutOfStep, err)
		}
		rows, err = reader.Load(ctx, addresses)
		return err
	})
	return rows, err
}

// The next batch waits for its draft, so a crowd of readers must not hold that up for long.
const asideTimeout = 100 * time.Millisecond
