package warehouse_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() {
	command("recount", warehouse.Recount{}, ok)
	command("send-back", warehouse.SendBack{}, ok)
	command("revalue", warehouse.Revalue{}, ok)
	command("cost", warehouse.AddCost{}, func(booked warehouse.BookedCost) string {
		var told []string
		for _, entry := range booked.Voucher.Entries {
			told = append(told, tellFigures(entry.Place, warehouse.Figures{}.With(entry)))
		}
		return strings.Join(told, "\n")
	})
	query("order-cost", warehouse.GetOrderCost{}, tellWholeCost)
	query("inbound-cost", warehouse.GetInboundCost{}, tellWholeCost)
	verbs["books"] = func(t *testing.T, ledger *warehousetest.Ledger, step *datadriven.TestData) (string, error) {
		var only struct{ SKU warehouse.Name }
		fill(t, ledger, step, &only)
		requireBooksBalanced(t, ledger)
		var told []string
		for _, holding := range warehousetest.All[warehouse.Holding](ledger) {
			if holding.SKU == only.SKU {
				told = append(told, tellFigures(holding.Place, holding.Figures))
			}
		}
		slices.Sort(told)
		return strings.Join(told, "\n"), nil
	}
}

func tellFigures(place warehouse.Place, f warehouse.Figures) string {
	tell := func(amount warehouse.Amount) string {
		switch {
		case amount.IsZero():
			return ""
		case amount.Quantity == 0:
			return string(warehouse.MoneyOf(amount.Value))
		}
		return fmt.Sprintf("%s[%d]", warehouse.MoneyOf(amount.Value), amount.Quantity)
	}
	return fmt.Sprintf("%s@%s %s", place.SKU, place.Warehouse, cmp.Or(figures(
		"opening", tell(f.Opening.Held), "purchased", tell(f.Purchased), "sold", tell(f.Sold), "adjusted", tell(f.Adjusted),
		"transferred", tell(f.Transferred), "held", tell(f.Closing.Held), "in_transit", tell(f.Closing.InTransit),
		"delivery", tell(warehouse.Amount{Value: f.Delivery}), "uncosted", f.Closing.Uncosted, "uncosted_sold", f.UncostedSold,
	), "nothing"))
}

func tellWholeCost(whole warehouse.WholeCost) string {
	var told []string
	for _, source := range whole.Sources {
		line := fmt.Sprintf("%d %s@%s %s", source.Quantity, source.SKU, source.Warehouse,
			figures("purchase", source.Purchase, "transfers", source.Transfers, "estimated", source.Estimated, "price", source.Price))
		for _, charge := range source.Charges {
			line += fmt.Sprintf(" %s=%s", charge.Cost, warehouse.MoneyOf(charge.Value))
		}
		told = append(told, line)
	}
	return strings.Join(append(told, figures("goods", warehouse.MoneyOf(whole.Goods), "delivery", warehouse.MoneyOf(whole.Delivery), "uncosted", whole.Uncosted)), "\n")
}
