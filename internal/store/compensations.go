package store

import (
	"context"

	"github.com/entrepot-inventory/entrepot/ent/compensation"
	"github.com/entrepot-inventory/entrepot/ent/movement"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() {
	bind[warehouse.Shortfall]()
	bind[warehouse.Compensation]()
	bind[warehouse.RefundCount]()
}

// Overdrawn returns the places that some movements left with less than nothing available.
func (r *Reader) Overdrawn(ctx context.Context, after, through int64) (places []warehouse.Place, err error) {
	err = r.client.Movement.Query().Where(movement.IDGT(after), movement.IDLTE(through), movement.AvailableAfterLT(0)).
		Unique(true).Select(movement.FieldSku, movement.FieldWarehouse).Scan(ctx, &places)
	return places, err
}

// Shortfalls lists the levels that are known to be short.
func (r *Reader) Shortfalls(ctx context.Context, _ struct{}, page Page) (Listing[warehouse.Shortfall], error) {
	return byKey[warehouse.Shortfall](ctx, r.client.Shortfall.Query(), page)
}

// CompensationFilter narrows a list of compensations.
type CompensationFilter struct {
	State warehouse.CompensationState
	SKU   warehouse.Name
	// Unfinished keeps those that may still free units.
	Unfinished bool
}

// Compensations lists compensations, newest first.
func (r *Reader) Compensations(ctx context.Context, filter CompensationFilter, page Page) (Listing[warehouse.Compensation], error) {
	query := r.client.Compensation.Query().Where(equal(compensation.FieldState, filter.State), equal(compensation.FieldSku, filter.SKU))
	if filter.Unfinished {
		query.Where(compensation.Rejected(false), compensation.StateIn(
			string(warehouse.CompensationPending), string(warehouse.CompensationProcessing),
			string(warehouse.CompensationInReview), string(warehouse.CompensationFailed),
		))
	}
	return newestFirst(ctx, query, page, func(c warehouse.Compensation) warehouse.Time { return c.CreateTime })
}

// CountCompensations counts those in a state, apart from any that a person has rejected.
func (r *Reader) CountCompensations(ctx context.Context, state warehouse.CompensationState) (int, error) {
	return r.client.Compensation.Query().Where(compensation.State(string(state)), compensation.Rejected(false)).Count(ctx)
}

// DueCompensations returns the ids of those whose next try has come, longest overdue first.
func (r *Reader) DueCompensations(ctx context.Context, now warehouse.Time, limit int) (ids []warehouse.ID, err error) {
	err = r.client.Compensation.Query().Where(compensation.NextTimeLTE(int64(now))).
		Order(compensation.ByNextTime()).Limit(limit).Select(compensation.FieldID).Scan(ctx, &ids)
	return ids, err
}

// ReservationsByID returns those of the named reservations that exist, in the order named.
func (r *Reader) ReservationsByID(ctx context.Context, ids []warehouse.ID) (found []warehouse.Reservation, err error) {
	addresses := make([]warehouse.Address, len(ids))
	for i, id := range ids {
		addresses[i] = warehouse.Reservation{ID: id}.Address()
	}
	rows, err := r.Load(ctx, addresses)
	for _, address := range addresses {
		if reservation, ok := rows[address].(warehouse.Reservation); ok {
			found = append(found, reservation)
		}
	}
	return found, err
}
