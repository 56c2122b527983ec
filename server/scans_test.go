package server_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// newScanShop returns a node, and the client of a scanner in sz.
func newScanShop(t *testing.T) (*servertest.Node, pb.ScanServiceClient) {
	node := servertest.Start(t).Warehouses()
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Aliases: []*pb.Alias{
		{Code: "6901234567892"}, {Code: "16901234567899", Units: 12}, {Code: "952012345678912345", Units: 480}, {Code: "12345671"},
	}})
	return node, pb.NewScanServiceClient(node.As(node.NewKey(pb.Key_SCANNER, "sz")).GRPC)
}

func countScan(reference, code string, quantity int32, age time.Duration) *pb.ScanRequest {
	return &pb.ScanRequest{
		RequestId: rand.Text(), Action: pb.ScanRequest_COUNT, Reference: reference, Code: code, Quantity: &quantity, OccurTime: timestamppb.New(time.Now().Add(-age)),
	}
}

func TestScansReadEveryFormOfACode(t *testing.T) {
	t.Parallel()
	node, scanner := newScanShop(t)
	for code, units := range map[string]int32{
		" mug\r": 1, "]E06901234567892": 1, "06901234567892": 1, "16901234567899": 12,
		"]C1010690123456789210LOT7\x1d17271231": 1, "(02)16901234567899(37)3": 36, "https://id.example/01/16901234567899/10/A": 12,
		// The seller's own code, though its check digit is wrong.
		"12345671": 1,
		// A carton with an alias of its own is not multiplied by the count on its label.
		"(00)952012345678912345(02)16901234567899(37)40": 480,
	} {
		found := servertest.Call(t, scanner.Scan, &pb.ScanRequest{Action: pb.ScanRequest_LOOKUP, Code: code})
		require.Equal(t, fmt.Sprint("MUG sz ", units), fmt.Sprint(found.GetSku(), " ", found.GetLevel().GetWarehouse(), " ", found.GetUnits()), code)
	}
	for code, reason := range map[string]string{"6901234567891": "INVALID", "": "INVALID", "a\x00b": "INVALID", "4006381333931": "NOT_FOUND", "CUP": "NOT_FOUND"} {
		_ = servertest.Refused(t, reason, scanner.Scan, &pb.ScanRequest{Action: pb.ScanRequest_LOOKUP, Code: code})
	}
	_ = servertest.Refused(t, "FORBIDDEN", scanner.Scan, &pb.ScanRequest{Action: pb.ScanRequest_LOOKUP, Code: "MUG", Warehouse: "us"})
	for range 2 {
		reply := node.HTTP(http.MethodPost, "/v1/scans", `{"warehouse": "sz", "action": "IN", "code": "16901234567899", "quantity": 2}`, "Idempotency-Key", "s1")
		require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	}
	require.Equal(t, 24, node.Sellable("MUG"))
}

func TestARefusedScanDoesNotEndTheStream(t *testing.T) {
	t.Parallel()
	node, scanner := newScanShop(t)
	stream, err := scanner.StreamScans(metadata.AppendToOutgoingContext(t.Context(), "idempotency-key", "one-for-all"))
	require.NoError(t, err)
	for _, scan := range [][2]string{{"s1", "MUG"}, {"s2", "CUP"}, {"s1", "MUG"}, {"s1", "16901234567899"}, {"", "MUG"}, {"s2", "16901234567899"}} {
		require.NoError(t, stream.Send(&pb.ScanRequest{RequestId: scan[0], Action: pb.ScanRequest_IN, Code: scan[1]}))
	}
	require.NoError(t, stream.CloseSend())
	for _, want := range []string{"s1  1", "s2 NOT_FOUND 0", "s1  1", "s1 ID_REUSED 0", " INVALID 0", "s2  13"} {
		answer, err := stream.Recv()
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprint(answer.GetRequestId(), " ", answer.GetRefusal().GetReason(), " ", answer.GetLevel().GetAvailable()))
	}
	_, err = stream.Recv()
	require.ErrorIs(t, err, io.EOF)

	stream, err = pb.NewScanServiceClient(node.As(node.NewKey(pb.Key_STOREFRONT, "")).GRPC).StreamScans(t.Context())
	require.NoError(t, err)
	_, err = stream.Recv()
	require.Equal(t, "FORBIDDEN", pb.ErrorInfo(err).GetReason())
}

