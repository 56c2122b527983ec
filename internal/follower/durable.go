package follower

import (
	"context"
	"errors"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Cursors is a ledger that also keeps its followers' places.
type Cursors interface {
	Ledger
	Cursor(ctx context.Context, follower string) (cursor warehouse.Head, found bool, err error)
	SaveCursor(ctx context.Context, follower string, cursor warehouse.Head) error
}

// PollDurably brings a handler up to date from the cursor stored under name, which starts at the present head.
// The cursor is saved after the work, so a handler sees each entry at least once.
func PollDurably(ctx context.Context, store Cursors, name string, handler Handler) error {
	start, found, err := store.Cursor(ctx, name)
	if err != nil {
		return err
	}
	follower := Follower{Ledger: store, Handler: handler, Cursor: start}
	if found {
		err = follower.Poll(ctx)
	} else if follower.Cursor, err = store.Head(ctx); err != nil {
		return err
	}
	if found && follower.Cursor == start {
		return err
	}
	return errors.Join(err, store.SaveCursor(ctx, name, follower.Cursor))
}
