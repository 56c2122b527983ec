package server_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/detector"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const reconciledWindow = 50 * time.Millisecond

// reconciled is a node with short windows, whose database a test may change behind its back.
type reconciled struct {
	*servertest.Node
	t         *testing.T
	incidents pb.IncidentServiceClient
}

func startReconciled(t *testing.T, configure ...func(*server.Config)) reconciled {
	t.Helper()
	quick := func(c *server.Config) { c.ReconcileWindow = reconciledWindow }
	node := servertest.Start(t, append([]func(*server.Config){quick}, configure...)...).Warehouses()
	return reconciled{node, t, pb.NewIncidentServiceClient(node.GRPC)}
}

func reconciledOnEachDatabase(t *testing.T, test func(*testing.T, reconciled)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, startReconciled(t)) })
	for _, kind := range []testservers.Kind{testservers.Postgres, testservers.MySQL} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, startReconciled(t, servertest.On(testservers.Database(t, kind))))
		})
	}
}

func (n reconciled) sql(statements ...string) {
	n.t.Helper()
	open := testservers.Open
	if !strings.Contains(n.Config.DB, "://") {
		open = func(path string) (*sql.DB, error) { return sql.Open("sqlite", store.SQLiteWriterDSN(path)) }
	}
	db, err := open(n.Config.DB)
	require.NoError(n.t, err)
	defer func() { require.NoError(n.t, db.Close()) }()
	// SQLite's lock is not fair, so a busy node can keep it for longer than the timeout.
	var tx *sql.Tx
	servertest.Eventually(n.t, "the database is free", func() bool { tx, err = db.BeginTx(n.t.Context(), nil); return err == nil })
	for _, statement := range statements {
		_, err := tx.ExecContext(n.t.Context(), statement)
		require.NoError(n.t, err)
	}
	require.NoError(n.t, tx.Commit())
}

func (n reconciled) list(request *pb.ListIncidentsRequest) []*pb.Incident {
	n.t.Helper()
	return servertest.Call(n.t, n.incidents.ListIncidents, request).GetIncidents()
}

// await returns the open incident of a kind that meets every condition, once there is one.
func (n reconciled) await(kind pb.Incident_Kind, conditions ...func(*pb.Incident) bool) (found *pb.Incident) {
	n.t.Helper()
	servertest.Eventually(n.t, "there is such an incident of kind "+kind.String(), func() bool {
		for _, found = range n.list(&pb.ListIncidentsRequest{Kind: kind, State: pb.Incident_OPEN}) {
			met := true
			for _, condition := range conditions {
				met = met && condition(found)
			}
			if met {
				return true
			}
		}
		return false
	})
	return found
}

func (n reconciled) awaitResolved(incident *pb.Incident) {
	n.t.Helper()
	servertest.Eventually(n.t, "this is resolved: "+incident.GetSummary(), func() bool {
		return servertest.Call(n.t, n.incidents.GetIncident, &pb.GetIncidentRequest{Id: incident.GetId()}).GetState() == pb.Incident_RESOLVED
	})
}

// settle returns once the reconciler has checked all that has happened so far.
func (n reconciled) settle() {
	n.t.Helper()
	db, err := store.Open(n.t.Context(), n.Config.DB)
	require.NoError(n.t, err)
	defer func() { require.NoError(n.t, db.Close()) }()
	n.Adjust("us", "MARKER", 1)
	head, err := db.Head(n.t.Context())
	require.NoError(n.t, err)
	servertest.Eventually(n.t, "the reconciler has caught up", func() bool {
		cursor, _, err := db.Cursor(n.t.Context(), "reconciler")
		require.NoError(n.t, err)
		due, err := db.DueShopEvents(n.t.Context(), warehouse.TimeOf(time.Now().Add(time.Hour)), 1)
		require.NoError(n.t, err)
		return cursor.Position >= head.Position && len(due) == 0
	})
}

