package console

import (
	"cmp"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func salesPage(v *visit) page {
	found := get(v, v.sales().ListSales, &pb.ListSalesRequest{PageSize: pageSize, PageToken: v.query("page")})
	t := tableOf(found.GetSales(), "No flash sales yet.", []phrase{"Flash sale", "State", "SKU", "Sold", "Opens", "Closes"}, func(s *pb.Sale) []cell {
		name := link("sale", s.GetId())
		if s.GetExclusive() {
			name.Marks = []cell{mark("Exclusive", notice)}
		}
		return []cell{name, saleState(s), link("sku", s.GetSku()), share(s.GetSold(), s.GetQuantity()), v.when(s.GetStartTime()), v.when(s.GetEndTime())}
	})
	p := page{Section: "sales", Title: v.say("Flash sales"), Poll: 2, Actions: []form{v.saleForm(nil)}, Blocks: []block{{Table: v.paged(t, found.GetNextPageToken())}}}
	if barred := get(v, v.sales().ListBarredBuyers, &pb.ListBarredBuyersRequest{}).GetBuyers(); len(barred) > 0 {
		p.Blocks = append(p.Blocks, block{Title: "Barred buyers", Table: tableOf(barred, "", []phrase{"Buyer", "Reason", "Since", ""}, func(b *pb.BarredBuyer) []cell {
			return []cell{text(b.GetBuyer()), text(b.GetReason()), v.when(b.GetCreateTime()).over(b.GetActor()), v.buttons(barForm(b.GetBuyer(), true))}
		})})
	}
	return p
}

func saleState(s *pb.Sale) cell {
	switch now := time.Now(); {
	case s.GetEndTime() != nil && !now.Before(s.GetEndTime().AsTime()):
		return mark("Ended", "")
	case now.Before(s.GetStartTime().AsTime()):
		return mark("Upcoming", notice)
	case s.GetRemaining() == 0:
		return mark("Sold out", warning)
	}
	return mark("On sale", good)
}

func salePage(v *visit) page {
	s := get(v, v.sales().GetSale, &pb.GetSaleRequest{Id: v.query("id")})
	buyers := getIfAllowed(v, v.sales().ListSaleBuyers, &pb.ListSaleBuyersRequest{Id: s.GetId(), PageSize: recentRows})
	p := page{
		Section: "sales", Title: s.GetId(), Watch: watching(s.GetSku()), Poll: 5, Actions: []form{v.saleForm(s)},
		Links: []cell{button("Orders", address("orders", "sale", s.GetId()))},
		Blocks: []block{
			{Figures: []fact{{"Sold", share(s.GetSold(), s.GetQuantity())}, {"Remaining", number(s.GetRemaining())}, {"Per buyer", number(s.GetPerBuyer())}}},
			{Title: "Details", Width: "side", Facts: facts(
				fact{"State", saleState(s)}, fact{"SKU", link("sku", s.GetSku())}, fact{"Opens", v.when(s.GetStartTime())}, fact{"Closes", v.when(s.GetEndTime())},
			)},
		},
	}
	if s.GetExclusive() {
		p.Blocks[1].More, p.Blocks[1].Note = mark("Exclusive", notice), v.say("Until it closes, what remains is kept from ordinary orders.")
	}
	if buyers != nil {
		t := tableOf(buyers.GetBuyers(), "No buyer stands out.", []phrase{"Buyer", "Refused", "Abandoned", "Units", ""}, func(b *pb.SaleBuyer) []cell {
			return []cell{text(b.GetBuyer()), number(b.GetRefused()), number(b.GetAbandoned()), number(b.GetUnits()), v.buttons(barForm(b.GetBuyer(), b.GetBarred()))}
		})
		p.Blocks = append(p.Blocks, block{Title: "Buyers worth a look", Width: "wide", Table: t})
	}
	return p
}

func barForm(buyer string, barred bool) form {
	if barred {
		return form{Label: "Lift the bar", Subject: buyer, Call: pb.SaleService_UnbarBuyer_FullMethodName, Fields: []field{hidden("buyer", buyer)}}
	}
	return form{
		Label: "Bar", Subject: buyer, Note: "Every flash sale will refuse this buyer.", Call: pb.SaleService_BarBuyer_FullMethodName, Danger: true,
		Fields: []field{hidden("buyer", buyer), input("reason", "Reason", "")},
	}
}

// saleForm changes a sale or, given nil, adds one.
func (v *visit) saleForm(s *pb.Sale) form {
	f := form{Label: "Edit", Subject: s.GetId(), Submit: "Save", Call: pb.SaleService_PutSale_FullMethodName, Edits: s != nil, Next: address("sale") + "?id=", Fields: []field{
		hidden("id", s.GetId()), hidden("sku", s.GetSku()), count("quantity", "Quantity", s.GetQuantity()).required(), count("per_buyer", "Per buyer", cmp.Or(s.GetPerBuyer(), 1)),
		v.at(moment("start_time", "Opens"), s.GetStartTime()).required(), v.at(moment("end_time", "Closes"), s.GetEndTime()).required(),
		checkbox("exclusive", "Keep its units from ordinary orders", s.GetExclusive()),
	}}
	if s == nil {
		f.Label, f.Primary, f.Fields[0], f.Fields[1] = "New flash sale", true, input("id", "Code", "").required().half(), input("sku", "SKU", "").required().half()
		f.Fields = append(f.Fields, hidden("new", "true"))
	}
	return f
}
