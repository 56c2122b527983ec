package store

import (
	"context"
	"errors"

	"github.com/entrepot-inventory/entrepot/ent/cursor"
	"github.com/entrepot-inventory/entrepot/ent/entry"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type entryRow struct {
	Position     int64               `json:"id"`
	Sequence     int64               `json:"sequence"`
	Time         warehouse.Time      `json:"time"`
	MovementHash warehouse.Hash      `json:"movement_hash"`
	Hash         warehouse.Hash      `json:"hash"`
	Changes      map[string][]string `json:"changes"`
}

func rowOf(e warehouse.Entry) entryRow {
	return entryRow{e.Position, e.Sequence, e.Time, e.MovementHash, e.Hash, e.Changes}
}

func (r entryRow) entry() warehouse.Entry {
	head := warehouse.Head{Position: r.Position, Sequence: r.Sequence, Time: r.Time, MovementHash: r.MovementHash, Hash: r.Hash}
	return warehouse.Entry{Head: head, Changes: r.Changes}
}

// Head returns the ledger's end.
func (r *Reader) Head(ctx context.Context) (warehouse.Head, error) {
	heads, err := fetch[warehouse.Head](ctx, r.client.Head.Query().Select)
	if err == nil && len(heads) != 1 {
		err = errors.New("the ledger's head row is missing")
	}
	if err != nil {
		return warehouse.Head{}, err
	}
	return heads[0], nil
}

// Entries returns the log after a position, oldest first.
func (r *Reader) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	rows, err := fetch[entryRow](ctx, r.client.Entry.Query().Where(entry.IDGT(after)).Order(entry.ByID()).Limit(limit).Select)
	return entriesOf(rows), err
}

func entriesOf(rows []entryRow) []warehouse.Entry {
	entries := make([]warehouse.Entry, len(rows))
	for i, row := range rows {
		entries[i] = row.entry()
	}
	return entries
}

// HeadBefore returns the latest head that is short of a sequence. It is the zero Head if the log holds none.
// Sequences rise with positions, so halving finds it without an index that every batch would have to write.
func (r *Reader) HeadBefore(ctx context.Context, sequence int64) (before warehouse.Head, _ error) {
	head, err := r.Head(ctx)
	for last := head.Position; err == nil && before.Position < last; {
		middle := (before.Position + last + 1) / 2
		var next []warehouse.Entry
		if next, err = r.Entries(ctx, middle-1, 1); len(next) > 0 && next[0].Sequence < sequence {
			before = next[0].Head
		} else {
			last = middle - 1
		}
	}
	return before, err
}

type cursorRow warehouse.Head

var _ = describe[cursorRow]("cursors")

// Cursor returns how far a durable follower has come, and false if it has never run.
func (r *Reader) Cursor(ctx context.Context, follower string) (warehouse.Head, bool, error) {
	rows, err := fetch[cursorRow](ctx, r.client.Cursor.Query().Where(cursor.ID(follower)).Select)
	if len(rows) == 0 {
		return warehouse.Head{}, false, err
	}
	return warehouse.Head(rows[0]), true, err
}

// SaveCursor records how far a durable follower has come.
func (s *Store) SaveCursor(ctx context.Context, follower string, head warehouse.Head) error {
	return upsert(ctx, s, follower, cursorRow(head))
}
