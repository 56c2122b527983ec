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
		rows, err := c.rows()
		if err != nil {
			return err
		}
		arrays := make([]any, len(rows[0]))
		for i := range arrays {
			arrays[i] = &columnArray{rows, i}
		}
		queries = append(queries, sqlQuery{text: postgresStatements()[c.statement], arguments: arrays})
	}
	err := p.ask(ctx, conn, append(queries, sqlQuery{text: "COMMIT"}))
	// An ERROR aborts the transaction. Anything graver ends the session, and can do so after the commit.
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if err == nil || answered && (refusal.SeverityUnlocalized == "ERROR" || refusal.Code == idleInTransaction) {
		return p.classify(err)
	}
	return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
}

// postgresStatements take one array for each column, so that their text is the same for any number of rows.
var postgresStatements = sync.OnceValue(func() map[statement]string {
	statements := map[statement]string{}
	for _, t := range tablesByType {
		for _, s := range t.statements() {
			statements[s] = postgresText(s)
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
	case update, touch:
		text = fmt.Sprintf(`UPDATE "%s" SET %s FROM %s AS given (%s, %s) WHERE %s`,
			s.table.name, joinNames(written, `"%s" = "new %[1]s"`, ", "), given, joinNames(written, `"new %s"`, ", "), found, match)
	case remove:
		text = fmt.Sprintf(`DELETE FROM "%s" USING %s AS given (%s) WHERE %s`, s.table.name, given, found, match)
	}
	// The COMMIT is already on its way, so a row that is not as it was read must raise an error: this divides by zero.
	return fmt.Sprintf("WITH changed AS (%s RETURNING 1) SELECT 1 / (count(*) = cardinality(%s))::int FROM changed", text, arrays[0])
}

// columnArray shows pgx one column of some rows as an array, without copying it.
type columnArray struct {
	rows   [][]any
	column int
}

func (a *columnArray) Index(row int) any { return a.rows[row][a.column] }
func (a *columnArray) IndexType() any    { return nil }

func (a *columnArray) Dimensions() []pgtype.ArrayDimension {
	return []pgtype.ArrayDimension{{Length: int32(len(a.rows)), LowerBound: 1}}
}
