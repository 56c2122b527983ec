package committer

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// draft is a batch while it is being decided.
//
// It guesses that each row that is not in memory does not exist, then loads all such rows at once. The commands
// before the first wrong guess stand, and the rest run again. A new order's only guess is that its id is unused,
// so a batch of them is decided once and needs one query.
type draft struct {
	head warehouse.Head
	// since is the earliest time that a command of the draft may bear.
	since warehouse.Time
	view  *cache.View
	tx    *warehouse.Tx
	// ran holds the jobs that have run, in order. The last of them rest on guesses, and have one each.
	ran     []*job
	guesses []guess
	// rounds counts the loads since a job last stood.
	rounds int
	// streak counts the guesses that have been right since the last wrong one, in earlier batches too.
	streak int
	// betting says that some guesses are left for the database to check.
	betting bool
	// supplied is the long job whose needs have been loaded.
	supplied *job
	finished *store.Staged
}

type guess struct {
	before warehouse.Mark
	// misses counts those of this job and of the ones before it in the round.
	misses int
}

const (
	// A lost bet costs a whole batch, so there is none until so many guesses in a row have been right.
	betAfter = 4096
	// A draft's commands bear the time at which they ran, so a long wait for the lock would backdate them.
	maxDraftAge = 500 * time.Millisecond
)

func newDraft(view *cache.View, head warehouse.Head, now warehouse.Time, streak, jobs int) *draft {
	d := &draft{head: head, since: now, view: view, tx: warehouse.Begin(view, head, now), streak: streak}
	d.tx.Grow(jobs, jobs)
	return d
}

// starts says whether the draft can be the start of a batch of some jobs.
func (d *draft) starts(batch store.Batch, jobs []*job) bool {
	return d != nil && d.head == batch.Head() && batch.Now().Sub(d.since) <= maxDraftAge &&
		len(d.ran) > 0 && slices.Equal(d.ran, jobs[:min(len(jobs), len(d.ran))])
}

// full says that the draft takes no more jobs. After a bet, one might remove the row whose insert is to check it.
func (d *draft) full() bool {
	return d.betting || len(d.ran) > 0 && d.ran[0].long || len(d.ran) == maxBatchCommands || d.tx.Mark().Size() >= maxBatchChanges
}

// guess runs those of the jobs that have yet to run, as many as fit.
func (d *draft) guess(jobs []*job) {
	d.view.Use(func() {
		for len(d.ran) < len(jobs) && !d.full() {
			j, before := jobs[len(d.ran)], d.tx.Mark()
			if j.long && (len(d.ran) > 0 || j != d.supplied) {
				return
			}
			if j.err, j.repeatOf = j.run(d.tx), nil; d.tx.Mark() == before {
				j.repeatOf = new(d.head)
			}
			d.ran, d.guesses = append(d.ran, j), append(d.guesses, guess{before, d.view.Misses()})
		}
	})
}

// decide runs as many of the jobs as fit, until none rests on a guess that is still to be checked.
func (d *draft) decide(ctx context.Context, loader cache.Loader, jobs []*job) error {
	if len(jobs) > 0 && jobs[0].long && jobs[0] != d.supplied {
		d.view.Sparing()
		if err := d.view.Fetch(ctx, loader, jobs[0].needs); err != nil {
			return err
		}
		d.supplied = jobs[0]
	}
	for d.guess(jobs); len(d.guesses) > 0; d.guess(jobs) {
		if d.streak >= betAfter {
			// A key refuses a second row, so the batch need not ask for one that it is about to insert.
			if assumed, err := d.view.Assume(ctx, loader, d.tx.Inserts()); err != nil {
				return err
			} else if assumed {
				d.guesses, d.betting = nil, true
				return nil
			}
		}
		missed := d.view.Misses()
		right, err := d.view.Load(ctx, loader)
		if err != nil {
			return err
		}
		if d.streak += right; right < missed {
			d.streak = 0
		}
		d.undoFrom(slices.IndexFunc(d.guesses, func(g guess) bool { return g.misses > right }))
	}
	return nil
}

// undoFrom lets the guesses before a wrong one stand. Without one, all do.
func (d *draft) undoFrom(wrong int) {
	guesses := d.guesses
	if d.guesses, d.rounds = guesses[:0], d.rounds+1; wrong != 0 {
		d.rounds = 0
	}
	if wrong < 0 {
		return
	}
	d.tx.Undo(guesses[wrong].before)
	first := len(d.ran) - len(guesses) + wrong
	if d.rounds >= cache.MaxRounds {
		d.ran[first].err = fmt.Errorf("a command still lacked rows after %d loads", d.rounds)
		first, d.rounds = first+1, 0
	}
	d.ran = d.ran[:first]
}

// finish returns what must be stored. The draft takes no job after it.
func (d *draft) finish(s Store) store.Staged {
	if d.finished == nil {
		d.finished = new(s.Stage(d.tx.Finish()))
	}
	return *d.finished
}
