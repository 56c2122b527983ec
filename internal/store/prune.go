package store

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/callback"
	"github.com/entrepot-inventory/entrepot/ent/entry"
	"github.com/entrepot-inventory/entrepot/ent/request"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A small delete keeps SQLite's one writer free for orders.
const pruneSlice = 500

// Prune deletes the request ids, callbacks and log entries from before a time. Movements are never deleted.
func (s *Store) Prune(ctx context.Context, before warehouse.Time) error {
	for _, table := range []string{request.Table, callback.Table} {
		if err := s.pruneTable(ctx, table, "create_time", int64(before)); err != nil {
			return err
		}
	}
	// The log has no index on time, but is in order of it: the search ends at the first entry to keep.
	kept, err := s.client.Entry.Query().Where(entry.TimeGTE(int64(before))).Order(entry.ByID()).Limit(1).IDs(ctx)
	if err != nil || len(kept) == 0 {
		return err
	}
	return s.pruneTable(ctx, entry.Table, idColumn, kept[0])
}

// pruneTable deletes the rows whose indexed column is below a bound.
func (s *Store) pruneTable(ctx context.Context, table, column string, bound int64) error {
	builder := entsql.Dialect(s.dialect)
	for {
		oldest := builder.Select(idColumn).From(builder.Table(table)).Where(entsql.LT(column, bound)).Limit(pruneSlice).As("oldest")
		// MySQL takes a limit, and the table being changed, only in a subquery's own subquery.
		query, arguments := builder.Delete(table).Where(entsql.In(idColumn, builder.Select(idColumn).From(oldest))).Query()
		result, err := s.writer.conn.ExecContext(ctx, query, arguments...)
		if err != nil {
			return err
		}
		if deleted, err := result.RowsAffected(); err != nil || deleted < pruneSlice {
			return err
		}
	}
}
