package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

func TestAnOrderIsBoughtOnce(t *testing.T) {
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 3)
	key, two := node.NewKey(pb.Key_STOREFRONT, ""), &pb.Line{Sku: "MUG", Quantity: 2}

	var out strings.Builder
	require.NoError(t, buy(t.Context(), &out, node.GRPCAddr(), key, "SO-1", two))
	require.Equal(t, "MUG: 3 sellable\nSO-1 is COMMITTED: 2 × MUG from sz\n", out.String())
	require.NoError(t, buy(t.Context(), &out, node.GRPCAddr(), key, "SO-1", two))
	require.Equal(t, 1, node.Sellable("MUG"))
	require.EqualError(t, buy(t.Context(), &out, node.GRPCAddr(), key, "SO-2", two), "only 1 of MUG can be had")
}
