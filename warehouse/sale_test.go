package warehouse_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() {
	command("sale", warehouse.PutSale{}, tellSale)
	query("show-sale", warehouse.GetSale{}, tellSale)
	command("bar", warehouse.BarBuyer{}, ok)
	command("unbar", warehouse.UnbarBuyer{}, ok)
}

func tellSale(s warehouse.Sale) string {
	return fmt.Sprintf("%s has %d of %d %s left, at %d a buyer", s.ID, s.Remaining(), s.Quantity, s.SKU, s.PerBuyer)
}

func saleOrder(id, buyer warehouse.ID) warehouse.Reserve {
	return warehouse.Reserve{GetReservation: warehouse.GetReservation{ID: id}, Buyer: buyer, Sale: "noon", Lines: []warehouse.Line{{SKU: "MUG", Quantity: 1}}}
}

// shopWithSale has sold one unit of its sale, to ann.
func shopWithSale(t require.TestingT, quantity int64) *warehousetest.Ledger {
	ledger := newShop(t)
	_, err := warehousetest.Run(ledger, warehouse.Envelope{RequestID: "r"}, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "sz", SKU: "MUG"}, Delta: 9})
	require.NoError(t, err)
	_, err = warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.PutSale{
		GetSale:   warehouse.GetSale{ID: "noon"},
		SaleTerms: warehouse.SaleTerms{SKU: "MUG", Quantity: quantity, StartTime: ledger.Now, EndTime: ledger.Now.Add(time.Hour)},
	})
	require.NoError(t, err)
	_, err = warehousetest.Run(ledger, warehouse.Envelope{}, saleOrder("won", "ann"))
	require.NoError(t, err)
	return ledger
}

func TestARefusalWithoutTheLedgerIsTheLedgersOwn(t *testing.T) {
	spoilers := []func(*warehouse.Reserve){
		func(*warehouse.Reserve) {},
		func(o *warehouse.Reserve) { o.ID = " " },
		func(o *warehouse.Reserve) { o.Buyer = "" },
		func(o *warehouse.Reserve) { o.Buyer = " ann " },
		func(o *warehouse.Reserve) { o.Sale = " NOON" },
		func(o *warehouse.Reserve) { o.Sale = "night" },
		func(o *warehouse.Reserve) { o.Amount = "much" },
		func(o *warehouse.Reserve) { o.TTL = -time.Second },
		func(o *warehouse.Reserve) { o.Channel = "app" },
		func(o *warehouse.Reserve) { o.Warehouse = "SZ" },
		func(o *warehouse.Reserve) { o.Country = "China" },
		func(o *warehouse.Reserve) { o.AllowOversell = true },
		func(o *warehouse.Reserve) { o.Lines[0].SKU = "mug" },
		func(o *warehouse.Reserve) { o.Lines[0].SKU = "CUP" },
		func(o *warehouse.Reserve) { o.Lines[0].Quantity = 0 },
		func(o *warehouse.Reserve) { o.Lines[0].Quantity = 2 },
		func(o *warehouse.Reserve) { o.Lines = append(o.Lines, warehouse.Line{SKU: "CUP", Quantity: 1}) },
	}
	refused := 0
	rapid.Check(t, func(t *rapid.T) {
		ledger, order := shopWithSale(t, rapid.Int64Range(1, 2).Draw(t, "quantity")), saleOrder("new", "bo")
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(spoilers)-1), 0, 2).Draw(t, "spoilers") {
			spoilers[i](&order)
		}
		ledger.Now = ledger.Now.Add(rapid.SampledFrom([]time.Duration{0, time.Minute, 2 * time.Hour}).Draw(t, "wait"))
		if _, early := warehousetest.Ask(ledger, warehouse.CheckCaps{Contest: warehouse.Contest{Order: &order}}); early != nil {
			refused++
			_, decided := warehousetest.Run(ledger, warehouse.Envelope{}, order)
			require.Equal(t, decided, early)
		}
	})
	require.Positive(t, refused)
}

func TestNobodyWinsAReopenedSaleBeforeOutwaitingIt(t *testing.T) {
	ledger := shopWithSale(t, 1)
	enter := func(order warehouse.Reserve, outwaited int64) error {
		_, err := warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.EnterSale{Reserve: order, Outwaited: outwaited})
		return err
	}
	_, err := warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.Release{GetReservation: warehouse.GetReservation{ID: "won"}})
	require.NoError(t, err)

	require.Equal(t, warehouse.ReopenedError{Reopenings: 1}, enter(saleOrder("next", "bo"), 0))
	require.NoError(t, enter(saleOrder("next", "bo"), 1))
	require.NoError(t, enter(saleOrder("next", "bo"), 0), "a repeat never waits")
	require.Equal(t, warehouse.SoldOut, warehouse.ReasonOf(enter(saleOrder("late", "cy"), 0)), "nor does a loser")
}
