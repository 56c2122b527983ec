package store_test

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/schema/field"
	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/ent/migrate"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const rowsPerTable = 120

// fillEveryTable returns a SQLite store with rows in each table that the schema has.
func fillEveryTable(t *testing.T) *store.Store {
	t.Helper()
	db := openStore(t, filepath.Join(t.TempDir(), "source.db"))
	for _, table := range migrate.Tables {
		if table.Name == "head" {
			continue
		}
		statement := entsql.Dialect("sqlite3").Insert(table.Name)
		for _, column := range table.Columns {
			require.False(t, column.Increment, "a copy would leave the counter of %s behind", table.Name)
			statement.Columns(column.Name)
		}
		for n := range int64(rowsPerTable) {
			var values []any
			for _, column := range table.Columns {
				value, known := map[field.Type]any{
					field.TypeString: fmt.Sprint(string(rune('0'+n)), awkward), field.TypeInt64: math.MaxInt64 - n, field.TypeBool: n%3 == 0,
					field.TypeJSON: []byte(`{"z": ["名\u0000"],  "a":[]}`), field.TypeBytes: []byte{0, 0xff},
				}[column.Type]
				require.True(t, known, "the store has no mapping for the type of %s.%s", table.Name, column.Name)
				if column.Nullable && n%2 == 0 {
					value = nil
				}
				values = append(values, value)
			}
			statement.Values(values...)
		}
		query, arguments := statement.Query()
		_, err := db.SQL().ExecContext(t.Context(), query, arguments...)
		require.NoError(t, err)
	}
	write(t, db)
	return db
}

func agreed(store.Copied) error { return nil }

func TestEveryTableIsCopiedThereAndBack(t *testing.T) {
	t.Parallel()
	source := fillEveryTable(t)
	want := store.Copied{Head: headOf(t, source), Rows: int64(len(migrate.Tables)-1)*rowsPerTable + 2}
	testservers.OnEveryDatabase(t, func(t *testing.T, location string) {
		there, back := openStore(t, location), openStore(t, filepath.Join(t.TempDir(), "back.db"))
		doubt := errors.New("on second thoughts")
		_, err := store.Copy(t.Context(), source, there, func(store.Copied) error { return doubt })
		require.ErrorIs(t, err, doubt)
		require.Equal(t, warehouse.Head{}, headOf(t, there))

		for _, leg := range [][2]*store.Store{{source, there}, {there, back}} {
			copied, err := store.Copy(t.Context(), leg[0], leg[1], agreed)
			require.NoError(t, err)
			require.Equal(t, want, copied)
			require.Equal(t, want.Head, headOf(t, leg[1]))
		}
		_, err = store.Copy(t.Context(), source, there, agreed)
		require.ErrorIs(t, err, store.ErrNotEmpty)
		write(t, there)
	})
}

func TestACopyThatReadsBackDifferentlyIsUndone(t *testing.T) {
	t.Parallel()
	target := openStore(t, filepath.Join(t.TempDir(), "target.db"))
	execute(t, target, "CREATE TRIGGER meddle AFTER INSERT ON levels BEGIN UPDATE levels SET available = 0 WHERE id = NEW.id; END")
	_, err := store.Copy(t.Context(), fillEveryTable(t), target, agreed)
	require.ErrorContains(t, err, "table levels: the destination does not read back")
	require.Equal(t, warehouse.Head{}, headOf(t, target))
}
