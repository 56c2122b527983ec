package server_test

import (
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
)

func salesOf(n *servertest.Node) pb.SaleServiceClient { return pb.NewSaleServiceClient(n.GRPC) }

// saleOpen stocks 1,000 mugs, and offers some of them in the sale "noon".
func saleOpen(t *testing.T, n *servertest.Node, quantity int32) {
	n.Warehouses().Adjust("sz", "MUG", 1000)
	servertest.Call(t, salesOf(n).PutSale, &pb.PutSaleRequest{
		Id: "noon", Sku: "MUG", Quantity: quantity,
		StartTime: timestamppb.New(time.Now().Add(-time.Minute)), EndTime: timestamppb.New(time.Now().Add(time.Hour)),
	})
}

func saleOrder(id, buyer string) *pb.CreateReservationRequest {
	order := servertest.Order(id, "MUG", 1)
	order.Sale, order.Buyer = "noon", buyer
	return order
}

// saleAwaitMemory waits until a node refuses a loser without the committer. It returns once that has been seen.
func saleAwaitMemory(t *testing.T, n *servertest.Node) {
	servertest.Eventually(t, "a loser is refused from memory", func() bool {
		return n.RefusesFromMemory(t.Context(), servertest.AdminKey, saleOrder("loser", "lu"))
	})
}

// saleRush sends 300 buyers, with two orders each, after the 100 units of "noon". midway runs after the 30th win.
func saleRush(t *testing.T, nodes []*servertest.Node, midway func()) {
	var (
		next, wins atomic.Int32
		winners    sync.Map
		callers    sync.WaitGroup
	)
	for range 16 {
		callers.Go(func() {
			for i := int(next.Add(1)) - 1; i < 600; i = int(next.Add(1)) - 1 {
				order := saleOrder(fmt.Sprint("o", i), fmt.Sprint("b", i/2))
				if _, err := nodes[i%len(nodes)].Reservations.CreateReservation(t.Context(), order); err != nil {
					assert.Contains(t, []string{"SOLD_OUT", "BUYER_LIMIT"}, pb.ErrorInfo(err).GetReason(), "%v", err)
					continue
				}
				_, twice := winners.Swap(order.GetBuyer(), order)
				assert.False(t, twice, "%s won twice", order.GetBuyer())
				_, err := nodes[(i+1)%len(nodes)].Reservations.CreateReservation(t.Context(), order)
				assert.NoError(t, err, "a winner's repeat at once")
				if wins.Add(1) == 30 {
					midway()
				}
			}
		})
	}
	callers.Wait()
	require.EqualValues(t, 100, wins.Load())
	for _, n := range nodes {
		saleAwaitMemory(t, n)
		for _, order := range winners.Range {
			servertest.Call(t, n.Reservations.CreateReservation, order.(*pb.CreateReservationRequest))
		}
		require.EqualValues(t, 100, n.Level("sz", "MUG").GetReserved())
	}
	nodes[0].Verify()
}

func TestSaleOnTwoNodesWithoutRedis(t *testing.T) {
	t.Parallel()
	testservers.OnEveryDatabase(t, func(t *testing.T, db string) {
		first := servertest.Start(t, servertest.On(db))
		saleOpen(t, first, 100)
		saleRush(t, []*servertest.Node{first, servertest.Start(t, servertest.On(db))}, func() {})
	})
}

