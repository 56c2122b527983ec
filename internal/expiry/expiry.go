// Package expiry frees the holds whose time has run out.
package expiry

import (
	"context"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A wave of expiries enters the queue one slice at a time, so that orders get in between.
const sliceSize = 200

// Sweep frees every hold that is due by the database's clock. Any number of nodes may sweep at once.
func Sweep(ctx context.Context, db *store.Store, ledger *committer.Committer) error {
	envelope := warehouse.Envelope{Caller: warehouse.Caller{Name: "expiry"}}
	for {
		now, err := db.Now(ctx)
		if err != nil {
			return err
		}
		due, err := db.DueHolds(ctx, now, sliceSize)
		if err != nil || len(due) == 0 {
			return err
		}
		// If a whole slice stays held, asking again at once could spin.
		held, err := committer.Submit(ctx, ledger, envelope, warehouse.Expire{IDs: due})
		if err != nil || len(due) < sliceSize || held == len(due) {
			return err
		}
	}
}
