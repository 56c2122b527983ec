package server_test

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

// watchUntil reads a stream until a SKU shows a figure. It returns that message's sequence, and all that was seen.
func watchUntil(t *testing.T, stream grpc.ServerStreamingClient[pb.WatchStockResponse], sku string, sellable int32) (int64, map[string]int32) {
	t.Helper()
	for seen := map[string]int32{}; ; {
		next, err := stream.Recv()
		require.NoError(t, err)
		for _, stock := range next.GetStock() {
			seen[stock.GetSku()] = stock.GetSellable()
		}
		if figure, found := seen[sku]; found && figure == sellable {
			return next.GetSequence(), seen
		}
	}
}

func TestAWatchShowsEveryKindOfChange(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 10)
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "PAIR", Components: []*pb.Line{{Sku: "MUG", Quantity: 2}}})
	named := servertest.Call(t, node.Stock.WatchStock, &pb.WatchStockRequest{Skus: []string{"pair"}})
	watchUntil(t, named, "PAIR", 5)
	all := servertest.Call(t, node.Stock.WatchStock, &pb.WatchStockRequest{})
	_, err := all.Recv()
	require.NoError(t, err)

	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("o", "MUG", 4))
	watchUntil(t, named, "PAIR", 3)
	watchUntil(t, all, "PAIR", 3)

	servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "sz", Paused: true})
	watchUntil(t, named, "PAIR", 0)
	for resync := false; !resync; {
		next, err := all.Recv()
		require.NoError(t, err)
		resync = next.GetResync()
	}
}

func TestAWatchResumesFromASequence(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "OLD", 1)
	node.Adjust("sz", "QUIET", 9)
	servertest.Call(t, node.Stock.PutLevel, &pb.PutLevelRequest{Warehouse: "sz", Sku: "QUIET", SafetyStock: 2})
	node.Adjust("sz", "NEW", 3)
	require.NoError(t, node.Close())

	node = servertest.Start(t, servertest.On(node.Config.DB))
	sequence, seen := watchUntil(t, servertest.Call(t, node.Stock.WatchStock, &pb.WatchStockRequest{AfterSequence: new(int64(2))}), "NEW", 3)
	require.EqualValues(t, 3, sequence)
	require.Equal(t, map[string]int32{"QUIET": 7, "NEW": 3}, seen, "a change that moved no stock counts too, and what was seen does not")

	ahead, err := servertest.Call(t, node.Stock.WatchStock, &pb.WatchStockRequest{AfterSequence: new(int64(99))}).Recv()
	require.NoError(t, err)
	require.True(t, ahead.GetResync(), "a sequence from another history must not pass for this one's")
}

func TestAWatchIsServedAsEvents(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 1)
	node.Adjust("sz", "CUP", 2)
	require.Equal(t, "NOT_FOUND", node.HTTP("GET", "/v1/stock:watch?channel=moon", "").Reason())
	require.Equal(t, "UNAUTHENTICATED", node.HTTP("GET", "/v1/stock:watch", "", "Authorization", "").Reason())

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, node.URL()+"/v1/stock:watch", nil)
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + servertest.AdminKey}, "Last-Event-Id": {"1"}}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	require.Equal(t, "text/event-stream", response.Header.Get("Content-Type"))
	lines, id := bufio.NewScanner(response.Body), ""
	for lines.Scan() && !strings.Contains(lines.Text(), `"CUP"`) {
		id = lines.Text()
	}
	require.Equal(t, "id: 2", id)
	require.True(t, strings.HasPrefix(lines.Text(), "data: {"), lines.Text())
}

func TestAReaderThatFallsBehindIsDropped(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	purchase := &pb.CreateInboundRequest{Id: "PO", Warehouse: "sz"}
	for i := range 1000 {
		purchase.Lines = append(purchase.Lines, &pb.PurchaseLine{Sku: fmt.Sprintf("%0128d", i), Quantity: 1})
	}
	// A fixed window keeps the client from buffering on the reader's behalf.
	slow := node.As(servertest.AdminKey, grpc.WithStaticStreamWindowSize(1<<16))
	stream := servertest.Call(t, slow.Stock.WatchStock, &pb.WatchStockRequest{})
	_, err := stream.Recv()
	require.NoError(t, err)
	servertest.Call(t, node.Inbounds.CreateInbound, purchase)

	// Another reader, which keeps up, tells when each piece of news has gone out.
	quick := servertest.Call(t, node.Stock.WatchStock, &pb.WatchStockRequest{Skus: []string{"MUG"}})
	for i := range int32(70) {
		node.Adjust("sz", "MUG", 1)
		watchUntil(t, quick, "MUG", i+1)
	}
	for err == nil {
		_, err = stream.Recv()
	}
	require.Equal(t, "UNAVAILABLE", pb.ErrorInfo(err).GetReason())
	require.ErrorContains(t, err, "after_sequence")
}
