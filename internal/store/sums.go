package store

import (
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/checkpoint"
	"github.com/entrepot-inventory/entrepot/ent/movement"
	"github.com/entrepot-inventory/entrepot/ent/predicate"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	placesInSum = 500
	// With many more alternatives than this, a planner reads the whole table instead of its index.
	stretchesInSum = 25
)

// stretch is a warehouse's movements after one sequence and through another.
type stretch struct {
	warehouse      warehouse.Name
	after, through int64
}

// SumMovements returns what the movements of some levels came to at a sequence. It reads those that lie between that
// and each level's checkpoint.
func (r *Reader) SumMovements(ctx context.Context, places []warehouse.Place, at int64) (map[warehouse.Place]warehouse.Quantities, error) {
	totals := make(map[warehouse.Place]warehouse.Quantities, len(places))
	for some := range slices.Chunk(places, placesInSum) {
		starts, err := r.checkpoints(ctx, some)
		if err != nil {
			return nil, err
		}
		// Levels that start at one sequence, as all new ones do, share a condition. Planning costs more than reading.
		skus := map[stretch][]string{}
		for _, place := range some {
			start := starts[place]
			if totals[place] = start.Quantities; start.Sequence != at {
				between := stretch{place.Warehouse, min(start.Sequence, at), max(start.Sequence, at)}
				skus[between] = append(skus[between], string(place.SKU))
			}
		}
		for stretches := range slices.Chunk(slices.Collect(maps.Keys(skus)), stretchesInSum) {
			sums, err := r.sumStretches(ctx, stretches, skus)
			if err != nil {
				return nil, err
			}
			for _, sum := range sums {
				if starts[sum.Place].Sequence > at {
					sum.Sum = -sum.Sum
				}
				total := totals[sum.Place]
				total.Apply(sum.From, sum.To, sum.Sum)
				totals[sum.Place] = total
			}
		}
	}
	return totals, nil
}

func (r *Reader) checkpoints(ctx context.Context, places []warehouse.Place) (map[warehouse.Place]Checkpoint, error) {
	byKey := make(map[string]warehouse.Place, len(places))
	for _, place := range places {
		byKey[place.Key()] = place
	}
	var stored []struct {
		Key      string `json:"id"`
		Sequence int64  `json:"sequence"`
		warehouse.Quantities
	}
	columns := append([]string{idColumn}, tablesByType[reflect.TypeFor[Checkpoint]()].selected...)
	err := r.client.Checkpoint.Query().Where(checkpoint.IDIn(slices.Collect(maps.Keys(byKey))...)).Select(columns...).Scan(ctx, &stored)
	found := make(map[warehouse.Place]Checkpoint, len(stored))
	for _, row := range stored {
		found[byKey[row.Key]] = Checkpoint{row.Sequence, row.Quantities}
	}
	return found, err
}

type movedSum struct {
	warehouse.Place
	From warehouse.State `json:"from_state"`
	To   warehouse.State `json:"to_state"`
	Sum  int64           `json:"sum"`
}

func (r *Reader) sumStretches(ctx context.Context, stretches []stretch, skus map[stretch][]string) (sums []movedSum, err error) {
	where := make([]predicate.Movement, len(stretches))
	for i, s := range stretches {
		where[i] = movement.And(movement.SkuIn(skus[s]...), movement.IDGT(s.after), movement.IDLTE(s.through), movement.Warehouse(string(s.warehouse)))
	}
	err = r.client.Movement.Query().Where(movement.Or(where...)).
		GroupBy(movement.FieldSku, movement.FieldWarehouse, movement.FieldFromState, movement.FieldToState).
		Aggregate(ent.As(ent.Sum(movement.FieldQuantity), "sum")).Scan(ctx, &sums)
	return sums, err
}
