package store

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/inbound"
	"github.com/entrepot-inventory/entrepot/ent/level"
	"github.com/entrepot-inventory/entrepot/ent/movement"
	"github.com/entrepot-inventory/entrepot/ent/reservation"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// LevelFilter narrows a list of levels. Names in filters are stored spellings.
type LevelFilter struct {
	Warehouse warehouse.Name
	// Low keeps those at or below their reorder point, and Short those with less than nothing available.
	Low, Short bool
}

// Levels lists levels by SKU.
func (r *Reader) Levels(ctx context.Context, filter LevelFilter, page Page) (Listing[warehouse.Level], error) {
	query := r.client.Level.Query().Where(equal(level.FieldWarehouse, filter.Warehouse))
	if filter.Low {
		query.Where(level.ReorderPointGT(0), entsql.FieldsLTE(level.FieldAvailable, level.FieldReorderPoint))
	}
	if filter.Short {
		query.Where(level.AvailableLT(0))
	}
	return byKey[warehouse.Level](ctx, query, page)
}

// ReservationFilter narrows a list of reservations.
type ReservationFilter struct {
	State              warehouse.ReservationState
	Buyer              warehouse.ID
	Channel, Sale, SKU warehouse.Name
}

// Reservations lists reservations, newest first.
func (r *Reader) Reservations(ctx context.Context, filter ReservationFilter, page Page) (Listing[warehouse.Reservation], error) {
	query := r.client.Reservation.Query().Where(
		equal(reservation.FieldState, filter.State), equal(reservation.FieldBuyer, filter.Buyer),
		equal(reservation.FieldChannel, filter.Channel), equal(reservation.FieldSale, filter.Sale),
		moved(filter.SKU, warehouse.CauseReserve),
	)
	return newestFirst(ctx, query, page, func(r warehouse.Reservation) warehouse.Time { return r.CreateTime })
}

// DueHolds returns the ids of held reservations whose time has run out, longest overdue first.
func (r *Reader) DueHolds(ctx context.Context, now warehouse.Time, limit int) (ids []warehouse.ID, err error) {
	err = r.client.Reservation.Query().Where(reservation.DueTimeLTE(int64(now))).
		Order(reservation.ByDueTime()).Limit(limit).Select(reservation.FieldID).Scan(ctx, &ids)
	return ids, err
}

// InboundFilter narrows a list of inbounds.
type InboundFilter struct {
	State          warehouse.InboundState
	Warehouse, SKU warehouse.Name
	SupplierOrder  warehouse.ID
}

// Inbounds lists inbounds, newest first.
func (r *Reader) Inbounds(ctx context.Context, filter InboundFilter, page Page) (Listing[warehouse.Inbound], error) {
	query := r.client.Inbound.Query().Where(
		equal(inbound.FieldState, filter.State), equal(inbound.FieldWarehouse, filter.Warehouse),
		equal(inbound.FieldSupplierOrder, filter.SupplierOrder),
		moved(filter.SKU, warehouse.CausePurchase, warehouse.CauseTransfer),
	)
	return newestFirst(ctx, query, page, func(i warehouse.Inbound) warehouse.Time { return i.CreateTime })
}

// moved keeps the documents that have moved a SKU for one of some causes. No SKU keeps all.
func moved(sku warehouse.Name, causes ...warehouse.Cause) func(*entsql.Selector) {
	return func(documents *entsql.Selector) {
		if sku == "" {
			return
		}
		builder := entsql.Dialect(documents.Dialect())
		references := builder.Select(movement.FieldReference).From(builder.Table(movement.Table))
		movement.And(movement.Sku(string(sku)), entsql.FieldIn(movement.FieldCause, causes...))(references)
		documents.Where(entsql.In(documents.C(idColumn), references))
	}
}
