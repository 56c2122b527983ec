package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

func TestAWarehouseIsDeletedOnlyOnceNothingNamesIt(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	scans := pb.NewScanServiceClient(node.GRPC)
	elsewhere := []*pb.Alias{{Code: "M1"}, {Code: "M2", Warehouse: "sz"}}
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Aliases: append(elsewhere, &pb.Alias{Code: "M3", Warehouse: "US"})})
	key := servertest.Call(t, node.Keys.CreateKey, &pb.CreateKeyRequest{Name: "dock", Role: pb.Key_SCANNER, Warehouse: "us"})
	node.NewKey(pb.Key_SCANNER, "sz")
	servertest.Call(t, scans.Scan, &pb.ScanRequest{RequestId: "s", Warehouse: "us", Code: "MUG", Action: pb.ScanRequest_COUNT, Reference: "aisle"})

	deletion := &pb.DeleteWarehouseRequest{Id: "Us", RequestId: "d"}
	requireKeptBy := func(name string) {
		require.ErrorContains(t, servertest.Refused(t, "WRONG_STATE", node.Catalog.DeleteWarehouse, deletion), name)
	}
	requireKeptBy(`alias "M3" of "MUG"`)
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Aliases: elsewhere})
	requireKeptBy("dock")
	servertest.Call(t, node.Keys.RevokeKey, &pb.RevokeKeyRequest{Id: key.GetId()})
	requireKeptBy(`count "aisle"`)
	servertest.Call(t, scans.DiscardCount, &pb.DiscardCountRequest{Reference: "aisle"})
	for range 2 {
		servertest.Call(t, node.Catalog.DeleteWarehouse, deletion)
	}
	servertest.Refused(t, "NOT_FOUND", node.Catalog.DeleteWarehouse, &pb.DeleteWarehouseRequest{Id: "us"})
}
