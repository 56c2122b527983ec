package simulation

import (
	"context"
	"errors"
	"reflect"

	"github.com/entrepot-inventory/entrepot/internal/compensation"
	"github.com/entrepot-inventory/entrepot/internal/feed"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// An actor is the store, as it sees it.
var (
	_ compensation.Store = actor{}
	_ feed.Store         = actor{}
)

// storeCalls names every call that can fail.
func storeCalls() []string {
	calls := []string{
		"Begin", "Batch.Entries", "Batch.Load", "Commit", "the reply to Commit", "SaveCursor", "the reply to SaveCursor",
		"Head", "Entries", "Load", "Movements", "Publish", "the reply to Publish", "Send", "the reply to Send",
	}
	for method := range reflect.TypeFor[compensation.Store]().Methods() {
		calls = append(calls, method.Name)
	}
	return calls
}

// late holds back what has been read, so that it may be outdated when it arrives, or never arrive.
func late[V any](value V, err error) func(a actor, call string) (V, error) {
	return func(a actor, call string) (none V, _ error) {
		if err := errors.Join(err, a.pass(call)); err != nil {
			return none, err
		}
		return value, nil
	}
}

// write may fail before it has any effect, or after.
func (a actor) write(call string, do func() error) error {
	if err := a.pass(call); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	return a.pass("the reply to " + call)
}

func (a actor) Head(ctx context.Context) (warehouse.Head, error) {
	return late(a.db.Head(ctx))(a, "Head")
}

func (a actor) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	return late(a.db.Entries(ctx, after, limit))(a, "Entries")
}

func (a actor) Load(ctx context.Context, addresses []warehouse.Address) (store.Rows, error) {
	return late(a.db.Load(ctx, addresses))(a, "Load")
}

func (a actor) Movements(ctx context.Context, filter store.MovementFilter, page store.Page) (store.Listing[warehouse.Movement], error) {
	return late(a.db.Movements(ctx, filter, page))(a, "Movements")
}

func (a actor) Incidents(ctx context.Context, filter store.IncidentFilter, page store.Page) (store.Listing[warehouse.Incident], error) {
	return late(a.db.Incidents(ctx, filter, page))(a, "Incidents")
}

func (a actor) Overdrawn(ctx context.Context, after, through int64) ([]warehouse.Place, error) {
	return late(a.db.Overdrawn(ctx, after, through))(a, "Overdrawn")
}

func (a actor) Shortfalls(ctx context.Context, filter struct{}, page store.Page) (store.Listing[warehouse.Shortfall], error) {
	return late(a.db.Shortfalls(ctx, filter, page))(a, "Shortfalls")
}

func (a actor) Compensations(ctx context.Context, filter store.CompensationFilter, page store.Page) (store.Listing[warehouse.Compensation], error) {
	return late(a.db.Compensations(ctx, filter, page))(a, "Compensations")
}

// DueCompensations gives out one at a time, since several would race each other to the committer's queue.
func (a actor) DueCompensations(ctx context.Context, now warehouse.Time, _ int) ([]warehouse.ID, error) {
	return late(a.db.DueCompensations(ctx, now, 1))(a, "DueCompensations")
}

func (a actor) ReservationsByID(ctx context.Context, ids []warehouse.ID) ([]warehouse.Reservation, error) {
	return late(a.db.ReservationsByID(ctx, ids))(a, "ReservationsByID")
}

func (a actor) Snapshot(ctx context.Context, read func(*store.Reader) error) error {
	return errors.Join(a.db.Snapshot(ctx, read), a.pass("Snapshot"))
}

func (a actor) Cursor(ctx context.Context, follower string) (warehouse.Head, bool, error) {
	cursor, found, err := a.db.Cursor(ctx, follower)
	cursor, err = late(cursor, err)(a, "Cursor")
	return cursor, found && err == nil, err
}

func (a actor) SaveCursor(ctx context.Context, follower string, cursor warehouse.Head) error {
	return a.write("SaveCursor", func() error { return a.db.SaveCursor(ctx, follower, cursor) })
}

func (a actor) Stage(effects warehouse.Effects) store.Staged { return a.db.Stage(effects) }

func (a actor) Begin(ctx context.Context, likely ...warehouse.Address) (store.Batch, error) {
	if err := a.pass("Begin"); err != nil {
		return nil, err
	}
	begun, err := a.db.Begin(ctx, likely...)
	if err != nil {
		return nil, err
	}
	a.locked = true
	return &batch{Batch: begun, by: a}, nil
}

// batch shows the model each batch that stands.
type batch struct {
	store.Batch
	by            actor
	failed, ended bool
	batched       []*attempt
}

func (b *batch) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	entries, err := late(b.Batch.Entries(ctx, after, limit))(b.by, "Batch.Entries")
	b.failed = b.failed || err != nil
	return entries, err
}

func (b *batch) Load(ctx context.Context, addresses []warehouse.Address) (store.Rows, error) {
	rows, err := late(b.Batch.Load(ctx, addresses))(b.by, "Batch.Load")
	b.failed = b.failed || err != nil
	return rows, err
}

func (b *batch) Commit(ctx context.Context, effects store.Staged) error {
	err := b.by.pass("Commit")
	if err == nil {
		err = b.Batch.Commit(ctx, effects)
	}
	if err != nil {
		b.failed = true
		return err
	}
	b.end(effects.Effects)
	if err := b.by.pass("the reply to Commit"); err != nil {
		for _, a := range b.batched {
			b.by.struck["the reply to "+a.kind] = b.by.struck["the reply to "+a.kind] || a.changed
		}
		return errors.Join(store.ErrUnknownOutcome, err)
	}
	return nil
}

func (b *batch) Rollback() {
	if b.Batch.Rollback(); !b.ended {
		b.end(warehouse.Effects{})
	}
}

func (b *batch) end(effects warehouse.Effects) {
	b.ended, b.by.locked, b.batched = true, false, b.by.drafts[b.Head().Hash].attempts
	delete(b.by.drafts, b.Head().Hash)
	switch {
	case b.failed:
	case b.by.cache != nil:
		b.by.model.replay(b.batched, effects)
	default:
		b.by.model.take(effects)
	}
}
