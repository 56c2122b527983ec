package store

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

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
		} else if i >= len(written) && s.rows > 1 {
			// The planner would look at a bare parameter, and so plan again whenever it is bound.
			value = "(SELECT ?)"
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
