package store

import (
	"context"
	"encoding/json"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/baseline"
	"github.com/entrepot-inventory/entrepot/ent/inbound"
	"github.com/entrepot-inventory/entrepot/ent/movement"
	"github.com/entrepot-inventory/entrepot/ent/sale"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Walk visits the movements after one sequence and through another, in order. The movement is reused between visits,
// which must not use the database. Every movement passes through here, so it spends no reflection on them.
func (r *Reader) Walk(ctx context.Context, after, through int64, visit func(*warehouse.Movement)) error {
	builder := entsql.Dialect(r.dialect)
	query, arguments := builder.Select(
		idColumn, movement.FieldQuantity, movement.FieldAvailableAfter, movement.FieldOccurTime, movement.FieldCreateTime,
		movement.FieldSku, movement.FieldWarehouse, movement.FieldFromState, movement.FieldToState, movement.FieldCause,
		movement.FieldReason, movement.FieldReference, movement.FieldActor, movement.FieldUnitCost, movement.FieldHash, movement.FieldShelf,
	).From(builder.Table(movement.Table)).Where(entsql.And(entsql.GT(idColumn, after), entsql.LTE(idColumn, through))).OrderBy(idColumn).Query()
	rows, err := r.conn.QueryContext(ctx, query, arguments...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var (
		m     warehouse.Movement
		shelf entsql.NullString
	)
	into := []any{
		&m.Sequence, &m.Quantity, &m.AvailableAfter, (*int64)(&m.OccurTime), (*int64)(&m.CreateTime),
		(*string)(&m.SKU), (*string)(&m.Warehouse), (*string)(&m.From), (*string)(&m.To), (*string)(&m.Cause),
		&m.Reason, (*string)(&m.Reference), &m.Actor, (*string)(&m.UnitCost), (*string)(&m.Hash), &shelf,
	}
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		m.Shelf = shelf.String
		visit(&m)
	}
	return rows.Err()
}

// CountMovements counts those after one sequence and through another: a SKU's, or all.
func (r *Reader) CountMovements(ctx context.Context, sku warehouse.Name, after, through int64) (int64, error) {
	count, err := r.client.Movement.Query().Where(equal(movement.FieldSku, sku), movement.IDGT(after), movement.IDLTE(through)).
		Aggregate(ent.Count()).Int(ctx)
	return int64(count), err
}

// OverdueInbounds returns the open inbounds that should have arrived, oldest first.
func (r *Reader) OverdueInbounds(ctx context.Context, now warehouse.Time, limit int) ([]warehouse.Inbound, error) {
	return fetch[warehouse.Inbound](ctx, r.client.Inbound.Query().
		Where(inbound.State(string(warehouse.InboundOpen)), inbound.ArrivalTimeGT(0), inbound.ArrivalTimeLT(int64(now))).
		Order(inbound.ByCreateTime()).Limit(limit).Select)
}

// SKUsOnSale returns the SKUs of the flash sales that were on at any moment between two times.
func (r *Reader) SKUsOnSale(ctx context.Context, from, through warehouse.Time) (skus []warehouse.Name, err error) {
	err = r.client.Sale.Query().Where(sale.StartTimeLTE(int64(through)), sale.EndTimeGTE(int64(from))).Select(sale.FieldSku).Scan(ctx, &skus)
	return skus, err
}

// Baseline is the detector's history of one SKU.
type Baseline struct {
	History    json.RawMessage `json:"history"`
	UpdateTime warehouse.Time  `json:"update_time"`
}

var _ = describe[Baseline](baseline.Table)

// Baselines returns those that were saved last.
func (r *Reader) Baselines(ctx context.Context, limit int) ([]Baseline, error) {
	return fetch[Baseline](ctx, r.client.Baseline.Query().Order(baseline.ByUpdateTime(descending)).Limit(limit).Select)
}

// SaveBaseline replaces a SKU's baseline.
func (s *Store) SaveBaseline(ctx context.Context, sku warehouse.Name, row Baseline) error {
	return upsert(ctx, s, sku.Key(), row)
}

// PruneBaselines deletes those that were last saved before a time.
func (s *Store) PruneBaselines(ctx context.Context, before warehouse.Time) error {
	return s.pruneTable(ctx, baseline.Table, baseline.FieldUpdateTime, int64(before))
}
