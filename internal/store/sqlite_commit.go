package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Rows that are written together share the opening of their table and its indexes.
var rowsInStatement = []int{64, 8, 1}

func (b *sqliteBatch) Commit(_ context.Context, effects warehouse.Effects) error {
	for _, c := range changesOf(effects, true) {
		rows, err := c.rows()
		if err == nil {
			err = b.write(c.statement, rows)
		}
		if err != nil {
			return classifySQLite(err)
		}
	}
	err := classifySQLite(b.tx.Commit())
	if err != nil && !errors.Is(err, ErrFull) {
		return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
	}
	return err
}

func (b *sqliteBatch) write(s statement, rows [][]any) error {
	var arguments []any
	alike := alikeIn(rows)
	for _, count := range rowsInStatement {
		if len(rows) < count || count > 1 && s.verb == remove {
			continue
		}
		form := shape{s, count, alike}
		if count == 1 {
			form.alike = everyColumn
		}
		prepared, err := b.engine.shapes.in(b.tx, form)
		if err != nil {
			return err
		}
		for ; len(rows) >= count; rows = rows[count:] {
			arguments = form.appendArguments(arguments[:0], rows[:count])
			result, err := prepared.Exec(arguments...)
			if err != nil {
				return err
			}
			if changed, err := result.RowsAffected(); err != nil || changed != int64(count) {
				return errChanged(s.table)
			}
		}
	}
	return nil
}
