package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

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
		// Few rows would be alike by chance, in ever new ways that each need preparing.
		form := shape{statement: c.statement}
		if c.verb == insert && (len(rows) == 1 || len(rows) >= alikeFrom) {
			form.alike = alikeIn(rows)
		}
		arguments := slices.Clone(rows[0])
		for i := range arguments {
			if !form.alike.has(i) {
				arguments[i] = &columnArray{rows, i}
			}
		}
		queries = append(queries, sqlQuery{text: postgresTexts.of(form), arguments: arguments})
	}
	err := p.ask(ctx, conn, append(queries, sqlQuery{text: "COMMIT"}))
	// An ERROR aborts the transaction. Anything graver ends the session, and can do so after the commit.
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if err == nil || answered && (refusal.SeverityUnlocalized == "ERROR" || refusal.Code == idleInTransaction) {
		return p.classify(err)
	}
	return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
}

const alikeFrom = 8

var postgresTexts = newTexts(postgresText)

var postgresTypes = map[field.Type]string{
	field.TypeString: "text", field.TypeInt64: "bigint", field.TypeBool: "boolean", field.TypeJSON: "json", field.TypeBytes: "bytea",
}

// postgresText takes an array for each column that is not alike, so that it is the same for any number of rows.
func postgresText(s shape) string {
	written, matched := s.written(), s.matched()
	var arrays, values []string
	for i, c := range slices.Concat(written, matched) {
		value := fmt.Sprintf("$%d::%s", i+1, postgresTypes[c.stored])
		if arrays = append(arrays, value+"[]"); !s.alike.has(i) {
			value = "unnest(" + value + "[])"
		}
		values = append(values, value)
	}
	given := "unnest(" + strings.Join(arrays, ", ") + ")"
	found, match := joinNames(matched, `"old %s"`, ", "), joinNames(matched, `"%s" = "old %[1]s"`, " AND ")
	var text string
	switch s.verb {
	case insert:
		// In FROM, each array would first be copied to a table of its own.
		return fmt.Sprintf(`INSERT INTO "%s" (%s) SELECT %s`, s.table.name, joinNames(written, `"%s"`, ", "), strings.Join(values, ", "))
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
