package main

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

// requireDatabaseCommand runs a command, and checks its status and something that it says.
func requireDatabaseCommand(t *testing.T, status int, says string, arguments ...string) {
	t.Helper()
	var output strings.Builder
	require.Equal(t, status, run(t.Context(), arguments, terminal{strings.NewReader(""), &output, &output}), output.String())
	require.Contains(t, output.String(), says)
}

func TestABackupOfABusyShopRestores(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 1_000_000)
	early := servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("early", "MUG", 1))
	var buyer errgroup.Group
	saved := make(chan struct{})
	buyer.Go(func() error {
		for i := 0; ; i++ {
			select {
			case <-saved:
				return nil
			default:
			}
			if _, err := node.Reservations.CreateReservation(t.Context(), servertest.Order(fmt.Sprint(i), "MUG", 1)); err != nil {
				return err
			}
		}
	})
	file, restored := filepath.Join(t.TempDir(), "monday.db"), filepath.Join(t.TempDir(), "restored.db")
	requireDatabaseCommand(t, 0, "The ledger adds up", "backup", "--db", node.Config.DB, file)
	close(saved)
	require.NoError(t, buyer.Wait())
	files, err := os.ReadDir(filepath.Dir(file))
	require.NoError(t, err)
	require.Len(t, files, 1)

	requireDatabaseCommand(t, 1, "never overwritten", "backup", "--db", node.Config.DB, file)
	requireDatabaseCommand(t, 1, "never overwritten", "restore", "--db", node.Config.DB, file)
	requireDatabaseCommand(t, 0, "The ledger adds up", "restore", "--db", restored, file)
	again := servertest.Start(t, servertest.On(restored))
	again.Verify()
	repeat := servertest.Call(t, again.Reservations.CreateReservation, servertest.Order("early", "MUG", 1))
	require.Equal(t, early.GetCreateTime().AsTime(), repeat.GetCreateTime().AsTime())
}

func TestAShopMovesToAServerAndIsBackedUpFromIt(t *testing.T) {
	t.Parallel()
	server, err := testservers.New(t, testservers.Postgres).NewDatabase(t.Context())
	require.NoError(t, err)
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "杯子", 7)
	key := node.NewKey(pb.Key_STOREFRONT, "")
	source, err := store.OpenExisting(t.Context(), node.Config.DB)
	require.NoError(t, err)
	servertest.Eventually(t, "the node has its lease", func() bool {
		served, err := source.Served(t.Context())
		return served && err == nil
	})
	require.NoError(t, source.Close())
	requireDatabaseCommand(t, 1, "stop every node", "copy", "--from", node.Config.DB, "--to", server)
	require.NoError(t, node.Close())
	requireDatabaseCommand(t, 1, "holds no shop", "copy", "--from", server, "--to", node.Config.DB)
	requireDatabaseCommand(t, 0, "with 1 movements", "copy", "--from", node.Config.DB, "--to", server)

	moved := servertest.Start(t, servertest.On(server))
	servertest.Call(t, moved.As(key).Reservations.CreateReservation, servertest.Order("first", "杯子", 2))
	file := filepath.Join(t.TempDir(), "backup.db")
	requireDatabaseCommand(t, 0, "with 2 movements", "backup", "--db", server, file)
	require.Equal(t, 5, servertest.Start(t, servertest.On(file)).Sellable("杯子"))
}

func TestDamageIsReported(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 7)
	require.NoError(t, node.Close())
	in := func(name string) string { return filepath.Join(t.TempDir(), name) }

	requireDatabaseCommand(t, 1, "mistyped.db", "backup", "--db", in("mistyped.db"), in("backup.db"))
	whole, err := os.ReadFile(node.Config.DB)
	require.NoError(t, err)
	for cause, content := range map[string][]byte{
		"the database holds no shop": nil, "FILE is not a SQLite database": []byte("sku,quantity\n"), "FILE is damaged or cut short": whole[:len(whole)/2],
	} {
		file := in("damaged.db")
		require.NoError(t, os.WriteFile(file, content, 0o600))
		requireDatabaseCommand(t, 1, "cannot open the source: "+strings.Replace(cause, "FILE", file, 1), "restore", "--db", in("restored.db"), file)
	}

	db, err := sql.Open("sqlite", node.Config.DB)
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), "UPDATE levels SET available = 70")
	require.NoError(t, err)
	require.NoError(t, db.Close())
	file := in("backup.db")
	requireDatabaseCommand(t, 1, "available is 70, but its movements come to 7", "backup", "--db", node.Config.DB, file)
	require.FileExists(t, file)
}
