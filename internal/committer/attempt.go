package committer

import (
	"context"
	"errors"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/follower"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// maxCatchUp is how many batches of other nodes are worth reading, under the lock, to keep what is in memory.
	maxCatchUp = 64
	// A batch that changes more rows than this says little about those that the next will want.
	maxHot = 16
)

// ErrLostBet is a failed attempt that no caller notices: the batch is decided again, without a bet.
var ErrLostBet = errors.New("a row that was taken to be new may exist")

// attempt decides and commits one batch, and returns how many of the jobs were in it.
func (c *Committer) attempt(ctx context.Context, jobs func() []*job) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	c.ahead.stop()
	decided, err := c.commit(ctx, jobs)
	if errors.Is(err, ErrLostBet) {
		c.noteFailure(err)
		c.streak = 0
		decided, err = c.commit(ctx, jobs)
	}
	if err != nil {
		c.noteFailure(err)
		c.memory.Reset(warehouse.Head{})
	}
	return decided, err
}

// noteFailure drops what was drafted on top of the batch.
func (c *Committer) noteFailure(err error) {
	c.ahead.stop()
	c.ahead.draft = nil
	for _, hook := range c.onFailure {
		hook(err)
	}
}

func (c *Committer) commit(ctx context.Context, gathered func() []*job) (int, error) {
	start := time.Now()
	batch, err := c.store.Begin(ctx, c.hot...)
	if err != nil {
		return 0, err
	}
	defer batch.Rollback()
	begun, alone := time.Now(), c.memory.Head() == batch.Head()
	if err := c.catchUp(ctx, batch); err != nil {
		return 0, err
	}
	jobs := gathered()
	d, err := c.decide(ctx, batch, jobs)
	if err != nil {
		return 0, err
	}
	staged := d.finish(c.store)
	effects, decided := staged.Effects, len(d.ran)
	if c.streak, c.hot = d.streak, nil; effects.Empty() {
		return decided, nil
	}
	// A draft is wasted if another node's batch comes next, and the rows in memory are stale only then.
	if !alone {
		c.hot = hotRows(effects)
	} else if len(jobs) > 1 || jobs[0].long {
		c.lookAhead(ctx, flight{batch.Head(), effects, batch.Now(), begun}, jobs[decided:], decided)
	}
	if err := batch.Commit(ctx, staged); err != nil {
		if d.betting && errors.Is(err, store.ErrRejected) {
			err = ErrLostBet
		}
		return 0, err
	}
	c.memory.Committed(batch.Head(), effects)
	for _, hook := range c.onCommit {
		hook(Commit{batch.Head(), effects, decided, time.Since(start)})
	}
	return decided, nil
}

// decide goes on with the draft that was made ahead, if it still holds.
func (c *Committer) decide(ctx context.Context, batch store.Batch, jobs []*job) (*draft, error) {
	d := c.ahead.draft
	if c.ahead.draft = nil; d.starts(batch, jobs) {
		d.tx.Advance(batch.Now())
	} else {
		d = newDraft(c.memory.View(), batch.Head(), batch.Now(), c.streak, len(jobs))
		// These have come with the lock. Without them, the whole batch would be decided twice.
		if err := d.view.Fetch(ctx, batch, c.hot); err != nil {
			return nil, err
		}
	}
	return d, d.decide(ctx, batch, jobs)
}

func hotRows(effects warehouse.Effects) []warehouse.Address {
	var hot []warehouse.Address
	for _, write := range effects.Writes {
		if write.Address.Table.Watched {
			if hot = append(hot, write.Address); len(hot) > maxHot {
				return nil
			}
		}
	}
	return hot
}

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
