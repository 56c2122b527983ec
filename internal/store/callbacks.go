package store

import (
	"context"

	"github.com/entrepot-inventory/entrepot/ent/callback"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// CallbackFilter narrows a list of callbacks.
type CallbackFilter struct {
	Warehouse warehouse.Name
	Type      string
	Outcome   warehouse.Outcome
	Check     warehouse.Check
}

// Callbacks lists callbacks, newest first, without their bodies.
func (r *Reader) Callbacks(ctx context.Context, filter CallbackFilter, page Page) (Listing[warehouse.Callback], error) {
	query := r.client.Callback.Query().Where(
		equal(callback.FieldWarehouse, filter.Warehouse), equal(callback.FieldType, filter.Type),
		equal(callback.FieldOutcome, filter.Outcome), equal(callback.FieldCheckState, filter.Check),
	)
	found, err := newestFirst(ctx, query, page, func(c warehouse.Callback) warehouse.Time { return c.CreateTime })
	for i := range found.Rows {
		found.Rows[i].Body = ""
	}
	return found, err
}
