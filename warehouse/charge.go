package warehouse

import (
	"slices"

	"github.com/shopspring/decimal"
)

// maxCharges bounds the later costs on one line of a document.
const maxCharges = 200

func (c Cost) document() string {
	if c.Inbound != "" {
		return `inbound "` + string(c.Inbound) + `"`
	}
	return `reservation "` + string(c.Reservation) + `"`
}

func (c Cost) covers(sku Name) bool { return c.SKU == "" || c.SKU == sku }

// bearer is a line of a document that shares a cost.
type bearer struct {
	sku     Name
	units   int64
	value   Money
	charges int
}

// spread divides the cost among lines. Each part is rounded as a running total, so they add up exactly.
func (c Cost) spread(lines []bearer) ([]Charge, error) {
	if len(lines) == 0 && c.SKU != "" {
		return nil, Refuse(Invalid, "sku is %q, but %s has no units of it on our books: name one of its SKUs, or leave sku out", c.SKU, c.document())
	} else if len(lines) == 0 {
		return nil, Refuse(WrongState, "%s has no units on our books to bear a cost, since they were cancelled or are a supplier's: name another document", c.document())
	}
	running := make([]decimal.Decimal, len(lines))
	var total decimal.Decimal
	for i, line := range lines {
		switch {
		case line.charges >= maxCharges:
			return nil, Refuse(TooLarge, "%q has %d later costs on %s, which is the limit", line.sku, maxCharges, c.document())
		case c.Spread == ByQuantity || len(lines) == 1:
			total = total.Add(decimal.NewFromInt(line.units))
		case line.value == "":
			return nil, Refuse(Invalid, "spread is BY_VALUE, but %q has no price on %s: use BY_QUANTITY", line.sku, c.document())
		default:
			total = total.Add(line.value.Decimal())
		}
		running[i] = total
	}
	if !total.IsPositive() {
		return nil, Refuse(Invalid, "spread is BY_VALUE, but %s is worth nothing: use BY_QUANTITY", c.document())
	}
	charges, value := make([]Charge, len(lines)), c.Value.Decimal()
	var given decimal.Decimal
	for i := range lines {
		due := value.Mul(running[i]).DivRound(total, moneyPlaces)
		charges[i], given = Charge{c.ID, c.Kind, minus(due, given)}, due
	}
	return charges, nil
}

// checkCredit refuses a credit that is larger than the cost that it is taken off.
func (c Cost) checkCredit(credit, cost decimal.Decimal, what string) error {
	if !credit.IsNegative() || !plus(credit, cost).IsNegative() {
		return nil
	}
	return Refuse(Invalid, "amount is a credit of %s for %s on %s, where the cost is only %s: credit no more than that, or name the sku that it is for",
		MoneyOf(credit.Neg()), what, c.document(), MoneyOf(cost))
}

func (b *bookkeeper) chargeInbound(cost Cost) error {
	inbound, err := GetInbound{cost.Inbound}.Answer(b.tx)
	if err != nil {
		return err
	}
	var (
		bearing []Lot
		lines   []bearer
	)
	for _, line := range inbound.Lines {
		if !cost.covers(line.SKU) {
			continue
		}
		if lot := b.tx.lot(inbound.ID, line.SKU); lot.Units > 0 {
			bearing, lines = append(bearing, lot), append(lines, bearer{lot.SKU, lot.Units, lot.weight(), len(lot.Charges)})
		}
	}
	charges, err := cost.spread(lines)
	if err != nil {
		return err
	}
	for i, before := range bearing {
		paid := before.Share().Cost
		if cost.Kind == PriceChange {
			// A supplier can refund its own price, but not another's freight.
			paid = decimal.Min(paid, before.goods().Cost)
		}
		if err := cost.checkCredit(charges[i].Value, paid, `"`+string(before.SKU)+`"`); err != nil {
			return err
		}
		after := before
		after.Charges = append(slices.Clip(before.Charges), charges[i])
		b.restate(before, after, Cause(cost.Kind), cost.ID)
		if charges[i].Value.IsNegative() && b.holdsBelowZero(after) {
			return Refuse(Invalid, "amount is a credit that would leave %q of %s worth less than nothing, since it has been written down: "+
				"revalue it upwards by the credit first", before.SKU, cost.document())
		}
	}
	return nil
}