func TestSaleRefusalsKeepTheirOrderInMemory(t *testing.T) {
	t.Parallel()
	before := servertest.Start(t)
	saleOpen(t, before, 1)
	servertest.Call(t, before.Reservations.CreateReservation, saleOrder("won", "ann"))
	servertest.Call(t, before.Reservations.CreateReservation, servertest.Order("plain", "MUG", 1))
	servertest.Call(t, before.Stock.AdjustStock, &pb.AdjustStockRequest{RequestId: "r1", Warehouse: "sz", Sku: "MUG", Delta: 1})
	require.NoError(t, before.Close())
	n := servertest.Start(t, servertest.On(before.Config.DB))
	saleAwaitMemory(t, n)
	servertest.Call(t, n.Reservations.CreateReservation, servertest.Order("fresh", "MUG", 1))

	const rest = `"sale":"NOON","lines":[{"sku":"mug","quantity":1}]}`
	for body, reason := range map[string]string{
		`{"id":"fresh","buyer":"bo",`:                     "ID_REUSED",
		`{"id":"won","buyer":"ann",`:                      "",
		`{"id":"won","buyer":"bo",`:                       "ID_REUSED",
		`{"id":" plain ","buyer":"bo",`:                   "ID_REUSED",
		`{"id":"new","buyer":"bo","request_id":"r1",`:     "ID_REUSED",
		`{"id":"new","buyer":"bo","request_id":"\n0\n0",`: "INVALID",
		`{"id":"new",`:                                    "INVALID",
		`{"id":"new","buyer":"bo","colour":"red",`:        "INVALID",
		`{"id":"new","buyer":"bo","channel":"app",`:       "NOT_FOUND",
		`{"id":"new","buyer":"ann",`:                      "SOLD_OUT",
	} {
		require.Equal(t, reason, n.HTTP("POST", "/v1/reservations", body+rest).Reason(), body)
	}
	loser := `{"id":"new","buyer":"bo",` + rest
	require.Equal(t, http.StatusConflict, n.HTTP("POST", "/v1/reservations", loser).Status)
	require.Equal(t, "UNAUTHENTICATED", n.HTTP("POST", "/v1/reservations", loser, "Authorization", "Bearer wrong").Reason())
	require.Equal(t, "FORBIDDEN", n.HTTP("POST", "/v1/reservations", loser, "Authorization", "Bearer "+n.NewKey(pb.Key_READER, "")).Reason())

	servertest.Call(t, salesOf(n).PutSale, &pb.PutSaleRequest{
		Id: "noon", Sku: "MUG", Quantity: 1, StartTime: timestamppb.New(time.Unix(1, 0)), EndTime: timestamppb.New(time.Unix(2, 0)),
	})
	require.Equal(t, "SALE_NOT_OPEN", n.HTTP("POST", "/v1/reservations", loser).Reason())
	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("won", "ann"))
}

func TestSaleUnitThatCameBackIsWonAndRepeatedAnywhere(t *testing.T) {
	t.Parallel()
	first := servertest.Start(t)
	saleOpen(t, first, 1)
	second := servertest.Start(t, servertest.On(first.Config.DB))
	for round := range 4 {
		order := saleOrder(fmt.Sprint("o", round), "ann")
		servertest.Call(t, first.Reservations.CreateReservation, order)
		servertest.Call(t, second.Reservations.CreateReservation, order)
		saleAwaitMemory(t, first)
		saleAwaitMemory(t, second)
		servertest.Call(t, first.Reservations.ReleaseReservation, &pb.ReleaseReservationRequest{Id: order.GetId()})
	}
}

