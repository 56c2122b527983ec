package reconciler

import (
	"context"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	movementsInContext = 10
	levelsInContext    = 20
)

// addContext adds the levels, last movements and orders that a fault concerns.
func (r *Reconciler) addContext(ctx context.Context, s *warehouse.Sighting) error {
	filter := store.MovementFilter{Place: s.Place, NewestFirst: true}
	if s.Reference != "" && (s.Kind == warehouse.OrderMismatch || s.Kind == warehouse.UnconfirmedArrival) {
		filter = store.MovementFilter{Reference: s.Reference, NewestFirst: true}
	} else if s.SKU == "" {
		return nil
	}
	movements, err := r.Store.Movements(ctx, filter, store.Page{Size: movementsInContext})
	if err != nil {
		return err
	}
	s.Context.Movements = movements.Rows

	var named []warehouse.Reservation
	for _, m := range movements.Rows {
		if m.Reference != "" {
			named = append(named, warehouse.Reservation{ID: m.Reference})
		}
	}
	orders, err := load(ctx, r.Store.Reader, named...)
	if err != nil {
		return err
	}
	for _, order := range orders {
		brief := warehouse.OrderBrief{ID: order.ID, State: order.State, Buyer: order.Buyer}
		for _, allocation := range order.Allocations {
			brief.Open += allocation.Open()
		}
		s.Context.Orders = append(s.Context.Orders, brief)
	}
	s.Context.Levels, err = r.figuresOf(ctx, s.Place)
	return err
}

// figuresOf returns the place's level first, and then the SKU's others.
func (r *Reconciler) figuresOf(ctx context.Context, place warehouse.Place) (figures []warehouse.LevelFigures, err error) {
	skus, err := load(ctx, r.Store.Reader, warehouse.SKU{Code: place.SKU})
	if err != nil || len(skus) == 0 {
		return nil, err
	}
	blanks := []warehouse.Level{{Place: place}}
	for _, home := range skus[0].Warehouses[:min(len(skus[0].Warehouses), levelsInContext)] {
		blanks = append(blanks, warehouse.Level{Place: warehouse.Place{SKU: place.SKU, Warehouse: home}})
	}
	levels, err := load(ctx, r.Store.Reader, blanks...)
	for _, level := range levels {
		figures = append(figures, warehouse.LevelFigures{Place: level.Place, Quantities: level.Quantities})
	}
	return figures, err
}
