package warehouse_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestACreditNeverMakesAPriceOrAValueNegative(t *testing.T) {
	t.Parallel()
	ledger := newShop(t)
	buyLayers(t, ledger, 1)
	cost := func(id warehouse.ID, kind warehouse.CostKind, amount warehouse.Money) error {
		_, err := warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.AddCost{
			GetCost: warehouse.GetCost{ID: id}, CostTerms: warehouse.CostTerms{Kind: kind, Inbound: "p1", Amount: amount},
		})
		return err
	}
	require.NoError(t, cost("freight", warehouse.Freight, "10"))
	require.ErrorContains(t, cost("credit", warehouse.PriceChange, "-3"), "the cost is only 2.00")

	mustRun(t, ledger, warehouse.Revalue{SKU: "MUG", UnitCost: "0.50"})
	require.ErrorContains(t, cost("credit", warehouse.PriceChange, "-2"), "written down")
	require.NoError(t, cost("credit", warehouse.PriceChange, "-1"))
	require.True(t, requireBooksBalanced(t, ledger).Closing.Held.Value.IsZero())
}
