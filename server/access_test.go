package server_test

import (
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestEachRoleHasOnlyItsRights(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 50)
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("o", "MUG", 1))
	keys := map[string]string{
		"storefront": node.NewKey(pb.Key_STOREFRONT, ""), "scanner": node.NewKey(pb.Key_SCANNER, "sz"), "reader": node.NewKey(pb.Key_READER, ""),
	}
	for _, call := range []struct {
		method, path, body string
		allowed            []string
	}{
		{"GET", "/v1/stock/MUG", "", []string{"storefront", "scanner", "reader"}},
		{"GET", "/v1/movements", "", []string{"reader"}},
		{"GET", "/v1/skus/MUG", "", []string{"reader"}},
		{"POST", "/v1/reservations", `{"id": "a", "lines": [{"sku": "MUG", "quantity": 1}]}`, []string{"storefront"}},
		{"POST", "/v1/reservations", `{"id": "b", "lines": [{"sku": "MUG", "quantity": 1}], "allow_oversell": true}`, nil},
		{"POST", "/v1/reservations/o:ship", "", []string{"scanner"}},
		{"POST", "/v1/stock:adjust", `{"request_id": "r", "warehouse": "sz", "sku": "MUG", "delta": 1}`, []string{"scanner"}},
		{"POST", "/v1/stock:adjust", `{"request_id": "s", "warehouse": "us", "sku": "MUG", "delta": 1}`, nil},
		{"GET", "/v1/inbounds?warehouse=us", "", []string{"reader"}},
		{"PUT", "/v1/warehouses/sz", "{}", nil},
		{"POST", "/v1/keys", `{"name": "mine", "role": "ADMIN"}`, nil},
	} {
		var allowed []string
		for role, key := range keys {
			if reply := node.HTTP(call.method, call.path, call.body, "Authorization", "Bearer "+key); reply.Status == http.StatusOK {
				allowed = append(allowed, role)
			} else {
				require.Equal(t, "FORBIDDEN", reply.Reason(), "%s %s as %s", call.method, call.path, role)
			}
		}
		require.ElementsMatch(t, call.allowed, allowed, "%s %s", call.method, call.path)
		require.Equal(t, http.StatusUnauthorized, node.HTTP(call.method, call.path, call.body, "Authorization", "").Status)
	}
	servertest.Refused(t, "FORBIDDEN", node.As(keys["storefront"]).Ledger.ListMovements, &pb.ListMovementsRequest{})
	servertest.Refused(t, "UNAUTHENTICATED", node.As("wrong").Stock.GetStock, &pb.GetStockRequest{Sku: "MUG"})
}

func TestASecretIsShownOnceAndNeverStored(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	request := &pb.CreateKeyRequest{RequestId: "once", Name: "shop", Role: pb.Key_STOREFRONT}
	first, again := servertest.Call(t, node.Keys.CreateKey, request), servertest.Call(t, node.Keys.CreateKey, request)
	require.Equal(t, first.GetId(), again.GetId())
	require.Empty(t, again.GetSecret())
	servertest.Call(t, node.As(first.GetSecret()).Stock.ListStock, &pb.ListStockRequest{})

	require.NoError(t, node.Close())
	stored, err := os.ReadFile(node.Config.DB)
	require.NoError(t, err)
	require.Contains(t, string(stored), first.GetId())
	require.NotContains(t, string(stored), first.GetSecret())
	require.NotContains(t, string(stored), servertest.AdminKey)
}

func TestRevokingAKeyRefusesItsCallsAndEndsItsStreams(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	key := servertest.Call(t, node.Keys.CreateKey, &pb.CreateKeyRequest{Name: "shop", Role: pb.Key_STOREFRONT})
	shop := node.As(key.GetSecret())
	stream := servertest.Call(t, shop.Stock.WatchStock, &pb.WatchStockRequest{})
	_, err := stream.Recv()
	require.NoError(t, err)

	servertest.Call(t, node.Keys.RevokeKey, &pb.RevokeKeyRequest{Id: key.GetId()})
	servertest.Refused(t, "UNAUTHENTICATED", shop.Stock.ListStock, &pb.ListStockRequest{})
	for err == nil {
		_, err = stream.Recv()
	}
	require.Equal(t, "UNAUTHENTICATED", pb.ErrorInfo(err).GetReason())
}

func TestALostAdminKeyIsReplacedWhileServing(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	servertest.Call(t, node.Keys.ListKeys, &pb.ListKeysRequest{})
	secret, err := server.ResetAdminKey(t.Context(), node.Config.DB)
	require.NoError(t, err)
	servertest.Eventually(t, "the old key is refused", func() bool { return node.HTTP("GET", "/v1/keys", "").Status == http.StatusUnauthorized })
	servertest.Call(t, node.As(secret).Keys.ListKeys, &pb.ListKeysRequest{})

	_, err = server.ResetAdminKey(t.Context(), node.Config.DB+".mistyped")
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestPublicStockShowsSellableAlone(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.PublicStock = true }).Warehouses()
	node.Adjust("sz", "MUG", 5)
	servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{Id: "PO", Warehouse: "sz", Lines: []*pb.PurchaseLine{{Sku: "MUG", Quantity: 9}}})
	anyone, sellable := node.As(""), &pb.Stock{Sku: "MUG", Sellable: 5}

	require.True(t, proto.Equal(sellable, servertest.Call(t, anyone.Stock.GetStock, &pb.GetStockRequest{Sku: "MUG"})))
	require.True(t, proto.Equal(sellable, servertest.Call(t, anyone.Stock.ListStock, &pb.ListStockRequest{}).GetStock()[0]))
	first, err := servertest.Call(t, anyone.Stock.WatchStock, &pb.WatchStockRequest{Skus: []string{"MUG"}}).Recv()
	require.NoError(t, err)
	require.True(t, proto.Equal(sellable, first.GetStock()[0]))
	servertest.Refused(t, "UNAUTHENTICATED", anyone.Stock.ListLevels, &pb.ListLevelsRequest{})
	servertest.Refused(t, "UNAUTHENTICATED", anyone.Reservations.CreateReservation, servertest.Order("o", "MUG", 1))
}
