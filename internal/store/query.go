package store

import (
	"context"
	"reflect"
	"strconv"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Page asks for the rows after a cursor. The empty cursor is the start.
type Page struct {
	After string
	Size  int
}

// Listing is one page of rows. Next is the cursor of the following page, or empty after the last.
type Listing[R any] struct {
	Rows []R
	Next string
}

type scanner interface {
	Scan(ctx context.Context, into any) error
}

// fetch runs an ent query, given as its Select method, and returns rows of the rules' own type.
func fetch[R any, S scanner](ctx context.Context, selectColumns func(...string) S) ([]R, error) {
	t := tablesByType[reflect.TypeFor[R]()]
	return scanRows[R](t, func(into any) error { return selectColumns(t.selected...).Scan(ctx, into) })
}

// listing is an ent query that can be put in order and cut into pages.
type listing[Q, P, O, S any] interface {
	Where(...P) Q
	Order(...O) Q
	Limit(int) Q
	Select(...string) S
}

type clause interface{ ~func(*entsql.Selector) }

// byKey returns a page of a query's rows in the order of their keys.
func byKey[R warehouse.Row, Q listing[Q, P, O, S], P, O clause, S scanner](ctx context.Context, query Q, page Page) (Listing[R], error) {
	query = query.Where(entsql.FieldGT(idColumn, page.After)).Order(entsql.OrderByField(idColumn).ToFunc())
	rows, err := fetch[R](ctx, query.Limit(page.Size+1).Select)
	return cut(rows, page, func(row R) string { return row.Address().Key }), err
}

// newestFirst returns a page of a query's rows by their create_time, which the ledger's clock makes unique.
func newestFirst[R any, Q listing[Q, P, O, S], P, O clause, S scanner](ctx context.Context, query Q, page Page, created func(R) warehouse.Time) (Listing[R], error) {
	const column = "create_time"
	before, err := page.number()
	if err != nil {
		return Listing[R]{}, err
	}
	if before != 0 {
		query = query.Where(entsql.FieldLT(column, before))
	}
	rows, err := fetch[R](ctx, query.Order(entsql.OrderByField(column, entsql.OrderDesc()).ToFunc()).Limit(page.Size+1).Select)
	return cut(rows, page, func(row R) string { return strconv.FormatInt(int64(created(row)), 10) }), err
}

// cut ends a page. The query asked for one row more, to learn whether another page follows.
func cut[R any](rows []R, page Page, cursor func(R) string) Listing[R] {
	if len(rows) <= page.Size {
		return Listing[R]{Rows: rows}
	}
	return Listing[R]{rows[:page.Size], cursor(rows[page.Size-1])}
}

// ErrPageToken refuses a cursor that no page of the list gave out.
var ErrPageToken = warehouse.Refuse(warehouse.Invalid, "page_token is not one that this list gave out: pass next_page_token unchanged, or leave it out")

func (p Page) number() (int64, error) {
	if p.After == "" {
		return 0, nil
	}
	number, err := strconv.ParseInt(p.After, 10, 64)
	if err != nil {
		return 0, ErrPageToken
	}
	return number, nil
}

// equal keeps the rows whose column has the value. An empty value keeps all.
func equal[V ~string](column string, value V) func(*entsql.Selector) {
	if value == "" {
		return func(*entsql.Selector) {}
	}
	return entsql.FieldEQ(column, string(value))
}

// upsert writes a row of a table that is not part of the ledger.
func upsert[R any](ctx context.Context, s *Store, id string, row R) error {
	t := tablesByType[reflect.TypeFor[R]()]
	values, err := appendValues([]any{id}, t.columns, reflect.ValueOf(row))
	if err != nil {
		return err
	}
	query, arguments := entsql.Dialect(s.dialect).Insert(t.name).
		Columns(append([]string{idColumn}, names(t.columns)...)...).Values(values...).
		OnConflict(entsql.ConflictColumns(idColumn), entsql.ResolveWithNewValues()).Query()
	_, err = s.writer.conn.ExecContext(ctx, query, arguments...)
	return err
}

var descending = entsql.OrderDesc()
