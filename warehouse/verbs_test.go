package warehouse_test

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() {
	command("warehouse", warehouse.PutWarehouse{}, ok)
	command("delete-warehouse", warehouse.DeleteWarehouse{}, ok)
	command("channel", warehouse.PutChannel{}, ok)
	command("delete-channel", warehouse.DeleteChannel{}, ok)
	command("sku", warehouse.PutSKU{}, ok)
	command("delete-sku", warehouse.DeleteSKU{}, ok)

	query("stock", warehouse.GetStock{}, tellStock)
	command("level", warehouse.PutLevel{}, tellLevel)
	command("adjust", warehouse.Adjust{}, tellLevel)
	command("freeze", warehouse.Freeze{}, tellLevel)
	command("move", warehouse.Move{}, tellLevel)

	query("order", warehouse.GetReservation{}, tellReservation)
	command("reserve", warehouse.Reserve{}, tellReservation)
	command("commit", warehouse.Commit{}, tellReservation)
	command("release", warehouse.Release{}, tellReservation)
	command("pick", warehouse.Pick{}, tellReservation)
	command("unpick", warehouse.Unpick{}, tellReservation)
	command("ship", warehouse.Ship{}, tellReservation)
	command("return", warehouse.Return{}, tellReservation)
	command("amend", warehouse.Amend{}, tellReservation)
	command("extend", warehouse.Extend{}, tellReservation)
	command("expire", warehouse.Expire{}, func(held int) string { return fmt.Sprintf("%d still held", held) })

	command("inbound", warehouse.CreateInbound{}, tellInbound)
	command("receive", warehouse.Receive{}, tellInbound)
	command("close", warehouse.CloseInbound{}, tellInbound)
}

func tellLevel(l warehouse.LevelStock) string {
	return fmt.Sprintf("%s@%s holds %s", l.SKU, l.Warehouse, cmp.Or(figures(
		"in_transit", l.InTransit, "available", l.Available, "reserved", l.Reserved, "committed", l.Committed, "picking", l.Picking,
		"damaged", l.Damaged, "shortfall", l.Shortfall(), "sellable", l.Sellable, "stale", l.Stale,
	), "nothing"))
}

func tellStock(s warehouse.Stock) string {
	var arrival string
	if s.NextArrival != 0 {
		arrival = s.NextArrival.Time().Format("Jan 2")
	}
	told := []string{strings.TrimSpace(fmt.Sprintf("%s: %d sellable %s", s.SKU, s.Sellable, figures("in_transit", s.InTransit, "next_arrival", arrival)))}
	for _, level := range s.Levels {
		told = append(told, "  "+tellLevel(level))
	}
	return strings.Join(told, "\n")
}

func tellReservation(r warehouse.Reservation) string {
	var told []string
	for _, a := range r.Allocations {
		told = append(told, fmt.Sprintf("%s@%s %s", a.SKU, a.Warehouse, figures(
			"reserved", a.Reserved, "committed", a.Committed, "picking", a.Picking, "shipped", a.Shipped,
			"released", a.Released, "expired", a.Expired, "returned", a.Returned,
		)))
	}
	return fmt.Sprintf("%s is %s: %s", r.ID, r.State, strings.Join(told, "; "))
}

func tellInbound(i warehouse.Inbound) string {
	var told []string
	for _, line := range i.Lines {
		told = append(told, fmt.Sprintf("%s %s", line.SKU, figures("quantity", line.Quantity, "received", line.Received, "damaged", line.Damaged, "unit_cost", line.UnitCost)))
	}
	return fmt.Sprintf("%s is %s at version %d: %s", i.ID, i.State, i.Version, strings.Join(told, "; "))
}