func TestSaleBuyersWorthALookCanBeBarred(t *testing.T) {
	t.Parallel()
	n := servertest.Start(t)
	saleOpen(t, n, 5)
	sales := salesOf(n)
	for i := range 2 {
		held := servertest.Call(t, n.Reservations.CreateReservation, saleOrder(fmt.Sprint("h", i), "hoarder"))
		servertest.Call(t, n.Reservations.ReleaseReservation, &pb.ReleaseReservationRequest{Id: held.GetId()})
	}
	for buyer, tries := range map[string]int{"bot": 12, "keen": 4} {
		servertest.Call(t, n.Reservations.CreateReservation, saleOrder(buyer, buyer))
		for range tries {
			_ = servertest.Refused(t, "BUYER_LIMIT", n.Reservations.CreateReservation, saleOrder("again", buyer))
		}
	}
	servertest.Call(t, sales.BarBuyer, &pb.BarBuyerRequest{Buyer: "hoarder", Reason: "never pays"})
	var listed []string
	servertest.Eventually(t, "the counts are stored", func() bool {
		listed = nil
		for _, b := range servertest.Call(t, sales.ListSaleBuyers, &pb.ListSaleBuyersRequest{Id: "NOON"}).GetBuyers() {
			listed = append(listed, fmt.Sprint(b.GetBuyer(), " ", b.GetRefused(), b.GetAbandoned(), b.GetUnits(), b.GetBarred()))
		}
		return len(listed) >= 2 && listed[0] == "bot 12 0 1 false"
	})
	require.Equal(t, []string{"bot 12 0 1 false", "hoarder 0 2 0 true"}, listed)
	page := servertest.Call(t, sales.ListSaleBuyers, &pb.ListSaleBuyersRequest{Id: "noon", PageSize: 1})
	page = servertest.Call(t, sales.ListSaleBuyers, &pb.ListSaleBuyersRequest{Id: "noon", PageToken: page.GetNextPageToken()})
	require.Equal(t, "hoarder", page.GetBuyers()[0].GetBuyer())

	require.Contains(t, n.HTTP("GET", "/v1/barred-buyers", "").Body, "never pays")
	require.ErrorContains(t, servertest.Refused(t, "BUYER_LIMIT", n.Reservations.CreateReservation, saleOrder("h2", "hoarder")), "barred")
	require.Equal(t, http.StatusOK, n.HTTP("DELETE", "/v1/barred-buyers/hoarder", "").Status)
	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("h2", "hoarder"))
	require.EqualValues(t, 2, servertest.Call(t, sales.ListSales, &pb.ListSalesRequest{Sku: "mug", HideEnded: true}).GetSales()[0].GetRemaining())
}

func TestRateLimitsWithoutRedis(t *testing.T) {
	t.Parallel()
	n := servertest.Start(t, func(c *server.Config) { c.KeyRateLimit, c.BuyerRateLimit = 0.001, 0.002 })
	saleOpen(t, n, 5)
	key := "Bearer " + n.NewKey(pb.Key_STOREFRONT, "")
	require.Equal(t, http.StatusOK, n.HTTP("GET", "/v1/stock/MUG", "", "Authorization", key).Status)
	limited := n.HTTP("GET", "/v1/stock/MUG", "", "Authorization", key)
	require.Equal(t, http.StatusTooManyRequests, limited.Status)
	require.Regexp(t, `^(1000|9\d\d)$`, limited.Header.Get("Retry-After"))

	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("o1", "ann"))
	_ = servertest.Refused(t, "RATE_LIMITED", n.Reservations.CreateReservation, saleOrder("o2", " ann"))
	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("o3", "bo"))
}

func TestDirectStockReadsMatchTheGeneratedRoute(t *testing.T) {
	t.Parallel()
	n := servertest.Start(t).Warehouses()
	n.Adjust("sz", "杯 100%", 5)
	servertest.Call(t, n.Stock.PutLevel, &pb.PutLevelRequest{Warehouse: "sz", Sku: "杯 100%", UnitCost: "12.34"})
	const path = "/v1/stock/%E6%9D%AF%20100%25"
	direct, generated := n.HTTP("GET", path, ""), n.HTTP("GET", path+"?channel=", "")
	require.Contains(t, direct.Body, "12.34")
	require.JSONEq(t, generated.Body, direct.Body)
	tag := direct.Header.Get("Etag")
	require.Equal(t, generated.Header.Get("Etag"), tag)
	require.Equal(t, http.StatusNotModified, n.HTTP("GET", path, "", "If-None-Match", tag).Status)
	require.NotContains(t, n.HTTP("GET", path, "", "Authorization", "Bearer "+n.NewKey(pb.Key_STOREFRONT, "")).Body, "12.34")
	n.Adjust("sz", "杯 100%", 1)
	require.Equal(t, http.StatusOK, n.HTTP("GET", path, "", "If-None-Match", tag).Status)
}
