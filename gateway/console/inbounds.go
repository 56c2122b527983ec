package console

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// maxPrefilledLines is the most lines that a form lists.
const maxPrefilledLines = 500

func inboundsPage(v *visit) page {
	found := get(v, v.inbounds().ListInbounds, &pb.ListInboundsRequest{
		State: chosen[pb.Inbound_State](v, "state", pb.Inbound_State_value), Sku: v.query("sku"), Warehouse: v.query("warehouse"),
		SupplierOrder: v.query("search"), PageSize: pageSize, PageToken: v.query("page"),
	})
	inbounds := found.GetInbounds()
	if id := v.query("search"); id != "" && v.query("page") == "" {
		if inbound := get(v, v.inbounds().GetInbound, &pb.GetInboundRequest{Id: id}); inbound != nil && inbound.GetSupplierOrder() != id {
			inbounds = slices.Insert(inbounds, 0, inbound)
		}
	}
	v.unknownIsEmpty()
	warehouses := v.warehouses()
	t := tableOf(inbounds, "No inbounds here.", []phrase{"Inbound", "State", "Route", "Lines", "Arrived", "Expected"}, func(i *pb.Inbound) []cell {
		return []cell{link("inbound", i.GetId()), badge(i.GetState()), v.route(i), summary(v, i.GetLines(), describeLine), arrived(i), v.arrival(i)}
	})
	return page{
		Section: "inbounds", Title: v.say("Inbounds"), Tabs: v.stateTabs(pb.Inbound_OPEN), Blocks: []block{{Table: v.paged(t, found.GetNextPageToken())}},
		Filters: []field{v.search("search", "Inbound or supplier's order"), v.search("sku", "SKU"), v.warehouseFilter(warehouses), v.keep("state")},
		Actions: []form{{Label: "New inbound", Submit: "Save", Call: pb.InboundService_CreateInbound_FullMethodName, Primary: true, Next: address("inbound") + "?id=", Fields: []field{
			input("id", "Number", v.newNumber("IN")).required().half(), moment("arrival_time", "Expected"),
			warehouseChoice("from_warehouse", "From", "", warehouses).or("A purchase"), warehouseChoice("warehouse", "To", "", warehouses).required(),
			rows("Lines", nil, func(*pb.PurchaseLine) []field {
				return []field{input("lines.sku", "SKU", ""), count("lines.quantity", "Quantity", 0), decimal("lines.unit_cost", "Unit cost", "")}
			}),
			v.currency(), rate, input("supplier_order", "Supplier's order", ""),
		}}},
	}
}

func (v *visit) route(i *pb.Inbound) cell {
	return cell{Text: cmp.Or(i.GetFromWarehouse(), v.say("Purchase")) + " → " + i.GetWarehouse(), Unwrap: true}
}

func (v *visit) arrival(i *pb.Inbound) cell {
	c := v.when(i.GetArrivalTime())
	if i.GetState() == pb.Inbound_OPEN && i.GetArrivalTime() != nil && i.GetArrivalTime().AsTime().Before(time.Now()) {
		c.Marks = []cell{mark("Late", warning)}
	}
	return c
}

func arrived(i *pb.Inbound) cell {
	var came, sent int64
	for _, l := range i.GetLines() {
		came, sent = came+int64(l.GetReceived())+int64(l.GetDamaged()), sent+int64(l.GetQuantity())
	}
	return share(came, sent)
}

func inboundPage(v *visit) page {
	i := get(v, v.inbounds().GetInbound, &pb.GetInboundRequest{Id: v.query("id")})
	cost := getIfAllowed(v, v.costs().GetInboundCost, &pb.GetInboundCostRequest{Id: i.GetId()})
	details := []fact{
		{"Route", v.route(i)}, {"Arrived", arrived(i)}, {"Expected", v.arrival(i)}, {"Supplier's order", text(i.GetSupplierOrder())},
		{"Currency", text(i.GetCurrency())}, {"Exchange rate", text(i.GetRate())}, {"Created", v.when(i.GetCreateTime())},
	}
	lines := tableOf(i.GetLines(), "", []phrase{"SKU", "Quantity", "Received", "Damaged", "Unit cost"}, func(l *pb.InboundLine) []cell {
		return []cell{link("sku", l.GetSku()), number(l.GetQuantity()), number(l.GetReceived()), number(l.GetDamaged()), money(l.GetUnitCost())}
	})
	if cost == nil {
		lines.without("Unit cost")
	}
	return page{
		Section: "inbounds", Title: i.GetId(), Badges: []cell{badge(i.GetState())}, Actions: inboundForms(i),
		Blocks: slices.Concat(v.detailsAndCost(details, cost, "inbound", i.GetId()), []block{{Title: "Lines", Table: lines}}, v.timeline("inbound", i.GetId())),
	}
}

func inboundForms(i *pb.Inbound) (forms []form) {
	with := func(fields ...field) []field {
		return append(fields, hidden("id", i.GetId()), hidden("version", strconv.FormatInt(i.GetVersion(), 10)))
	}
	if i.GetFromWarehouse() == "" && arrived(i).Meter.Value > 0 {
		forms = append(forms, form{
			Label: "Send back", Subject: i.GetId(), Call: pb.CostService_SendBack_FullMethodName, Fields: with(receiptRows(nil), input("reason", "Reason", "")),
		})
	}
	if i.GetState() != pb.Inbound_OPEN {
		return forms
	}
	var owed []*pb.ReceiptLine
	for _, l := range i.GetLines() {
		if units := l.GetQuantity() - l.GetReceived() - l.GetDamaged(); units > 0 && len(i.GetLines()) <= maxPrefilledLines {
			owed = append(owed, &pb.ReceiptLine{Sku: l.GetSku(), Quantity: units})
		}
	}
	closing := form{Label: "Close", Subject: i.GetId(), Note: "What is still owed is given up.", Call: pb.InboundService_CloseInbound_FullMethodName, Danger: true, Fields: with()}
	if i.GetFromWarehouse() != "" {
		closing.Fields = with(checkbox("return_to_source", "It is available at its source again", false))
	}
	return append(forms, closing, form{
		Label: "Receive", Subject: i.GetId(), Call: pb.InboundService_ReceiveInbound_FullMethodName, For: scanners, Primary: true,
		Fields: with(receiptRows(owed).hint("Remove the lines that have not arrived. With no lines at all, everything owed is received."), checkbox("allow_excess", "Accept more than is owed", false)),
	})
}
