package store

import (
	"bytes"
	"slices"

	lru "github.com/hashicorp/golang-lru/v2"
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

// texts keeps the SQL of the shapes that were used last.
type texts struct {
	kept  *lru.Cache[shape, string]
	write func(shape) string
}

func newTexts(write func(shape) string) texts {
	kept, _ := lru.New[shape, string](maxKept)
	return texts{kept, write}
}

func (t texts) of(form shape) string {
	text, known := t.kept.Get(form)
	if !known {
		text = t.write(form)
		t.kept.Add(form, text)
	}
	return text
}