// sell keeps placing orders for MUG, and paying, shipping or releasing them, until stop is called.
func (n reconciled) sell(callers int) (stop func()) {
	var (
		stopped atomic.Bool
		sold    atomic.Int64
		running sync.WaitGroup
	)
	for range callers {
		running.Go(func() {
			pace := time.NewTicker(10 * time.Millisecond)
			defer pace.Stop()
			for ctx := context.Background(); !stopped.Load(); <-pace.C {
				id := rand.Text()
				if _, err := n.Reservations.CreateReservation(ctx, servertest.Order(id, "MUG", 1)); err != nil {
					continue
				}
				switch sold.Add(1) % 4 {
				case 0:
					_, _ = n.Reservations.CommitReservation(ctx, &pb.CommitReservationRequest{Id: id})
				case 1:
					_, _ = n.Reservations.ShipReservation(ctx, &pb.ShipReservationRequest{Id: id})
				case 2:
					_, _ = n.Reservations.ReleaseReservation(ctx, &pb.ReleaseReservationRequest{Id: id})
				}
			}
		})
	}
	stop = func() { stopped.Store(true); running.Wait() }
	n.t.Cleanup(stop)
	servertest.Eventually(n.t, "MUG is selling", func() bool { return sold.Load() >= int64(5*callers) })
	return stop
}

func TestAHealthyLevelUnderLoadRaisesNoMismatch(t *testing.T) {
	reconciledOnEachDatabase(t, func(t *testing.T, n reconciled) {
		n.Adjust("sz", "MUG", 1_000_000)
		stop := n.sell(8)
		for range 10 {
			n.settle()
		}
		stop()
		n.settle()
		require.Empty(t, n.list(&pb.ListIncidentsRequest{Kind: pb.Incident_LEDGER_MISMATCH}))
		require.False(t, n.Level("sz", "MUG").GetFrozen())
	})
}

func TestALevelChangedBySQLIsFrozenUntilItIsRebuilt(t *testing.T) {
	reconciledOnEachDatabase(t, func(t *testing.T, n reconciled) {
		n.Adjust("sz", "MUG", 1_000_000)
		stop := n.sell(2)
		n.settle()
		n.sql("UPDATE levels SET available = available + 7 WHERE sku = 'MUG'")
		incident := n.await(pb.Incident_LEDGER_MISMATCH)
		stop()
		require.Equal(t, []any{"MUG", "sz", int32(7)}, []any{incident.GetSku(), incident.GetWarehouse(), incident.GetGap()})
		require.NotEmpty(t, incident.GetContext().GetMovements())
		require.NotEmpty(t, incident.GetContext().GetOrders())
		require.Equal(t, "sz", incident.GetContext().GetLevels()[0].GetWarehouse())
		servertest.Refused(t, "INSUFFICIENT_STOCK", n.Reservations.CreateReservation, servertest.Order("late", "MUG", 1))

		dry := servertest.Call(t, n.incidents.RebuildLevel, &pb.RebuildLevelRequest{Warehouse: "SZ", Sku: "mug", DryRun: true})
		require.Equal(t, dry.GetBefore().GetAvailable()-7, dry.GetAfter().GetAvailable())
		require.True(t, n.Level("sz", "MUG").GetFrozen())

		for range 2 {
			servertest.Call(t, n.incidents.RebuildLevel, &pb.RebuildLevelRequest{Warehouse: "sz", Sku: "MUG"})
			require.EqualValues(t, dry.GetAfter().GetAvailable(), n.Sellable("MUG"))
		}
		n.Verify()
		n.settle()
		all := n.list(&pb.ListIncidentsRequest{Kind: pb.Incident_LEDGER_MISMATCH})
		require.Len(t, all, 1)
		require.Equal(t, pb.Incident_RESOLVED, all[0].GetState())
	})
}

func TestADeletedMovementIsReportedAndItsLevelGoesOnSelling(t *testing.T) {
	reconciledOnEachDatabase(t, func(t *testing.T, n reconciled) {
		n.Adjust("sz", "MUG", 1_000_000)
		servertest.Call(t, n.Reservations.CreateReservation, servertest.Order("first", "MUG", 3))
		stop := n.sell(2)
		n.settle()
		n.sql("CREATE TABLE saved AS SELECT * FROM movements WHERE id = 2", "DELETE FROM movements WHERE id = 2")
		incident := n.await(pb.Incident_LEDGER_MISMATCH)
		require.Equal(t, "movement 2 is missing", incident.GetSummary())
		// The sweep finds whose it was.
		n.await(pb.Incident_LEDGER_MISMATCH, func(i *pb.Incident) bool { return i.GetSku() == "MUG" && i.GetGap() == 3 })
		stop()
		require.False(t, n.Level("sz", "MUG").GetFrozen())
		rebuilt := servertest.Call(t, n.incidents.RebuildLevel, &pb.RebuildLevelRequest{Warehouse: "sz", Sku: "MUG"})
		require.Equal(t, rebuilt.GetBefore().GetAvailable(), rebuilt.GetAfter().GetAvailable())
		require.Len(t, n.list(&pb.ListIncidentsRequest{Kind: pb.Incident_LEDGER_MISMATCH}), 1)

		n.sql("INSERT INTO movements SELECT * FROM saved")
		n.awaitResolved(incident)
		n.Verify()
	})
}

