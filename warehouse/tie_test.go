package warehouse_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestAnOrderIsTiedWithTheShopsAccountOfIt(t *testing.T) {
	type said = []warehouse.ShopEvent
	mugs := func(kind warehouse.ShopEventType, units int64) warehouse.ShopEvent {
		return warehouse.ShopEvent{Type: kind, SKU: "mug", Quantity: units}
	}
	for name, c := range map[string]struct {
		reserved int64
		events   said
		// open is what the order holds in the end.
		open    int64
		finding string
		gap     int64
	}{
		"it agrees":              {3, said{mugs(warehouse.OrderCreated, 3), mugs(warehouse.StockDeduct, 3)}, 3, "", 0},
		"paid, never reserved":   {0, said{mugs(warehouse.OrderPaid, 20)}, 20, "", 0},
		"created and cancelled":  {0, said{mugs(warehouse.OrderCreated, 3), {Type: warehouse.OrderCancelled}}, 0, "", 0},
		"partly cancelled":       {3, said{mugs(warehouse.OrderCreated, 3), mugs(warehouse.OrderCancelled, 1)}, 2, "", 0},
		"amended by the shop":    {2, said{mugs(warehouse.OrderCreated, 3), mugs(warehouse.OrderCancelled, 1)}, 2, "", 0},
		"deducted twice":         {3, said{mugs(warehouse.StockDeduct, 3), mugs(warehouse.StockDeduct, 3)}, 3, "has deducted 6", 3},
		"deducted without order": {0, said{mugs(warehouse.StockDeduct, 3)}, 0, "there is no such order", 0},
		"shipped there only":     {3, said{{Type: warehouse.OrderShipped}}, 3, "has shipped 3", 3},
		"another buyer":          {3, said{{Type: warehouse.OrderPaid, Buyer: "bo"}}, 3, `buyer is "bo"`, 3},
		"an unknown SKU":         {0, said{{Type: warehouse.OrderCreated, SKU: "CUP", Quantity: 1}}, 0, "cannot be read", 1},
		"never mentioned":        {3, nil, 3, "has not mentioned it", 0},
	} {
		t.Run(name, func(t *testing.T) {
			ledger, target := newShop(t), warehouse.GetReservation{ID: "o1"}
			_, err := warehousetest.Run(ledger, warehouse.Envelope{RequestID: "r"}, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "sz", SKU: "MUG"}, Delta: 10})
			require.NoError(t, err)
			if c.reserved > 0 {
				_, err = warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.Reserve{GetReservation: target, Buyer: "al", Lines: []warehouse.Line{{SKU: "MUG", Quantity: c.reserved}}})
				require.NoError(t, err)
			}
			for i := range c.events {
				c.events[i].OccurTime = ledger.Now
			}
			account := warehouse.OrderAccount{ID: "o1", Events: c.events}
			for range 2 {
				_, _ = warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.CatchUp{Account: account})
				require.Equal(t, c.open, warehousetest.All[warehouse.Level](ledger)[0].Promised())
			}
			query := warehouse.TieOrders{Accounts: []warehouse.OrderAccount{account}, Patience: time.Minute}
			ties, err := warehousetest.Ask(ledger, query)
			require.NoError(t, err)
			require.Contains(t, ties[0].Summary, c.finding)
			require.Equal(t, c.gap, ties[0].Gap)

			// Silence counts once patience has run out.
			ledger.Now = ledger.Now.Add(time.Hour)
			ties, err = warehousetest.Ask(ledger, query)
			require.NoError(t, err)
			require.Equal(t, c.finding != "", ties[0].Gap > 0, ties[0].Summary)
		})
	}
}

func TestACounterBreaksOnlyWhereNoEventLeadsOn(t *testing.T) {
	for _, c := range []struct {
		after  []int64
		breaks int
	}{{nil, 0}, {[]int64{9, 8, 7}, 0}, {[]int64{8, 9, 7}, 0}, {[]int64{9, 7}, 1}, {[]int64{9, 8, 8}, 1}} {
		var events []warehouse.ShopEvent
		for _, after := range c.after {
			events = append(events, warehouse.ShopEvent{Type: warehouse.StockDeduct, Quantity: 1, StockAfter: after})
		}
		require.Len(t, warehouse.CounterBreaks(events), c.breaks, fmt.Sprint(c.after))
	}
}

func TestStaleNewsNeitherFreezesNorRebuildsALevelAgain(t *testing.T) {
	ledger, place := newShop(t), warehouse.Place{SKU: "MUG", Warehouse: "sz"}
	_, err := warehousetest.Run(ledger, warehouse.Envelope{RequestID: "r"}, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "sz", SKU: "MUG"}, Delta: 10})
	require.NoError(t, err)
	rebuild := warehouse.Rebuild{Place: place, Excess: warehouse.Quantities{Available: 2}, Time: ledger.Head.Time}
	_, err = warehousetest.Run(ledger, warehouse.Envelope{}, rebuild)
	require.NoError(t, err)
	_, err = warehousetest.Run(ledger, warehouse.Envelope{}, rebuild)
	require.Equal(t, warehouse.VersionConflict, warehouse.ReasonOf(err))

	stale := warehouse.Sighting{Fault: warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: place}, Gap: 2, Time: rebuild.Time}
	_, err = warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.NoteFaults{Seen: []warehouse.Sighting{stale}})
	require.NoError(t, err)
	level := warehousetest.All[warehouse.Level](ledger)[0]
	require.Equal(t, []any{int64(8), false}, []any{level.Available, level.Frozen})
}
