package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"entgo.io/ent/schema/field"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
)

// commit sends the changes and the COMMIT in one pipeline. After an error the server skips the rest of it.
func (p postgres) commit(ctx context.Context, conn *sql.Conn, changes []change) error {
	queries := make([]sqlQuery, 0, len(changes)+1)
	for _, c := range changes {
		prepared := postgresStatements()[c.statement]
		arrays := make([]any, len(prepared.columns))
		for i, column := range prepared.columns {
			arrays[i] = arrayOf(column.stored, c.rows, i)
		}
		queries = append(queries, sqlQuery{text: prepared.text, arguments: arrays})
	}
	err := p.ask(ctx, conn, append(queries, sqlQuery{text: "COMMIT"}))
	// An ERROR aborts the transaction. Anything graver ends the session, and can do so after the commit.
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if err == nil || answered && (refusal.SeverityUnlocalized == "ERROR" || refusal.Code == idleInTransaction) {
		return p.classify(err)
	}
	return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
}

// postgresStatement takes one array for each column, so that its text is the same for any number of rows.
type postgresStatement struct {
	text    string
	columns []column
}

var postgresStatements = sync.OnceValue(func() map[statement]postgresStatement {
	statements := map[statement]postgresStatement{}
	for _, t := range tablesByType {
		for _, v := range []verb{insert, update, remove} {
			s := statement{t, v}
			statements[s] = postgresStatement{postgresText(s), slices.Concat(s.written(), s.matched())}
		}
	}
	return statements
})

var postgresTypes = map[field.Type]string{
	field.TypeString: "text", field.TypeInt64: "bigint", field.TypeBool: "boolean", field.TypeJSON: "json", field.TypeBytes: "bytea",
}

func postgresText(s statement) string {
	written, matched := s.written(), s.matched()
	var arrays []string
	for i, c := range slices.Concat(written, matched) {
		arrays = append(arrays, fmt.Sprintf("$%d::%s[]", i+1, postgresTypes[c.stored]))
	}
	given := "unnest(" + strings.Join(arrays, ", ") + ")"
	found, match := joinNames(matched, `"old %s"`, ", "), joinNames(matched, `"%s" = "old %[1]s"`, " AND ")
	var text string
	switch s.verb {
	case insert:
		return fmt.Sprintf(`INSERT INTO "%s" (%s) SELECT * FROM %s`, s.table.name, joinNames(written, `"%s"`, ", "), given)
	case update:
		text = fmt.Sprintf(`UPDATE "%s" SET %s FROM %s AS given (%s, %s) WHERE %s`,
			s.table.name, joinNames(written, `"%s" = "new %[1]s"`, ", "), given, joinNames(written, `"new %s"`, ", "), found, match)
	case remove:
		text = fmt.Sprintf(`DELETE FROM "%s" USING %s AS given (%s) WHERE %s`, s.table.name, given, found, match)
	}
	// The COMMIT is already on its way, so a row that is not as it was read must raise an error: this divides by zero.
	return fmt.Sprintf("WITH changed AS (%s RETURNING 1) SELECT 1 / (count(*) = cardinality(%s))::int FROM changed", text, arrays[0])
}

// arrayOf returns one column of some rows.
func arrayOf(stored field.Type, rows [][]any, index int) any {
	switch stored {
	case field.TypeString:
		return typedArray(rows, index, func(text string, present bool) pgtype.Text { return pgtype.Text{String: text, Valid: present} })
	case field.TypeInt64:
		return typedArray(rows, index, func(number int64, present bool) pgtype.Int8 { return pgtype.Int8{Int64: number, Valid: present} })
	case field.TypeBool:
		return typedArray(rows, index, func(flag, present bool) pgtype.Bool { return pgtype.Bool{Bool: flag, Valid: present} })
	}
	return typedArray(rows, index, func(document []byte, _ bool) []byte { return document })
}

func typedArray[V, E any](rows [][]any, index int, element func(value V, present bool) E) pgtype.FlatArray[E] {
	array := make(pgtype.FlatArray[E], len(rows))
	for i, row := range rows {
		value, present := row[index].(V)
		array[i] = element(value, present)
	}
	return array
}
