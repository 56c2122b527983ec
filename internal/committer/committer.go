// Package committer is the one path by which the ledger changes.
//
// Callers queue commands. The committer takes whatever is waiting, decides it all in memory under the head's lock,
// writes the effects in one transaction, and answers only then. There is no timer: a lone command commits at once,
// and the next batch grows, and is drafted, while the previous one is being written.
package committer

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// QueueLimit is how many commands may wait. Past it they are refused at once.
	QueueLimit       = 8192
	maxBatchCommands = 1024
	// A batch takes no further command once it has made this many changes, so large ones cannot pile up in it.
	maxBatchChanges = 20_000
	maxAttempts     = 5
	batchTimeout    = 30 * time.Second
	rememberedRows  = 100_000
)

var (
	errOverloaded = warehouse.Refuse(warehouse.Unavailable, "the service is overloaded and did not apply the call: repeat it with the same id after a pause")
	errStopped    = warehouse.Refuse(warehouse.Unavailable, "the service is shutting down and did not apply the call: repeat it with the same id")
	errFull       = warehouse.Refuse(warehouse.Unavailable, "the database's disk is full, so the call was not applied: repeat it with the same id once there is room")
	errNotApplied = warehouse.Refuse(warehouse.Unavailable, "the database failed and the call was not applied: repeat it with the same id")
	errUnknown    = warehouse.Refuse(warehouse.Unavailable, "the database failed, and the call may or may not have applied: repeat it with the same id to settle it")
)

// Store is where batches are made durable.
type Store interface {
	Begin(ctx context.Context, likely ...warehouse.Address) (store.Batch, error)
	Stage(warehouse.Effects) store.Staged
	Snapshot(context.Context, func(*store.Reader) error) error
}

// Commit describes a batch that has become durable.
type Commit struct {
	Previous warehouse.Head
	warehouse.Effects
	Commands int
	Duration time.Duration
}

// Committer owns the queue of commands.
type Committer struct {
	onCommit  []func(Commit)
	onFailure []func(error)
	onRepeat  func(context.Context, warehouse.Head) error

	store   Store
	log     *slog.Logger
	memory  *cache.Cache
	queue   chan *job
	stopped chan struct{}

	ahead lookahead
	// streak is that of the last draft.
	streak int
	// hot holds the few watched rows that the last batch changed, if other nodes are writing too.
	hot []warehouse.Address
}

// New returns a committer, which commits once Run is called.
func New(store Store, log *slog.Logger) *Committer {
	return &Committer{
		store: store, log: log, memory: cache.New(rememberedRows, warehouse.Head{}),
		queue: make(chan *job, QueueLimit), stopped: make(chan struct{}),
	}
}

// OnCommit adds a hook that sees each batch before its callers are answered, and so must be quick.
// Hooks may only be added while no command is waiting or running.
func (c *Committer) OnCommit(hook func(Commit)) { c.onCommit = append(c.onCommit, hook) }

// OnFailure adds a hook that sees each failed attempt at a batch, whether it is retried or not.
func (c *Committer) OnFailure(hook func(error)) { c.onFailure = append(c.onFailure, hook) }

// OnRepeat sets a hook that runs before a command that changed nothing is answered, in its caller's goroutine.
// Such an answer may acknowledge what another node did, up to the given head.
func (c *Committer) OnRepeat(hook func(context.Context, warehouse.Head) error) { c.onRepeat = hook }

// Waiting is the number of commands in the queue.
func (c *Committer) Waiting() int { return len(c.queue) }

// Run commits until ctx ends. A batch that has begun is finished first.
func (c *Committer) Run(ctx context.Context) {
	defer close(c.stopped)
	var waiting []*job
	for ctx.Err() == nil {
		if len(waiting) == 0 {
			select {
			case first := <-c.queue:
				waiting = append(waiting, first)
			case <-ctx.Done():
				return
			}
		}
		waiting = c.topUp(c.settle(context.WithoutCancel(ctx), c.topUp(waiting), c.topUp))
	}
}

// topUp adds waiting commands to a batch.
func (c *Committer) topUp(jobs []*job) []*job {
	c.ahead.stop()
	jobs, c.ahead.taken = append(jobs, c.ahead.taken...), nil
	return c.gather(jobs, maxBatchCommands)
}

func (c *Committer) gather(jobs []*job, limit int) []*job {
	for len(jobs) < limit && len(c.queue) > 0 {
		jobs = append(jobs, <-c.queue)
	}
	return withoutAbandoned(jobs)
}

// withoutAbandoned spares an overloaded service the work that nobody waits for any more.
func withoutAbandoned(jobs []*job) []*job {
	live := jobs[:0]
	for _, j := range jobs {
		if j.caller.Err() == nil {
			live = append(live, j)
		}
	}
	return live
}

// settle answers the first of the jobs, as many as fit in a batch, and returns the others.
// gather has the last word on the jobs once the head is locked, which may take as long as other nodes' batches do.
func (c *Committer) settle(ctx context.Context, jobs []*job, gather func([]*job) []*job) []*job {
	if len(jobs) == 0 {
		return nil
	}
	gathered := func() []*job {
		jobs = gather(jobs)
		return jobs
	}
	pauses := backoff.ExponentialBackOff{InitialInterval: 2 * time.Millisecond, RandomizationFactor: 0.5, Multiplier: 3, MaxInterval: time.Second}
	decided, err := c.attempt(ctx, gathered)
	for attempt := 1; errors.Is(err, store.ErrConflict) && attempt < maxAttempts; attempt++ {
		time.Sleep(pauses.NextBackOff())
		decided, err = c.attempt(ctx, gathered)
	}
	if errors.Is(err, store.ErrRejected) && len(jobs) > 1 {
		// Halving finds the command that the database will not take, and spares the others.
		first, second := jobs[:len(jobs)/2], jobs[len(jobs)/2:]
		for len(first) > 0 {
			first = c.settle(ctx, first, withoutAbandoned)
		}
		return c.settle(ctx, second, withoutAbandoned)
	}
	if err != nil {
		c.log.Error("a batch failed", "commands", len(jobs), "error", err)
		decided = len(jobs)
		for _, j := range jobs {
			j.err = refusalFor(err)
		}
	}
	for _, j := range jobs[:decided] {
		close(j.done)
	}
	return jobs[decided:]
}

func refusalFor(err error) error {
	switch {
	case errors.Is(err, store.ErrUnknownOutcome):
		return errUnknown
	case errors.Is(err, store.ErrFull):
		return errFull
	}
	return errNotApplied
}