func TestTheSweepFindsWhatNothingTouches(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct {
		damage, repair, summary string
		frozen                  bool
	}{
		"a level":    {"UPDATE levels SET damaged = 4 WHERE sku = 'MUG'", "UPDATE levels SET damaged = 0", "damaged is 4, but its movements come to 0", true},
		"a movement": {"UPDATE movements SET quantity = 5 WHERE id = 2", "UPDATE movements SET quantity = 2 WHERE id = 2", "movement 2 does not match its hash", false},
		"an order's JSON": {
			`UPDATE reservations SET allocations = replace(CAST(allocations AS TEXT), '"reserved":2', '"reserved":3')`,
			`UPDATE reservations SET allocations = replace(allocations, '"reserved":3', '"reserved":2')`, "reserved is 2, but its open reservations come to 3", false,
		},
		"an order": {"UPDATE reservations SET id = 'other'", "UPDATE reservations SET id = 'o1'", "reserved is 2, but its open reservations come to 0", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := startReconciled(t)
			n.Adjust("sz", "MUG", 10)
			servertest.Call(t, n.Reservations.CreateReservation, servertest.Order("o1", "MUG", 2))
			n.settle()
			n.sql(fault.damage)
			incident := n.await(pb.Incident_LEDGER_MISMATCH)
			require.Contains(t, incident.GetSummary(), fault.summary)
			require.Len(t, servertest.Call(t, n.Reservations.ListReservations, &pb.ListReservationsRequest{}).GetReservations(), 1)
			require.Equal(t, fault.frozen, n.Level("sz", "MUG").GetFrozen())
			n.sql(fault.repair)
			n.awaitResolved(incident)
			require.Equal(t, 8, n.Sellable("MUG"))
		})
	}
}

func TestAMovementThatIsPutRightMidCheckLeavesNoBlameOnItsLevel(t *testing.T) {
	reconciledOnEachDatabase(t, func(t *testing.T, n reconciled) {
		n.Adjust("sz", "MUG", 10)
		servertest.Call(t, n.Reservations.CreateReservation, servertest.Order("o1", "MUG", 2))
		var (
			done   atomic.Bool
			checks errgroup.Group
		)
		for range 4 {
			checks.Go(func() error {
				for !done.Load() {
					dry, err := n.incidents.RebuildLevel(t.Context(), &pb.RebuildLevelRequest{Warehouse: "sz", Sku: "MUG", DryRun: true})
					if err != nil || dry.GetAfter().GetAvailable() != 8 {
						return errors.Join(err, fmt.Errorf("a rebuild would leave %v", dry.GetAfter()))
					}
				}
				return nil
			})
		}
		for range 15 {
			n.sql("UPDATE movements SET quantity = 5 WHERE id = 2")
			n.sql("UPDATE movements SET quantity = 2 WHERE id = 2")
		}
		done.Store(true)
		require.NoError(t, checks.Wait())
		require.False(t, n.Level("sz", "MUG").GetFrozen())
	})
}

