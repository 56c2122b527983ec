package warehouse

import "cmp"

var (
	sales      = watchedTable("sales")
	saleBuyers = &Table{Name: "sale_buyers"}
)

// SaleTerms is what an operator chooses about a flash sale.
type SaleTerms struct {
	SKU       Name  `json:"sku"`
	Quantity  int64 `json:"quantity"`
	PerBuyer  int64 `json:"per_buyer"`
	StartTime Time  `json:"start_time"`
	EndTime   Time  `json:"end_time"`
	// Exclusive keeps what remains from ordinary orders until the sale ends.
	Exclusive bool `json:"exclusive"`
}

// Sale offers a limited number of units of one SKU for a limited time.
type Sale struct {
	ID Name `json:"code"`
	SaleTerms
	Sold int64 `json:"sold"`
	// No reservation in the sale is older than FirstOrderTime.
	FirstOrderTime Time `json:"first_order_time"`
	// Reopenings counts the times that the sale had units again after it had sold out.
	Reopenings int64 `json:"reopenings"`
	Version    int64 `json:"version"`
}

// Address implements Row.
func (s Sale) Address() Address { return Address{sales, s.ID.Key()} }

// Remaining is what the sale can still sell.
func (s Sale) Remaining() int64 { return max(0, s.Quantity-s.Sold) }

// Open says whether the sale takes orders at a time.
func (s Sale) Open(now Time) bool { return s.StartTime <= now && now < s.EndTime }

// SaleBuyer is what one buyer holds of a sale.
type SaleBuyer struct {
	Sale  Name  `json:"sale"`
	Buyer ID    `json:"buyer"`
	Units int64 `json:"units"`
}

// Address implements Row.
func (b SaleBuyer) Address() Address {
	return Address{saleBuyers, b.Sale.Key() + keySeparator + b.Buyer.Key()}
}

func (tx *Tx) sale(field string, id Name) (Sale, error) {
	if err := id.Check(field); err != nil {
		return Sale{}, err
	}
	sale, found := get(tx, Sale{ID: id})
	if !found {
		return Sale{}, refuseUnknown("sale", id)
	}
	return sale, nil
}

// GetSale is the query for one sale.
type GetSale struct{ ID Name }

// Answer implements Query.
func (q GetSale) Answer(tx *Tx) (Sale, error) { return tx.sale("id", q.ID) }

// PutSale creates a sale or replaces its terms. What it has sold stays sold.
type PutSale struct {
	GetSale
	SaleTerms
}

// Decide implements Command.
func (c PutSale) Decide(tx *Tx) error {
	if err := cmp.Or(c.ID.Check("id"), checkQuantity("quantity", c.Quantity, 1), checkQuantity("per_buyer", c.PerBuyer, 0)); err != nil {
		return err
	}
	if _, found := get(tx, Sale{ID: c.ID}); found && 0 < c.EndTime && c.EndTime <= min(c.StartTime, tx.now) {
		return Refuse(Invalid, "end_time must come after start_time: to stop a sale that has not opened, put both in the past")
	}
	if c.StartTime <= 0 || c.EndTime <= c.StartTime {
		return Refuse(Invalid, "start_time and end_time are required, and the end must come after the start")
	}
	sku, err := tx.sku(c.SKU)
	if err != nil {
		return err
	}
	sale, found := get(tx, Sale{ID: c.ID.trimmed()})
	if found && sale.SKU.Key() != sku.Code.Key() {
		return Refuse(WrongState, "sale %q is of %q, and its sku cannot change: make a new sale", sale.ID, sale.SKU)
	}
	sale.SaleTerms = c.SaleTerms
	sale.SKU, sale.PerBuyer = sku.Code, cmp.Or(c.PerBuyer, 1)
	tx.putSale(sale)
	return tx.claim(sale, sku.recipe())
}

func (tx *Tx) putSale(sale Sale) {
	if before, found := get(tx, sale); found && before.Remaining() == 0 && sale.Remaining() > 0 {
		sale.Reopenings++
	}
	sale.Version++
	tx.put(sale)
}

// enterSale checks that the order may hold this many units of its sale, if it is in one.
func (o *order) enterSale(units int64, mustBeOpen bool) error {
	if o.Sale == "" {
		return nil
	}
	sale, err := o.tx.sale("sale", o.Sale)
	if err != nil {
		return err
	}
	o.Sale = sale.ID
	if o.Buyer == "" {
		return Refuse(Invalid, "buyer is required in a sale, which limits what each buyer gets")
	}
	// A SKU that was deleted may have come back in another spelling.
	if len(o.Lines) != 1 || o.Lines[0].SKU.Key() != sale.SKU.Key() {
		return Refuse(Invalid, "lines must name only %q, which is what sale %q offers", sale.SKU, sale.ID)
	}
	more := units - o.SaleUnits
	if more <= 0 {
		return nil
	}
	if mustBeOpen && !sale.Open(o.tx.now) {
		return sale.refuseClosed()
	}
	return o.tx.checkCaps(sale, o.Buyer, more)
}

func (s Sale) refuseClosed() error {
	return Refuse(SaleNotOpen, "sale %q runs from %s to %s: order within that time", s.ID, s.StartTime, s.EndTime)
}

// RefuseSoldOut is the answer to an order for more than remains.
func (s Sale) RefuseSoldOut() error {
	return Refuse(SoldOut, "sale %q has %d left: units come back when a hold is released or expires", s.ID, s.Remaining())
}

// checkCaps checks that the sale has more units for the buyer.
func (tx *Tx) checkCaps(sale Sale, id ID, more int64) error {
	if more > sale.Remaining() {
		return sale.RefuseSoldOut()
	}
	buyer, _ := get(tx, SaleBuyer{Sale: sale.ID, Buyer: id})
	if _, barred := get(tx, BarredBuyer{Buyer: id}); barred {
		return Refuse(BuyerLimit, "buyer %q is barred from sales: order without a sale, or have an admin lift the bar", id.Key())
	}
	if buyer.Units+more > sale.PerBuyer {
		return Refuse(BuyerLimit, "sale %q allows %d per buyer, and buyer %q has %d and wants %d more", sale.ID, sale.PerBuyer, id.Key(), buyer.Units, more)
	}
	return nil
}

// sets counts the units of the order's first line that a figure amounts to. Part of a bundle counts as one.
func (o *order) sets(figure func(Allocation) int64) (sets int64) {
	for _, part := range o.Lines[0].recipe() {
		sets = max(sets, (o.sum(part.SKU, figure)+part.Quantity-1)/part.Quantity)
	}
	return sets
}

// settleSale makes the sale's counts agree with what the order now keeps.
func (o *order) settleSale() {
	if o.Sale == "" {
		return
	}
	change := o.sets(Allocation.kept) - o.SaleUnits
	if change == 0 {
		return
	}
	sale, _ := get(o.tx, Sale{ID: o.Sale})
	buyer, _ := get(o.tx, SaleBuyer{Sale: o.Sale, Buyer: o.Buyer})
	o.SaleUnits += change
	sale.Sold += change
	sale.FirstOrderTime = cmp.Or(sale.FirstOrderTime, o.CreateTime)
	buyer.Units += change
	o.tx.putSale(sale)
	o.tx.put(buyer)
}
