package warehouse

import (
	"cmp"
	"slices"
)

// isBooked says whether a movement changes what we own, or where. A supplier's units are only ours as they ship.
func (tx *Tx) isBooked(m *Movement) bool {
	if m.From != Outside && m.To != Outside && m.From != InTransit {
		return false
	}
	return m.Cause == CauseShip || m.Cause == CauseReturn || tx.owns(m.Warehouse)
}

func (tx *Tx) owns(id Name) bool {
	home, _ := get(tx, Warehouse{ID: id})
	return home.Kind != Supplier
}

// book enters one command's movements in the books, and gives each the cost of the very units that it moved.
// It never refuses, so no rule of stock needs to know of it.
func (tx *Tx) book(movements []Movement) {
	var books *bookkeeper
	for i := 0; i < len(movements); i++ {
		m := &movements[i]
		if !tx.isBooked(m) {
			continue
		}
		if books == nil {
			books = tx.openBooks(len(movements) - i)
		}
		switch next := after(movements, i); {
		case !next.offsets(m) || !tx.isBooked(next):
			books.movement(m, next)
		case next.From == Outside:
			// The units that a report took for lost come back first, so that they are the ones that leave.
			books.movement(next, m)
			books.movement(m, next)
			i++
		default:
			books.movement(m, next)
			books.uncount(next)
			i++
		}
	}
	if books != nil {
		books.close()
	}
}

// after returns the movement that follows one, or a blank one.
func after(movements []Movement, i int) *Movement {
	if i+1 < len(movements) {
		return &movements[i+1]
	}
	return &Movement{}
}

// offsets says whether a movement is the correction for one that a report had already counted.
func (m *Movement) offsets(counted *Movement) bool {
	return m.Cause == CauseCorrect && counted.Cause != CauseCorrect && m.Place == counted.Place
}

func (b *bookkeeper) movement(m, next *Movement) {
	switch in := m.From == Outside; {
	case m.Cause == CauseShip:
		b.ship(m)
	case m.Cause == CauseReturn:
		b.takeBack(m)
	case m.Cause == CauseSendBack:
		b.sendBack(m)
	case m.Cause == CauseCorrect && in:
		b.correctUp(m)
	case m.Cause == CauseCorrect:
		b.correctDown(m)
	case m.To == InTransit:
		b.dispatch(m)
	case m.Cause == CauseTransfer:
		b.transferOut(m)
	case m.Cause == CauseReceive && in:
		b.receiveExcess(m)
	case m.Cause == CauseReceive:
		b.receive(m)
	case m.Cause == CauseClose && in:
		b.returnToSource(m)
	case m.Cause == CauseClose:
		b.giveUp(m, next.Cause == CauseClose && next.From == Outside)
	case in:
		b.find(m)
	default:
		b.lose(m, b.takeOut(m.Place, m.Quantity, Debt{}))
	}
	b.settle(m.Place)
}

// entryFor starts the entry of a movement of some layers, and returns what they are worth.
func entryFor(m *Movement, layers []Layer) (BookEntry, Amount) {
	sum := worth(layers)
	m.UnitCost = unitCostOf(layers, sum)
	entry := BookEntry{Place: m.Place, Cause: m.Cause, Reference: m.Reference, Sequence: m.Sequence}
	if m.Cause != CauseShip && (len(layers) != 1 || layers[0].Legs != nil) {
		entry.Layers = layers
	}
	return entry, sum
}

// newLayer puts units that come from no lot on the shelf.
func (b *bookkeeper) newLayer(m *Movement, units int64) Layer {
	layer := Layer{Units: units, UnitCost: m.UnitCost, Found: m.Cause == CauseCorrect}
	if layer.UnitCost == "" {
		layer.UnitCost = b.latestCost(m.Place)
	}
	layers := &b.holding(m.Place).Layers
	layers.noteCost(m.UnitCost)
	layers.shelve(layer)
	return layer
}

func (b *bookkeeper) find(m *Movement) { b.gain(m, []Layer{b.newLayer(m, m.Quantity)}) }

func (b *bookkeeper) gain(m *Movement, found []Layer) {
	entry, sum := entryFor(m, found)
	entry.Adjusted = sum
	b.enter(entry)
}

func (b *bookkeeper) lose(m *Movement, lost []Layer) {
	b.tx.locate(m.Place, lost, true)
	entry, sum := entryFor(m, lost)
	entry.Adjusted = sum.negated()
	if m.From == InTransit {
		entry.InTransit = entry.Adjusted
	}
	b.enter(entry)
}

// correctUp brings back what corrections have taken, before it makes a new layer.
func (b *bookkeeper) correctUp(m *Movement) {
	layers := &b.holding(m.Place).Layers
	found, missing := layers.Lost.take(m.Quantity, pick{newest: true})
	for i := range found {
		if found[i] = b.tx.current(m.SKU, found[i]); !found[i].Found {
			layers.Shelf.putBack(found[i : i+1])
		} else {
			layers.shelve(found[i])
		}
	}
	b.tx.locate(m.Place, found, false)
	if missing > 0 {
		found = append(found, b.newLayer(m, missing))
	}
	b.gain(m, found)
}

// correctDown takes what corrections have found, before it touches other layers.
func (b *bookkeeper) correctDown(m *Movement) {
	lost, missing := b.tx.pickFromShelf(b.holding(m.Place), m.Quantity, lastFound)
	lost = append(lost, b.takeOut(m.Place, missing, Debt{})...)
	b.holding(m.Place).Layers.noteLost(lost)
	b.lose(m, lost)
}

// uncount offsets units that came in after a report had counted them. The units that it found were those very ones, so
// they go for good, even if they have been sold or lost since. Only what it did not find is a loss.
func (b *bookkeeper) uncount(m *Movement) {
	layers := &b.holding(m.Place).Layers
	found, missing := b.tx.pickFromShelf(b.holding(m.Place), m.Quantity, lastFound)
	left := b.confirm(m.Place, missing)
	missing -= unitsIn(left)
	layers.Lost.take(missing, lastFound)
	lost := b.takeOut(m.Place, missing, Debt{})
	layers.noteLost(lost)
	b.lose(m, slices.Concat(found, left, lost))
}

var lastFound = pick{only: func(l Layer) bool { return l.Found }, newest: true}

// listPrice is the unit cost that an operator has set for a place, or else for its SKU.
func (tx *Tx) listPrice(place Place) Money {
	level, _ := get(tx, Level{Place: place})
	sku, _ := get(tx, SKU{Code: place.SKU})
	return cmp.Or(level.UnitCost, sku.UnitCost)
}
