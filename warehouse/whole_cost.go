package warehouse

import (
	"slices"

	"github.com/shopspring/decimal"
)

// WholeCost is all that some units have cost by now.
type WholeCost struct {
	Sources []CostSource
	// Charges were added to the order itself.
	Charges []OrderCharge
	// Goods is the sources and the order's price changes, and Delivery its other charges.
	Goods, Delivery decimal.Decimal
	Uncosted        int64
}

// CostSource is units that came the same way. Its value is its Price and its Charges.
type CostSource struct {
	Place
	Amount
	Purchase  ID
	Transfers []ID
	// Price takes in any revaluation.
	Price     Money
	Charges   []InboundCharge
	Estimated bool
}

// InboundCharge is the share that some units have of a later cost on an inbound.
type InboundCharge struct {
	Inbound ID
	Charge
}

func (w *WholeCost) add(tx *Tx, place Place, layer Layer) {
	layer = tx.current(place.SKU, layer)
	source := CostSource{Place: place, Amount: Amount{layer.Units, layer.value()}, Estimated: layer.Estimated}
	price := source.Value
	for _, leg := range layer.Legs {
		lot := tx.lot(leg.Inbound, place.SKU)
		if lot.Purchase {
			source.Purchase = lot.Inbound
		} else {
			source.Transfers = append(source.Transfers, lot.Inbound)
		}
		// A charge's share is what it added to these very units, so the shares add up to their value exactly.
		share := lot.shareWith(nil)
		for _, charge := range lot.Charges {
			before := share.of(leg.First, layer.Units)
			share.Cost = plus(share.Cost, charge.Value)
			charge.Value = minus(share.of(leg.First, layer.Units), before)
			source.Charges, price = append(source.Charges, InboundCharge{lot.Inbound, charge}), minus(price, charge.Value)
		}
	}
	if layer.uncosted() {
		w.Uncosted += layer.Units
	} else {
		source.Price = MoneyOf(price)
	}
	w.Sources, w.Goods = append(w.Sources, source), plus(w.Goods, source.Value)
}

// GetOrderCost is the query for the whole cost of what an order has shipped, less what came back.
type GetOrderCost struct{ ID ID }

// Answer implements Query.
func (q GetOrderCost) Answer(tx *Tx) (whole WholeCost, err error) {
	reservation, err := GetReservation(q).find(tx)
	if err != nil {
		return whole, err
	}
	order, _ := get(tx, OrderCost{Reservation: reservation.ID})
	for _, part := range order.Parts {
		if !part.Returned {
			whole.add(tx, part.Place, part.Layer)
		}
	}
	whole.Charges = order.Charges
	for _, charge := range order.Charges {
		if charge.changesPrice() {
			whole.Goods = plus(whole.Goods, charge.Value)
		} else {
			whole.Delivery = plus(whole.Delivery, charge.Value)
		}
	}
	return whole, nil
}

// GetMovementCost is the query for the whole cost of a movement's units. A movement that took no layers, such as a
// reservation's, has only the unit cost that it recorded.
type GetMovementCost struct{ Movement Movement }

// Answer implements Query.
func (q GetMovementCost) Answer(tx *Tx) (whole WholeCost, err error) {
	m := q.Movement
	var layers []Layer
	if m.Cause == CauseShip {
		order, _ := get(tx, OrderCost{Reservation: m.Reference})
		for _, part := range order.Parts {
			if part.Sequence == m.Sequence {
				layers = append(layers, part.Layer)
			}
		}
	} else {
		voucher, _ := get(tx, Voucher{CreateTime: m.CreateTime})
		if i := slices.IndexFunc(voucher.Entries, func(entry BookEntry) bool { return entry.Sequence == m.Sequence }); i >= 0 {
			layers = voucher.Entries[i].Layers
		}
	}
	// Cancelled units have left their lot, so no later cost reaches them.
	if layers == nil || m.Cause == CauseClose && tx.lot(m.Reference, m.SKU).Purchase {
		layers = []Layer{{Units: m.Quantity, UnitCost: m.UnitCost, Estimated: !tx.isBooked(&m)}}
	}
	if m.To == InTransit {
		if lot := tx.lot(m.Reference, m.SKU); lot.Purchase {
			layers = []Layer{{Units: min(m.Quantity, lot.Units), Legs: []Leg{lot.leg(0)}}}
		}
	}
	for _, layer := range layers {
		whole.add(tx, m.Place, layer)
	}
	return whole, nil
}

// GetInboundCost is the query for what an inbound adds to the value of its units: a purchase's price, and later costs.
type GetInboundCost struct{ ID ID }

// Answer implements Query.
func (q GetInboundCost) Answer(tx *Tx) (whole WholeCost, err error) {
	inbound, err := GetInbound(q).Answer(tx)
	for _, line := range inbound.Lines {
		if lot := tx.lot(inbound.ID, line.SKU); lot.Units > 0 {
			layer := Layer{Units: lot.Units, Legs: []Leg{lot.leg(0)}}
			if !lot.Purchase {
				layer.UnitCost = MoneyOf(decimal.Zero)
			}
			whole.add(tx, Place{line.SKU, inbound.Warehouse}, layer)
		}
	}
	return whole, err
}
