package store_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestMain(m *testing.M) { testservers.Main(m) }

func openStore(t *testing.T, location string) *store.Store {
	t.Helper()
	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

// tryWrite commits one batch.
func tryWrite(t *testing.T, db *store.Store, movements []warehouse.Movement, writes ...warehouse.Write) error {
	batch, err := db.Begin(t.Context())
	if err != nil {
		return err
	}
	defer batch.Rollback()
	entry := warehouse.Begin(nil, batch.Head(), batch.Now()).Finish().Entry
	for i := range movements {
		entry.Sequence++
		movements[i].Sequence = entry.Sequence
	}
	return batch.Commit(t.Context(), db.Stage(warehouse.Effects{Entry: entry, Movements: movements, Writes: writes}))
}

func write(t *testing.T, db *store.Store, writes ...warehouse.Write) {
	t.Helper()
	require.NoError(t, tryWrite(t, db, nil, writes...))
}

func inserted(row warehouse.Row) warehouse.Write {
	return warehouse.Write{Address: row.Address(), After: row}
}

func updated(before, after warehouse.Row) warehouse.Write {
	return warehouse.Write{Address: before.Address(), Before: before, After: after}
}

func removed(row warehouse.Row) warehouse.Write { return updated(row, nil) }

// requireRows checks what is stored both as a batch reads it, and as a reader does.
func requireRows(t *testing.T, db *store.Store, want store.Rows) {
	t.Helper()
	var addresses []warehouse.Address
	for address := range want {
		addresses = append(addresses, address)
	}
	read, err := db.Load(t.Context(), addresses)
	require.NoError(t, err)
	batch, err := db.Begin(t.Context())
	require.NoError(t, err)
	defer batch.Rollback()
	locked, err := batch.Load(t.Context(), addresses)
	require.NoError(t, err)
	for _, found := range []store.Rows{read, locked} {
		require.Len(t, found, len(want))
		for address, row := range want {
			if !reflect.DeepEqual(row, found[address]) {
				// A decimal has more than one zero.
				require.Equal(t, fmt.Sprintf("%T%+[1]v", row), fmt.Sprintf("%T%+[1]v", found[address]))
			}
		}
	}
}

// requireWritten checks that each write has had its effect.
func requireWritten(t *testing.T, db *store.Store, writes ...warehouse.Write) {
	t.Helper()
	want := store.Rows{}
	for _, w := range writes {
		want[w.Address] = w.After
	}
	requireRows(t, db, want)
}

func headOf(t *testing.T, db *store.Store) warehouse.Head {
	t.Helper()
	head, err := db.Head(t.Context())
	require.NoError(t, err)
	return head
}

func execute(t *testing.T, db *store.Store, statement string) {
	t.Helper()
	_, err := db.SQL().ExecContext(t.Context(), statement)
	require.NoError(t, err)
}
