// Package committer is the one path by which the ledger changes.
//
// Callers queue commands. The committer takes whatever is waiting, decides it all in memory under the head's lock,
// writes the effects in one transaction, and answers only then. There is no timer: a lone command commits at once,
// and batches grow by themselves while the previous one is being written.
package committer

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/follower"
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
	Begin(context.Context) (store.Batch, error)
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

type job struct {
	// caller is only asked whether anyone still waits. Batches run on the committer's own context.
	caller context.Context
	run    func(*warehouse.Tx) error
	err    error
	done   chan struct{}
	// repeatOf is the head that the command was decided on, if it changed nothing.
	repeatOf *warehouse.Head
}

// Submit runs a command, and returns its answer or refusal once the batch that it was decided in is durable.
// If ctx ends first, the command may still apply.
func Submit[A any](ctx context.Context, c *Committer, envelope warehouse.Envelope, command warehouse.Command[A]) (A, error) {
	var answer, none A
	j := &job{caller: ctx, done: make(chan struct{}), run: func(tx *warehouse.Tx) (err error) {
		answer, err = warehouse.Run(tx, envelope, command)
		return err
	}}
	select {
	case c.queue <- j:
	default:
		return none, errOverloaded
	}
	select {
	case <-j.done:
	case <-ctx.Done():
		return none, ctx.Err()
	case <-c.stopped:
		select {
		case <-j.done:
		default:
			return none, errStopped
		}
	}
	if j.err == nil && j.repeatOf != nil && c.onRepeat != nil {
		j.err = c.onRepeat(ctx, *j.repeatOf)
	}
	if j.err != nil {
		return none, j.err
	}
	return answer, nil
}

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
		waiting = c.settle(context.WithoutCancel(ctx), c.topUp(waiting), c.topUp)
	}
}

// topUp adds waiting commands to a batch.
func (c *Committer) topUp(jobs []*job) []*job {
	for len(jobs) < maxBatchCommands && len(c.queue) > 0 {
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
		half := len(jobs) / 2
		return append(c.settle(ctx, jobs[:half:half], withoutAbandoned), c.settle(ctx, jobs[half:], withoutAbandoned)...)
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

// attempt decides and commits one batch, and returns how many of the jobs were in it.
func (c *Committer) attempt(ctx context.Context, jobs func() []*job) (decided int, err error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	defer func() {
		if err != nil {
			c.memory.Reset(warehouse.Head{})
			for _, hook := range c.onFailure {
				hook(err)
			}
		}
	}()
	start := time.Now()
	batch, err := c.store.Begin(ctx)
	if err != nil {
		return 0, err
	}
	defer batch.Rollback()
	if err := c.catchUp(ctx, batch); err != nil {
		return 0, err
	}
	effects, decided, err := decide(ctx, batch, c.memory.View(), jobs())
	if err != nil || effects.Empty() {
		return decided, err
	}
	if err := batch.Commit(ctx, effects); err != nil {
		return 0, err
	}
	c.memory.Committed(batch.Head(), effects)
	for _, hook := range c.onCommit {
		hook(Commit{batch.Head(), effects, decided, time.Since(start)})
	}
	return decided, nil
}

// maxCatchUp is how many batches of other nodes are worth reading, under the lock, to keep what is in memory.
const maxCatchUp = 64

// catchUp forgets the rows that other nodes have changed.
func (c *Committer) catchUp(ctx context.Context, batch store.Batch) error {
	known, head := c.memory.Head(), batch.Head()
	if known.Position == 0 || head.Position-known.Position > maxCatchUp {
		c.memory.Reset(head)
		return nil
	}
	_, err := follower.CatchUp(ctx, batch, known, head, c.memory)
	return err
}
