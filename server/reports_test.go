package server_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

func TestAStreamedReportIsOneReport(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	reports := pb.NewReportServiceClient(node.GRPC)
	stream, err := reports.StreamReport(t.Context())
	require.NoError(t, err)
	asOf := timestamppb.Now()
	require.NoError(t, stream.Send(&pb.StreamReportRequest{Report: &pb.ReportStockRequest{Id: "US", AsOf: asOf, CreateSkus: true}}))
	for part := range 3 {
		lines := []*pb.ReportLine{{Sku: "MUG", Quantity: new(int32(2))}, {Sku: fmt.Sprint("S", part), Quantity: new(int32(1))}}
		require.NoError(t, stream.Send(&pb.StreamReportRequest{Lines: lines}))
	}
	result, err := stream.CloseAndRecv()
	require.NoError(t, err)
	require.EqualValues(t, 4, result.GetChanged())
	require.Equal(t, 6, node.Sellable("MUG"))

	history := servertest.Call(t, reports.ListReports, &pb.ListReportsRequest{Warehouse: "us"}).GetReports()
	require.Len(t, history, 1)
	require.Equal(t, result.GetId(), history[0].GetId())
	require.Equal(t, asOf.GetSeconds(), servertest.Call(t, node.Catalog.GetWarehouse, &pb.GetWarehouseRequest{Id: "us"}).GetReportTime().GetSeconds())
	node.Verify()
}

func TestAReportKeepsToItsKeyAndItsRequestID(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("ali", "MUG", 1)
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "SET", Components: []*pb.Line{{Sku: "MUG", Quantity: 2}}})
	reports := pb.NewReportServiceClient(node.As(node.NewKey(pb.Key_SCANNER, "ali")).GRPC)
	request := &pb.ReportStockRequest{Id: "us", AsOf: timestamppb.Now(), RequestId: "r1", CreateSkus: true, Lines: []*pb.ReportLine{
		{Sku: "MUG", Quantity: new(int32(9)), UnitCost: "3.5"}, {Sku: "SET", Quantity: new(int32(4))},
	}}
	servertest.Refused(t, "FORBIDDEN", reports.ReportStock, request)

	request.Id, request.DryRun = "ali", true
	preview := servertest.Call(t, reports.ReportStock, request)
	require.Equal(t, 1, node.Sellable("MUG"))
	request.DryRun = false
	for _, result := range []*pb.ReportResult{preview, servertest.Call(t, reports.ReportStock, request)} {
		require.Equal(t, []string{"SET"}, result.GetUnknown())
		require.Equal(t, []int32{1, 9}, []int32{result.GetChanges()[0].GetBefore(), result.GetChanges()[0].GetAfter()})
	}
	require.Equal(t, "3.50", node.Level("ali", "MUG").GetUnitCost())

	require.True(t, servertest.Call(t, reports.ReportStock, request).GetRepeated())
	servertest.Refused(t, "ID_REUSED", node.Stock.AdjustStock, &pb.AdjustStockRequest{RequestId: "r1", Warehouse: "ali", Sku: "MUG", Delta: 1})
	request.Complete = true
	servertest.Refused(t, "ID_REUSED", reports.ReportStock, request)
}

func TestALineWithoutAQuantityEmptiesNothing(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("us", "MUG", 12)
	report := func(line string) servertest.Reply {
		return node.HTTP(http.MethodPost, "/v1/warehouses/us:report", `{"as_of": "`+time.Now().Format(time.RFC3339Nano)+`", "lines": [`+line+`]}`)
	}
	for _, line := range []string{`{"sku": "MUG"}`, `{"sku": "MUG", "quantity": null}`} {
		require.Contains(t, report(line).Body, "lines[0].quantity is required")
	}
	require.Equal(t, 12, node.Sellable("MUG"))
	require.Equal(t, http.StatusOK, report(`{"sku": "MUG", "quantity": 0}`).Status)
	require.Zero(t, node.Sellable("MUG"))
}

func TestAnUnescapedZoneInAQueryIsShownEscaped(t *testing.T) {
	t.Parallel()
	require.Contains(t, servertest.Start(t).HTTP(http.MethodGet, "/v1/valuation?as_of=2026-11-11T09:40:00+08:00", "").Body, "%2B08:00")
}
