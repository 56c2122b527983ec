package server_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/server"
)

func startSmall(t *testing.T, lower func(*server.Capacity)) *servertest.Node {
	t.Parallel()
	node := servertest.Start(t, server.WithCapacity(lower), func(c *server.Config) { c.PublicStock = true }).Warehouses()
	node.Adjust("sz", "MUG", 100)
	return node
}

// requireServing places an order over each protocol, on new connections.
func requireServing(t *testing.T, node *servertest.Node) {
	t.Helper()
	servertest.Call(t, node.As(servertest.AdminKey).Reservations.CreateReservation, servertest.Order("by gRPC", "MUG", 1))
	require.Equal(t, 200, node.HTTP("POST", "/v1/reservations", `{"id": "by REST", "lines": [{"sku": "MUG", "quantity": 1}]}`).Status)
}

// stallers are clients that send the start of something, and then nothing more.
type stallers struct {
	t      *testing.T
	closed chan struct{}
}

func newStallers(t *testing.T) stallers { return stallers{t, make(chan struct{}, 1000)} }

func (s stallers) add(count int, address, start string) {
	for range count {
		conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
		require.NoError(s.t, err)
		s.t.Cleanup(func() { _ = conn.Close() })
		go func() {
			_, _ = io.WriteString(conn, start)
			// This is less than the node's usual timeouts, so that none of those can pass for the limit under test.
			_ = conn.SetReadDeadline(time.Now().Add(25 * time.Second))
			_, err := io.Copy(io.Discard, conn)
			if !errors.Is(err, os.ErrDeadlineExceeded) {
				s.closed <- struct{}{}
			}
		}()
	}
}

func (s stallers) awaitClosed(count int) {
	s.t.Helper()
	servertest.Eventually(s.t, fmt.Sprint(count, " connections are closed"), func() bool { return len(s.closed) >= count })
}

// begunPost is a request whose body lacks its last byte.
func begunPost(path, key string, sent int) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", path, key, sent+1, strings.Repeat(" ", sent))
}

// begunCalls is a gRPC connection with calls whose requests never come.
func begunCalls(t *testing.T, calls int, method, key string) string {
	var frames, block strings.Builder
	frames.WriteString(http2.ClientPreface)
	framer, encoder := http2.NewFramer(&frames, nil), hpack.NewEncoder(&block)
	require.NoError(t, framer.WriteSettings())
	for i := range calls {
		block.Reset()
		for _, field := range [][2]string{
			{":method", "POST"}, {":scheme", "http"}, {":path", method}, {":authority", "shop"},
			{"content-type", "application/grpc"}, {"authorization", "Bearer " + key},
		} {
			require.NoError(t, encoder.WriteField(hpack.HeaderField{Name: field[0], Value: field[1]}))
		}
		require.NoError(t, framer.WriteHeaders(http2.HeadersFrameParam{StreamID: uint32(2*i + 1), BlockFragment: []byte(block.String()), EndHeaders: true}))
	}
	return frames.String()
}

// begunMessage follows the first of begunCalls with a request that lacks its last byte.
func begunMessage(t *testing.T, sent int) string {
	var frames strings.Builder
	message := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(sent+1)), make([]byte, sent)...)
	for part := range slices.Chunk(message, 16<<10) {
		require.NoError(t, http2.NewFramer(&frames, nil).WriteData(1, false, part))
	}
	return frames.String()
}

var withAndWithoutKey = []string{servertest.AdminKey, ""}

func TestIdleConnectionsGiveWayToNewOnes(t *testing.T) {
	node := startSmall(t, func(c *server.Capacity) { c.HTTPConnections, c.GRPCConnections = 10, 10 })
	overHTTP, overGRPC := newStallers(t), newStallers(t)
	overHTTP.add(30, node.URL(), "GET /healthz HTTP/1.1\r\nHost: shop\r\n\r\n")
	overGRPC.add(30, node.GRPCAddr(), begunCalls(t, 0, "", ""))
	overHTTP.awaitClosed(20)
	overGRPC.awaitClosed(20)
	requireServing(t, node)
}

func TestUnfinishedRequestsHoldOnlySoMuch(t *testing.T) {
	node := startSmall(t, func(c *server.Capacity) { c.UnfinishedBytes = 3 << 20 })
	overHTTP, overGRPC := newStallers(t), newStallers(t)
	for _, key := range withAndWithoutKey {
		overHTTP.add(5, node.URL(), begunPost("/v1/reservations", key, 1<<20))
		overGRPC.add(50, node.GRPCAddr(), begunCalls(t, 1, pb.ReservationService_CreateReservation_FullMethodName, key)+begunMessage(t, 60<<10))
	}
	overHTTP.awaitClosed(7)
	overGRPC.awaitClosed(25)
	requireServing(t, node)
	node.Adjust("sz", "MUG", 1)
}

