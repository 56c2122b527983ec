package warehouse

import (
	"fmt"

	"github.com/shopspring/decimal"
)

// Amount is some units and their value in the books' currency.
type Amount struct {
	Quantity int64           `json:"quantity,omitempty"`
	Value    decimal.Decimal `json:"value,omitzero"`
}

func (a Amount) plus(b Amount) Amount { return Amount{a.Quantity + b.Quantity, plus(a.Value, b.Value)} }
func (a Amount) minus(b Amount) Amount {
	return Amount{a.Quantity - b.Quantity, minus(a.Value, b.Value)}
}
func (a Amount) negated() Amount { return Amount{}.minus(a) }

func (a Amount) equal(b Amount) bool { return a.minus(b).IsZero() }

// IsZero says whether there are neither units nor value.
func (a Amount) IsZero() bool { return a.Quantity == 0 && a.Value.IsZero() }

func (a Amount) String() string { return fmt.Sprintf("%d worth %s", a.Quantity, MoneyOf(a.Value)) }

// Turnover is what went into and out of the stock, by account.
type Turnover struct {
	Purchased   Amount `json:"purchased,omitzero"`
	Sold        Amount `json:"sold,omitzero"`
	Adjusted    Amount `json:"adjusted,omitzero"`
	Transferred Amount `json:"transferred,omitzero"`
	// Delivery is freight and duty on orders, which is no part of the stock's value.
	Delivery decimal.Decimal `json:"delivery,omitzero"`
	// UncostedSold is the part of Sold that has no price.
	UncostedSold int64 `json:"uncosted_sold,omitempty"`
}

func (t Turnover) plus(u Turnover) Turnover {
	return Turnover{
		t.Purchased.plus(u.Purchased), t.Sold.plus(u.Sold), t.Adjusted.plus(u.Adjusted), t.Transferred.plus(u.Transferred),
		plus(t.Delivery, u.Delivery), t.UncostedSold + u.UncostedSold,
	}
}

func (t Turnover) net() Amount { return t.Purchased.plus(t.Adjusted).plus(t.Transferred).minus(t.Sold) }

func (t Turnover) equal(u Turnover) bool {
	return t.Purchased.equal(u.Purchased) && t.Sold.equal(u.Sold) && t.Adjusted.equal(u.Adjusted) && t.Transferred.equal(u.Transferred) &&
		minus(t.Delivery, u.Delivery).IsZero() && t.UncostedSold == u.UncostedSold
}

func (t Turnover) isZero() bool { return t.equal(Turnover{}) }

// Balance is the stock that is ours at one moment. InTransit and Uncosted are parts of Held.
type Balance struct {
	Held      Amount `json:"held,omitzero"`
	InTransit Amount `json:"in_transit,omitzero"`
	Uncosted  int64  `json:"uncosted,omitempty"`
}

func (b Balance) plus(c Balance) Balance {
	return Balance{b.Held.plus(c.Held), b.InTransit.plus(c.InTransit), b.Uncosted + c.Uncosted}
}

// Minus returns the balance without another.
func (b Balance) Minus(c Balance) Balance {
	return Balance{b.Held.minus(c.Held), b.InTransit.minus(c.InTransit), b.Uncosted - c.Uncosted}
}

// Equal says whether two balances have the same figures.
func (b Balance) Equal(c Balance) bool { return b.Minus(c).IsZero() }

// IsZero says whether there is no stock.
func (b Balance) IsZero() bool { return b.Held.IsZero() && b.InTransit.IsZero() && b.Uncosted == 0 }

func (b Balance) String() string {
	return fmt.Sprintf("%v (in transit %v, %d uncosted)", b.Held, b.InTransit, b.Uncosted)
}

// Figures is the books of one month, or of its first part.
type Figures struct {
	Opening Balance `json:"opening,omitzero"`
	Turnover
	Closing Balance `json:"closing,omitzero"`
}

// Plus returns the sum of two sets of figures.
func (f Figures) Plus(g Figures) Figures {
	return Figures{f.Opening.plus(g.Opening), f.plus(g.Turnover), f.Closing.plus(g.Closing)}
}

// With returns the figures after one more entry.
func (f Figures) With(entry BookEntry) Figures {
	return f.Plus(Figures{Turnover: entry.Turnover, Closing: Balance{entry.net(), entry.InTransit, entry.Uncosted}})
}

// Carried returns the figures that a later month starts with.
func (f Figures) Carried() Figures { return Figures{Opening: f.Closing, Closing: f.Closing} }

// Equal says whether every figure is the same.
func (f Figures) Equal(g Figures) bool {
	return f.Opening.Equal(g.Opening) && f.equal(g.Turnover) && f.Closing.Equal(g.Closing)
}

// IsZero says whether there was neither stock nor turnover.
func (f Figures) IsZero() bool { return f.Equal(Figures{}) }

func (f Figures) String() string {
	return fmt.Sprintf("opening %v, purchased %v, sold %v (%d uncosted), adjusted %v, transferred %v, delivery %s, closing %v",
		f.Opening, f.Purchased, f.Sold, f.UncostedSold, f.Adjusted, f.Transferred, MoneyOf(f.Delivery), f.Closing)
}

// StatementLine is the figures of a place. A sum over warehouses or SKUs leaves that name empty.
type StatementLine struct {
	Place
	Figures Figures
}

var periods = &Table{Name: "periods"}

// Period is the figures of one level in a month that is over. It is written once, with the level's first entry of
// NextMonth, and its closing balance stands for the months between.
type Period struct {
	Level     string  `json:"level"`
	Month     Month   `json:"month"`
	NextMonth Month   `json:"next_month"`
	Figures   Figures `json:"figures"`
}

// Address implements Row.
func (p Period) Address() Address { return Address{periods, p.Month.String() + keySeparator + p.Level} }
