package server_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// scrapeMetrics returns each sample by its name and labels.
func scrapeMetrics(t *testing.T, node *servertest.Node) map[string]float64 {
	reply, samples := node.HTTP("GET", "/metrics", ""), map[string]float64{}
	require.Equal(t, http.StatusOK, reply.Status)
	for line := range strings.Lines(reply.Body) {
		if at := strings.LastIndexByte(line, ' '); line[0] != '#' {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[at:]), 64)
			require.NoError(t, err)
			samples[line[:at]] = value
		}
	}
	return samples
}

func TestMetricsAndOrderCountsAreOneNodesOwn(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	idle := servertest.Start(t, servertest.On(node.Config.DB), func(config *server.Config) { config.PublicMetrics = true })
	servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "de", Kind: pb.Warehouse_OVERSEAS, StaleAfter: durationpb.New(time.Hour)})
	node.Adjust("sz", "mug", 2)
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("a", "mug", 1))
	require.Equal(t, http.StatusOK, node.HTTP("POST", "/v1/reservations", `{"id": "b", "lines": [{"sku": "mug", "quantity": 1}]}`).Status)
	require.Error(t, servertest.Refused(t, "INSUFFICIENT_STOCK", node.Reservations.CreateReservation, servertest.Order("c", "mug", 1)))

	const accepted = `entrepot_calls_total{method="CreateReservation",reason="OK"}`
	samples := scrapeMetrics(t, node)
	require.Subset(t, samples, map[string]float64{
		accepted: 2, `entrepot_calls_total{method="CreateReservation",reason="INSUFFICIENT_STOCK"}`: 1,
		`entrepot_call_seconds_count{method="CreateReservation"}`: 3, `entrepot_ledger_sequence`: 3,
		`entrepot_batch_failures_total{kind="full"}`: 0, `entrepot_follower_lag_movements{follower="webhooks"}`: 0,
	})
	require.Contains(t, samples, "entrepot_queue_depth")
	require.GreaterOrEqual(t, samples["entrepot_batch_commands_sum"], 7.0)
	require.Positive(t, samples["entrepot_commit_seconds_sum"])
	require.Positive(t, samples[`entrepot_sync_lag_seconds{warehouse="de"}`])
	require.NotContains(t, samples, `entrepot_sync_lag_seconds{warehouse="sz"}`)
	require.NotContains(t, scrapeMetrics(t, idle), accepted)

	require.Equal(t, http.StatusUnauthorized, node.HTTP("GET", "/metrics", "", "Authorization", "").Status)
	require.Equal(t, http.StatusForbidden, node.HTTP("GET", "/metrics", "", "Authorization", "Bearer "+node.NewKey(pb.Key_STOREFRONT, "")).Status)
	require.Equal(t, http.StatusOK, idle.HTTP("GET", "/metrics", "", "Authorization", "").Status)
	_ = servertest.Refused(t, "UNAUTHENTICATED", node.As("wrong").Stock.ListStock, &pb.ListStockRequest{})
	require.Equal(t, "UNAUTHENTICATED", node.HTTP("GET", "/v1/stock/mug", "", "Authorization", "").Reason())
	require.Equal(t, "FORBIDDEN", node.HTTP("GET", "/v1/movements:watch", "", "Authorization", "Bearer "+node.NewKey(pb.Key_STOREFRONT, "")).Reason())
	require.Subset(t, scrapeMetrics(t, node), map[string]float64{
		`entrepot_calls_total{method="ListStock",reason="UNAUTHENTICATED"}`: 1, `entrepot_calls_total{method="GetStock",reason="UNAUTHENTICATED"}`: 1,
		`entrepot_calls_total{method="WatchMovements",reason="FORBIDDEN"}`: 1,
	})

	totals := func(node *servertest.Node) (sums [2]int32) {
		for _, count := range servertest.Call(t, pb.NewOperationsServiceClient(node.GRPC).ListOrderCounts, &pb.ListOrderCountsRequest{}).GetCounts() {
			sums[0], sums[1] = sums[0]+count.GetAccepted(), sums[1]+count.GetRefused()
		}
		return sums
	}
	require.Equal(t, [2]int32{2, 1}, totals(node))
	require.Zero(t, totals(idle))
	require.Equal(t, "INVALID", node.HTTP("GET", "/v1/order-counts?minutes=1441", "").Reason())
}