func TestAFailedCheckAfterACallbackBecomesAnIncident(t *testing.T) {
	t.Parallel()
	for reference, damage := range map[string]string{
		"":               "UPDATE levels SET in_transit = in_transit + 7",
		"open documents": "UPDATE inbounds SET id = 'other' WHERE id = 'PO-1'",
	} {
		t.Run(damage, func(t *testing.T) {
			t.Parallel()
			n := startReconciled(t)
			servertest.Call(t, n.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG"})
			us := callbackSender{n.Node, t, "us", servertest.WebhookSecret, time.Now(), time.Now()}
			us.send("", "m1", "inbound.shipped", `{"id": "PO-1", "lines": [{"sku": "MUG", "quantity": 7}]}`)
			n.sql(damage)
			us.send("", "m2", "inbound.shipped", `{"id": "PO-2", "lines": [{"sku": "MUG", "quantity": 1}]}`)
			require.Equal(t, pb.Callback_FAILED, callbacksByID(t, n.Node)["m2"].GetCheck())
			incident := n.await(pb.Incident_LEDGER_MISMATCH)
			require.Equal(t, []any{"MUG", "us", reference, int32(7)}, []any{incident.GetSku(), incident.GetWarehouse(), incident.GetReference(), incident.GetGap()})
		})
	}
}

func TestAWrongRedisCounterIsReportedAndRepairedDuringItsSale(t *testing.T) {
	t.Parallel()
	redisServer := testservers.New(t, testservers.Redis)
	client := redis.NewClient(&redis.Options{Addr: redisServer.Address()})
	defer func() { require.NoError(t, client.Close()) }()
	n := startReconciled(t, func(c *server.Config) { c.Redis, c.RedisTimeout = redisServer.URL(), servertest.Patience })
	n.Adjust("sz", "MUG", 1_000_000)
	terms := fmt.Sprintf(`{"sku": "MUG", "quantity": 100000, "start_time": "2020-01-01T00:00:00Z", "end_time": %q}`, time.Now().Add(time.Hour).Format(time.RFC3339))
	require.Equal(t, http.StatusOK, n.HTTP("PUT", "/v1/sales/launch", terms).Status)
	buy := func() {
		order := servertest.Order(rand.Text(), "MUG", 1)
		order.Sale, order.Buyer = "launch", order.GetId()
		servertest.Call(t, n.Reservations.CreateReservation, order)
	}
	var gate string
	servertest.Eventually(t, "the sale has a gate", func() bool {
		buy()
		for _, gate = range client.Keys(t.Context(), "*").Val() {
			if client.HGet(t.Context(), gate, "ready").Val() != "" {
				return true
			}
		}
		return false
	})
	require.NoError(t, client.HIncrBy(t.Context(), gate, "remaining", 500_000).Err())

	var found []*pb.Incident
	servertest.Eventually(t, "the drift is reported", func() bool {
		buy()
		found = n.list(&pb.ListIncidentsRequest{Kind: pb.Incident_GATE_DRIFT})
		return len(found) > 0
	})
	require.Equal(t, []string{"MUG", "launch"}, []string{found[0].GetSku(), found[0].GetReference()})
	n.awaitResolved(found[0])
	remaining, err := client.HGet(t.Context(), gate, "remaining").Int()
	require.NoError(t, err)
	require.Less(t, remaining, 100_000)
}

func TestARewoundLedgerIsAP0UntilAPersonHasSeenIt(t *testing.T) {
	t.Parallel()
	n := startReconciled(t)
	n.Adjust("sz", "MUG", 10)
	n.settle()
	var backup, restore []string
	for _, table := range []string{"head", "log_entries", "movements", "levels", "cursors", "checkpoints"} {
		backup = append(backup, fmt.Sprintf("CREATE TABLE saved_%s AS SELECT * FROM %[1]s", table))
		restore = append(restore, fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s SELECT * FROM saved_%[1]s", table))
	}
	n.sql(backup...)
	n.Adjust("sz", "MUG", 5)
	n.settle()
	n.settle()
	n.sql(restore...)

	incident := n.await(pb.Incident_LEDGER_MISMATCH)
	require.Equal(t, []any{"ledger", pb.Incident_P0}, []any{incident.GetReference(), incident.GetSeverity()})
	n.Adjust("sz", "MUG", 1)
	n.settle()
	require.Equal(t, 11, n.Sellable("MUG"))
	require.Len(t, n.list(&pb.ListIncidentsRequest{}), 1)
	servertest.Call(t, n.incidents.AcknowledgeIncident, &pb.AcknowledgeIncidentRequest{Id: incident.GetId()})
	n.awaitResolved(incident)
}

func TestAShortfallOnPaidOrdersBecomesAP0AfterItsGrace(t *testing.T) {
	t.Parallel()
	n := startReconciled(t)
	n.Adjust("sz", "MUG", 1)
	order := servertest.Order("o1", "MUG", 1)
	order.Commit = true
	servertest.Call(t, n.Reservations.CreateReservation, order)
	n.Adjust("sz", "MUG", -1)
	incident := n.await(pb.Incident_OVERSOLD)
	require.Equal(t, pb.Incident_NOTICE, incident.GetSeverity())

	path := "/v1/incidents/" + incident.GetId() + ":acknowledge"
	require.Equal(t, http.StatusForbidden, n.HTTP("POST", path, "{}", "Authorization", "Bearer "+n.NewKey(pb.Key_READER, "")).Status)
	require.Equal(t, "INVALID", n.HTTP("POST", path, fmt.Sprintf(`{"note": %q}`, strings.Repeat("x", 501))).Reason())
	require.Equal(t, "NOT_FOUND", n.HTTP("POST", "/v1/incidents/none:acknowledge", "{}").Reason())
	require.Contains(t, n.HTTP("POST", path, `{"note": "recounting"}`).Body, "ACKNOWLEDGED")

	servertest.Call(t, n.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "sz", OversoldGrace: durationpb.New(time.Millisecond)})
	urgent := n.await(pb.Incident_OVERSOLD)
	require.Equal(t, []any{incident.GetId(), pb.Incident_P0, "recounting"}, []any{urgent.GetId(), urgent.GetSeverity(), urgent.GetNote()})
	n.Adjust("sz", "MUG", 1)
	n.awaitResolved(incident)

	n.Adjust("sz", "MUG", -1)
	require.NotEqual(t, incident.GetId(), n.await(pb.Incident_OVERSOLD).GetId())
}

func TestSilentWarehousesAndUnconfirmedArrivalsAreReported(t *testing.T) {
	t.Parallel()
	n := startReconciled(t)
	servertest.Call(t, n.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "far", StaleAfter: durationpb.New(time.Millisecond)})
	stale := n.await(pb.Incident_STALE_WAREHOUSE)
	require.Equal(t, "far", stale.GetWarehouse())
	servertest.Call(t, n.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "far", StaleAfter: durationpb.New(time.Hour)})
	n.awaitResolved(stale)

	lines := []*pb.PurchaseLine{{Sku: "MUG", Quantity: 5}}
	servertest.Call(t, n.Inbounds.CreateInbound, &pb.CreateInboundRequest{Id: "late", Warehouse: "sz", Lines: lines, ArrivalTime: timestamppb.Now()})
	servertest.Call(t, n.Inbounds.CreateInbound, &pb.CreateInboundRequest{Id: "early", Warehouse: "us", Lines: lines})
	servertest.Call(t, pb.NewReportServiceClient(n.GRPC).ReportStock, &pb.ReportStockRequest{Id: "us", AsOf: timestamppb.Now(), Lines: []*pb.ReportLine{{Sku: "MUG", Quantity: new(int32(5))}}})
	for id, home := range map[string]string{"late": "sz", "early": "us"} {
		incident := n.await(pb.Incident_UNCONFIRMED_ARRIVAL, func(i *pb.Incident) bool { return i.GetWarehouse() == home })
		require.EqualValues(t, 5, incident.GetGap())
		servertest.Call(t, n.Inbounds.ReceiveInbound, &pb.ReceiveInboundRequest{Id: id})
		n.awaitResolved(incident)
	}
}