func TestAFloodOfBegunCallsIsShedAndKeepsItsConnection(t *testing.T) {
	node := startSmall(t, func(c *server.Capacity) { c.UnfinishedBytes = 3 << 20 })
	// The node has another connection already, so the share of this one is less than the room.
	conn := node.As(servertest.AdminKey).GRPC

	// There is room for 64, and each round finds it free again.
	for round := range 2 {
		calls := make([]grpc.ClientStream, 300)
		for i := range calls {
			call, err := conn.NewStream(t.Context(), &grpc.StreamDesc{}, pb.ReservationService_CreateReservation_FullMethodName)
			require.NoError(t, err)
			calls[i] = call
		}
		for _, refused := range calls[64:] {
			require.Equal(t, "UNAVAILABLE", pb.ErrorInfo(refused.RecvMsg(&pb.Reservation{})).GetReason())
		}
		servertest.Call(t, node.As(servertest.AdminKey).Reservations.CreateReservation, servertest.Order(fmt.Sprint("another client's ", round), "MUG", 1))
		for i, admitted := range calls[:64] {
			require.NoError(t, admitted.SendMsg(servertest.Order(fmt.Sprint(i), "MUG", 1)))
			require.NoError(t, admitted.RecvMsg(&pb.Reservation{}))
		}
	}
}

func TestOnlySoManyRefusedCallsAreKeptUntilTheirDeadlines(t *testing.T) {
	node := startSmall(t, func(c *server.Capacity) { c.UnfinishedBytes, c.RefusedCalls = 3<<20, 10 })
	conn := node.As(servertest.AdminKey).GRPC
	for range 64 {
		_, err := conn.NewStream(t.Context(), &grpc.StreamDesc{}, pb.ReservationService_CreateReservation_FullMethodName)
		require.NoError(t, err)
	}
	order := func(ctx context.Context) error {
		_, err := pb.NewReservationServiceClient(conn).CreateReservation(ctx, servertest.Order("probe", "MUG", 1))
		return err
	}
	awaitRefusals := func(count int, timeout time.Duration) {
		require.Eventually(t, func() bool {
			ctx, cancel := context.WithTimeout(t.Context(), timeout)
			defer cancel()
			if pb.ErrorInfo(order(ctx)).GetReason() == "UNAVAILABLE" {
				count--
			}
			return count == 0
		}, 30*time.Second, time.Millisecond)
	}
	// Room comes back as deadlines pass.
	awaitRefusals(15, 500*time.Millisecond)
	awaitRefusals(10, time.Hour)

	patient, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	require.NoError(t, order(patient))
	assert.Equal(t, "UNAVAILABLE", pb.ErrorInfo(order(t.Context())).GetReason(), "a call without a deadline needs no room")
	awaitRefusals(1, 500*time.Millisecond)
}

func TestUnfinishedRequestsThatShareAConnectionAreEachCounted(t *testing.T) {
	t.Parallel()
	donor, certFile, keyFile := loopbackCertificate(t)
	node := servertest.Start(t, func(c *server.Config) { c.TLSCert, c.TLSKey = certFile, keyFile },
		server.WithCapacity(func(c *server.Capacity) { c.UnfinishedBytes = 6 << 20 }))
	post := func(body io.Reader) error {
		response, err := donor.Client().Post(node.URL()+"/v1/reservations", "application/json", body)
		if err == nil {
			assert.Equal(t, 2, response.ProtoMajor)
			err = response.Body.Close()
		}
		return err
	}
	require.NoError(t, post(strings.NewReader("{}")))
	ended := make(chan error, 8)
	for range cap(ended) {
		body, sender := io.Pipe()
		defer func() { _ = sender.Close() }()
		go func() { _, _ = sender.Write(make([]byte, 1<<20)) }()
		go func() { ended <- post(body) }()
	}
	require.Error(t, <-ended)
}

func TestARequestThatNeverComesIsGivenUpOn(t *testing.T) {
	const patience = 3 * time.Second
	node := startSmall(t, func(c *server.Capacity) { c.Patience = patience })
	scans, err := pb.NewScanServiceClient(node.GRPC).StreamScans(t.Context())
	require.NoError(t, err)
	watch := servertest.Call(t, node.Stock.WatchStock, &pb.WatchStockRequest{Skus: []string{"MUG"}})
	events := newStallers(t)
	events.add(1, node.URL(), "GET /v1/stock:watch HTTP/1.1\r\nHost: shop\r\n\r\n")

	stalled := newStallers(t)
	for _, key := range withAndWithoutKey {
		stalled.add(1, node.URL(), begunPost("/no-route", key, 0))
		stalled.add(1, node.GRPCAddr(), begunCalls(t, 1, pb.StockService_GetStock_FullMethodName, key))
		stalled.add(1, node.GRPCAddr(), begunCalls(t, 1, grpc_health_v1.Health_Watch_FullMethodName, key))
	}
	stalled.awaitClosed(6)

	// Streams that are only quiet are older still, and go on.
	require.NoError(t, scans.Send(&pb.ScanRequest{RequestId: "s1", Warehouse: "sz", Code: "MUG", Action: pb.ScanRequest_IN}))
	_, err = scans.Recv()
	require.NoError(t, err)
	watchUntil(t, watch, "MUG", 101)
	require.Empty(t, events.closed)
}

