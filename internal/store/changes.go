package store

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

type verb int

const (
	insert verb = iota
	// extend is an insert that leaves the id to the database.
	extend
	update
	// touch is an update of the busy columns alone.
	touch
	remove
)

// statement is one way of changing one table.
type statement struct {
	table *table
	verb  verb
}

// written are the columns that the statement sets, and matched those by which it finds its row.
func (s statement) written() []column {
	switch s.verb {
	case insert:
		return append([]column{s.table.id}, s.table.columns...)
	case extend, update:
		return s.table.columns
	case touch:
		return s.table.busy
	}
	return nil
}

func (s statement) matched() []column {
	if s.verb == insert || s.verb == extend {
		return nil
	}
	return append([]column{s.table.id}, s.table.guards...)
}

// change is a statement and the rows that it is to change.
type change struct {
	statement
	// rows returns the arguments of each row: the written columns, then the matched.
	rows func() ([][]any, error)
}

// edit is one row's part in a change. before is missing from an insert, and after from a removal.
type edit struct {
	id            any
	before, after reflect.Value
}

const headID int64 = 1

// changesOf turns a batch's effects into as few statements as there can be. Without mayTouch, updates are of whole rows.
func changesOf(effects warehouse.Effects, mayTouch bool) []change {
	var changes []change
	add := func(s statement, edits ...edit) {
		changes = append(changes, change{s, sync.OnceValues(func() ([][]any, error) { return s.arguments(edits) })})
	}
	if len(effects.Movements) > 0 {
		edits := make([]edit, len(effects.Movements))
		for i := range effects.Movements {
			movement := &effects.Movements[i]
			edits[i] = edit{id: movement.Sequence, after: reflect.ValueOf(movement).Elem()}
		}
		add(statement{movementTable, insert}, edits...)
	}
	var (
		statements []statement
		grouped    = map[statement][]edit{}
	)
	for _, write := range effects.Writes {
		e := edit{write.Address.Key, reflect.ValueOf(write.Before), reflect.ValueOf(write.After)}
		s := tablesByName[write.Address.Table.Name].statementFor(e, mayTouch)
		if grouped[s] == nil {
			statements = append(statements, s)
		}
		grouped[s] = append(grouped[s], e)
	}
	for _, s := range statements {
		// Rows in key order visit each page of an index once.
		slices.SortFunc(grouped[s], func(a, b edit) int { return strings.Compare(a.id.(string), b.id.(string)) })
		add(s, grouped[s]...)
	}
	head := reflect.ValueOf(effects.Entry.Head)
	add(statement{entryTable, insert}, edit{id: effects.Entry.Position, after: reflect.ValueOf(rowOf(effects.Entry))})
	add(statement{headTable, update}, edit{headID, head, head})
	return changes
}

func (t *table) statementFor(e edit, mayTouch bool) statement {
	switch {
	case !e.before.IsValid():
		return statement{t, insert}
	case !e.after.IsValid():
		return statement{t, remove}
	case mayTouch && t.busy != nil && same(t.calm, e.before, e.after):
		return statement{t, touch}
	}
	return statement{t, update}
}

func (s statement) arguments(edits []edit) (rows [][]any, err error) {
	written, width := s.written(), len(s.written())+len(s.matched())
	rows, values := make([][]any, len(edits)), make([]any, 0, width*len(edits))
	for i, e := range edits {
		if s.verb == insert {
			values, err = appendRow(append(values, e.id), width, s.table.columns, e.after)
		} else if values, err = appendRow(values, width, written, e.after); err == nil {
			values, err = appendRow(append(values, e.id), width, s.table.guards, e.before)
		}
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrRejected, err)
		}
		rows[i] = slices.Clip(values[i*width:])
	}
	return rows, nil
}

// same says whether two rows are sure to agree in some columns. A list that changes is always a new one.
func same(columns []column, a, b reflect.Value) bool {
	return !slices.ContainsFunc(columns, func(c column) bool {
		a, b := a.FieldByIndex(c.field), b.FieldByIndex(c.field)
		if c.kind == reflect.Slice {
			return a.Len() != b.Len() || a.Pointer() != b.Pointer()
		}
		return !a.Equal(b)
	})
}
