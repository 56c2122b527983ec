package warehouse_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestStockEventsJudgeEachCommandWhole(t *testing.T) {
	place := warehouse.Place{SKU: "MUG", Warehouse: "sz"}
	kinds := func(giveBack, takeAgain warehouse.Time) (found []warehouse.EventKind) {
		ledger := newShop(t)
		events, err := warehouse.Ask(ledger, ledger.Now, warehouse.Caller{}, warehouse.StockEvents{Movements: []warehouse.Movement{
			{Sequence: 1, Place: place, From: warehouse.Reserved, To: warehouse.Available, Quantity: 2, AvailableAfter: 2, CreateTime: giveBack},
			{Sequence: 2, Place: place, From: warehouse.Available, To: warehouse.Reserved, Quantity: 2, AvailableAfter: 0, CreateTime: takeAgain},
		}})
		require.NoError(t, err)
		for _, event := range events {
			found = append(found, event.Kind)
		}
		return found
	}
	require.Empty(t, kinds(1, 1))
	require.Equal(t, []warehouse.EventKind{warehouse.EventBackInStock, warehouse.EventOutOfStock}, kinds(1, 2))
}
