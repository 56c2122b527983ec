package warehouse

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"
)

// maxCharges bounds the later costs on one line of a document.
const maxCharges = 200

// CostKind says what a later cost is for.
type CostKind string

// The kinds of later cost.
const (
	Freight     CostKind = "FREIGHT"
	Duty        CostKind = "DUTY"
	PriceChange CostKind = "PRICE_CHANGE"
)

// Spread says how the lines of a document share a cost.
type Spread string

// The ways to spread a cost.
const (
	ByQuantity Spread = "BY_QUANTITY"
	ByValue    Spread = "BY_VALUE"
)

// CostTerms is what a caller says of a later cost. It names an Inbound or a Reservation.
type CostTerms struct {
	Kind        CostKind `json:"kind"`
	Inbound     ID       `json:"inbound"`
	Reservation ID       `json:"reservation"`
	SKU         Name     `json:"sku"`
	Amount      Money    `json:"amount"`
	Currency    string   `json:"currency"`
	Rate        Money    `json:"rate"`
	Spread      Spread   `json:"spread"`
}

var costs = Table{Name: "costs"}

// Cost is a later cost or, if negative, a credit. Value is its amount in the books' currency.
type Cost struct {
	ID ID `json:"id"`
	CostTerms
	Value      Money `json:"value"`
	CreateTime Time  `json:"create_time"`
	Digest     int64 `json:"digest"`
}

// Address implements Row.
func (c Cost) Address() Address { return Address{costs, c.ID.Key()} }

// BookedCost is a cost with the entries that it made.
type BookedCost struct {
	Cost    Cost
	Voucher Voucher
}

// GetCost is the query for one cost.
type GetCost struct{ ID ID }

// Answer implements Query.
func (q GetCost) Answer(tx *Tx) (BookedCost, error) {
	if err := q.ID.Check("id"); err != nil {
		return BookedCost{}, err
	}
	cost, found := get(tx, Cost{ID: q.ID})
	if !found {
		return BookedCost{}, refuseUnknown("cost", q.ID)
	}
	voucher, _ := get(tx, Voucher{CreateTime: cost.CreateTime})
	return BookedCost{cost, voucher}, nil
}

// AddCost books a later cost or credit.
type AddCost struct {
	GetCost
	CostTerms
}

// Decide implements Command.
func (c AddCost) Decide(tx *Tx) error {
	terms, err := c.checked(tx)
	if err := cmp.Or(c.ID.Check("id"), err); err != nil {
		return err
	}
	cost := Cost{ID: c.ID.trimmed(), CostTerms: terms, Value: terms.Amount.times(terms.Rate.Decimal()), CreateTime: tx.now, Digest: digest(c)}
	if earlier, found := get(tx, cost); found {
		return checkRepeat("id", c.ID, earlier.Digest, cost.Digest)
	}
	if cost.SKU != "" {
		sku, err := tx.sku(cost.SKU)
		if err := cmp.Or(err, sku.checkStocked()); err != nil {
			return err
		}
		cost.SKU = sku.Code
	}
	tx.put(cost)
	books := tx.openBooks()
	if cost.Inbound != "" {
		err = books.chargeInbound(cost)
	} else {
		err = books.chargeOrder(cost)
	}
	books.close()
	return err
}

// checked returns the terms in stored form, with their defaults.
func (t CostTerms) checked(tx *Tx) (CostTerms, error) {
	var amountErr, exchangeErr error
	t.Inbound, t.Reservation, t.Spread = t.Inbound.trimmed(), t.Reservation.trimmed(), cmp.Or(t.Spread, ByQuantity)
	t.Amount, amountErr = t.Amount.signed("amount", moneyPlaces)
	t.Currency, t.Rate, exchangeErr = tx.exchange(t.Currency, t.Rate)
	err := cmp.Or(
		checkOneOf("kind", t.Kind, Freight, Duty, PriceChange), checkOneOf("spread", t.Spread, ByQuantity, ByValue),
		checkOptional("inbound", t.Inbound), checkOptional("reservation", t.Reservation), amountErr, exchangeErr,
	)
	switch {
	case err != nil:
	case (t.Inbound == "") == (t.Reservation == ""):
		err = Refuse(Invalid, "a cost belongs to one document: give either inbound or reservation")
	case t.Amount.Decimal().IsZero():
		err = Refuse(Invalid, `amount is required and cannot be 0: give a cost such as "12.50", or a credit such as "-12.50"`)
	}
	return t, err
}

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
		if err := cost.checkCredit(charges[i].Value, before.Share().Cost, `"`+string(before.SKU)+`"`); err != nil {
			return err
		}
		after := before
		after.Charges = append(slices.Clip(before.Charges), charges[i])
		b.restate(before, after, Cause(cost.Kind), cost.ID)
	}
	return nil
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
