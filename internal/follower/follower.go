// Package follower reads the ledger's log in order, off the path of acknowledgement.
package follower

import (
	"context"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// entriesAtOnce bounds a follower's memory, however far behind it is.
const entriesAtOnce = 256

// Log is the ledger's batches, by position.
type Log interface {
	Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error)
}

// Handler is something that keeps up with the log. After an error it is given the same entries again.
type Handler interface {
	// Apply takes the next entries, which come after previous.
	Apply(ctx context.Context, previous warehouse.Head, entries []warehouse.Entry) error
	// Rebuild is called when the log does not lead on from the cursor: it was restored from a backup, lost its end
	// in a failover, or was pruned. The handler must start again from the rows as they are at head.
	Rebuild(ctx context.Context, lost, head warehouse.Head) error
}

// CatchUp brings a handler from its cursor to head or beyond, and returns how far it came, also after an error.
// head must have been read after the cursor was.
func CatchUp(ctx context.Context, log Log, cursor, head warehouse.Head, handler Handler) (warehouse.Head, error) {
	for cursor != head {
		entries, err := log.Entries(ctx, cursor.Position, entriesAtOnce)
		if err != nil {
			return cursor, err
		}
		if cursor.Position >= head.Position || !leadOn(cursor, entries) {
			if err := handler.Rebuild(ctx, cursor, head); err != nil {
				return cursor, err
			}
			return head, nil
		}
		if err := handler.Apply(ctx, cursor, entries); err != nil {
			return cursor, err
		}
		if cursor = entries[len(entries)-1].Head; cursor.Position >= head.Position {
			break
		}
	}
	return cursor, nil
}

func leadOn(cursor warehouse.Head, entries []warehouse.Entry) bool {
	for _, entry := range entries {
		if !entry.Follows(cursor) {
			return false
		}
		cursor = entry.Head
	}
	return len(entries) > 0
}

// Ledger is a log that can tell where it ends.
type Ledger interface {
	Log
	Head(context.Context) (warehouse.Head, error)
}

// Follower is a handler with its cursor.
type Follower struct {
	Ledger  Ledger
	Handler Handler
	Cursor  warehouse.Head
}

// Poll brings the handler up to date.
func (f *Follower) Poll(ctx context.Context) error {
	head, err := f.Ledger.Head(ctx)
	if err == nil {
		f.Cursor, err = CatchUp(ctx, f.Ledger, f.Cursor, head, f.Handler)
	}
	return err
}
