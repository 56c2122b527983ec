package store

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxShapes bounds the statements that stay prepared. One of 64 rows takes about 64 KiB.
const maxShapes = 192

// columnSet has a bit for each position in a row's arguments.
type columnSet uint64

const everyColumn = ^columnSet(0)

func (set columnSet) has(column int) bool { return set>>column&1 == 1 }

// alikeIn returns the columns in which all the rows have one value.
func alikeIn(rows [][]any) (alike columnSet) {
	for column, first := range rows[0] {
		document, isDocument := first.([]byte)
		if !slices.ContainsFunc(rows[1:], func(row []any) bool {
			if other, ok := row[column].([]byte); ok {
				return !isDocument || !bytes.Equal(other, document)
			}
			return row[column] != first
		}) {
			alike |= 1 << column
		}
	}
	return alike
}

// shape is a statement for so many rows. Binding a value costs as much as storing it, and most columns of a batch
// are alike in all its rows, so those are bound once.
type shape struct {
	statement
	rows  int
	alike columnSet
}

// appendArguments puts each row's own values first, and then those that are alike.
func (s shape) appendArguments(arguments []any, rows [][]any) []any {
	for _, row := range rows {
		for column, value := range row {
			if !s.alike.has(column) {
				arguments = append(arguments, value)
			}
		}
	}
	for column, value := range rows[0] {
		if s.alike.has(column) {
			arguments = append(arguments, value)
		}
	}
	return arguments
}

func (s shape) text() string {
	var (
		written       = s.written()
		values, pairs []string
		own           int
		with, from    string
	)
	for i, c := range slices.Concat(written, s.matched()) {
		value := "?"
		if !s.alike.has(i) {
			own++
			value = fmt.Sprint("given.column", own)
		}
		values, pairs = append(values, value), append(pairs, fmt.Sprintf("`%s` = %s", c.name, value))
	}
	if own > 0 {
		with, from = "WITH given AS (VALUES "+tuple(tuple("?", own), s.rows)[1:]+" ", " FROM given"
	}
	set, match := strings.Join(pairs[:len(written)], ", "), strings.Join(pairs[len(written):], " AND ")
	// A failure ends the whole batch, so OR FAIL spares SQLite a journal from which to undo the one statement.
	switch s.verb {
	case insert:
		return fmt.Sprintf("%sINSERT OR FAIL INTO %s (%s) SELECT %s%s", with, s.table.name, joinNames(written, "`%s`", ", "), strings.Join(values, ", "), from)
	case remove:
		return fmt.Sprintf("DELETE FROM %s WHERE %s", s.table.name, match)
	}
	return fmt.Sprintf("%sUPDATE OR FAIL %s SET %s%s WHERE %s", with, s.table.name, set, from, match)
}

// shapes keeps statements prepared. The one connection is busy when a batch finds that it lacks one, so that batch
// prepares its own, and the next begins by preparing one to keep.
type shapes struct {
	mutex    sync.Mutex
	prepared *simplelru.LRU[shape, *sql.Stmt]
	lacking  []shape
}

func newShapes() *shapes {
	prepared, _ := simplelru.NewLRU(maxShapes, func(_ shape, statement *sql.Stmt) { _ = statement.Close() })
	return &shapes{prepared: prepared}
}

func (s *shapes) in(tx *sql.Tx, form shape) (*sql.Stmt, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if prepared, kept := s.prepared.Get(form); kept {
		return tx.Stmt(prepared), nil
	}
	s.lacking = append(s.lacking, form)
	return tx.Prepare(form.text())
}

func (s *shapes) prepareLacking(ctx context.Context, db *sql.DB) error {
	s.mutex.Lock()
	lacking := s.lacking
	s.lacking = nil
	s.mutex.Unlock()
	for _, form := range lacking {
		prepared, err := db.PrepareContext(ctx, form.text())
		if err != nil {
			return err
		}
		s.mutex.Lock()
		s.prepared.Remove(form)
		s.prepared.Add(form, prepared)
		s.mutex.Unlock()
	}
	return nil
}
