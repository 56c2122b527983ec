package warehouse

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"
)

func (b *bookkeeper) inboundOf(m *Movement) Inbound {
	inbound, _ := get(b.tx, Inbound{ID: m.Reference})
	return inbound
}

// transferOut hands a transfer's layers to dispatch. Sent to a supplier's warehouse, they leave the books.
func (b *bookkeeper) transferOut(m *Movement) {
	taken := b.takeOut(m.Place, m.Quantity, Debt{})
	if !b.tx.owns(b.inboundOf(m).Warehouse) {
		b.lose(m, taken)
		return
	}
	entry, sum := entryFor(m, taken)
	entry.Transferred, b.carried = sum.negated(), taken
	b.enter(entry)
}

// dispatch opens the lot of a line that is put in transit. Units that were not ours until now are a purchase.
func (b *bookkeeper) dispatch(m *Movement) {
	lot := Lot{Inbound: m.Reference, SKU: m.SKU, Units: m.Quantity, Purchase: b.carried == nil}
	coming := slices.Clone(b.carried)
	if b.carried = nil; lot.Purchase {
		lot.Price, coming = b.price(m), []Layer{{Units: m.Quantity}}
	} else if uncostedUnits(coming) < m.Quantity {
		lot.Price = MoneyOf(worth(coming).Value)
	}
	b.tx.locate(m.Place, coming, false)
	lot.Spans = []Span{{End: lot.Units, Warehouse: m.Warehouse}}
	b.tx.put(lot)
	var first int64
	for i := range coming {
		coming[i].Legs, coming[i].Estimated = append(slices.Clip(coming[i].Legs), lot.leg(first)), false
		first += coming[i].Units
	}
	layers := &b.holding(m.Place).Layers
	layers.InTransit.add(coming...)
	entry, sum := entryFor(m, coming)
	if entry.InTransit = sum; lot.Purchase {
		entry.Purchased = sum
	} else {
		entry.Transferred = sum
	}
	layers.Latest = cmp.Or(layers.Latest, m.UnitCost)
	b.enter(entry)
}

// price is that of a whole purchased line, in the books' currency.
func (b *bookkeeper) price(m *Movement) Money {
	inbound := b.inboundOf(m)
	if b.lines == nil {
		b.lines = make(map[Name]InboundLine, len(inbound.Lines))
		for _, line := range inbound.Lines {
			b.lines[line.SKU] = line
		}
	}
	if value := b.lines[m.SKU].Value; value != "" {
		return value.times(inbound.Rate.Decimal())
	}
	unitCost := b.latestCost(m.Place)
	if inbound.FromWarehouse != "" {
		unitCost = cmp.Or(b.tx.listPrice(Place{m.SKU, inbound.FromWarehouse}), unitCost)
	}
	return unitCost.times(decimal.NewFromInt(m.Quantity))
}

// unload takes a movement's units out of transit, lowest numbers first, so what is never delivered is a lot's end.
func (b *bookkeeper) unload(m *Movement) []Layer {
	taken, _ := b.holding(m.Place).Layers.InTransit.take(m.Quantity, pick{only: func(l Layer) bool {
		return l.Legs[len(l.Legs)-1].Inbound == m.Reference
	}})
	return taken
}

func (b *bookkeeper) receive(m *Movement) {
	arrived, layers := b.unload(m), &b.holding(m.Place).Layers
	layers.shelve(arrived...)
	entry, sum := entryFor(m, arrived)
	entry.InTransit = sum.negated()
	layers.noteCost(m.UnitCost)
	b.enter(entry)
}

// receiveExcess buys more at the line's price. What a transfer brings beyond what left is found, not bought.
func (b *bookkeeper) receiveExcess(m *Movement) {
	before := b.tx.lot(m.Reference, m.SKU)
	if from := b.inboundOf(m).FromWarehouse; from != "" && b.tx.owns(from) {
		b.find(m)
		return
	}
	after := before.resized(before.Units + m.Quantity)
	if before.Units == 0 {
		after.Purchase, after.Price = true, b.latestCost(m.Place).times(decimal.NewFromInt(m.Quantity))
	}
	b.restate(before, after, m.Cause, m.Reference)
	extra := []Layer{{Units: m.Quantity, Legs: []Leg{after.leg(before.Units)}}}
	b.tx.locate(m.Place, extra, false)
	b.holding(m.Place).Layers.shelve(extra...)
	entry, sum := entryFor(m, extra)
	entry.Purchased = sum
	b.enter(entry)
}

// giveUp takes out of transit what a closed inbound will not deliver.
func (b *bookkeeper) giveUp(m *Movement, returning bool) {
	owed, lot := b.unload(m), b.tx.lot(m.Reference, m.SKU)
	switch {
	case !returning && b.inboundOf(m).FromWarehouse != "":
		b.lose(m, owed)
	case lot.Purchase:
		b.cancel(m, lot, owed)
	default:
		entry, sum := entryFor(m, owed)
		entry.Transferred, entry.InTransit, b.carried = sum.negated(), sum.negated(), owed
		b.enter(entry)
	}
}

// cancel takes units off a purchase. Its later costs fall on the units that did come or, with none, are written off.
func (b *bookkeeper) cancel(m *Movement, before Lot, owed []Layer) {
	after := before.resized(before.Units - m.Quantity)
	if cost := after.Share().Cost; cost.IsNegative() {
		// A credit for more than the remaining units cost was partly for the cancelled ones.
		after.Charges = append(slices.Clip(after.Charges), Charge{Kind: PriceChange, Value: cost.Neg()})
	}
	entry, sum := entryFor(m, owed)
	entry.InTransit, entry.Purchased = sum.negated(), Amount{m.Quantity, before.Share().of(after.Units, m.Quantity)}.negated()
	if after.Units == 0 {
		entry.Purchased.Value = plus(entry.Purchased.Value, after.Share().Cost)
	}
	entry.Adjusted.Value = minus(entry.InTransit.Value, entry.Purchased.Value)
	b.enter(entry)
	b.restate(before, after, m.Cause, m.Reference)
}

func (b *bookkeeper) returnToSource(m *Movement) {
	returned := b.carried
	if b.carried = nil; returned == nil {
		b.find(m)
		return
	}
	b.tx.locate(m.Place, returned, false)
	b.holding(m.Place).Layers.Shelf.putBack(returned)
	entry, sum := entryFor(m, returned)
	entry.Transferred = sum
	b.enter(entry)
}

// sendBack takes the purchase's own units or, if the books have sold those, the oldest. The supplier owes their
// price, and whatever more they were worth, such as their freight, is a loss.
func (b *bookkeeper) sendBack(m *Movement) {
	own, missing := b.tx.pickFromShelf(b.holding(m.Place), m.Quantity, pick{only: func(l Layer) bool { return l.legOf(m.Reference) == 0 }, high: true})
	goods := b.tx.lot(m.Reference, m.SKU).goods()
	refund := Amount{m.Quantity, goods.of(0, missing)}
	for _, layer := range own {
		refund.Value = plus(refund.Value, goods.of(layer.Legs[0].First, layer.Units))
	}
	taken := slices.Concat(own, b.takeOut(m.Place, missing, Debt{}))
	b.tx.locate(m.Place, taken, true)
	entry, sum := entryFor(m, taken)
	entry.Purchased, entry.Adjusted = refund.negated(), refund.minus(sum)
	b.enter(entry)
}
