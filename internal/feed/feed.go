// Package feed tells other systems what the ledger has booked. It only reads what is durable, so no consumer,
// however slow, is on the path of an order.
package feed

import (
	"context"
	"errors"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// PageSize is the most movements that are read, sent or held in memory at once.
const PageSize = 500

// ErrDiverged means that the ledger does not hold the movement that a reader saw last. It was restored from a backup,
// or lost its end in a failover.
var ErrDiverged = errors.New("the ledger does not lead on from the last movement that was read")

// Bookmark is the last movement that a reader has seen. The zero Bookmark is the ledger's start.
type Bookmark struct {
	Sequence int64
	// Hash may be empty, and is then not checked.
	Hash warehouse.Hash
}

// Movements is where the ledger's movements are read.
type Movements interface {
	Movements(context.Context, store.MovementFilter, store.Page) (store.Listing[warehouse.Movement], error)
}

// Next returns the movements after a bookmark, and the bookmark after them. Movements are never pruned, so a reader
// can come back after any time.
func Next(ctx context.Context, ledger Movements, from Bookmark) ([]warehouse.Movement, Bookmark, error) {
	// The bookmarked movement is read again, by the same query, to prove that the others follow from it.
	overlap := min(from.Sequence, 1)
	found, err := ledger.Movements(ctx, store.MovementFilter{After: from.Sequence - overlap}, store.Page{Size: PageSize + int(overlap)})
	if err != nil {
		return nil, from, err
	}
	rows := found.Rows
	if overlap > 0 && (len(rows) == 0 || from.Hash != "" && rows[0].Hash != from.Hash) {
		return nil, from, ErrDiverged
	}
	if len(rows) == 0 {
		return nil, from, nil
	}
	last := rows[len(rows)-1]
	return rows[overlap:], Bookmark{last.Sequence, last.Hash}, nil
}