func TestALevelFrozenByHandSellsAgainOnceRebuilt(t *testing.T) {
	t.Parallel()
	n := startReconciled(t)
	n.Adjust("sz", "MUG", 3)
	require.Equal(t, http.StatusOK, n.HTTP("POST", "/v1/warehouses/sz/levels/MUG:freeze", "{}").Status)
	n.settle()
	require.Zero(t, n.Sellable("MUG"))
	require.Equal(t, "NOT_FOUND", n.HTTP("POST", "/v1/warehouses/sz/levels/CUP:rebuild", "{}").Reason())
	require.Equal(t, http.StatusOK, n.HTTP("POST", "/v1/warehouses/sz/levels/MUG:rebuild", "{}").Status)
	require.Equal(t, 3, n.Sellable("MUG"))
}

func TestWhatTheDetectorHasLearntSurvivesARestart(t *testing.T) {
	t.Parallel()
	first := startReconciled(t)
	first.Adjust("sz", "MUG", 1_000_000)
	stop := first.sell(1)
	db, err := store.Open(t.Context(), first.Config.DB)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	servertest.Eventually(t, "enough of a baseline is saved", func() bool {
		saved, err := db.Baselines(t.Context(), 1)
		require.NoError(t, err)
		var history detector.History
		return len(saved) == 1 && json.Unmarshal(saved[0].History, &history) == nil && len(history.Rates) >= 30
	})
	stop()
	require.NoError(t, first.Close())
	first.sql("DELETE FROM leases")

	second := startReconciled(t, servertest.On(first.Config.DB))
	second.settle()
	servertest.Call(t, second.Reservations.CreateReservation, servertest.Order("bulk", "MUG", 500_000))
	servertest.Eventually(t, "the order is found unusual", func() bool {
		return slices.ContainsFunc(second.list(&pb.ListIncidentsRequest{Kind: pb.Incident_UNUSUAL_RATE}), func(i *pb.Incident) bool {
			return i.GetContext().GetMovements()[0].GetReference() == "bulk" && i.GetState() == pb.Incident_RESOLVED
		})
	})
}
