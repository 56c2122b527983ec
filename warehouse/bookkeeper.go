package warehouse

import "slices"

// bookkeeper makes the entries of one command. It works on copies, which close stores.
type bookkeeper struct {
	tx      *Tx
	month   Month
	voucher Voucher
	// Rows are listed as well as mapped, so that they are stored in the same order on every run.
	holdings    map[Place]*Holding
	holdingList []*Holding
	orders      map[ID]*orderBooks
	orderList   []*orderBooks
	// carried holds a transfer's layers between the movement that takes them out and the one that takes them in.
	carried []Layer
	// lines holds the lines of the inbound being dispatched, by SKU.
	lines map[Name]InboundLine
}

// openBooks makes room for about so many entries.
func (tx *Tx) openBooks(entries int) *bookkeeper {
	return &bookkeeper{
		tx: tx, month: tx.shop().MonthOf(tx.now), holdings: make(map[Place]*Holding, entries),
		voucher: Voucher{CreateTime: tx.now, Actor: tx.envelope.Caller.Name, Entries: make([]BookEntry, 0, entries)},
	}
}

func (b *bookkeeper) holding(place Place) *Holding {
	if open := b.holdings[place]; open != nil {
		return open
	}
	holding, _ := get(b.tx, Holding{Place: place, Month: b.month})
	layers := &holding.Layers
	layers.Shelf, layers.InTransit = slices.Clone(layers.Shelf), slices.Clone(layers.InTransit)
	layers.Pages, layers.Newest = slices.Clone(layers.Pages), slices.Clone(layers.Newest)
	layers.Lost, layers.Debts, layers.Unconfirmed = slices.Clone(layers.Lost), slices.Clone(layers.Debts), slices.Clone(layers.Unconfirmed)
	b.holdings[place], b.holdingList = &holding, append(b.holdingList, &holding)
	return &holding
}

// enter books an entry, once the layers of its place have been changed to match it.
func (b *bookkeeper) enter(entry BookEntry) {
	holding := b.holding(entry.Place)
	entry.Uncosted = holding.Layers.uncosted() - holding.Figures.Closing.Uncosted
	if entry.Sequence == 0 && entry.isZero() && entry.InTransit.IsZero() && entry.Uncosted == 0 {
		return
	}
	if holding.Month < b.month {
		b.tx.put(Period{holding.Key(), holding.Month, b.month, holding.Figures})
		holding.Month, holding.Figures = b.month, holding.Figures.Carried()
	}
	holding.Figures = holding.Figures.With(entry)
	b.voucher.Entries = append(b.voucher.Entries, entry)
}

func (b *bookkeeper) close() {
	var marks []byte
	for _, holding := range b.holdingList {
		level, found := get(b.tx, Level{Place: holding.Place})
		_, holding.Layers.Unconfirmed = holding.Layers.Unconfirmed.cutNewest(level.Found)
		b.tx.pageOut(holding)
		holding.Idle = holding.Figures.Closing.IsZero()
		b.tx.put(*holding)
		marks = append(marks, VoucherMark(holding.SKU)...)
		// The version stays: no caller's view of the level is made stale by what its units are worth.
		if cost := holding.Layers.nextCost(); found && level.BookCost != cost {
			level.BookCost = cost
			b.tx.put(level)
		}
	}
	for _, order := range b.orderList {
		b.tx.put(order.OrderCost)
	}
	if len(b.voucher.Entries) > 0 {
		b.voucher.SKUs = string(marks)
		b.tx.put(b.voucher)
	}
}

// latestCost is the cost of units that come with none.
func (b *bookkeeper) latestCost(place Place) Money {
	if latest := b.holding(place).Layers.Latest; latest != "" {
		return latest
	}
	return b.tx.listPrice(place)
}

// takeOut removes units from the shelf, oldest first. Those that are not there become a debt.
func (b *bookkeeper) takeOut(place Place, units int64, debt Debt) []Layer {
	b.tx.pageIn(b.holding(place), units)
	layers := &b.holding(place).Layers
	taken, missing := b.takeOldest(place, units, debt)
	if missing > 0 {
		debt.Layer = Layer{Units: missing, UnitCost: b.latestCost(place), Estimated: true}
		layers.Debts.add(debt)
		taken = append(taken, debt.Layer)
	}
	return taken
}

// takeOldest takes what it can of the layers that are paged in, for the sale or the loss that a debt describes.
func (b *bookkeeper) takeOldest(place Place, units int64, debt Debt) (taken []Layer, missing int64) {
	taken, missing = b.holding(place).Layers.Shelf.take(units, pick{high: !debt.Sold})
	for i := range taken {
		debt.Layer = taken[i]
		b.noteUnconfirmed(place, debt)
		taken[i].Found = false
	}
	return taken, missing
}

// settle pays a place's debts with units that have come in, and books what the estimates were out by.
func (b *bookkeeper) settle(place Place) {
	for layers := &b.holding(place).Layers; len(layers.Debts) > 0 && len(layers.Shelf) > 0; {
		debt := layers.Debts[0]
		taken, missing := b.takeOldest(place, debt.Layer.Units, debt)
		if layers.Debts[0].Layer.Units = missing; missing == 0 {
			layers.Debts = layers.Debts[1:]
		}
		debt.Layer.Units -= missing
		entry := BookEntry{Place: place, Cause: causeSettle, Reference: debt.Order}
		if excess := minus(worth(taken).Value, debt.Layer.value()); debt.Sold {
			entry.Sold.Value, entry.UncostedSold = excess, uncostedUnits(taken)-uncostedUnits([]Layer{debt.Layer})
		} else {
			entry.Adjusted.Value = excess.Neg()
			b.tx.locate(place, taken, true)
		}
		if debt.Order != "" {
			b.order(debt.Order).replace(place.SKU, func(part OrderPart) bool { return part.Place == place && part.Layer.Estimated }, taken)
		}
		b.enter(entry)
	}
}
