package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// throughRelay opens a database by way of a network that can fail, and that can read what is sent.
func throughRelay(t *testing.T, location string) (*store.Store, *testservers.Relay) {
	t.Helper()
	if strings.HasPrefix(location, "mysql") {
		location += "?tls=false"
	}
	relay, err := testservers.NewRelay(location, 0)
	require.NoError(t, err)
	t.Cleanup(relay.Close)
	return openStore(t, relay.URL), relay
}

// writeWithinAttempts waits for the head no longer than a committer would.
func writeWithinAttempts(t *testing.T, db *store.Store, writes ...warehouse.Write) {
	t.Helper()
	err := tryWrite(t, db, nil, writes...)
	for attempt := 1; errors.Is(err, store.ErrConflict) && attempt < 5; attempt++ {
		err = tryWrite(t, db, nil, writes...)
	}
	require.NoError(t, err)
}

func TestFaultsBetweenNodeAndServer(t *testing.T) {
	t.Parallel()
	testservers.OnServers(t, func(t *testing.T, location string) {
		healthy := openStore(t, location)
		faulty, relay := throughRelay(t, location)

		t.Run("a batch sees the other node's entries", func(t *testing.T) {
			for _, behind := range []int{0, 1, 7, 8, 9} {
				write(t, faulty)
				seen := headOf(t, faulty).Position
				for range behind {
					write(t, healthy)
				}
				want, err := healthy.Entries(t.Context(), seen, 100)
				require.NoError(t, err)
				batch, err := faulty.Begin(t.Context())
				require.NoError(t, err)
				entries, err := batch.Entries(t.Context(), seen, 100)
				batch.Rollback()
				require.NoError(t, err)
				require.Equal(t, want, entries)
			}
		})

		t.Run("the reply to a commit is lost", func(t *testing.T) {
			row, batchesBefore := warehouse.Request{Key: "reply-lost"}, headOf(t, healthy).Position
			write(t, faulty, inserted(warehouse.Request{Key: "prepares the statements"}))
			marker := map[bool]string{true: "COMMIT", false: row.Key}[strings.HasPrefix(location, "mysql")]
			relay.HangUp.Store(new(func(sent []byte) bool { return bytes.Contains(sent, []byte(marker)) }))
			require.ErrorIs(t, tryWrite(t, faulty, nil, inserted(row)), store.ErrUnknownOutcome)
			relay.HangUp.Store(nil)
			write(t, faulty)
			requireWritten(t, faulty, inserted(row))
			require.Equal(t, batchesBefore+3, headOf(t, healthy).Position)
		})

		t.Run("the connection breaks during a load", func(t *testing.T) {
			row := warehouse.Request{Key: "never-read"}
			batch, err := faulty.Begin(t.Context())
			require.NoError(t, err)
			defer batch.Rollback()
			_, err = batch.Load(t.Context(), []warehouse.Address{warehouse.Request{Key: "prepares the statement"}.Address()})
			require.NoError(t, err)
			relay.HangUp.Store(new(func(sent []byte) bool { return bytes.Contains(sent, []byte(row.Key)) }))
			defer relay.HangUp.Store(nil)
			_, err = batch.Load(t.Context(), []warehouse.Address{row.Address()})
			require.Error(t, err)
		})

		t.Run("a node freezes with a batch half sent", func(t *testing.T) {
			row, frozen := warehouse.Request{Key: "half-sent"}, make(chan struct{})
			relay.Pass.Store(new(func(sent []byte) int {
				if !bytes.Contains(sent, []byte(row.Key)) {
					return len(sent)
				}
				close(frozen)
				return len(sent) * 3 / 4
			}))
			outcome := make(chan error, 1)
			go func() { outcome <- tryWrite(t, faulty, nil, inserted(row)) }()
			<-frozen
			relay.Pass.Store(nil)
			writeWithinAttempts(t, healthy)
			require.Error(t, <-outcome)
			requireRows(t, faulty, store.Rows{row.Address(): nil})
		})
	})
}

func TestACommitStaysUnseenUntilTheStandbyHasIt(t *testing.T) {
	t.Parallel()
	primary := testservers.New(t, testservers.Postgres, "-c", "synchronous_standby_names="+testservers.StandbyName)
	standby, err := primary.StartStandby(t.Context(), primary.Address())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Close()) })
	healthy := openStore(t, primary.URL())
	faulty, relay := throughRelay(t, primary.URL())

	require.NoError(t, standby.Freeze())
	row, outcome := warehouse.Request{Key: "on-the-primary-alone"}, make(chan error, 1)
	go func() { outcome <- tryWrite(t, faulty, nil, inserted(row)) }()
	require.Eventually(t, func() bool {
		return healthy.SQL().QueryRowContext(t.Context(), "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'").Scan(new(int)) == nil
	}, time.Minute, 10*time.Millisecond)
	relay.Connect(primary.Address())
	require.ErrorIs(t, <-outcome, store.ErrUnknownOutcome)

	batch, err := healthy.Begin(t.Context())
	if err == nil {
		batch.Rollback()
	}
	require.ErrorIs(t, err, store.ErrConflict, "the head must stay locked")
	require.NoError(t, standby.Thaw())
	writeWithinAttempts(t, healthy)
	requireWritten(t, healthy, inserted(row))
}

func TestAFullDiskRefusesWritesAndLosesNothing(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "entrepot.db")
	db := openStore(t, path)
	var pages int
	require.NoError(t, db.SQL().QueryRowContext(t.Context(), "PRAGMA page_count").Scan(&pages))
	execute(t, db, fmt.Sprint("PRAGMA max_page_count = ", pages+40))

	var (
		want = store.Rows{}
		row  warehouse.Callback
		err  error
	)
	for err == nil && len(want) < 1000 {
		row = warehouse.Callback{Key: fmt.Sprint(len(want)), Body: strings.Repeat("x", 10_000)}
		err = tryWrite(t, db, nil, inserted(row))
		want[row.Address()] = row
	}
	require.ErrorIs(t, err, store.ErrFull)
	require.Greater(t, len(want), 1)
	want[row.Address()] = nil
	requireRows(t, db, want)
	requireRows(t, openStore(t, path), want)

	execute(t, db, "PRAGMA max_page_count = 1000000")
	write(t, db, inserted(row))
	require.EqualValues(t, len(want), headOf(t, db).Position)
}

// SQLite numbers the movements itself, but only while it would give them their sequences.
func TestMovementsKeepTheirSequencesAfterTheLastWasDeleted(t *testing.T) {
	db := openStore(t, filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, tryWrite(t, db, make([]warehouse.Movement, 2)))
	_, err := db.SQL().ExecContext(t.Context(), "DELETE FROM movements WHERE id = 2")
	require.NoError(t, err)
	for range 2 {
		require.NoError(t, tryWrite(t, db, make([]warehouse.Movement, 5)))
	}
	var ids string
	require.NoError(t, db.SQL().QueryRowContext(t.Context(), "SELECT group_concat(id, ' ' ORDER BY id) FROM movements").Scan(&ids))
	require.Equal(t, "1 3 4 5 6 7 8 9 10 11 12", ids)
}
