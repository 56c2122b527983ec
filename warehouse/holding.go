package warehouse

import (
	"cmp"
	"slices"
)

const (
	// maxLostLayers bounds what corrections can still undo. An older loss is final.
	maxLostLayers = 32
	// maxNamedDebts bounds the orders that one receipt updates. Later ones keep their estimate, but the books are settled.
	maxNamedDebts = 100
)

var holdings = watchedTable("holdings")

// Holding is the books of one level. It is a row apart from the level, so that reserving neither reads nor writes it.
type Holding struct {
	Place
	// Figures is for Month, the last in which there was an entry.
	Month   Month   `json:"month"`
	Figures Figures `json:"figures"`
	// Idle says that it closes with nothing, which lets a later statement pass over it.
	Idle   bool   `json:"idle"`
	Layers Layers `json:"layers"`
}

// Address implements Row.
func (h Holding) Address() Address { return Address{holdings, h.Key()} }

// Layers is what the value of a level is made of.
type Layers struct {
	// Shelf is the oldest layers on the shelf. On a deep one, those of Pages and then Newest follow.
	Shelf    Pile       `json:"shelf,omitempty"`
	Pages    []PageStub `json:"pages,omitempty"`
	Newest   Pile       `json:"newest,omitempty"`
	LastPage int64      `json:"last_page,omitempty"`

	InTransit Pile `json:"in_transit,omitempty"`
	// Lost is what corrections have taken, and an opposite one would bring back. It has no value in the books.
	Lost Pile `json:"lost,omitempty"`
	// Debts only exist while the shelf is empty.
	Debts Debts `json:"debts,omitempty"`
	// Unconfirmed is the found units that left last, and no more than the level's Found. It has no value in the books.
	Unconfirmed Debts `json:"unconfirmed,omitempty"`
	// Latest is the latest known unit cost.
	Latest Money `json:"latest,omitempty"`
}

// Debt is units that left at an estimated cost, because the books did not hold them.
type Debt struct {
	Layer Layer `json:"layer"`
	Sold  bool  `json:"sold,omitempty"`
	Order ID    `json:"order,omitempty"`
}

// Balance returns what unpaged layers come to.
func (l Layers) Balance() Balance {
	balance := Balance{InTransit: worth(l.InTransit), Uncosted: l.uncosted()}
	balance.Held = worth(l.Shelf).plus(balance.InTransit)
	for _, debt := range l.Debts {
		balance.Held = balance.Held.minus(Amount{debt.Layer.Units, debt.Layer.value()})
	}
	return balance
}

func (l Layers) uncosted() int64 {
	units := uncostedUnits(l.Shelf) + uncostedUnits(l.Newest) + uncostedUnits(l.InTransit)
	for _, stub := range l.Pages {
		units += stub.Uncosted
	}
	return units
}

// nextCost is the cost of the next unit to leave.
func (l Layers) nextCost() Money {
	switch {
	case len(l.Shelf) == 0:
		return l.Latest
	case l.Shelf[0].Legs == nil:
		return l.Shelf[0].UnitCost
	}
	return unitCostOf(l.Shelf[:1], worth(l.Shelf[:1]))
}

// Debts is oldest first.
type Debts []Debt

func (d *Debts) add(debt Debt) {
	if len(*d) >= maxNamedDebts {
		debt.Order = ""
	}
	i := slices.IndexFunc(*d, func(o Debt) bool { return o.Sold == debt.Sold && o.Order == debt.Order && o.Layer.precedes(debt.Layer) })
	if i < 0 {
		*d = append(*d, debt)
	} else {
		(*d)[i].Layer.Units += debt.Layer.Units
	}
}

// noteLost lets a later correction bring some layers back.
func (l *Layers) noteLost(lost []Layer) {
	for _, layer := range lost {
		switch last := len(l.Lost) - 1; {
		case layer.Estimated:
		case last >= 0 && layer.precedes(l.Lost[last]):
			layer.Units += l.Lost[last].Units
			l.Lost[last] = layer
		default:
			l.Lost = append(l.Lost, layer)
		}
	}
	l.Lost = l.Lost[max(0, len(l.Lost)-maxLostLayers):]
}

// noteCost makes a cost the latest known, if it is known.
func (l *Layers) noteCost(cost Money) { l.Latest = cmp.Or(cost, l.Latest) }
