package warehouse

import "slices"

// Table is a kind of row.
type Table struct {
	Name string
	// Watched rows may be kept in memory, because the log names each one that changes.
	Watched bool
}

var watchedTables = map[string]*Table{}

func watchedTable(name string) *Table {
	watchedTables[name] = &Table{Name: name, Watched: true}
	return watchedTables[name]
}

// Address identifies one row.
type Address struct {
	Table *Table
	Key   string
}

// Row is a stored value. Its json tags are its column names.
type Row interface {
	Address() Address
}

// Source gives a Tx the stored rows. It returns nil for one that is absent.
type Source interface {
	Row(Address) Row
}

// Write is the change of one row. Before is nil for an insert, After for a delete.
type Write struct {
	Address       Address
	Before, After Row
}

// Effects is all that a Tx changed, to be stored in one transaction.
type Effects struct {
	Entry     Entry
	Movements []Movement
	Writes    []Write
}

// Empty says whether there is nothing to store.
func (e Effects) Empty() bool { return len(e.Movements) == 0 && len(e.Writes) == 0 }

// Tx is a batch of commands being decided: the stored rows, under an overlay of changes that can be undone.
type Tx struct {
	source    Source
	head      Head
	now       Time
	envelope  Envelope
	overlay   map[Address]Row
	journal   []journalEntry
	movements []Movement
	// latest holds the row that was last used in each of the first few tables. Rules ask for one row again and again.
	latest []usedRow
}

type usedRow struct {
	address Address
	row     Row
	changed bool
}

type journalEntry struct {
	address Address
	before  Row
	// first marks the change that put the address in the overlay, so before is the stored row.
	first bool
}

// Begin starts a batch on top of head. A Tx that only answers queries needs no head.
func Begin(source Source, head Head, now Time) *Tx {
	return &Tx{source: source, head: head, now: max(now, head.Time), latest: make([]usedRow, 0, 16)}
}

// Grow makes room for so many more changed rows and movements.
func (tx *Tx) Grow(rows, movements int) {
	if len(tx.overlay) == 0 {
		tx.overlay = make(map[Address]Row, rows)
	}
	tx.journal, tx.movements = slices.Grow(tx.journal, 2*rows), slices.Grow(tx.movements, movements)
}

// Advance moves the batch's time on to now, unless it is later already.
func (tx *Tx) Advance(now Time) { tx.now = max(tx.now, now) }

// Inserts returns the addresses at which the batch puts a row where it knows of none.
func (tx *Tx) Inserts() map[Address]bool {
	inserts := make(map[Address]bool, len(tx.overlay))
	for _, entry := range tx.journal {
		if entry.first && entry.before == nil && tx.overlay[entry.address] != nil {
			inserts[entry.address] = true
		}
	}
	return inserts
}

// Mark is a point that a Tx can return to.
type Mark struct {
	journal, movements int
}

// Size is the number of row changes and movements made before the mark.
func (m Mark) Size() int { return m.journal + m.movements }

// Mark returns the present point.
func (tx *Tx) Mark() Mark { return Mark{len(tx.journal), len(tx.movements)} }

// Undo drops every change made since the mark. After it, the source may give other rows than it did.
func (tx *Tx) Undo(mark Mark) {
	for i := len(tx.journal) - 1; i >= mark.journal; i-- {
		if entry := tx.journal[i]; entry.first {
			delete(tx.overlay, entry.address)
		} else {
			tx.overlay[entry.address] = entry.before
		}
	}
	tx.journal, tx.movements, tx.latest = tx.journal[:mark.journal], tx.movements[:mark.movements], tx.latest[:0]
}

// Finish chains the batch's movements and returns what must be stored.
func (tx *Tx) Finish() Effects {
	effects := Effects{Movements: tx.movements, Writes: make([]Write, 0, len(tx.overlay))}
	var changed []Address
	for _, entry := range tx.journal {
		if !entry.first {
			continue
		}
		after := tx.overlay[entry.address]
		if entry.before == nil && after == nil {
			continue
		}
		effects.Writes = append(effects.Writes, Write{entry.address, entry.before, after})
		if entry.address.Table.Watched {
			changed = append(changed, entry.address)
		}
	}
	effects.Entry = tx.head.advance(tx.now, tx.movements, changed)
	return effects
}

// sequence is that of the latest movement, this batch's included.
func (tx *Tx) sequence() int64 { return tx.head.Sequence + int64(len(tx.movements)) }

func (tx *Tx) row(address Address) (row Row, changed bool) {
	for i := range tx.latest {
		if used := &tx.latest[i]; used.address == address {
			return used.row, used.changed
		}
	}
	if row, changed = tx.overlay[address]; !changed {
		row = tx.source.Row(address)
	}
	tx.noteUse(usedRow{address, row, changed})
	return row, changed
}

func (tx *Tx) noteUse(used usedRow) {
	for i := range tx.latest {
		if tx.latest[i].address.Table == used.address.Table {
			tx.latest[i] = used
			return
		}
	}
	if len(tx.latest) < cap(tx.latest) {
		tx.latest = append(tx.latest, used)
	}
}

// get returns the row at blank's address or, if there is none, blank itself.
func get[R Row](tx *Tx, blank R) (row R, found bool) {
	if stored, _ := tx.row(blank.Address()); stored != nil {
		return stored.(R), true
	}
	return blank, false
}

func (tx *Tx) put(row Row)    { tx.write(row.Address(), row) }
func (tx *Tx) remove(row Row) { tx.write(row.Address(), nil) }

func (tx *Tx) write(address Address, row Row) {
	before, changed := tx.row(address)
	if tx.overlay == nil {
		tx.overlay = map[Address]Row{}
	}
	tx.overlay[address] = row
	tx.noteUse(usedRow{address, row, true})
	tx.journal = append(tx.journal, journalEntry{address, before, !changed})
}

// Lookup is the query for the row at Blank's address.
type Lookup[R Row] struct{ Blank R }

// Answer returns nil if there is no such row.
func (q Lookup[R]) Answer(tx *Tx) (*R, error) {
	if row, found := get(tx, q.Blank); found {
		return &row, nil
	}
	return nil, nil
}
