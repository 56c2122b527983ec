package store

import (
	"entgo.io/ent/dialect"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// From so many rows on, a batch is worth a second core.
const encodeBesideFrom = 1000

// Staged is a batch's effects, sorted into statements. Each statement's rows are encoded when first wanted.
type Staged struct {
	warehouse.Effects
	changes []change
}

// Stage readies effects for Commit. It does not use the database.
func (s *Store) Stage(effects warehouse.Effects) Staged {
	// MySQL updates many rows by inserting them again, which takes every column.
	return Staged{effects, changesOf(effects, s.dialect != dialect.MySQL)}
}

// Encode spares Commit that work, or as much of it as can be done before halt closes.
func (s Staged) Encode(halt <-chan struct{}) {
	for _, c := range s.changes {
		select {
		case <-halt:
			return
		default:
			// Commit gets the error too.
			_, _ = c.rows()
		}
	}
}

// start returns the changes to write. Of a large batch, the later ones are encoded while the first is written.
func (s Staged) start() []change {
	if len(s.Writes) >= encodeBesideFrom {
		go Staged{changes: s.changes[1:]}.Encode(nil)
	}
	return s.changes
}
