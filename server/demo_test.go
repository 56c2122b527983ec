package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/demo"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

func TestTheDemoHasLateCostsAndASale(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	_, err := demo.Load(t.Context(), node.Conn(), servertest.AdminKey)
	require.NoError(t, err)
	order := servertest.Call(t, pb.NewCostServiceClient(node.GRPC).GetReservationCost, &pb.GetReservationCostRequest{Id: "SO-3001"})
	require.Len(t, order.GetSources()[0].GetCharges(), 2)
	require.Equal(t, "46.00", order.GetDeliveryCost())
	require.EqualValues(t, 44, servertest.Call(t, pb.NewSaleServiceClient(node.GRPC).GetSale, &pb.GetSaleRequest{Id: "tea-day"}).GetRemaining())
	node.Verify()
}
