package console

import (
	"slices"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func ordersPage(v *visit) page {
	var orders []*pb.Reservation
	found := get(v, v.orders().ListReservations, &pb.ListReservationsRequest{
		State: chosen[pb.Reservation_State](v, "state", pb.Reservation_State_value), Sku: v.query("sku"), Buyer: v.query("search"), Sale: v.query("sale"),
		PageSize: pageSize, PageToken: v.query("page"),
	})
	if id := v.query("search"); id != "" && v.query("page") == "" {
		if order := get(v, v.orders().GetReservation, &pb.GetReservationRequest{Id: id}); order != nil && order.GetBuyer() != id {
			orders = append(orders, order)
		}
	}
	v.unknownIsEmpty()
	return page{
		Section: "orders", Title: v.say("Orders"), Tabs: v.stateTabs(pb.Reservation_HELD),
		Filters: []field{v.search("search", "Order or buyer"), v.search("sku", "SKU"), v.keep("state"), v.keep("sale")},
		Actions: []form{{
			Label: "New order", Submit: "Reserve the stock", Call: pb.ReservationService_CreateReservation_FullMethodName, For: storefronts, Primary: true, Next: address("order") + "?id=",
			Fields: []field{
				input("id", "Number", v.newNumber("SO")).required().half(), input("buyer", "Buyer", "").half(), lineRows("lines", "Lines", nil),
				warehouseChoice("warehouse", "Warehouse", "", v.warehouses()).or("Any"), decimal("amount", "Amount", ""), checkbox("commit", "Already paid", false),
			},
		}},
		Blocks: []block{{Table: v.paged(v.ordersTable(append(orders, found.GetReservations()...)), found.GetNextPageToken())}},
	}
}

func (v *visit) ordersTable(orders []*pb.Reservation) *table {
	return tableOf(orders, "No orders here.", []phrase{"Order", "State", "Lines", "Buyer", "Channel", "Amount", "Created"}, func(r *pb.Reservation) []cell {
		return []cell{
			link("order", r.GetId()), badge(r.GetState()), summary(v, r.GetLines(), describeLine), text(r.GetBuyer()), text(r.GetChannel()),
			money(r.GetAmount()), v.when(r.GetCreateTime()),
		}
	})
}

func orderPage(v *visit) page {
	r := get(v, v.orders().GetReservation, &pb.GetReservationRequest{Id: v.query("id")})
	cost := getIfAllowed(v, v.costs().GetReservationCost, &pb.GetReservationCostRequest{Id: r.GetId()})
	details := []fact{
		{"Lines", summary(v, r.GetLines(), describeLine)}, {"Buyer", text(r.GetBuyer())}, {"Channel", text(r.GetChannel())},
		{"Country", text(r.GetCountry())}, {"Flash sale", link("sale", r.GetSale())}, {"Amount", money(r.GetAmount())}, {"Created", v.when(r.GetCreateTime())},
	}
	if r.GetState() == pb.Reservation_HELD {
		details = append(details, fact{"Held until", v.when(r.GetExpireTime())})
	}
	labels := []phrase{"SKU", "Warehouse", "Reserved", "Committed", "Picking", "Shipped", "Released", "Returned"}
	return page{
		Section: "orders", Title: r.GetId(), Badges: []cell{badge(r.GetState())}, Actions: orderForms(r, v.warehouses()),
		Blocks: slices.Concat(v.detailsAndCost(details, cost, "reservation", r.GetId()), []block{{
			Title: "Allocations", Table: tableOf(r.GetAllocations(), "", labels, func(a *pb.Allocation) []cell {
				return []cell{
					link("sku", a.GetSku()), text(a.GetWarehouse()).over(a.GetSupplierOrder()), number(a.GetReserved()), number(a.GetCommitted()),
					number(a.GetPicking()), number(a.GetShipped()), number(a.GetReleased()), number(a.GetReturned()),
				}
			}),
		}}, v.timeline("order", r.GetId())),
	}
}

// orderForms offers the steps for which the order has units.
func orderForms(r *pb.Reservation, warehouses []*pb.Warehouse) (forms []form) {
	var waiting, picking, returnable bool
	for _, a := range r.GetAllocations() {
		waiting, picking = waiting || a.GetReserved() > 0 || a.GetCommitted() > 0, picking || a.GetPicking() > 0
		returnable = returnable || a.GetShipped() > a.GetReturned()
	}
	offer := func(when bool, label phrase, call string, offered roles, fields ...field) {
		if when {
			forms = append(forms, form{
				Label: label, Subject: r.GetId(), Call: call, For: offered, Fields: append(fields, hidden("id", r.GetId())),
				Edits: call == pb.ReservationService_AmendReservation_FullMethodName,
			})
		}
	}
	const all phrase = "Leave the lines empty for the whole order."
	held, lines := r.GetState() == pb.Reservation_HELD, lineRows("lines", "Lines", nil).hint(all)
	place := warehouseChoice("warehouse", "Warehouse", "", warehouses).or("As allocated")
	ordered := each(r.GetLines(), func(l *pb.OrderLine) *pb.Line { return &pb.Line{Sku: l.GetSku(), Quantity: l.GetQuantity()} })
	offer(waiting, "Release", pb.ReservationService_ReleaseReservation_FullMethodName, storefronts, lines)
	offer((waiting || picking) && len(ordered) <= maxPrefilledLines, "Amend", pb.ReservationService_AmendReservation_FullMethodName, storefronts,
		lineRows("lines", "Lines", ordered), decimal("amount", "Amount", r.GetAmount()))
	offer(held, "Extend", pb.ReservationService_ExtendReservation_FullMethodName, storefronts, minutes("ttl", "Minutes from now", nil).required())
	offer(returnable, "Return", pb.ReservationService_ReturnReservation_FullMethodName, scanners, receiptRows(nil).hint(all), place)
	offer(picking, "Unpick", pb.ReservationService_UnpickReservation_FullMethodName, scanners, lines, checkbox("missing", "The units are missing", false))
	offer(waiting, "Pick", pb.ReservationService_PickReservation_FullMethodName, scanners, lines, place, input("supplier_order", "Supplier's order", "").half())
	offer(waiting || picking, "Ship", pb.ReservationService_ShipReservation_FullMethodName, scanners, lines, place)
	offer(held || r.GetState() == pb.Reservation_EXPIRED, "Mark as paid", pb.ReservationService_CommitReservation_FullMethodName, storefronts)
	if waiting || picking {
		forms[len(forms)-1].Primary = true
	}
	return forms
}
