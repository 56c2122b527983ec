package warehouse

import "slices"

// noteUnconfirmed remembers found units that leave while reports have found more than receipts explain. They are
// probably an inbound's, and its receipt will give those that were sold their real cost.
func (b *bookkeeper) noteUnconfirmed(place Place, left Debt) {
	if !left.Layer.Found {
		return
	}
	if level, _ := get(b.tx, Level{Place: place}); level.Found > 0 {
		b.holding(place).Layers.Unconfirmed.add(left)
	}
}

// confirm gives up to some unconfirmed sales the oldest units on the shelf, and returns the found ones that they had.
// Units that left in another way keep their estimate, so for those it returns the oldest themselves.
func (b *bookkeeper) confirm(place Place, units int64) (replaced []Layer) {
	layers := &b.holding(place).Layers
	var sales Debts
	layers.Unconfirmed, sales = layers.Unconfirmed.cutNewest(units)
	for _, sale := range sales {
		if !sale.Sold {
			replaced = append(replaced, b.takeOut(place, sale.Layer.Units, sale)...)
			continue
		}
		found := []Layer{sale.Layer}
		standsIn := func(part OrderPart) bool {
			return part.Place == place && part.Layer.Legs == nil && !part.Layer.Estimated && part.Layer.UnitCost == sale.Layer.UnitCost
		}
		if sale.Order != "" {
			_, returned := b.order(sale.Order).rework(place.SKU, sale.Layer.Units, standsIn, func(*OrderPart) {})
			found[0].Units -= returned
		}
		if found[0].Units == 0 {
			continue
		}
		sold := b.takeOut(place, found[0].Units, sale)
		if sale.Order != "" {
			b.order(sale.Order).replace(place.SKU, standsIn, sold)
		}
		entry := BookEntry{Place: place, Cause: causeSettle, Reference: sale.Order}
		entry.Sold, entry.UncostedSold = worth(sold).minus(worth(found)), uncostedUnits(sold)-uncostedUnits(found)
		b.enter(entry)
		replaced = append(replaced, found...)
	}
	return replaced
}

// cutNewest parts the last units of some debts from the others.
func (d Debts) cutNewest(units int64) (older, newest Debts) {
	at := len(d)
	for ; at > 0 && d[at-1].Layer.Units <= units; at-- {
		units -= d[at-1].Layer.Units
	}
	older, newest = d[:at:at], slices.Clone(d[at:])
	if at > 0 && units > 0 {
		part := d[at-1]
		older[at-1].Layer, part.Layer = part.Layer.split(part.Layer.Units - units)
		newest = slices.Insert(newest, 0, part)
	}
	return older, newest
}
