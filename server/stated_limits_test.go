package server_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// numbered joins so many copies of a format, each with its number in place of #.
func numbered(count int, format, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

func TestOneMoreThanAStatedLimitIsRefusedAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 10)
	const mug = `{"sku": "MUG", "quantity": 1}`
	order := func(fields string) string { return `{"id": "o", "lines": [` + mug + `], ` + fields + `}` }
	for _, c := range []struct{ call, body, reason, limit string }{
		{"POST /v1/reservations", `{"id": "o", "lines": [` + numbered(5001, mug, ",") + `]}`, "TOO_LARGE", "5000"},
		{"POST /v1/inbounds", `{"id": "i", "warehouse": "sz", "lines": [` + numbered(5001, mug, ",") + `]}`, "TOO_LARGE", "5000"},
		{"POST /v1/reservations", `{"id": "o", "lines": [{"sku": "MUG", "quantity": 1000000001}]}`, "INVALID", "1000000000"},
		{"POST /v1/stock:adjust", `{"request_id": "r", "warehouse": "sz", "sku": "MUG", "delta": 1000000001}`, "INVALID", "1000000000"},
		{"POST /v1/scans", `{"request_id": "r", "warehouse": "sz", "code": "MUG", "action": "IN", "quantity": 1000000001}`, "INVALID", "1000000000"},
		{"POST /v1/scans", `{"warehouse": "sz", "action": "LOOKUP", "code": "]C1` + strings.Repeat("1", 8190) + `"}`, "INVALID", ""},
		{"POST /v1/reservations", order(`"ttl": "31622401s"`), "INVALID", "31622400"},
		{"POST /v1/reservations", order(`"buyer": "` + strings.Repeat("x", 129) + `"`), "INVALID", "128"},
		{"PUT /v1/skus/" + strings.Repeat("x", 129), `{}`, "INVALID", "128"},
		{"PUT /v1/skus/MUG", `{"name": "` + strings.Repeat("x", 501) + `"}`, "INVALID", "500"},
		{"PUT /v1/skus/MUG", `{"aliases": [` + numbered(1001, `{"code": "a#"}`, ",") + `]}`, "TOO_LARGE", "1000"},
		{"PUT /v1/skus/SET", `{"components": [` + numbered(201, `{"sku": "c#", "quantity": 1}`, ",") + `]}`, "TOO_LARGE", "200"},
		{"GET /v1/stock?" + numbered(1001, "skus=s#", "&"), "", "TOO_LARGE", "1000"},
		{"GET /v1/stock:watch?" + numbered(1001, "skus=s#", "&"), "", "TOO_LARGE", "1000"},
		{"POST /v1/events", `{"events": [` + numbered(10_001, `{"event_id": "e#"}`, ",") + `]}`, "TOO_LARGE", "10000"},
		{"POST /v1/files:import?warehouse=sz&as_of=2020-01-01T00:00:00Z", "sku,quantity\n" + strings.Repeat("A,1\n", 1_000_001), "TOO_LARGE", "1000000"},
	} {
		method, path, _ := strings.Cut(c.call, " ")
		reply := node.HTTP(method, path, c.body)
		require.Equal(t, c.reason, reply.Reason(), "%.60s: %.300s", c.call, reply.Body)
		require.Contains(t, reply.Body, c.limit)
	}
	_, err := node.Reservations.CreateReservation(t.Context(), servertest.Order(strings.Repeat("x", 4<<20), "MUG", 1))
	require.Equal(t, codes.ResourceExhausted, status.Code(err))
	require.Len(t, servertest.Call(t, node.Ledger.ListMovements, &pb.ListMovementsRequest{}).GetMovements(), 1)
}

func TestABodyThatIsTooLargeIsRefusedBeforeItIsSent(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	for path, size := range map[string]int{
		"/v1/reservations": 4 << 20, "/v1/inbounds": 4 << 20, "/webhooks/1688": 4 << 20, "/webhooks/standard/ali": 4 << 20,
		"/v1/files:import?warehouse=sz": 256 << 20, "/v1/statements/2020-01/comparison": 256 << 20,
	} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(node.URL(), "http://"))
		require.NoError(t, err)
		_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", path, servertest.AdminKey, size+1)
		require.NoError(t, err)
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		require.NoError(t, err)
		require.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode, path)
		_, _ = io.Copy(io.Discard, response.Body)
		require.NoError(t, response.Body.Close())
		require.NoError(t, conn.Close())
	}
}

