package warehouse

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"
)

var lots = &Table{Name: "lots"}

// Lot is the units of one line of an inbound: what they cost, and which warehouse answers for each.
// It does not list shipments. Units that a warehouse has neither lost nor holds are the ones that it sold.
type Lot struct {
	Inbound  ID    `json:"inbound"`
	SKU      Name  `json:"sku"`
	Purchase bool  `json:"purchase"`
	Units    int64 `json:"units"`
	// Price is that of all Units. A transfer's is what they were worth when they left, and only spreads costs by value.
	Price   Money    `json:"price"`
	Charges []Charge `json:"charges"`
	Spans   []Span   `json:"spans"`
}

// Address implements Row.
func (l Lot) Address() Address { return Address{lots, l.Inbound.Key() + keySeparator + l.SKU.Key()} }

// Charge is the part of a later cost that fell on one line.
type Charge struct {
	Cost  ID              `json:"cost"`
	Kind  CostKind        `json:"kind"`
	Value decimal.Decimal `json:"value"`
}

// Span is the units of a lot that are numbered from First up to End. Gone ones were lost or sent back.
type Span struct {
	First     int64 `json:"first"`
	End       int64 `json:"end"`
	Warehouse Name  `json:"warehouse"`
	Gone      bool  `json:"gone,omitempty"`
}

// Share returns what the lot adds to the value of its units.
func (l Lot) Share() Share { return l.shareWith(l.Charges) }

func (l Lot) shareWith(charges []Charge) Share {
	share := Share{Units: l.Units}
	if l.Purchase {
		share.Cost = l.Price.Decimal()
	}
	for _, charge := range charges {
		share.Cost = plus(share.Cost, charge.Value)
	}
	return share
}

func (c Charge) changesPrice() bool { return c.Kind == PriceChange }

// goods is the supplier's part of the lot's share.
func (l Lot) goods() Share {
	return l.shareWith(slices.DeleteFunc(slices.Clone(l.Charges), func(c Charge) bool { return !c.changesPrice() }))
}

func (l Lot) priced() bool {
	return l.Purchase && (l.Price != "" || slices.ContainsFunc(l.Charges, Charge.changesPrice))
}

func (l Lot) leg(first int64) Leg {
	return Leg{Inbound: l.Inbound, First: first, Share: l.Share(), Priced: l.priced()}
}

// resized returns the lot with another number of units at the same price each. Its charges stay whole.
func (l Lot) resized(units int64) Lot {
	if l.Price != "" {
		l.Price = MoneyOf(Share{l.Units, l.Price.Decimal()}.of(0, units))
	}
	l.Units, l.Spans = units, slices.Clone(l.Spans)
	for i := range l.Spans {
		l.Spans[i].End = min(l.Spans[i].End, units)
	}
	l.Spans = slices.DeleteFunc(l.Spans, func(span Span) bool { return span.First >= span.End })
	return l
}

// withSpan returns the spans once a new one has taken the place of those that it overlaps.
func withSpan(spans []Span, span Span) []Span {
	changed := make([]Span, 0, len(spans)+2)
	add := func(next Span) {
		switch last := len(changed) - 1; {
		case next.First >= next.End:
		case last >= 0 && changed[last].Warehouse == next.Warehouse && changed[last].Gone == next.Gone:
			changed[last].End = next.End
		default:
			changed = append(changed, next)
		}
	}
	for _, earlier := range spans {
		earlier.End = min(earlier.End, span.First)
		add(earlier)
	}
	add(span)
	for _, later := range spans {
		later.First = max(later.First, span.End)
		add(later)
	}
	return changed
}

func (tx *Tx) lot(inbound ID, sku Name) Lot {
	lot, _ := get(tx, Lot{Inbound: inbound, SKU: sku})
	return lot
}

// locate notes in their lots that a place now answers for some layers, or has lost them.
func (tx *Tx) locate(place Place, layers []Layer, gone bool) {
	for _, layer := range layers {
		for _, leg := range layer.Legs {
			lot := tx.lot(leg.Inbound, place.SKU)
			if spans := withSpan(lot.Spans, Span{leg.First, leg.First + layer.Units, place.Warehouse, gone}); !slices.Equal(spans, lot.Spans) {
				lot.Spans = spans
				tx.put(lot)
			}
		}
	}
}

// current brings a layer that has been out of stock up to date with the costs that were added meanwhile.
func (tx *Tx) current(sku Name, layer Layer) Layer {
	layer.Legs = slices.Clone(layer.Legs)
	for i, leg := range layer.Legs {
		lot := tx.lot(leg.Inbound, sku)
		layer.Legs[i].Share, layer.Legs[i].Priced = lot.Share(), lot.priced()
	}
	return layer
}

// restate stores a lot whose cost or size has changed, and books the change on the units that it has spans for:
// on their value where they are held, as an adjustment where they are gone, and as cost of sales for the rest.
func (b *bookkeeper) restate(before, after Lot, cause Cause, reference ID) {
	b.tx.put(after)
	was, is, newlyPriced := before.Share(), after.Share(), after.priced() && !before.priced()
	spans := slices.SortedStableFunc(slices.Values(after.Spans), func(a, b Span) int { return cmp.Compare(a.Warehouse, b.Warehouse) })
	for len(spans) > 0 {
		entry := BookEntry{Place: Place{after.SKU, spans[0].Warehouse}, Cause: cause, Reference: reference}
		var sold Amount
		for ; len(spans) > 0 && spans[0].Warehouse == entry.Warehouse; spans = spans[1:] {
			first, units := spans[0].First, spans[0].End-spans[0].First
			change := minus(is.of(first, units), was.of(first, units))
			entry.Purchased.Value = plus(entry.Purchased.Value, change)
			if spans[0].Gone {
				entry.Adjusted.Value = minus(entry.Adjusted.Value, change)
			} else {
				sold = sold.plus(Amount{units, change})
			}
		}
		holding := b.holding(entry.Place)
		inTransit := holding.Layers.InTransit.follow(after)
		sold = sold.minus(inTransit)
		b.tx.editShelf(holding, false, func(pile *Pile) bool {
			held := pile.follow(after)
			sold = sold.minus(held)
			return held.Quantity > 0
		})
		entry.InTransit.Value, entry.Sold.Value = inTransit.Value, sold.Value
		if newlyPriced {
			entry.UncostedSold = -sold.Quantity
		}
		b.enter(entry)
	}
}

// follow copies a lot's cost onto its layers. It returns how many units they are, and the value that they gained.
func (p Pile) follow(lot Lot) (gained Amount) {
	share, priced := lot.Share(), lot.priced()
	for i := range p {
		layer := &p[i]
		if at := layer.legOf(lot.Inbound); at >= 0 {
			layer.Legs = slices.Clone(layer.Legs)
			leg := &layer.Legs[at]
			gained = gained.plus(Amount{layer.Units, minus(share.of(leg.First, layer.Units), leg.of(leg.First, layer.Units))})
			leg.Share, leg.Priced = share, priced
		}
	}
	return gained
}
