package simulation

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// model is the ledger in plain memory, with no batches, no cache and no failures.
type model struct {
	warehousetest.Ledger
	t       *testing.T
	log     []warehouse.Entry
	history map[warehouse.Address][]version
	// keys holds those of all rows that there have been.
	keys map[*warehouse.Table][]warehouse.ID
}

type version struct {
	position int64
	row      string
}

func newModel(t *testing.T) *model {
	return &model{
		t: t, Ledger: warehousetest.Ledger{Rows: map[warehouse.Address]warehouse.Row{}},
		history: map[warehouse.Address][]version{}, keys: map[*warehouse.Table][]warehouse.ID{},
	}
}

// Whether an empty list is nil depends on whether it has been through the database.
var emptyAsNull = strings.NewReplacer("[]", "null", "{}", "null")

func show[V any](value V) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return emptyAsNull.Replace(string(text))
}

// take stores a batch that is durable, which must have been decided on the rows as they were.
func (m *model) take(effects warehouse.Effects) {
	if effects.Empty() {
		return
	}
	assert.True(m.t, effects.Entry.Follows(m.Head), "batch %d does not follow from the head", effects.Entry.Position)
	for _, write := range effects.Writes {
		assert.Equal(m.t, show(m.Rows[write.Address]), show(write.Before), "batch %d changed an outdated row", effects.Entry.Position)
		if table := write.Address.Table; m.history[write.Address] == nil {
			m.keys[table] = append(m.keys[table], warehouse.ID(write.Address.Key))
		}
		m.history[write.Address] = append(m.history[write.Address], version{effects.Entry.Position, show(write.After)})
	}
	m.Apply(effects)
	m.log = append(m.log, effects.Entry)
}

// replay takes a batch, and checks that it did just what its commands do when they run one by one.
func (m *model) replay(batched []*attempt, effects warehouse.Effects) {
	serial := warehousetest.Ledger{Head: m.Head, Rows: maps.Clone(m.Rows), Movements: slices.Clip(m.Movements)}
	writes, earlier := slices.Clone(effects.Writes), len(m.Movements)
	for _, a := range slices.SortedFunc(slices.Values(batched), func(a, b *attempt) int { return cmp.Compare(a.at, b.at) }) {
		serial.Now, serial.Head.Position = a.at-1, m.Head.Position
		tx, decided, r := serial.Begin(), false, *a.request
		r.decide = func(tx *warehouse.Tx) error { decided = true; return a.decide(tx) }
		answer, err := warehouse.Run(tx, a.envelope, &attempt{request: &r, on: &node{drafts: map[warehouse.Hash]draft{}}})
		alone := tx.Finish()
		serial.Apply(alone)
		a.expected, a.changed, writes = outcome(answer, err), changesSomething(alone), append(writes, alone.Writes...)
		if decided && err == nil {
			a.applied++
			assert.Equal(m.t, 1, a.applied, "%s %s applied again", a.kind, a.envelope.RequestID)
		}
	}
	m.take(effects)
	assert.Equal(m.t, show(serial.Movements[earlier:]), show(effects.Movements))
	for _, write := range writes {
		assert.Equal(m.t, show(serial.Rows[write.Address]), show(m.Rows[write.Address]), "%v", write.Address)
	}
}

// changesSomething says whether a command did more than use up its request id.
func changesSomething(effects warehouse.Effects) bool {
	return slices.ContainsFunc(effects.Writes, func(write warehouse.Write) bool {
		_, isRequest := write.After.(warehouse.Request)
		return !isRequest
	})
}

// versions returns what a row was at a position, and all that it has been since.
func (m *model) versions(address warehouse.Address, since int64) []string {
	rows := []string{"null"}
	for _, v := range m.history[address] {
		if v.position <= since {
			rows = rows[:0]
		}
		rows = append(rows, v.row)
	}
	return rows
}