type spanCollector struct {
	collector.UnimplementedTraceServiceServer
	spans sync.Map
}

func (c *spanCollector) Export(_ context.Context, request *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				c.spans.Store(span.GetName(), span)
			}
		}
	}
	return &collector.ExportTraceServiceResponse{}, nil
}

func (c *spanCollector) await(t *testing.T, name string) (span *tracepb.Span) {
	servertest.Eventually(t, "the span "+name+" has come", func() bool {
		found, _ := c.spans.Load(name)
		span, _ = found.(*tracepb.Span)
		return span != nil
	})
	return span
}

func TestTracesContinueTheCallersOverRESTAndGRPC(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	received, receiver := &spanCollector{}, grpc.NewServer()
	collector.RegisterTraceServiceServer(receiver, received)
	go func() { _ = receiver.Serve(listener) }()
	t.Cleanup(receiver.Stop)
	node := servertest.Start(t, func(config *server.Config) {
		config.OTLPEndpoint, config.TraceShare = "http://"+listener.Addr().String(), 1
	}).Warehouses()

	const traceID, parentID = "0123456789abcdef0123456789abcdef", "00000000000000a1"
	const parent = "00-" + traceID + "-" + parentID + "-01"
	node.HTTP("GET", "/v1/stock/mug", "", "Traceparent", parent)
	_, err = node.Stock.ListLevels(metadata.AppendToOutgoingContext(t.Context(), "traceparent", parent), &pb.ListLevelsRequest{})
	require.NoError(t, err)

	for method, reason := range map[string]string{"GetStock": "NOT_FOUND", "ListLevels": "OK"} {
		span := received.await(t, "entrepot.v1.StockService/"+method)
		require.Equal(t, traceID, hex.EncodeToString(span.GetTraceId()))
		require.Equal(t, parentID, hex.EncodeToString(span.GetParentSpanId()))
		require.Equal(t, reason, span.GetAttributes()[0].GetValue().GetStringValue())
	}
	commit := received.await(t, "commit")
	require.Less(t, commit.GetStartTimeUnixNano(), commit.GetEndTimeUnixNano())
}

func TestTheFullestLogHoldsNoSecret(t *testing.T) {
	t.Parallel()
	var log bytes.Buffer
	node := startSubscribedNode(t, func(config *server.Config) {
		config.Log = slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	key, endpoint := node.NewKey(pb.Key_READER, ""), node.subscribe()
	endpoint.status.Store(http.StatusBadGateway)
	node.Adjust("sz", "mug", 1)
	node.HTTP("GET", "/v1/stock/mug", "", "Authorization", "Bearer "+key)
	node.awaitDelivery(endpoint, true, pb.Delivery_FAILED)
	require.NoError(t, node.Close())

	for line := range bytes.Lines(log.Bytes()) {
		require.True(t, json.Valid(line), "%s", line)
	}
	require.Contains(t, log.String(), `"method":"CreateSubscription"`)
	require.Contains(t, log.String(), "a webhook was not delivered")
	for _, secret := range []string{key, servertest.AdminKey, servertest.WebhookSecret, endpoint.GetSecret(), "hunter2"} {
		require.NotContains(t, log.String(), secret)
	}
}

func TestOpenStreamsAreCounted(t *testing.T) {
	t.Parallel()
	const open = `entrepot_streams{method="WatchMovements"}`
	node := servertest.Start(t)
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	stream, err := pb.NewFeedServiceClient(node.GRPC).WatchMovements(ctx, &pb.WatchMovementsRequest{})
	require.NoError(t, err)
	_, err = stream.Recv()
	require.NoError(t, err)
	require.EqualValues(t, 1, scrapeMetrics(t, node)[open])
	hangUp()
	servertest.Eventually(t, "the stream has ended", func() bool { return scrapeMetrics(t, node)[open] == 0 })
}
