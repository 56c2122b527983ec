package store

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/alias"
	"github.com/entrepot-inventory/entrepot/ent/callback"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// CallbackFilter narrows a list of callbacks.
type CallbackFilter struct {
	Warehouse warehouse.Name
	Type      string
	Outcome   warehouse.Outcome
	Check     warehouse.Check
}

// Callbacks lists callbacks, newest first, without their bodies.
func (r *Reader) Callbacks(ctx context.Context, filter CallbackFilter, page Page) (Listing[warehouse.Callback], error) {
	query := r.client.Callback.Query().Where(
		equal(callback.FieldWarehouse, filter.Warehouse), equal(callback.FieldType, filter.Type),
		equal(callback.FieldOutcome, filter.Outcome), equal(callback.FieldCheckState, filter.Check),
	)
	// Pushes are stored by their nodes' clocks, so two may share a time, and the cursor needs the key too.
	if page.After != "" {
		microseconds, key, _ := strings.Cut(page.After, " ")
		created, err := strconv.ParseInt(microseconds, 10, 64)
		if err != nil {
			return Listing[warehouse.Callback]{}, ErrPageToken
		}
		query.Where(callback.CreateTimeLTE(created), callback.Or(callback.CreateTimeLT(created), callback.IDLT(key)))
	}
	query.Order(callback.ByCreateTime(descending), callback.ByID(descending)).Limit(page.Size + 1)
	rows, err := fetch[warehouse.Callback](ctx, func(columns ...string) *ent.CallbackSelect {
		return query.Select(slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return column == callback.FieldBody })...)
	})
	return cut(rows, page, func(c warehouse.Callback) string { return fmt.Sprintf("%d %s", c.CreateTime, c.Key) }), err
}

// AddCallbacks stores callbacks without taking the head's lock. Of those with one key, the first stays.
func (s *Store) AddCallbacks(ctx context.Context, rows []warehouse.Callback) error {
	t := tablesByName[callback.Table]
	statement := entsql.Dialect(s.dialect).Insert(t.name).Columns(append([]string{idColumn}, names(t.columns)...)...)
	for _, row := range rows {
		values, err := appendValues([]any{row.Key}, t.columns, reflect.ValueOf(row))
		if err != nil {
			return err
		}
		statement.Values(values...)
	}
	query, arguments := statement.OnConflict(entsql.ConflictColumns(idColumn), entsql.DoNothing()).Query()
	_, err := s.writer.conn.ExecContext(ctx, query, arguments...)
	return err
}

// PendingCallbacks returns the callbacks that have waited longest, with their bodies.
func (r *Reader) PendingCallbacks(ctx context.Context, limit int) ([]warehouse.Callback, error) {
	query := r.client.Callback.Query().Where(callback.Outcome(string(warehouse.CallbackPending)))
	return fetch[warehouse.Callback](ctx, query.Order(callback.ByCreateTime(), callback.ByID()).Limit(limit).Select)
}

// OfferAliases returns the aliases that name a warehouse, and whose code is an offer's digits, alone or before a colon.
func (r *Reader) OfferAliases(ctx context.Context, offer string) ([]warehouse.Alias, error) {
	// The range lets the key's index find them in any collation, since all put digits and marks before z.
	query := r.client.Alias.Query().Where(
		alias.IDGTE(offer), alias.IDLT(offer+"z"), alias.WarehouseNEQ(""), alias.Or(alias.Code(offer), alias.CodeHasPrefix(offer+":")),
	)
	return fetch[warehouse.Alias](ctx, query.Order(alias.ByID()).Select)
}
