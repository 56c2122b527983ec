package server_test

import (
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/backup"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// backUp saves a database, and returns a function that puts the backup in its place under whoever is using it.
func backUp(t *testing.T, location string) (restore func()) {
	ctx, file := t.Context(), filepath.Join(t.TempDir(), "backup.db")
	_, err := backup.Save(ctx, location, file)
	require.NoError(t, err)
	if !strings.Contains(location, "://") {
		db, err := sql.Open("sqlite", store.SQLiteWriterDSN(location))
		require.NoError(t, err)
		conn, err := db.Conn(ctx)
		require.NoError(t, err)
		t.Cleanup(func() { _, _ = conn.Close(), db.Close() })
		return func() {
			require.NoError(t, conn.Raw(func(driver any) error {
				copying, err := driver.(interface {
					NewRestore(string) (*sqlite.Backup, error)
				}).NewRestore(file)
				require.NoError(t, err)
				servertest.Eventually(t, "the database is free", func() bool { more, err := copying.Step(-1); return !more && err == nil })
				return copying.Finish()
			}))
		}
	}
	restored := testservers.Database(t, testservers.Postgres)
	_, err = backup.Restore(ctx, file, restored)
	require.NoError(t, err)
	name := func(location string) string {
		address, err := url.Parse(location)
		require.NoError(t, err)
		return address.Path[1:]
	}
	return func() {
		admin, err := testservers.Open(testservers.Shared(t, testservers.Postgres).URL())
		require.NoError(t, err)
		defer func() { require.NoError(t, admin.Close()) }()
		for _, statement := range []string{
			"ALTER DATABASE " + name(location) + " ALLOW_CONNECTIONS false",
			"DROP DATABASE " + name(location) + " WITH (FORCE)",
			"ALTER DATABASE " + name(restored) + " RENAME TO " + name(location),
		} {
			_, err := admin.ExecContext(ctx, statement)
			require.NoError(t, err)
		}
	}
}

func awaitRewind(t *testing.T, node *servertest.Node) (found *pb.Incident) {
	servertest.Eventually(t, "the restore is an incident", func() bool {
		listed, _ := pb.NewIncidentServiceClient(node.GRPC).ListIncidents(t.Context(), &pb.ListIncidentsRequest{Reference: "ledger"})
		for _, found = range listed.GetIncidents() {
			require.Equal(t, []any{pb.Incident_LEDGER_MISMATCH, pb.Incident_P0}, []any{found.GetKind(), found.GetSeverity()})
		}
		return found != nil
	})
	return found
}

func TestRunningNodesRebuildAfterARestore(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); restoreUnderNodes(t, filepath.Join(t.TempDir(), "entrepot.db")) })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); restoreUnderNodes(t, testservers.Database(t, testservers.Postgres)) })
}

