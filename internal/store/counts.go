package store

import (
	"context"

	"github.com/entrepot-inventory/entrepot/ent/countline"
	"github.com/entrepot-inventory/entrepot/ent/stocktake"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() {
	bind[warehouse.ShelfCount]()
	bind[warehouse.CountLine]()
}

// CountFilter narrows a list of counts.
type CountFilter struct {
	Warehouse warehouse.Name
	State     warehouse.CountState
}

// Counts lists counts, newest first.
func (r *Reader) Counts(ctx context.Context, filter CountFilter, page Page) (Listing[warehouse.ShelfCount], error) {
	query := r.client.Stocktake.Query().Where(equal(stocktake.FieldWarehouse, filter.Warehouse), equal(stocktake.FieldState, filter.State))
	return newestFirst(ctx, query, page, func(c warehouse.ShelfCount) warehouse.Time { return c.CreateTime })
}

// CountLines lists one count's lines by SKU.
func (r *Reader) CountLines(ctx context.Context, reference warehouse.ID, page Page) (Listing[warehouse.CountLine], error) {
	return byKey[warehouse.CountLine](ctx, r.client.CountLine.Query().Where(countline.Reference(reference.Key())), page)
}

// PruneCounts deletes the counts that were submitted or discarded before a time.
func (s *Store) PruneCounts(ctx context.Context, before warehouse.Time) error {
	ended, err := s.client.Stocktake.Query().
		Where(stocktake.StateIn(string(warehouse.CountSubmitted), string(warehouse.CountDiscarded)), stocktake.UpdateTimeLT(int64(before))).IDs(ctx)
	if err != nil {
		return err
	}
	for _, reference := range ended {
		// The lines go first, or a new count under the same reference could inherit them.
		for {
			lines, err := s.client.CountLine.Query().Where(countline.Reference(reference)).Limit(pruneSlice).IDs(ctx)
			if err != nil {
				return err
			}
			if len(lines) == 0 {
				break
			}
			if _, err := s.writer.client.CountLine.Delete().Where(countline.IDIn(lines...)).Exec(ctx); err != nil {
				return err
			}
		}
		if _, err := s.writer.client.Stocktake.Delete().Where(stocktake.ID(reference)).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
