package warehouse

import (
	"slices"

	"github.com/shopspring/decimal"
)

// Share spreads a cost over units that are numbered from 0.
//
// The value of a run of units depends on their numbers alone, not on when or in what pieces they were valued. So runs
// always add up to the cost exactly, and a cost gives the same figures whether it is known before or after a sale.
type Share struct {
	Units int64           `json:"units,omitempty"`
	Cost  decimal.Decimal `json:"cost,omitzero"`
}

func (s Share) of(first, units int64) decimal.Decimal {
	return minus(s.below(first+units), s.below(first))
}

func (s Share) below(unit int64) decimal.Decimal {
	switch {
	case unit == 0 || s.Units == 0 || s.Cost.IsZero():
		return decimal.Decimal{}
	case unit == s.Units:
		return s.Cost
	}
	return s.Cost.Mul(decimal.NewFromInt(unit)).DivRound(decimal.NewFromInt(s.Units), moneyPlaces)
}

// Equal says whether two shares give every unit the same value.
func (s Share) Equal(other Share) bool { return s.Units == other.Units && s.Cost.Equal(other.Cost) }

// Leg ties a layer to the lot of an inbound that it came by.
type Leg struct {
	Inbound ID `json:"inbound"`
	// First is the number, in that lot, of the layer's first unit.
	First int64 `json:"first,omitempty"`
	// Share and Priced are copied from the lot, so that shipping reads no lots.
	Share
	Priced bool `json:"priced,omitempty"`
	// Replaced is what Share was when a revaluation took its place. Only what has been added since still counts.
	Replaced Share `json:"replaced,omitzero"`
}

// Layer is units that came the same way, and so are valued alike.
type Layer struct {
	Units int64 `json:"units"`
	// UnitCost is the cost that comes from no lot: that of units that were found or revalued.
	UnitCost Money `json:"unit_cost,omitempty"`
	// Legs is their purchase, if they had one, and then each transfer.
	Legs []Leg `json:"legs,omitempty"`
	// Found units came by a correction, so the next opposite one takes them first.
	Found bool `json:"found,omitempty"`
	// Estimated units stand in for ones that left although the books did not hold them.
	Estimated bool `json:"estimated,omitempty"`
}

func (l Layer) value() (value decimal.Decimal) {
	if l.UnitCost != "" {
		value = l.UnitCost.Decimal().Mul(decimal.NewFromInt(l.Units))
	}
	for _, leg := range l.Legs {
		value = plus(value, minus(leg.of(leg.First, l.Units), leg.Replaced.of(leg.First, l.Units)))
	}
	return value
}

func (l Layer) uncosted() bool { return l.UnitCost == "" && (len(l.Legs) == 0 || !l.Legs[0].Priced) }

// legOf returns the position of the layer's leg on an inbound, or -1.
func (l Layer) legOf(inbound ID) int {
	return slices.IndexFunc(l.Legs, func(leg Leg) bool { return leg.Inbound == inbound })
}

// split returns the layer's first units, and the rest.
func (l Layer) split(units int64) (first, rest Layer) {
	first, rest = l, l
	first.Units, rest.Units, rest.Legs = units, l.Units-units, slices.Clone(l.Legs)
	for i := range rest.Legs {
		rest.Legs[i].First += units
	}
	return first, rest
}

// precedes says whether the two could be split from one layer.
func (l Layer) precedes(next Layer) bool {
	return l.UnitCost == next.UnitCost && l.Found == next.Found && l.Estimated == next.Estimated &&
		slices.EqualFunc(l.Legs, next.Legs, func(a, b Leg) bool {
			return a.Inbound == b.Inbound && a.First+l.Units == b.First && a.Replaced.Equal(b.Replaced)
		})
}

func worth(layers []Layer) (sum Amount) {
	for _, layer := range layers {
		sum = sum.plus(Amount{layer.Units, layer.value()})
	}
	return sum
}

func unitsIn(layers []Layer) (units int64) {
	for _, layer := range layers {
		units += layer.Units
	}
	return units
}

func uncostedUnits(layers []Layer) (units int64) {
	for _, layer := range layers {
		if layer.uncosted() {
			units += layer.Units
		}
	}
	return units
}

// unitCostOf returns the average cost of some layers that are worth sum. It is unknown only if none has a price.
func unitCostOf(layers []Layer, sum Amount) Money {
	switch {
	case len(layers) == 1 && layers[0].Legs == nil:
		return layers[0].UnitCost
	case uncostedUnits(layers) == sum.Quantity:
		return ""
	}
	return MoneyOf(sum.Value.DivRound(decimal.NewFromInt(sum.Quantity), moneyPlaces))
}

// Pile is layers, oldest first.
type Pile []Layer

// A pick says which units to take from a pile.
type pick struct {
	// only is nil for any layer.
	only   func(Layer) bool
	newest bool
	// high takes a layer's highest numbers. Sales take its lowest and all else its highest, which keeps a lot's
	// spans few however the two alternate.
	high bool
}

// take removes up to some units, and returns them with the number that was missing.
func (p *Pile) take(units int64, pick pick) (taken []Layer, missing int64) {
	for n := 0; n < len(*p) && units > 0; n++ {
		layer := &(*p)[n]
		if pick.newest {
			layer = &(*p)[len(*p)-1-n]
		}
		if pick.only != nil && !pick.only(*layer) {
			continue
		}
		var part Layer
		if lot := min(units, layer.Units); pick.high {
			*layer, part = layer.split(layer.Units - lot)
		} else {
			part, *layer = layer.split(lot)
		}
		taken, units = append(taken, part), units-part.Units
	}
	*p = slices.DeleteFunc(*p, func(layer Layer) bool { return layer.Units == 0 })
	return taken, units
}

// add makes layers the newest.
func (p *Pile) add(layers ...Layer) {
	for _, layer := range layers {
		if last := len(*p) - 1; last >= 0 && (*p)[last].precedes(layer) {
			(*p)[last].Units += layer.Units
		} else {
			*p = append(*p, layer)
		}
	}
}

// putBack rejoins each of some layers to the one that it was split from, or else makes it the oldest.
func (p *Pile) putBack(layers []Layer) {
	for _, layer := range layers {
		candidates := *p
		if layer.Legs == nil {
			candidates = candidates[:min(1, len(candidates))]
		}
		i := slices.IndexFunc(candidates, func(other Layer) bool { return layer.precedes(other) || other.precedes(layer) })
		switch {
		case i < 0:
			*p = slices.Insert(*p, 0, layer)
		case layer.precedes((*p)[i]):
			layer.Units += (*p)[i].Units
			(*p)[i] = layer
		default:
			(*p)[i].Units += layer.Units
		}
	}
}
