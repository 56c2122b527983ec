package feed

import (
	"context"
	"errors"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/follower"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Sink takes the ledger's changes, at most PageSize at once. After an error it is given the same ones again.
type Sink interface {
	Movements(context.Context, []warehouse.Movement) error
	Incidents(context.Context, []warehouse.Incident) error
}

// Store is what a relay needs of the database.
type Store interface {
	follower.Ledger
	Movements
	Cursor(ctx context.Context, follower string) (cursor warehouse.Head, found bool, err error)
	SaveCursor(ctx context.Context, follower string, cursor warehouse.Head) error
	Load(context.Context, []warehouse.Address) (store.Rows, error)
	Incidents(context.Context, store.IncidentFilter, store.Page) (store.Listing[warehouse.Incident], error)
}

// Relay carries changes to a sink at least once, and keeps its place in the database.
type Relay struct {
	Store Store
	// Name is that of the stored cursor. Without one, the relay starts with the ledger's first movement.
	Name string
	Sink Sink
}

// Poll brings the sink up to date. It may leave out what happened up to the batch at position floor.
//
// The cursor holds two places: its sequence is that of the movements, which are read from their own table and so
// cannot be skipped whatever becomes of the log, and its position is that of the log, which names the incidents.
func (r Relay) Poll(ctx context.Context, floor int64) error {
	stored, _, err := r.Store.Cursor(ctx, r.Name)
	if err != nil {
		return err
	}
	head, err := r.Store.Head(ctx)
	if err != nil || stored == head {
		return err
	}
	cursor := stored
	if cursor.Position < floor {
		entries, err := r.Store.Entries(ctx, floor-1, 1)
		if err != nil {
			return err
		}
		if len(entries) > 0 && entries[0].Position == floor {
			cursor = entries[0].Head
		}
	}
	if cursor, err = r.relayMovements(ctx, cursor); err != nil {
		return err
	}
	inLog := cursor
	inLog.Sequence, inLog.MovementHash = head.Sequence, head.MovementHash
	inLog, err = follower.CatchUp(ctx, r.Store, inLog, head, incidentRelay{r})
	cursor.Position, cursor.Time, cursor.Hash = inLog.Position, inLog.Time, inLog.Hash
	return errors.Join(err, r.Store.SaveCursor(ctx, r.Name, cursor))
}

// pagesInPoll gives the log its turn while a long run of movements is being caught up on.
const pagesInPoll = 200

func (r Relay) relayMovements(ctx context.Context, cursor warehouse.Head) (warehouse.Head, error) {
	for range pagesInPoll {
		movements, next, err := Next(ctx, r.Store, Bookmark{cursor.Sequence, cursor.MovementHash})
		if errors.Is(err, ErrDiverged) {
			// Where the two histories part is not known, so only a fresh start is sure to skip nothing.
			cursor.Sequence, cursor.MovementHash = 0, ""
			continue
		}
		if err == nil && len(movements) > 0 {
			err = r.Sink.Movements(ctx, movements)
		}
		if err != nil {
			return cursor, err
		}
		if cursor.Sequence, cursor.MovementHash = next.Sequence, next.Hash; len(movements) < PageSize {
			break
		}
		if err := r.Store.SaveCursor(ctx, r.Name, cursor); err != nil {
			return cursor, err
		}
	}
	return cursor, nil
}

// incidentRelay follows the log for the incidents that it names.
type incidentRelay struct{ Relay }

var incidentTable = warehouse.Incident{}.Address().Table

// Apply implements follower.Handler. The log holds no contents, so changes in quick succession are passed on as one.
func (r incidentRelay) Apply(ctx context.Context, _ warehouse.Head, entries []warehouse.Entry) error {
	changed := slices.DeleteFunc(follower.NewsOf(entries).Changed, func(address warehouse.Address) bool { return address.Table != incidentTable })
	for some := range slices.Chunk(changed, PageSize) {
		rows, err := r.Store.Load(ctx, some)
		if err != nil {
			return err
		}
		var incidents []warehouse.Incident
		for _, address := range some {
			if incident, found := rows[address].(warehouse.Incident); found {
				incidents = append(incidents, incident)
			}
		}
		if err := r.Sink.Incidents(ctx, incidents); err != nil {
			return err
		}
	}
	return nil
}

// Rebuild implements follower.Handler. Without the log, any incident may have changed.
func (r incidentRelay) Rebuild(ctx context.Context, _, _ warehouse.Head) error {
	for page := (store.Page{Size: PageSize}); ; {
		found, err := r.Store.Incidents(ctx, store.IncidentFilter{}, page)
		if err == nil && len(found.Rows) > 0 {
			err = r.Sink.Incidents(ctx, found.Rows)
		}
		if page.After = found.Next; err != nil || page.After == "" {
			return err
		}
	}
}
