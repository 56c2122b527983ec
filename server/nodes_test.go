package server_test

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestTwoNodesOnOneDatabase(t *testing.T) {
	t.Parallel()
	testservers.OnServers(t, func(t *testing.T, location string) {
		ctx := t.Context()
		db, err := store.Open(ctx, location)
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		behindTheirBacks, err := testservers.Open(location)
		require.NoError(t, err)
		defer func() { require.NoError(t, behindTheirBacks.Close()) }()
		leads := func(node *servertest.Node) func() bool {
			address, err := url.Parse(node.URL())
			require.NoError(t, err)
			return func() bool {
				var holder string
				return behindTheirBacks.QueryRowContext(ctx, "SELECT holder FROM leases WHERE holder LIKE '% "+address.Host+"'").Scan(&holder) == nil
			}
		}
		first := servertest.Start(t, servertest.On(location)).Warehouses()
		servertest.Eventually(t, "the first node leads", leads(first))
		second := servertest.Start(t, servertest.On(location))
		nodes := []*servertest.Node{first, second}

		t.Run("caches follow", func(t *testing.T) {
			first.Adjust("sz", "MUG", 5)
			servertest.Eventually(t, "the second node knows the SKU", func() bool {
				stock, _ := second.Stock.GetStock(ctx, &pb.GetStockRequest{Sku: "MUG"})
				return stock.GetSellable() == 5
			})
			first.Adjust("sz", "MUG", 25)
			servertest.Eventually(t, "the second node shows the new figure", func() bool { return second.Sellable("MUG") == 30 })
		})

		t.Run("a node shows a change whose repeat it has acknowledged", func(t *testing.T) {
			for i := range 10 {
				found := &pb.AdjustStockRequest{RequestId: fmt.Sprint("found-", i), Warehouse: "sz", Sku: "CUP", Delta: 1}
				for _, node := range nodes {
					_, err := node.Stock.AdjustStock(ctx, found)
					require.NoError(t, err)
				}
				require.EqualValues(t, i+1, second.Sellable("CUP"))
			}
		})

		t.Run("together they sell each unit once", func(t *testing.T) {
			var (
				buyers errgroup.Group
				sold   atomic.Int64
			)
			for i := range 100 {
				buyers.Go(func() error {
					_, err := nodes[i%2].Reservations.CreateReservation(ctx, servertest.Order(fmt.Sprint("order-", i), "MUG", 1))
					if err == nil {
						sold.Add(1)
					} else if status.Code(err) != codes.FailedPrecondition {
						return err
					}
					return nil
				})
			}
			require.NoError(t, buyers.Wait())
			require.EqualValues(t, 30, sold.Load())
		})

		t.Run("a revoked key stops everywhere", func(t *testing.T) {
			key := servertest.Call(t, first.Keys.CreateKey, &pb.CreateKeyRequest{Name: "shop", Role: pb.Key_STOREFRONT})
			shop := second.As(key.GetSecret())
			answers := func(code codes.Code) func() bool {
				return func() bool {
					_, err := shop.Stock.GetStock(ctx, &pb.GetStockRequest{Sku: "MUG"})
					return status.Code(err) == code
				}
			}
			servertest.Eventually(t, "the second node takes the key", answers(codes.OK))
			servertest.Call(t, first.Keys.RevokeKey, &pb.RevokeKeyRequest{Id: key.GetId()})
			servertest.Eventually(t, "the second node refuses the key", answers(codes.Unauthenticated))
		})

		t.Run("the lease passes on", func(t *testing.T) {
			require.NoError(t, first.Close())
			servertest.Eventually(t, "the second node leads", leads(second))
		})

		t.Run("a frozen holder of the head is cut off", func(t *testing.T) {
			frozen, err := db.Begin(ctx)
			require.NoError(t, err)
			defer frozen.Rollback()
			require.EqualValues(t, 1, second.Adjust("sz", "MUG", 1).GetAvailable())
			_, err = frozen.Entries(ctx, 0, 1)
			require.Error(t, err, "the frozen node's transaction has ended")
		})
		second.Verify()
	})
}

func TestANodeOutlivesACrashOfItsDatabase(t *testing.T) {
	t.Parallel()
	for kind, risky := range map[testservers.Kind]string{testservers.Postgres: "--fsync=off", testservers.MariaDB: "--innodb-flush-log-at-trx-commit=2"} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			// These settings survive the crash of a process, but not of its machine.
			database := testservers.New(t, kind, risky)
			location, err := database.NewDatabase(t.Context())
			require.NoError(t, err)
			log, err := os.Create(filepath.Join(t.TempDir(), "log"))
			require.NoError(t, err)
			defer func() { require.NoError(t, log.Close()) }()
			node := servertest.Start(t, servertest.On(location), func(c *server.Config) { c.Log = slog.New(slog.NewTextHandler(log, nil)) }).Warehouses()
			node.Adjust("sz", "MUG", 5)
			servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("before", "MUG", 1))

			require.NoError(t, database.Kill())
			_, err = node.Reservations.CreateReservation(t.Context(), servertest.Order("during", "MUG", 2))
			require.Equal(t, codes.Unavailable, status.Code(err))
			require.NoError(t, database.Restart(t.Context()))
			servertest.Eventually(t, "the repeat succeeds", func() bool {
				_, err := node.Reservations.CreateReservation(t.Context(), servertest.Order("during", "MUG", 2))
				return err == nil
			})
			servertest.Eventually(t, "both orders show", func() bool {
				level, _ := node.Stock.GetLevel(t.Context(), &pb.GetLevelRequest{Warehouse: "sz", Sku: "MUG"})
				return level.GetReserved() == 3
			})

			logged, err := os.ReadFile(log.Name())
			require.NoError(t, err)
			address, err := url.Parse(location)
			require.NoError(t, err)
			password, _ := address.User.Password()
			require.Contains(t, string(logged), "the database could lose acknowledged changes")
			require.Contains(t, string(logged), "a batch failed")
			require.NotContains(t, string(logged), password)
		})
	}
}
