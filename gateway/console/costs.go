package console

import (
	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

var rate = decimal("rate", "Exchange rate", "").hint("Only for a foreign currency.")

func (v *visit) currency() field {
	f := input("currency", "Currency", "").half()
	f.Example = v.shop.GetCurrency()
	return f
}

// inBooks adds the currency of the books to money.
func (v *visit) inBooks(c cell) cell {
	if c.Text != "" {
		c.Text += " " + v.shop.GetCurrency()
	}
	return c
}

// detailsAndCost heads the page of an order or inbound. kind is the field by which a cost names it.
func (v *visit) detailsAndCost(details []fact, cost *pb.WholeCost, kind, id string) []block {
	if cost == nil {
		return []block{{Title: "Details", Facts: facts(details...)}}
	}
	request := &pb.ListCostsRequest{Inbound: id, PageSize: recentRows}
	if kind == "reservation" {
		request.Inbound, request.Reservation = "", id
	}
	goods := fact{"Goods", money(cost.GetGoodsValue())}
	if kind == "reservation" {
		goods.Label = "Goods shipped"
	}
	// A purchase's details may name another currency.
	figures := []fact{goods, {"Delivery", money(cost.GetDeliveryCost())}, {"Total", v.inBooks(money(cost.GetTotalCost()))}}
	if units := cost.GetUncostedQuantity(); units > 0 {
		figures = append(figures, fact{"Units without a cost", number(units).toned(warning, true)})
	}
	for _, added := range get(v, v.costs().ListCosts, request).GetCosts() {
		figures = append(figures, fact{word(added.GetKind()).Label, money(added.GetValue()).over(added.GetId())})
	}
	add := form{Label: "Add a cost", Subject: id, Submit: "Save", Call: pb.CostService_CreateCost_FullMethodName, Fields: []field{
		hidden(kind, id), input("id", "Invoice number", "").required().half(), choice("kind", "Kind", "", optionsOf(pb.Cost_FREIGHT)...),
		decimal("amount", "Amount", "").required().hint("Negative for a credit."), choice("spread", "Shared", "", optionsOf(pb.Cost_BY_VALUE)...), v.currency(), rate,
	}}
	return []block{{Title: "Details", Width: "half", Facts: facts(details...)}, {Title: "Cost", Width: "half", More: v.buttons(add), Facts: facts(figures...)}}
}