func restoreUnderNodes(t *testing.T, location string) {
	ctx, redis := t.Context(), redisMini(t)
	configure := []func(*server.Config){servertest.On(location), redis.configure, func(c *server.Config) {
		c.ReconcileWindow, c.AllowPrivateAddresses = 4*reconciledWindow, true
	}}
	first := startSubscribedNode(t, configure...)
	second := servertest.Start(t, configure...)
	everywhere := func(what string, holds func(*servertest.Node) bool) {
		t.Helper()
		for _, n := range []*servertest.Node{first.Node, second} {
			servertest.Eventually(t, what, func() bool { return holds(n) })
		}
	}
	shows := func(sellable int32) func(*servertest.Node) bool {
		return func(n *servertest.Node) bool {
			stock, _ := n.Stock.GetStock(ctx, &pb.GetStockRequest{Sku: "MUG"})
			return stock.GetSellable() == sellable
		}
	}
	admits := func(key, reason string) func(*servertest.Node) bool {
		return func(n *servertest.Node) bool {
			return n.HTTP("GET", "/v1/stock/MUG", "", "Authorization", "Bearer "+key).Reason() == reason
		}
	}
	finds := func(text string, count int) func(*servertest.Node) bool {
		return func(n *servertest.Node) bool {
			found, err := n.Catalog.ListSkus(ctx, &pb.ListSkusRequest{Search: text})
			return err == nil && len(found.GetSkus()) == count
		}
	}
	gate, figures := first.RedisPrefix()+"sale:{noon}:gate", first.RedisPrefix()+"stock:mug"

	saleOpen(t, first.Node, 1)
	first.Adjust("sz", "CUP", 1)
	servertest.Call(t, first.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Name: "teacup"})
	kept := servertest.Call(t, first.Keys.CreateKey, &pb.CreateKeyRequest{Name: "kept", Role: pb.Key_READER})
	hook := first.subscribe(pb.Subscription_OUT_OF_STOCK)
	restore := backUp(t, location)

	// The history that will be lost reaches every cache and cursor.
	lostKey := first.NewKey(pb.Key_READER, "")
	servertest.Call(t, first.Keys.RevokeKey, &pb.RevokeKeyRequest{Id: kept.GetId()})
	servertest.Call(t, first.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Name: "tankard"})
	servertest.Call(t, first.Reservations.CreateReservation, saleOrder("lost", "ann"))
	first.Adjust("sz", "MUG", -99)
	first.Adjust("sz", "CUP", -1)
	lostEvent := hook.expect("level.out_of_stock", &pb.LevelEvent{})
	everywhere("the stock is cached", shows(900))
	everywhere("the new key works", admits(lostKey, ""))
	everywhere("the revoked key does not", admits(kept.GetSecret(), "UNAUTHENTICATED"))
	everywhere("the new name is indexed", finds("tankard", 1))
	saleAwaitMemory(t, first.Node)
	saleAwaitMemory(t, second)
	redis.await(t, gate, "remaining", "0")
	redis.await(t, figures, "sellable", "900")
	named := servertest.Call(t, second.Stock.WatchStock, &pb.WatchStockRequest{Skus: []string{"MUG"}})
	watchUntil(t, named, "MUG", 900)
	all := servertest.Call(t, second.Stock.WatchStock, &pb.WatchStockRequest{})
	_, err := all.Recv()
	require.NoError(t, err)
	feed := servertest.Call(t, first.feed.WatchMovements, &pb.WatchMovementsRequest{})
	last, err := feed.Recv()
	require.NoError(t, err)

	restore()

	incident := awaitRewind(t, second)
	everywhere("the stock is the backup's", shows(1000))
	everywhere("the lost key is refused", admits(lostKey, "UNAUTHENTICATED"))
	everywhere("the lost revocation is undone", admits(kept.GetSecret(), ""))
	everywhere("the lost name is not found", finds("tankard", 0))
	everywhere("the old name is found", finds("teacup", 1))
	redis.await(t, gate, "remaining", "1")
	servertest.Eventually(t, "Redis shows the backup's stock", func() bool {
		return shows(1000)(second) && redis.HGet(ctx, figures, "sellable").Val() == "1000"
	})
	// A stream that was reading while the database was away has ended, and its reader connects again.
	for next, err := all.Recv(); !next.GetResync(); next, err = all.Recv() {
		if err != nil {
			require.Equal(t, "UNAVAILABLE", pb.ErrorInfo(err).GetReason())
			all = servertest.Call(t, second.Stock.WatchStock, &pb.WatchStockRequest{AfterSequence: new(last.GetSequence())})
		}
	}
	for next, err := named.Recv(); len(next.GetStock()) == 0 || next.GetStock()[0].GetSellable() != 1000; next, err = named.Recv() {
		if err != nil {
			require.Equal(t, "UNAVAILABLE", pb.ErrorInfo(err).GetReason())
			named = servertest.Call(t, second.Stock.WatchStock, &pb.WatchStockRequest{Skus: []string{"MUG"}})
		}
	}
	_, err = feed.Recv()
	require.Contains(t, []string{"WRONG_STATE", "UNAVAILABLE"}, pb.ErrorInfo(err).GetReason())

	// The unit whose sale was lost is on sale again, and the ledger grows past where it was.
	servertest.Eventually(t, "the loser wins", func() bool {
		_, err := second.Reservations.CreateReservation(ctx, saleOrder("loser", "lu"))
		return err == nil
	})
	everywhere("the sale is sold out again", func(n *servertest.Node) bool {
		_, err := n.Reservations.CreateReservation(ctx, saleOrder("lost", "ann"))
		return pb.ErrorInfo(err).GetReason() == "SOLD_OUT"
	})
	for range 3 {
		second.Adjust("sz", "MUG", 1)
	}
	second.Adjust("sz", "CUP", -1)
	require.NotEqual(t, lostEvent, hook.expect("level.out_of_stock", &pb.LevelEvent{}))
	_, err = servertest.Call(t, first.feed.WatchMovements, &pb.WatchMovementsRequest{AfterSequence: new(last.GetSequence()), AfterHash: last.GetHash()}).Recv()
	require.Equal(t, "WRONG_STATE", pb.ErrorInfo(err).GetReason())

	checked := reconciled{second, t, pb.NewIncidentServiceClient(second.GRPC)}
	servertest.Call(t, checked.incidents.AcknowledgeIncident, &pb.AcknowledgeIncidentRequest{Id: incident.GetId()})
	checked.awaitResolved(incident)
	checked.settle()
	require.Len(t, checked.list(&pb.ListIncidentsRequest{Kind: pb.Incident_LEDGER_MISMATCH}), 1, "no level may be blamed for the restore")
	everywhere("the stock is the new history's", shows(1002))
	second.Verify()
}

func TestACheckpointOfALostHistoryBlamesNoLevel(t *testing.T) {
	t.Parallel()
	ctx, mug := t.Context(), warehouse.Place{SKU: "MUG", Warehouse: "sz"}
	n := startReconciled(t, func(c *server.Config) { c.NoReconciler = true })
	n.Adjust("sz", "MUG", 10)
	db, err := store.Open(ctx, n.Config.DB)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	require.NoError(t, db.SaveCheckpoint(ctx, mug, store.Checkpoint{Sequence: 2, Quantities: warehouse.Quantities{Available: 15}}))
	replay, err := audit.Movements(ctx, db, mug)
	require.NoError(t, err)
	require.Empty(t, replay.Findings)

	// The trigger changes the history between the replay and the saving of its checkpoint.
	n.sql("DELETE FROM checkpoints", "CREATE TRIGGER restore AFTER INSERT ON checkpoints BEGIN UPDATE log_entries SET hash = 'another'; END")
	_, err = audit.Documents(ctx, db, mug)
	require.NoError(t, err)
	saved, err := db.Checkpoint(ctx, mug)
	require.NoError(t, err)
	require.Zero(t, saved)
}

// A failover to a replica that lags loses only the last moment, which no periodic look at the ledger has seen.
func TestLosingOnlyTheLatestCommitIsNoticed(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.ReconcileWindow = time.Second }).Warehouses()
	node.Adjust("sz", "MUG", 10)
	restore := backUp(t, node.Config.DB)
	require.Equal(t, 10, node.Sellable("MUG"))
	node.Adjust("sz", "MUG", 5)
	restore()
	servertest.Eventually(t, "the stock is the backup's", func() bool { return node.Sellable("MUG") == 10 })
	awaitRewind(t, node)
}