func TestAReaderThatHasStoppedLosesItsStream(t *testing.T) {
	node := startSmall(t, func(c *server.Capacity) { c.Patience, c.Streams = 3*time.Second, 1 })
	purchase := &pb.CreateInboundRequest{Id: "PO", Warehouse: "sz"}
	for i := range 2000 {
		purchase.Lines = append(purchase.Lines, &pb.PurchaseLine{Sku: fmt.Sprintf("%0128d", i), Quantity: 1})
	}
	servertest.Call(t, node.Inbounds.CreateInbound, purchase)
	slow := node.As(servertest.AdminKey, grpc.WithStaticStreamWindowSize(1<<16))
	stopped := servertest.Call(t, pb.NewFeedServiceClient(slow.GRPC).WatchMovements, &pb.WatchMovementsRequest{AfterSequence: new(int64(0))})
	_, err := stopped.Header()
	require.NoError(t, err)
	servertest.Eventually(t, "its place is free", func() bool { return firstOf(t, node.Stock.WatchStock, &pb.WatchStockRequest{}) == nil })
	for err == nil {
		_, err = stopped.Recv()
	}
	require.ErrorContains(t, err, "stopped reading")
}

// firstOf opens a stream and leaves it open. It returns the error that came in place of a first message.
func firstOf[Q, A any](t *testing.T, call func(context.Context, Q, ...grpc.CallOption) (grpc.ServerStreamingClient[A], error), request Q) error {
	_, err := servertest.Call(t, call, request).Recv()
	return err
}

func requireFull(t *testing.T, err error) {
	t.Helper()
	require.Equal(t, "UNAVAILABLE", pb.ErrorInfo(err).GetReason(), "the error is %v", err)
	require.ErrorContains(t, err, "limit")
}

func TestStreamsWithoutAKeyCannotKeepOutThoseWithOne(t *testing.T) {
	node := startSmall(t, func(c *server.Capacity) { c.Streams, c.KeylessStreams = 2, 2 })
	stranger, all := node.As(""), &pb.WatchStockRequest{}
	health := grpc_health_v1.NewHealthClient(stranger.GRPC)
	require.NoError(t, firstOf(t, health.Watch, &grpc_health_v1.HealthCheckRequest{}))
	require.NoError(t, firstOf(t, stranger.Stock.WatchStock, all))
	requireFull(t, firstOf(t, health.Watch, &grpc_health_v1.HealthCheckRequest{}))
	requireFull(t, firstOf(t, stranger.Stock.WatchStock, all))
	require.Equal(t, "UNAVAILABLE", node.HTTP("GET", "/v1/stock:watch", "", "Authorization", "").Reason())
	reflect := func() error {
		stream, err := grpc_reflection_v1.NewServerReflectionClient(stranger.GRPC).ServerReflectionInfo(t.Context())
		require.NoError(t, err)
		_ = stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}})
		_, err = stream.Recv()
		return err
	}
	for range 16 {
		require.NoError(t, reflect())
	}
	requireFull(t, reflect())

	require.NoError(t, firstOf(t, node.Stock.WatchStock, all))
	require.NoError(t, firstOf(t, node.Stock.WatchStock, all))
	requireFull(t, firstOf(t, node.Stock.WatchStock, all))
	require.Equal(t, "UNAVAILABLE", node.HTTP("GET", "/v1/movements:watch", "").Reason())
	requireServing(t, node)

	require.NoError(t, stranger.GRPC.Close())
	stranger = node.As("")
	servertest.Eventually(t, "there is room again", func() bool { return firstOf(t, stranger.Stock.WatchStock, all) == nil })
}

func TestCallsPastTheBudgetAreShedWhileTheOthersWait(t *testing.T) {
	const room, sent = 10, 50
	node := startSmall(t, func(c *server.Capacity) { c.CallBytes = room * 4200 })
	db, err := store.Open(t.Context(), node.Config.DB)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	blocking, err := db.Begin(t.Context())
	require.NoError(t, err)
	defer blocking.Rollback()

	outcomes := make(chan error, sent)
	for i := range sent {
		go func() {
			_, err := node.Reservations.CreateReservation(t.Context(), servertest.Order(fmt.Sprint(i), "MUG", 1))
			outcomes <- err
		}()
	}
	for range sent - room {
		err := <-outcomes
		require.Equal(t, codes.Unavailable, status.Code(err))
		require.ErrorContains(t, err, "overloaded")
	}
	refused := node.HTTP("GET", "/v1/stock/MUG", "")
	require.Equal(t, []string{"UNAVAILABLE", "1"}, []string{refused.Reason(), refused.Header.Get("Retry-After")})
	blocking.Rollback()
	for range room {
		require.NoError(t, <-outcomes)
	}
	require.Equal(t, 100-room, node.Sellable("MUG"))
}
