package store

import (
	"context"
	"database/sql"

	entsql "entgo.io/ent/dialect/sql"
)

// textAsBytes reads JSON that someone has edited by hand. SQLite then holds it as text, on which ent's scanner panics.
type textAsBytes struct{ *entsql.Driver }

func (d textAsBytes) Query(ctx context.Context, query string, arguments, into any) error {
	err := d.Driver.Query(ctx, query, arguments, into)
	if rows, ok := into.(*entsql.Rows); ok && err == nil {
		rows.ColumnScanner = &bytesRows{ColumnScanner: rows.ColumnScanner}
	}
	return err
}

type bytesRows struct {
	entsql.ColumnScanner
	// wrapped is apart from the caller's slice, from which ent reads the values back.
	wrapped []any
}

func (r *bytesRows) Scan(into ...any) error {
	r.wrapped = append(r.wrapped[:0], into...)
	for i, column := range into {
		if scanner, ok := column.(sql.Scanner); ok {
			r.wrapped[i] = bytesScanner{scanner}
		}
	}
	return r.ColumnScanner.Scan(r.wrapped...)
}

type bytesScanner struct{ sql.Scanner }

func (s bytesScanner) Scan(value any) error {
	if text, ok := value.(string); ok {
		value = []byte(text)
	}
	return s.Scanner.Scan(value)
}
