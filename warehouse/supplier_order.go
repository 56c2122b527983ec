package warehouse

import (
	"cmp"
	"fmt"
	"slices"
)

// One order at a supplier may cover many of ours.
const maxLinks = 1000

var supplierOrders = &Table{Name: "supplier_orders"}

// SupplierOrder finds our documents by the number under which a supplier knows them.
type SupplierOrder struct {
	ID    ID     `json:"id"`
	Links []Link `json:"links"`
}

// Link is an inbound, or the part of a reservation that one warehouse has picked.
type Link struct {
	Inbound     ID   `json:"inbound,omitempty"`
	Reservation ID   `json:"reservation,omitempty"`
	Warehouse   Name `json:"warehouse"`
}

// Address implements Row.
func (s SupplierOrder) Address() Address { return Address{supplierOrders, s.ID.Key()} }

func (tx *Tx) linkSupplierOrder(id ID, link Link) error {
	known, _ := get(tx, SupplierOrder{ID: id.trimmed()})
	if slices.Contains(known.Links, link) {
		return nil
	}
	if len(known.Links) >= maxLinks {
		return Refuse(TooLarge, "supplier_order %q already covers %d documents, which is the limit: use another", known.ID, maxLinks)
	}
	known.Links = append(slices.Clip(known.Links), link)
	tx.put(known)
	return nil
}

// OrderStep is what has happened to an order that was placed with a supplier.
type OrderStep string

// The steps that move stock.
const (
	StepShipped   OrderStep = "SHIPPED"
	StepSucceeded OrderStep = "SUCCEEDED"
	// StepCancelled was closed by us or the platform, and StepDeclined by the supplier.
	StepCancelled OrderStep = "CANCELLED"
	StepDeclined  OrderStep = "DECLINED"
)

// OrderNews is a step of a whole order at a supplier. It names no lines.
type OrderNews struct {
	ID   ID
	Step OrderStep
	Time Time
}

func (n OrderNews) closes() bool { return n.Step == StepCancelled || n.Step == StepDeclined }

func (n OrderNews) apply(tx *Tx, result *outcome) error {
	known, found := get(tx, SupplierOrder{ID: n.ID})
	if !found {
		result.unmatched = append(result.unmatched, fmt.Sprintf("no inbound or picked reservation has the supplier_order %.128q", n.ID))
	}
	for _, link := range known.Links {
		part := func() error { return n.onReservation(tx, link) }
		if link.Inbound != "" {
			part = func() error { return n.onInbound(tx, GetInbound{link.Inbound}) }
		}
		if err := result.try(tx, link.Warehouse, part); err != nil {
			return err
		}
	}
	return nil
}

func (n OrderNews) onInbound(tx *Tx, which GetInbound) error {
	inbound, err := which.Answer(tx)
	if err != nil || inbound.State != InboundOpen {
		return err
	}
	if n.closes() {
		return CloseInbound{GetInbound: which, OccurTime: n.Time}.Decide(tx)
	}
	// In our own warehouses, the scanners say what has arrived.
	if home, _ := get(tx, Warehouse{ID: inbound.Warehouse}); n.Step != StepSucceeded || home.Kind == SelfRun {
		return nil
	}
	// An order succeeds some time after its goods arrive. A report since then has surely counted them, so they are
	// received with the date. An earlier one may have, so the rest are received without, and set against what it found.
	dated := Receive{GetInbound: which, OccurTime: n.Time}
	for _, line := range inbound.Lines {
		if line.Owed() > 0 && tx.level(Place{line.SKU, inbound.Warehouse}).hasCounted(n.Time) {
			dated.Lines = append(dated.Lines, ReceiptLine{SKU: line.SKU, Quantity: line.Owed()})
		}
	}
	if len(dated.Lines) > 0 {
		err = dated.Decide(tx)
	}
	return cmp.Or(err, Receive{GetInbound: which}.Decide(tx))
}

// onReservation moves the units that are being picked under this order, and no others.
func (n OrderNews) onReservation(tx *Tx, link Link) error {
	handling := Handling{GetReservation: GetReservation{link.Reservation}, Warehouse: link.Warehouse, OccurTime: n.Time}
	err := handling.change(tx, func(o *order) error {
		for i, allocation := range o.Allocations {
			if allocation.Warehouse != link.Warehouse {
				continue
			}
			if units := o.Allocations[i].unconsign(n.ID.trimmed()); units > 0 {
				handling.Lines = append(handling.Lines, Line{allocation.SKU, units})
			}
		}
		return nil
	})
	switch {
	case len(handling.Lines) == 0:
		return err
	case n.closes():
		return Unpick{Handling: handling, Missing: n.Step == StepDeclined}.Decide(tx)
	}
	// An order that has succeeded was shipped, even if that message was lost.
	return Ship{handling}.Decide(tx)
}
