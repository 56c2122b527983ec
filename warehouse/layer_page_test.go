package warehouse_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

var mugInShenzhen = warehouse.Place{SKU: "MUG", Warehouse: "sz"}

func mustRun[A any](t require.TestingT, ledger *warehousetest.Ledger, command warehouse.Command[A]) {
	_, err := warehousetest.Run(ledger, warehouse.Envelope{RequestID: warehouse.ID(fmt.Sprint("step", ledger.Head.Position))}, command)
	require.NoError(t, err)
}

// buyLayers receives two mugs on each of the purchases p1, p2 and so on, at a price that is its number.
func buyLayers(t require.TestingT, ledger *warehousetest.Ledger, layers int) {
	for n := 1; n <= layers; n++ {
		id := warehouse.GetInbound{ID: warehouse.ID(fmt.Sprint("p", n))}
		mustRun(t, ledger, warehouse.CreateInbound{GetInbound: id, Warehouse: "sz", Lines: []warehouse.PurchaseLine{
			{Line: warehouse.Line{SKU: "MUG", Quantity: 2}, UnitCost: warehouse.Money(fmt.Sprint(n))},
		}})
		mustRun(t, ledger, warehouse.Receive{GetInbound: id})
	}
}

func orderOfMugs(id warehouse.ID, units int64) (warehouse.Reserve, warehouse.Ship) {
	order := warehouse.GetReservation{ID: id}
	return warehouse.Reserve{GetReservation: order, Lines: []warehouse.Line{{SKU: "MUG", Quantity: units}}},
		warehouse.Ship{Handling: warehouse.Handling{GetReservation: order}}
}

func TestADeepShelfIsStillFirstInFirstOut(t *testing.T) {
	t.Parallel()
	ledger := newShop(t)
	buyLayers(t, ledger, 400)
	sell := func(id warehouse.ID, units int64, cost int) {
		t.Helper()
		reserve, ship := orderOfMugs(id, units)
		mustRun(t, ledger, reserve)
		mustRun(t, ledger, ship)
		whole, err := warehousetest.Ask(ledger, warehouse.GetOrderCost{ID: id})
		require.NoError(t, err)
		require.Equal(t, fmt.Sprint(cost), whole.Goods.String())
		requireBooksBalanced(t, ledger)
	}
	bothMugsOf := func(first, last int) int { return (first + last) * (last - first + 1) }
	middle := warehouse.GetInbound{ID: "p200"}
	mustRun(t, ledger, warehouse.AddCost{GetCost: warehouse.GetCost{ID: "F"}, CostTerms: warehouse.CostTerms{Kind: warehouse.Freight, Inbound: middle.ID, Amount: "14"}})
	mustRun(t, ledger, warehouse.SendBack{GetInbound: middle, Lines: []warehouse.ReceiptLine{{SKU: "MUG", Quantity: 1}}})

	sell("o1", 2*170, bothMugsOf(1, 170))
	mustRun(t, ledger, warehouse.Return{GetReservation: warehouse.GetReservation{ID: "o1"}, Lines: []warehouse.ReceiptLine{{SKU: "MUG", Quantity: 2 * 170}}})
	sell("o2", 2*210-1, bothMugsOf(1, 210)-200+7)
	mustRun(t, ledger, warehouse.Revalue{SKU: "MUG", UnitCost: "3"})
	sell("o3", 2*190, 3*2*190)
	require.Empty(t, warehousetest.All[warehouse.LayerPage](ledger))
}

// watchedLedger counts the rows that are read, by table.
type watchedLedger struct {
	*warehousetest.Ledger
	reads map[string]int
}

func (l watchedLedger) Row(address warehouse.Address) warehouse.Row {
	l.reads[address.Table.Name]++
	return l.Ledger.Row(address)
}

func readsOf[A any](t *testing.T, ledger *warehousetest.Ledger, command warehouse.Command[A]) map[string]int {
	watched := watchedLedger{ledger, map[string]int{}}
	tx := warehouse.Begin(watched, ledger.Head, ledger.Now)
	_, err := warehouse.Run(tx, warehouse.Envelope{}, command)
	require.NoError(t, err)
	ledger.Commit(tx)
	return watched.reads
}

func TestReservingTouchesNoLayersAndShippingOnlyTheOldest(t *testing.T) {
	t.Parallel()
	ledger := newShop(t)
	buyLayers(t, ledger, 1000)
	reserve, ship := orderOfMugs("o1", 1)
	require.NotContains(t, readsOf(t, ledger, reserve), "holdings")
	reads := readsOf(t, ledger, ship)
	require.Contains(t, reads, "holdings")
	require.NotContains(t, reads, "layer_pages")
	layers := ledger.Rows[warehouse.Holding{Place: mugInShenzhen}.Address()].(warehouse.Holding).Layers
	require.LessOrEqual(t, len(layers.Shelf)+len(layers.Newest), 150)
}
