// Package statement reads the books: a month's figures, the entries behind them, and how they differ from finance's.
package statement

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Books reads the books of a shop. Reader should be a snapshot, or the figures of the present month may not add up.
type Books struct {
	Reader *store.Reader
	Shop   warehouse.Shop
}

// Query asks for a month's figures. The names in Place, if any, are stored spellings, and narrow it.
type Query struct {
	warehouse.Place
	Month       warehouse.Month
	ByWarehouse bool
	// AsOf, if set, ends the month at that moment, and leaves out the lines that have no stock then.
	AsOf warehouse.Time
}

// Statement is one page of lines. Only the first has the totals, which cover all pages.
type Statement struct {
	store.Listing[warehouse.StatementLine]
	Total      *warehouse.Figures
	Warehouses []warehouse.StatementLine
}

// Page returns one page of a statement.
func (b Books) Page(ctx context.Context, query Query, page store.Page) (statement Statement, err error) {
	first, byWarehouse := page.After == "", map[warehouse.Name]warehouse.Figures{}
	levels := func(yield func(warehouse.StatementLine, error) bool) {
		for level, err := range b.levels(ctx, query, page.After) {
			if first {
				byWarehouse[level.Warehouse] = byWarehouse[level.Warehouse].Plus(level.Figures)
			}
			if !yield(level, err) {
				return
			}
		}
	}
	for line, err := range query.group(levels) {
		if err != nil {
			return Statement{}, err
		}
		if len(statement.Rows) < page.Size {
			statement.Rows = append(statement.Rows, line)
			continue
		}
		if statement.Next == "" {
			statement.Next = query.cursor(statement.Rows[page.Size-1])
		}
		if !first {
			break
		}
	}
	if first {
		statement.Total = &warehouse.Figures{}
		for _, id := range slices.Sorted(maps.Keys(byWarehouse)) {
			*statement.Total = statement.Total.Plus(byWarehouse[id])
			statement.Warehouses = append(statement.Warehouses, warehouse.StatementLine{Place: warehouse.Place{Warehouse: id}, Figures: byWarehouse[id]})
		}
	}
	return statement, nil
}

func (q Query) cursor(last warehouse.StatementLine) string {
	if q.ByWarehouse {
		return last.Key()
	}
	return store.PastSKU(last.SKU)
}

type lines = iter.Seq2[warehouse.StatementLine, error]

func (b Books) lines(ctx context.Context, query Query) lines {
	return query.group(b.levels(ctx, query, ""))
}

// levels yields the figures of each level after a cursor, with those of one SKU together.
func (b Books) levels(ctx context.Context, query Query, after string) lines {
	fromCursor := func(ctx context.Context, filter store.StatementFilter, page store.Page) (store.Listing[warehouse.StatementLine], error) {
		page.After = cmp.Or(page.After, after)
		return b.Reader.StatementLines(ctx, filter, page)
	}
	return func(yield func(warehouse.StatementLine, error) bool) {
		later, err := b.reversals(ctx, query)
		if err != nil {
			yield(warehouse.StatementLine{}, err)
			return
		}
		for level, err := range store.All(ctx, fromCursor, store.StatementFilter{Place: query.Place, Month: query.Month}) {
			if err == nil && query.AsOf != 0 {
				level.Figures = warehouse.Figures{Closing: level.Figures.Closing.Minus(later[level.Place])}
				if level.Figures.IsZero() {
					continue
				}
			}
			if !yield(level, err) {
				return
			}
		}
	}
}

// reversals sums, by level, what the rest of the month changed after the query's moment.
func (b Books) reversals(ctx context.Context, query Query) (map[warehouse.Place]warehouse.Balance, error) {
	later := map[warehouse.Place]warehouse.Balance{}
	if query.AsOf == 0 {
		return later, nil
	}
	for entry, err := range b.entries(ctx, query, query.AsOf+1) {
		if err != nil {
			return nil, err
		}
		later[entry.Place] = warehouse.Figures{Closing: later[entry.Place]}.With(entry.BookEntry).Closing
	}
	return later, nil
}

// group sums the levels of each SKU, unless the query wants them apart.
func (q Query) group(levels lines) lines {
	if q.ByWarehouse {
		return levels
	}
	return func(yield func(warehouse.StatementLine, error) bool) {
		var sum warehouse.StatementLine
		for level, err := range levels {
			if err != nil {
				yield(level, err)
				return
			}
			if level.SKU != sum.SKU {
				if sum.SKU != "" && !yield(sum, nil) {
					return
				}
				sum = warehouse.StatementLine{Place: warehouse.Place{SKU: level.SKU, Warehouse: q.Warehouse}}
			}
			sum.Figures = sum.Figures.Plus(level.Figures)
		}
		if sum.SKU != "" {
			yield(sum, nil)
		}
	}
}
