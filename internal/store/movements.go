package store

import (
	"context"
	"iter"
	"strconv"

	"github.com/entrepot-inventory/entrepot/ent/checkpoint"
	"github.com/entrepot-inventory/entrepot/ent/movement"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// MovementFilter narrows a list of movements.
type MovementFilter struct {
	warehouse.Place
	Reference warehouse.ID
	Actor     string
	// After and Through bound the sequence. A zero Through is no bound.
	After, Through int64
	NewestFirst    bool
}

// Movements lists movements by sequence.
func (r *Reader) Movements(ctx context.Context, filter MovementFilter, page Page) (Listing[warehouse.Movement], error) {
	last, err := page.number()
	if err != nil {
		return Listing[warehouse.Movement]{}, err
	}
	query := r.client.Movement.Query().Where(
		equal(movement.FieldSku, filter.SKU), equal(movement.FieldWarehouse, filter.Warehouse),
		equal(movement.FieldReference, filter.Reference), equal(movement.FieldActor, filter.Actor),
	)
	if filter.Through != 0 {
		query.Where(movement.IDLTE(filter.Through))
	}
	if !filter.NewestFirst {
		query.Where(movement.IDGT(max(filter.After, last))).Order(movement.ByID())
	} else if query.Where(movement.IDGT(filter.After)).Order(movement.ByID(descending)); last != 0 {
		query.Where(movement.IDLT(last))
	}
	rows, err := fetch[warehouse.Movement](ctx, query.Limit(page.Size+1).Select)
	return cut(rows, page, func(m warehouse.Movement) string { return strconv.FormatInt(m.Sequence, 10) }), err
}

const scanPageSize = 1000

// All walks every page of a list, such as Reader.Movements, and holds one in memory at a time.
func All[F, R any](ctx context.Context, list func(context.Context, F, Page) (Listing[R], error), filter F) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		for page := (Page{Size: scanPageSize}); ; {
			found, err := list(ctx, filter, page)
			if err != nil {
				yield(*new(R), err)
				return
			}
			for _, row := range found.Rows {
				if !yield(row, nil) {
					return
				}
			}
			if page.After = found.Next; page.After == "" {
				return
			}
		}
	}
}

// Checkpoint is what a level's movements came to at a sequence. No order or inbound that was open then still is.
type Checkpoint struct {
	Sequence int64 `json:"sequence"`
	warehouse.Quantities
}

var _ = describe[Checkpoint]("checkpoints")

// Checkpoint returns a level's last checkpoint, or the zero one.
func (r *Reader) Checkpoint(ctx context.Context, place warehouse.Place) (Checkpoint, error) {
	rows, err := fetch[Checkpoint](ctx, r.client.Checkpoint.Query().Where(checkpoint.ID(place.Key())).Select)
	if len(rows) == 0 {
		return Checkpoint{}, err
	}
	return rows[0], err
}

// SaveCheckpoint records how far a level has been checked.
func (s *Store) SaveCheckpoint(ctx context.Context, place warehouse.Place, at Checkpoint) error {
	return upsert(ctx, s, place.Key(), at)
}
