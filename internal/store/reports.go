package store

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/level"
	"github.com/entrepot-inventory/entrepot/ent/report"
	"github.com/entrepot-inventory/entrepot/ent/site"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() { bind[warehouse.ReportRecord]() }

// Reports lists the reports of one warehouse, or of all, newest first.
func (r *Reader) Reports(ctx context.Context, home warehouse.Name, page Page) (Listing[warehouse.ReportRecord], error) {
	query := r.client.Report.Query().Where(equal(report.FieldWarehouse, home))
	return newestFirst(ctx, query, page, func(r warehouse.ReportRecord) warehouse.Time { return r.CreateTime })
}

// Overtaken says whether the warehouse has had another report with the same as_of since this one began.
func (r *Reader) Overtaken(ctx context.Context, record warehouse.ReportRecord) (bool, error) {
	return r.client.Report.Query().Where(
		report.Warehouse(string(record.Warehouse)), report.CreateTimeGT(int64(record.CreateTime)), report.AsOf(int64(record.AsOf)),
	).Exist(ctx)
}

// PruneReports deletes the records of the reports from before a time.
func (s *Store) PruneReports(ctx context.Context, before warehouse.Time) error {
	return s.pruneTable(ctx, report.Table, report.FieldCreateTime, int64(before))
}

// Places lists where one warehouse, or any, has levels. A time keeps those that have had no report since before it.
func (r *Reader) Places(ctx context.Context, home warehouse.Name, reportedBefore warehouse.Time, page Page) (Listing[warehouse.Place], error) {
	query := r.client.Level.Query().Where(equal(level.FieldWarehouse, home), level.IDGT(page.After))
	if reportedBefore != 0 {
		query.Where(level.ReportTimeLT(int64(reportedBefore)))
	}
	var places []warehouse.Place
	err := query.Order(level.ByID()).Limit(page.Size+1).Select(level.FieldSku, level.FieldWarehouse).Scan(ctx, &places)
	return cut(places, page, warehouse.Place.Key), err
}

// StockedLevels counts a warehouse's levels that have units on hand.
func (r *Reader) StockedLevels(ctx context.Context, home warehouse.Name) (int, error) {
	return r.client.Level.Query().Where(level.Warehouse(string(home)), func(levels *entsql.Selector) {
		levels.Where(entsql.P(func(b *entsql.Builder) {
			for _, column := range []string{level.FieldAvailable, level.FieldReserved, level.FieldCommitted} {
				b.Ident(column).WriteOp(entsql.OpAdd)
			}
			b.Ident(level.FieldPicking).WriteOp(entsql.OpGT).Arg(0)
		}))
	}).Count(ctx)
}

// SyncedWarehouses returns the warehouses whose stock file is fetched.
func (r *Reader) SyncedWarehouses(ctx context.Context) ([]warehouse.Warehouse, error) {
	return fetch[warehouse.Warehouse](ctx, r.client.Site.Query().Where(site.SyncNotNil()).Select)
}
