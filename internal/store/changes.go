package store

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

type verb int

const (
	insert verb = iota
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

func (t *table) statements() []statement {
	all := []statement{{t, insert}, {t, update}, {t, remove}}
	if t.busy != nil {
		all = append(all, statement{t, touch})
	}
	return all
}

// written are the columns that the statement sets, and matched those by which it finds its row.
func (s statement) written() []column {
	switch s.verb {
	case insert:
		return append([]column{s.table.id}, s.table.columns...)
	case update:
		return s.table.columns
	case touch:
		return s.table.busy
	}
	return nil
}

func (s statement) matched() []column {
	if s.verb == insert {
		return nil
	}
	return append([]column{s.table.id}, s.table.guards...)
}

// change is a statement with the arguments of each row that it is to change: the written columns, then the matched.
type change struct {
	statement
	rows [][]any
}

const headID int64 = 1

// changesOf turns a batch's effects into as few statements as there can be. Without mayTouch, updates are of whole rows.
func changesOf(effects warehouse.Effects, mayTouch bool) ([]change, error) {
	var (
		changes   []change
		positions = map[statement]int{}
	)
	add := func(t *table, id any, before, after reflect.Value) (err error) {
		s, values := statement{t, update}, make([]any, 0, 1+len(t.columns)+len(t.guards))
		switch {
		case !before.IsValid():
			s.verb = insert
			values, err = appendValues(append(values, id), t.columns, after)
		case !after.IsValid():
			s.verb = remove
			values, err = appendValues(append(values, id), t.guards, before)
		default:
			if mayTouch && t.busy != nil && same(t.calm, before, after) {
				s.verb = touch
			}
			if values, err = appendValues(values, s.written(), after); err == nil {
				values, err = appendValues(append(values, id), t.guards, before)
			}
		}
		i, found := positions[s]
		if !found {
			i, positions[s] = len(changes), len(changes)
			changes = append(changes, change{statement: s})
		}
		changes[i].rows = append(changes[i].rows, values)
		return err
	}

	// Rows in key order visit each page of an index once.
	writes := slices.SortedFunc(slices.Values(effects.Writes), func(a, b warehouse.Write) int {
		return cmp.Compare(a.Address.Key, b.Address.Key)
	})
	var failure error
	for _, write := range writes {
		t := tablesByName[write.Address.Table.Name]
		failure = cmp.Or(failure, add(t, write.Address.Key, reflect.ValueOf(write.Before), reflect.ValueOf(write.After)))
	}
	for i := range effects.Movements {
		movement := &effects.Movements[i]
		failure = cmp.Or(failure, add(movementTable, movement.Sequence, reflect.Value{}, reflect.ValueOf(movement).Elem()))
	}
	head := reflect.ValueOf(effects.Entry.Head)
	failure = cmp.Or(failure,
		add(entryTable, effects.Entry.Position, reflect.Value{}, reflect.ValueOf(rowOf(effects.Entry))),
		add(headTable, headID, head, head),
	)
	return changes, failure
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
