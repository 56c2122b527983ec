package store

import (
	"fmt"
	"slices"
	"strings"
)

var sqliteTexts = newTexts(sqliteText)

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

func sqliteText(s shape) string {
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
	case insert, extend:
		return fmt.Sprintf("%sINSERT OR FAIL INTO %s (%s) SELECT %s%s", with, s.table.name, joinNames(written, "`%s`", ", "), strings.Join(values, ", "), from)
	case remove:
		return fmt.Sprintf("DELETE FROM %s WHERE %s", s.table.name, match)
	}
	return fmt.Sprintf("%sUPDATE OR FAIL %s SET %s%s WHERE %s", with, s.table.name, set, from, match)
}
