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
	case update:
		return s.table.columns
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

// changesOf turns a batch's effects into as few statements as there can be.
func changesOf(effects warehouse.Effects) ([]change, error) {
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
			if values, err = appendValues(values, t.columns, after); err == nil {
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
