// Package expiry frees the holds whose time has run out.
package expiry

import (
	"context"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A wave of expiries enters the queue one slice at a time, so that orders get in between.
const sliceSize = 200

// Sweep frees every hold that is due. Any number of nodes may sweep at once.
func Sweep(ctx context.Context, reader *store.Reader, ledger *committer.Committer) error {
	envelope := warehouse.Envelope{Caller: warehouse.Caller{Name: "expiry"}}
	for {
		due, err := reader.DueHolds(ctx, warehouse.TimeOf(time.Now()), sliceSize)
		if err != nil || len(due) == 0 {
			return err
		}
		// Holds that stay mean that this node's clock is ahead of the ledger's, so asking again at once would spin.
		held, err := committer.Submit(ctx, ledger, envelope, warehouse.Expire{IDs: due})
		if err != nil || len(due) < sliceSize || held == len(due) {
			return err
		}
	}
}