// holdsBelowZero says whether some units of a lot that we hold have a negative value.
func (b *bookkeeper) holdsBelowZero(lot Lot) (found bool) {
	look := func(pile *Pile) (changed bool) {
		found = found || slices.ContainsFunc(*pile, func(l Layer) bool { return l.UnitCost != "" && l.legOf(lot.Inbound) >= 0 && l.value().IsNegative() })
		return false
	}
	for _, holding := range b.holdingList {
		if holding.SKU == lot.SKU {
			look(&holding.Layers.InTransit)
			b.tx.editShelf(holding, false, look)
		}
	}
	return found
}

// weight is the lot's value for a spread: its first price or, if it came with none, the one that it was given later.
func (l Lot) weight() Money {
	if l.Price == "" && l.priced() {
		return MoneyOf(l.goods().Cost)
	}
	return l.Price
}

func (b *bookkeeper) chargeOrder(cost Cost) error {
	reservation, err := GetReservation{cost.Reservation}.find(b.tx)
	if err != nil {
		return err
	}
	order := b.order(reservation.ID)
	places, lines := b.orderLines(cost, reservation, order.OrderCost)
	charges, err := cost.spread(lines)
	if err != nil {
		return err
	}
	var goods, delivery decimal.Decimal
	for _, line := range lines {
		goods = plus(goods, line.value.Decimal())
	}
	for _, earlier := range order.Charges {
		if cost.covers(earlier.SKU) && earlier.changesPrice() {
			goods = plus(goods, earlier.Value)
		} else if cost.covers(earlier.SKU) {
			delivery = plus(delivery, earlier.Value)
		}
	}
	for i, charge := range charges {
		entry := BookEntry{Place: places[i], Cause: Cause(cost.Kind), Reference: cost.ID}
		if charge.changesPrice() {
			entry.Purchased.Value, entry.Sold.Value = charge.Value, charge.Value
		} else {
			entry.Delivery = charge.Value
		}
		order.Charges = append(order.Charges, OrderCharge{places[i], charge})
		b.enter(entry)
	}
	if cost.Kind == PriceChange {
		return cost.checkCredit(cost.Value.Decimal(), goods, "goods")
	}
	return cost.checkCredit(cost.Value.Decimal(), delivery, "delivery")
}

// orderLines returns the allocations that share a cost: those that the buyer has or will get units of or, since a
// cancelled order can still have been charged for, those that it gave up.
func (b *bookkeeper) orderLines(cost Cost, reservation Reservation, order OrderCost) (places []Place, lines []bearer) {
	layers, charged := map[Place][]Layer{}, map[Place]int{}
	for _, part := range order.Parts {
		layers[part.Place] = append(layers[part.Place], b.tx.current(part.SKU, part.Layer))
	}
	for _, charge := range order.Charges {
		charged[charge.Place]++
	}
	cancelled := !slices.ContainsFunc(reservation.Allocations, func(a Allocation) bool { return cost.covers(a.SKU) && a.kept() > 0 })
	for _, allocation := range reservation.Allocations {
		unshipped := allocation.Open()
		if cancelled {
			unshipped = allocation.Released + allocation.Expired
		}
		if !cost.covers(allocation.SKU) || unshipped+allocation.Shipped == 0 {
			continue
		}
		level := b.tx.level(allocation.Place)
		units := append(layers[allocation.Place], Layer{Units: unshipped, UnitCost: b.tx.unitCost(&level)})
		line := bearer{sku: allocation.SKU, units: unshipped + allocation.Shipped, charges: charged[allocation.Place]}
		if uncostedUnits(units) < line.units {
			line.value = MoneyOf(worth(units).Value)
		}
		places, lines = append(places, allocation.Place), append(lines, line)
	}
	return places, lines
}
