package store

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/reservation"
	"github.com/entrepot-inventory/entrepot/ent/salebuyer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// SaleSum is the units of a sale that some rows hold between them.
type SaleSum struct {
	Sale  warehouse.Name `json:"sale"`
	Units int64          `json:"sum"`
}

// SumSaleOrders returns what the reservations of each sale hold. It reads every reservation, once.
func (r *Reader) SumSaleOrders(ctx context.Context) (sums []SaleSum, err error) {
	err = r.client.Reservation.Query().Where(reservation.SaleUnitsNEQ(0)).
		GroupBy(reservation.FieldSale).Aggregate(ent.As(ent.Sum(reservation.FieldSaleUnits), "sum")).Scan(ctx, &sums)
	return sums, err
}

// SumSaleBuyers returns what a sale's buyers hold. It reads no more of them than a limit, and says whether that was all.
func (r *Reader) SumSaleBuyers(ctx context.Context, id warehouse.Name, limit int) (units int64, whole bool, err error) {
	builder := entsql.Dialect(r.dialect)
	after, before := saleBuyerKeys(id)
	buyers := builder.Select(salebuyer.FieldUnits).From(builder.Table(salebuyer.Table)).
		Where(entsql.And(entsql.GT(idColumn, after), entsql.LT(idColumn, before))).Limit(limit + 1).As("buyers")
	query, arguments := builder.Select(entsql.Count("*"), "COALESCE(SUM("+salebuyer.FieldUnits+"), 0)").From(buyers).Query()
	rows, err := r.conn.QueryContext(ctx, query, arguments...)
	if err != nil {
		return 0, false, err
	}
	defer func() { _ = rows.Close() }()
	if !rows.Next() {
		return 0, false, rows.Err()
	}
	var count int
	err = rows.Scan(&count, &units)
	return units, count <= limit, err
}
