package reconciler

import (
	"context"
	"errors"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// MaxEventsInCall limits how many events may be recorded at once.
const MaxEventsInCall = 10_000

// Receipt counts what became of some events.
type Receipt struct{ Recorded, Repeated, Outdated int }

// Record stores checked events, to be tied when they are due.
func (r *Reconciler) Record(ctx context.Context, events []warehouse.ShopEvent) (receipt Receipt, err error) {
	arrived, fresh := now(), make([]warehouse.ShopEvent, 0, len(events))
	for _, event := range events {
		if arrived.Sub(event.OccurTime) > r.Retention {
			receipt.Outdated++
			continue
		}
		event.DueTime = event.Due(arrived, r.Window)
		fresh = append(fresh, event)
	}
	receipt.Recorded, err = r.Store.AddShopEvents(ctx, fresh)
	receipt.Repeated = len(fresh) - receipt.Recorded
	return receipt, err
}

// Prune deletes the events and baselines that are too old to matter.
func (r *Reconciler) Prune(ctx context.Context) error {
	head, err := r.Store.Head(ctx)
	if err != nil {
		return err
	}
	before := head.Time.Add(-r.Retention)
	return errors.Join(r.Store.PruneShopEvents(ctx, before), r.Store.PruneBaselines(ctx, before))
}