func TestACountHoldsAsOfEachSKUsFirstScan(t *testing.T) {
	t.Parallel()
	node, scanner := newScanShop(t)
	book := func(sku string, delta int32, age time.Duration) {
		servertest.Call(t, node.Stock.AdjustStock, &pb.AdjustStockRequest{
			RequestId: rand.Text(), Warehouse: "sz", Sku: sku, Delta: delta, OccurTime: timestamppb.New(time.Now().Add(-age)),
		})
	}
	for _, sku := range []string{"MUG", "CUP", "JUG"} {
		book(sku, 100, 5*time.Hour)
		book(sku, -5, 2*time.Hour)
	}
	servertest.Call(t, scanner.Scan, countScan("c1", "MUG", 60, time.Hour))
	servertest.Call(t, scanner.Scan, countScan("c1", "CUP", 90, time.Hour))
	// Another scanner was offline, and had begun on the mugs before five left.
	require.EqualValues(t, 96, servertest.Call(t, scanner.Scan, countScan("c1", "16901234567899", 3, 3*time.Hour)).GetCounted())
	stock := func() []int { return []int{node.Sellable("MUG"), node.Sellable("CUP"), node.Sellable("JUG")} }

	require.EqualValues(t, 2, servertest.Call(t, scanner.SubmitCount, &pb.SubmitCountRequest{Reference: "c1", DryRun: true}).GetChanged())
	require.Equal(t, []int{95, 95, 95}, stock())
	count := servertest.Call(t, scanner.GetCount, &pb.GetCountRequest{Reference: "c1"})
	require.Equal(t, "OPEN 2 186 3", fmt.Sprint(count.GetState(), count.GetSkus(), count.GetUnits(), count.GetScans()))
	lines := servertest.Call(t, scanner.ListCountLines, &pb.ListCountLinesRequest{Reference: "c1"}).GetLines()
	require.Equal(t, []int32{90, 96}, []int32{lines[0].GetQuantity(), lines[1].GetQuantity()})

	for _, repeated := range []bool{false, true} {
		result := servertest.Call(t, scanner.SubmitCount, &pb.SubmitCountRequest{Reference: "c1"})
		require.Equal(t, repeated, result.GetRepeated())
		require.EqualValues(t, 2, result.GetChanged())
		require.Equal(t, []int{91, 90, 95}, stock())
	}
	_ = servertest.Refused(t, "WRONG_STATE", scanner.Scan, countScan("c1", "MUG", 1, 0))
	_ = servertest.Refused(t, "WRONG_STATE", scanner.DiscardCount, &pb.DiscardCountRequest{Reference: "c1"})
	abroad := pb.NewScanServiceClient(node.As(node.NewKey(pb.Key_SCANNER, "us")).GRPC)
	_ = servertest.Refused(t, "FORBIDDEN", abroad.SubmitCount, &pb.SubmitCountRequest{Reference: "c1"})
	require.Empty(t, servertest.Call(t, abroad.ListCounts, &pb.ListCountsRequest{}).GetCounts())
	require.Len(t, servertest.Call(t, scanner.ListCounts, &pb.ListCountsRequest{State: pb.Count_SUBMITTED}).GetCounts(), 1)
	node.Verify()
}

func TestASuspiciousCountStaysOpenAndOnlyEndedOnesArePruned(t *testing.T) {
	t.Parallel()
	node, scanner := newScanShop(t)
	for i := range warehouse.HarmlessEmptied + 1 {
		node.Adjust("sz", fmt.Sprint("SKU-", i), 5)
		servertest.Call(t, scanner.Scan, countScan("empty", fmt.Sprint("SKU-", i), 0, 0))
	}
	_ = servertest.Refused(t, "SUSPICIOUS_REPORT", scanner.SubmitCount, &pb.SubmitCountRequest{Reference: "empty"})
	for _, reference := range []string{"empty", "dropped", "open"} {
		servertest.Call(t, scanner.Scan, countScan(reference, "MUG", 3, 0))
	}
	servertest.Call(t, scanner.DiscardCount, &pb.DiscardCountRequest{Reference: "dropped"})
	_ = servertest.Refused(t, "WRONG_STATE", scanner.SubmitCount, &pb.SubmitCountRequest{Reference: "dropped"})
	require.Zero(t, node.Sellable("MUG"))
	servertest.Call(t, scanner.SubmitCount, &pb.SubmitCountRequest{Reference: "empty", Force: true})
	require.Equal(t, []int{0, 3}, []int{node.Sellable("SKU-0"), node.Sellable("MUG")})

	db, err := store.Open(t.Context(), node.Config.DB)
	require.NoError(t, err)
	require.NoError(t, db.PruneCounts(t.Context(), warehouse.TimeOf(time.Now().Add(time.Hour))))
	require.NoError(t, db.Close())
	left := servertest.Call(t, scanner.ListCounts, &pb.ListCountsRequest{}).GetCounts()
	require.Len(t, left, 1)
	require.Equal(t, "open", left[0].GetReference())
	require.EqualValues(t, 1, servertest.Call(t, scanner.Scan, countScan("dropped", "MUG", 1, 0)).GetCounted())
}
