// Package follower reads the ledger's log in order, off the path of acknowledgement.
package follower

import (
	"context"
	"slices"
	"sync"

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

	mutex sync.Mutex
	// acknowledged holds the end of each run of this node's batches that Poll has yet to find in the log.
	acknowledged []warehouse.Head
	// own holds this node's latest entries, each of which follows the one before.
	own []warehouse.Entry
}

// While polls fail, only so many runs and entries are remembered.
const maxAcknowledged, maxOwn = 1024, 64

// Committed tells of a batch of this node's. A ledger that loses it before the next poll still leads on from the
// cursor, though the handler may have taken the batch in.
func (f *Follower) Committed(previous warehouse.Head, entry warehouse.Entry) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if len(f.own) == maxOwn || len(f.own) > 0 && f.own[len(f.own)-1].Head != previous {
		f.own = nil
	}
	f.own = append(f.own, entry)
	if last := len(f.acknowledged) - 1; last >= 0 && (f.acknowledged[last] == previous || last+1 == maxAcknowledged) {
		f.acknowledged = f.acknowledged[:last]
	}
	f.acknowledged = append(f.acknowledged, entry.Head)
}

// Poll brings the handler up to date.
func (f *Follower) Poll(ctx context.Context) error {
	f.mutex.Lock()
	check := &sought{f.Handler, f.acknowledged}
	f.acknowledged = nil
	f.mutex.Unlock()
	// What the cursor has passed is lost only if the cursor is.
	check.heads = slices.DeleteFunc(check.heads, func(head warehouse.Head) bool { return head.Position <= f.Cursor.Position })

	head, err := f.Ledger.Head(ctx)
	if err == nil {
		f.Cursor, err = CatchUp(ctx, f.logThrough(head), f.Cursor, head, check)
	}
	if err == nil && len(check.heads) > 0 {
		err = check.Rebuild(ctx, check.heads[0], f.Cursor)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.acknowledged = append(check.heads, f.acknowledged...)
	f.acknowledged = f.acknowledged[:min(len(f.acknowledged), maxAcknowledged)]
	return err
}

// logThrough spares reading back what this node wrote. Its hash vouches for all that leads to the ledger's head.
func (f *Follower) logThrough(head warehouse.Head) Log {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.own = slices.DeleteFunc(f.own, func(entry warehouse.Entry) bool { return entry.Position <= f.Cursor.Position })
	last := slices.IndexFunc(f.own, func(entry warehouse.Entry) bool { return entry.Head == head })
	if last < 0 || f.own[0].Position != f.Cursor.Position+1 {
		return f.Ledger
	}
	return remembered(slices.Clone(f.own[:last+1]))
}

// remembered is the log from the cursor through the head, so CatchUp asks for it once.
type remembered []warehouse.Entry

func (r remembered) Entries(context.Context, int64, int) ([]warehouse.Entry, error) { return r, nil }

// sought passes the log on, and strikes off the heads that it finds there.
type sought struct {
	handler Handler
	heads   []warehouse.Head
}

func (s *sought) Apply(ctx context.Context, previous warehouse.Head, entries []warehouse.Entry) error {
	s.heads = slices.DeleteFunc(s.heads, func(head warehouse.Head) bool {
		i := head.Position - previous.Position - 1
		return i >= 0 && i < int64(len(entries)) && entries[i].Head == head
	})
	return s.handler.Apply(ctx, previous, entries)
}

func (s *sought) Rebuild(ctx context.Context, lost, head warehouse.Head) error {
	err := s.handler.Rebuild(ctx, lost, head)
	if err == nil {
		s.heads = nil
	}
	return err
}
