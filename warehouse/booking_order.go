package warehouse

import "slices"

var orderCosts = &Table{Name: "order_costs"}

// OrderCost is the layers that an order has shipped, and the costs that were added to it.
// Its layers are never updated for a later cost: their lots say what they are worth by now.
type OrderCost struct {
	Reservation ID            `json:"id"`
	Parts       []OrderPart   `json:"parts"`
	Charges     []OrderCharge `json:"charges"`
}

// Address implements Row.
func (o OrderCost) Address() Address { return Address{orderCosts, o.Reservation.Key()} }

// OrderPart is one layer of the shipment that has this Sequence.
type OrderPart struct {
	Place
	Sequence int64 `json:"sequence"`
	Layer    Layer `json:"layer"`
	Returned bool  `json:"returned,omitempty"`
}

// OrderCharge is the part of a later cost that fell on one allocation.
type OrderCharge struct {
	Place
	Charge
}

// orderBooks is an OrderCost while a command works on it.
type orderBooks struct {
	OrderCost
	// bySKU holds positions in Parts, so that the return of a long order is not quadratic.
	bySKU map[Name][]int
}

func (b *bookkeeper) order(id ID) *orderBooks {
	if open := b.orders[id]; open != nil {
		return open
	}
	stored, _ := get(b.tx, OrderCost{Reservation: id})
	order := &orderBooks{OrderCost: stored}
	order.Parts, order.Charges = slices.Clone(stored.Parts), slices.Clip(stored.Charges)
	if b.orders == nil {
		b.orders = map[ID]*orderBooks{}
	}
	b.orders[id], b.orderList = order, append(b.orderList, order)
	return order
}

func (o *orderBooks) add(part OrderPart) {
	if o.bySKU != nil {
		o.bySKU[part.SKU] = append(o.bySKU[part.SKU], len(o.Parts))
	}
	o.Parts = append(o.Parts, part)
}

// rework changes up to some units of a SKU that are still with the buyer, last shipped first, and returns them.
func (o *orderBooks) rework(sku Name, units int64, only func(OrderPart) bool, change func(*OrderPart)) (changed []OrderPart, missing int64) {
	if o.bySKU == nil {
		o.bySKU = make(map[Name][]int, len(o.Parts))
		for i, part := range o.Parts {
			o.bySKU[part.SKU] = append(o.bySKU[part.SKU], i)
		}
	}
	for _, i := range slices.Backward(o.bySKU[sku]) {
		part := o.Parts[i]
		if units == 0 || part.Returned || !only(part) {
			continue
		}
		o.Parts[i].Layer, part.Layer = part.Layer.split(max(0, part.Layer.Units-units))
		change(&part)
		if o.Parts[i].Layer.Units == 0 {
			o.Parts[i] = part
		} else {
			o.add(part)
		}
		changed, units = append(changed, part), units-part.Layer.Units
	}
	return changed, units
}

// replace puts real layers in the place of parts that stood in for them.
func (o *orderBooks) replace(sku Name, standsIn func(OrderPart) bool, layers []Layer) {
	for _, layer := range layers {
		o.rework(sku, layer.Units, standsIn, func(part *OrderPart) { part.Layer, layer = layer.split(part.Layer.Units) })
	}
}

// ship books the cost of sales. A supplier's units are bought and sold at once.
func (b *bookkeeper) ship(m *Movement) {
	var shipped []Layer
	owned := b.tx.owns(m.Warehouse)
	if owned {
		shipped = b.takeOut(m.Place, m.Quantity, Debt{Sold: true, Order: m.Reference})
	} else {
		shipped = []Layer{{Units: m.Quantity, UnitCost: b.tx.listPrice(m.Place)}}
	}
	order := b.order(m.Reference)
	for _, layer := range shipped {
		order.add(OrderPart{Place: m.Place, Sequence: m.Sequence, Layer: layer})
	}
	entry, sum := entryFor(m, shipped)
	entry.Sold, entry.UncostedSold = sum, uncostedUnits(shipped)
	if !owned {
		entry.Purchased = sum
	}
	b.enter(entry)
}

// takeBack reverses the sale of the order's own layers, with the costs that they have gained since they left.
// In a supplier's warehouse they are not ours: a supplier's units are bought no more, and our own are written off.
func (b *bookkeeper) takeBack(m *Movement) {
	order, markReturned := b.order(m.Reference), func(part *OrderPart) { part.Returned = true }
	fromHere, missing := order.rework(m.SKU, m.Quantity, func(part OrderPart) bool { return part.Place == m.Place }, markReturned)
	fromElsewhere, _ := order.rework(m.SKU, missing, func(OrderPart) bool { return true }, markReturned)
	var returned, suppliers []Layer
	for _, part := range slices.Concat(fromHere, fromElsewhere) {
		layer := b.tx.current(m.SKU, part.Layer)
		layer.Estimated = false
		if returned = append(returned, layer); !b.tx.owns(part.Warehouse) {
			suppliers = append(suppliers, layer)
		}
	}
	owned := b.tx.owns(m.Warehouse)
	b.tx.locate(m.Place, returned, !owned)
	entry, sum := entryFor(m, returned)
	entry.Sold, entry.UncostedSold = sum.negated(), -uncostedUnits(returned)
	if layers := &b.holding(m.Place).Layers; owned {
		layers.Shelf.putBack(returned)
		if layers.Latest == "" {
			layers.Latest = m.UnitCost
		}
	} else {
		entry.Purchased = worth(suppliers).negated()
		entry.Adjusted = entry.Sold.minus(entry.Purchased)
	}
	b.enter(entry)
}
