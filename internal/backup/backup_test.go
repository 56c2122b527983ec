package backup

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestASourceThatChangesDuringAMoveLeavesTheDestinationEmpty(t *testing.T) {
	from, to := filepath.Join(t.TempDir(), "from.db"), filepath.Join(t.TempDir(), "to.db")
	source, err := store.Open(t.Context(), from)
	require.NoError(t, err)
	defer func() { require.NoError(t, source.Close()) }()
	change := func() {
		batch, err := source.Begin(t.Context())
		require.NoError(t, err)
		defer batch.Rollback()
		require.NoError(t, batch.Commit(t.Context(), source.Stage(warehouse.Begin(nil, batch.Head(), batch.Now()).Finish())))
	}
	change()

	_, err = transfer(t.Context(), from, to, func(ctx context.Context, source *store.Store, copied store.Copied) error {
		if copied.Rows > 0 {
			change()
		}
		return atRest(ctx, source, copied)
	})
	require.ErrorIs(t, err, ErrChanged)

	result, err := Move(t.Context(), from, to)
	require.NoError(t, err)
	require.EqualValues(t, 2, result.Head.Position)
}