func TestARefusalReachesAClientThatSendsAllBeforeItReads(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	// It is more than the sockets' buffers hold.
	body := strings.Repeat(" ", 24<<20)
	for _, c := range []struct {
		path, key string
		status    int
	}{
		{"/v1/reservations", servertest.AdminKey, 413},
		{"/v1/inbounds", servertest.AdminKey, 413},
		{"/webhooks/1688", "", 413},
		{"/v1/files:import?warehouse=sz&as_of=now", "wrong", 401},
		{"/v1/files:import?wharehouse=sz", servertest.AdminKey, 400},
		{"/v1/statements/2020-01/comparison", "wrong", 401},
		{"/v2/files", servertest.AdminKey, 404},
	} {
		for _, length := range []int64{int64(len(body)), -1} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, node.URL()+c.path, strings.NewReader(body))
			require.NoError(t, err)
			request.ContentLength = length
			request.Header.Set("Authorization", "Bearer "+c.key)
			conn, err := net.Dial("tcp", request.Host)
			require.NoError(t, err)
			require.NoError(t, request.Write(conn), c.path)
			response, err := http.ReadResponse(bufio.NewReader(conn), nil)
			require.NoError(t, err, c.path)
			require.Equal(t, c.status, response.StatusCode, c.path)
			require.NoError(t, response.Body.Close())
			require.NoError(t, conn.Close())
		}
	}
}

func TestThereIsRoomForJustAsManyAsStated(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.AllowPrivateAddresses = true })
	fill := func(what string, room int, add func(id string) error) {
		var adding errgroup.Group
		for i := range room {
			adding.Go(func() error { return add(fmt.Sprint(i)) })
		}
		require.NoError(t, adding.Wait(), what)
		err := add("more")
		require.Equal(t, "TOO_LARGE", pb.ErrorInfo(err).GetReason(), "%s: %v", what, err)
		require.ErrorContains(t, err, fmt.Sprint(room))
	}
	ctx := t.Context()
	fill("warehouses", 1000, func(id string) error {
		_, err := node.Catalog.PutWarehouse(ctx, &pb.PutWarehouseRequest{Id: id})
		return err
	})
	fill("channels", 1000, func(id string) error {
		_, err := node.Catalog.PutChannel(ctx, &pb.PutChannelRequest{Id: id, Warehouses: []string{"0"}})
		return err
	})
	fill("documents of a supplier's order", 1000, func(id string) error {
		_, err := node.Inbounds.CreateInbound(ctx, &pb.CreateInboundRequest{Id: id, Warehouse: "0", SupplierOrder: "so", Lines: []*pb.PurchaseLine{{Sku: "S" + id, Quantity: 1}}})
		return err
	})
	subscribe := func() error {
		_, err := pb.NewFeedServiceClient(node.GRPC).CreateSubscription(ctx, &pb.CreateSubscriptionRequest{Url: node.URL() + "/healthz"})
		return err
	}
	for range 100 {
		require.NoError(t, subscribe())
	}
	require.Equal(t, "TOO_LARGE", pb.ErrorInfo(subscribe()).GetReason())
	fill("later costs of a line", 200, func(id string) error {
		_, err := pb.NewCostServiceClient(node.GRPC).CreateCost(ctx, &pb.CreateCostRequest{Id: id, Kind: pb.Cost_FREIGHT, Inbound: "0", Amount: "1"})
		return err
	})
}

func TestOneStreamMoreThanStatedIsRefused(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	feed := pb.NewFeedServiceClient(node.GRPC)
	for range 256 {
		require.NoError(t, firstOf(t, feed.WatchMovements, &pb.WatchMovementsRequest{}))
	}
	requireFull(t, firstOf(t, feed.WatchMovements, &pb.WatchMovementsRequest{}))

	for _, method := range []string{
		pb.FileService_ImportFile_FullMethodName, pb.ReportService_StreamReport_FullMethodName, pb.StatementService_CompareStatement_FullMethodName,
	} {
		const room = 4 + 60
		ctx, cancel := context.WithTimeout(t.Context(), servertest.Patience)
		ended := make(chan error, room+1)
		for range room + 1 {
			stream, err := node.GRPC.NewStream(ctx, &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, method)
			require.NoError(t, err)
			if method == pb.FileService_ImportFile_FullMethodName {
				// An import takes its turn once its options have come.
				_ = stream.SendMsg(&pb.ImportFileRequest{Options: &pb.ImportOptions{Warehouse: "sz", AsOf: "now"}})
			}
			go func() { ended <- stream.RecvMsg(&pb.ReportResult{}) }()
		}
		requireFull(t, <-ended)
		node.Adjust("sz", "MUG", 1)
		require.Empty(t, ended, method)
		cancel()
	}
}
