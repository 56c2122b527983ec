package console

import (
	"slices"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// exclusiveSales explains why less of a SKU is sellable than its warehouses hold, if that is so.
func (v *visit) exclusiveSales(stock *pb.Stock) []block {
	found := getIfAllowed(v, v.sales().ListSales, &pb.ListSalesRequest{Sku: stock.GetSku(), HideEnded: true, PageSize: 1000})
	sales := slices.DeleteFunc(found.GetSales(), func(s *pb.Sale) bool { return !s.GetExclusive() || s.GetRemaining() == 0 })
	if len(sales) == 0 && stock.GetSetAside() == 0 {
		return nil
	}
	b := block{Title: "Exclusive flash sales", Note: v.say("Until it closes, an exclusive sale of this SKU, or of a bundle that contains it, keeps what remains from ordinary orders.")}
	if found != nil {
		b.More = cell{Label: "See all", Link: address("sales")}
	}
	if len(sales) > 0 {
		b.Table = tableOf(sales, "", []phrase{"Flash sale", "State", "Remaining", "Closes"}, func(s *pb.Sale) []cell {
			return []cell{link("sale", s.GetId()), saleState(s), number(s.GetRemaining()), v.when(s.GetEndTime())}
		})
	}
	return []block{b}
}
