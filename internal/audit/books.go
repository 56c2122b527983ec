package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// rowsAtOnce bounds the periods, and the holdings with their lots, that are compared at a time.
const rowsAtOnce = 500

// replayed is what the entries of a level come to, in the last month that had one.
type replayed struct {
	month   warehouse.Month
	figures warehouse.Figures
}

// bookCheck compares the books with their entries, with their layers and lots, and with the movements.
type bookCheck struct {
	*replay
	shop warehouse.Shop
	// ended holds the months that the replay has passed and that are yet to be compared.
	ended []warehouse.Period
}

func (r *replay) books(ctx context.Context) error {
	check := bookCheck{replay: r}
	rows, err := r.reader.Load(ctx, []warehouse.Address{check.shop.Address()})
	if err != nil {
		return err
	}
	check.shop, _ = rows[check.shop.Address()].(warehouse.Shop)
	if err := check.entries(ctx); err != nil {
		return err
	}
	if err := check.quantities(ctx); err != nil {
		return err
	}
	return check.holdings(ctx)
}

func (c *bookCheck) entries(ctx context.Context) error {
	for voucher, err := range store.All(ctx, c.reader.Vouchers, store.VoucherFilter{}) {
		if err != nil {
			return err
		}
		month := c.shop.MonthOf(voucher.CreateTime)
		for _, entry := range voucher.Entries {
			c.totals.change(entry.Place, func(t *total) { c.enter(&t.books, entry, month) })
		}
		if len(c.ended) >= rowsAtOnce {
			if err := c.periods(ctx); err != nil {
				return err
			}
		}
	}
	return c.periods(ctx)
}

func (c *bookCheck) enter(level *replayed, entry warehouse.BookEntry, month warehouse.Month) {
	switch {
	case level.month == 0:
		level.month = month
	case level.month < month:
		c.ended = append(c.ended, warehouse.Period{Level: entry.Key(), Month: level.month, NextMonth: month, Figures: level.figures})
		*level = replayed{month, level.figures.Carried()}
	}
	level.figures = level.figures.With(entry)
}

func (c *bookCheck) periods(ctx context.Context) error {
	addresses := make([]warehouse.Address, len(c.ended))
	for i, period := range c.ended {
		addresses[i] = period.Address()
	}
	rows, err := c.reader.Load(ctx, addresses)
	for _, wanted := range c.ended {
		stored, _ := rows[wanted.Address()].(warehouse.Period)
		if stored.NextMonth != wanted.NextMonth || !stored.Figures.Equal(wanted.Figures) {
			c.add(warehouse.PlaceOf(wanted.Level), 0, "the statement for %v has %v, but its entries come to %v", wanted.Month, stored.Figures, wanted.Figures)
		}
	}
	c.ended = c.ended[:0]
	return err
}

// quantities checks that the books hold the units that were moved into our own warehouses, and no others.
func (c *bookCheck) quantities(ctx context.Context) error {
	addresses := make([]warehouse.Address, len(c.shop.Warehouses))
	for i, id := range c.shop.Warehouses {
		addresses[i] = warehouse.Warehouse{ID: id}.Address()
	}
	homes, err := c.reader.Load(ctx, addresses)
	for place, t := range c.totals.each() {
		var moved warehouse.Quantities
		if home, _ := homes[warehouse.Warehouse{ID: place.Warehouse}.Address()].(warehouse.Warehouse); home.Kind != warehouse.Supplier {
			moved = t.moved
		}
		booked := t.books.figures.Closing
		if ours := moved.OnHand() + moved.Damaged + moved.InTransit; booked.Held.Quantity != ours || booked.InTransit.Quantity != moved.InTransit {
			c.add(place, 0, "the books hold %v, but its movements leave us %d units, %d of them in transit", booked, ours, moved.InTransit)
		}
	}
	return err
}

func (c *bookCheck) holdings(ctx context.Context) error {
	for page := (store.Page{Size: rowsAtOnce}); ; {
		found, err := c.reader.Holdings(ctx, warehouse.Place{}, page)
		if err != nil {
			return err
		}
		for i, holding := range found.Rows {
			pages, err := c.reader.Load(ctx, holding.PageAddresses())
			if err != nil {
				return err
			}
			found.Rows[i].Layers = holding.Unpaged(pages)
			c.holding(found.Rows[i])
		}
		if err := c.lots(ctx, found.Rows); err != nil {
			return err
		}
		if page.After = found.Next; page.After == "" {
			break
		}
	}
	for place, t := range c.totals.each() {
		if t.books.month != 0 {
			c.add(place, 0, "the level has entries in the books, but no layers")
		}
	}
	return nil
}

func (c *bookCheck) holding(stored warehouse.Holding) {
	wanted := replayed{month: stored.Month}
	if c.totals.of(stored.Place).books.month != 0 {
		// What is left at the end had no holding.
		c.totals.change(stored.Place, func(t *total) { wanted, t.books = t.books, replayed{} })
	}
	if stored.Month != wanted.month || !stored.Figures.Equal(wanted.figures) || stored.Idle != wanted.figures.Closing.IsZero() {
		c.add(stored.Place, 0, "the statement for %v has %v, but the entries of %v come to %v", stored.Month, stored.Figures, wanted.month, wanted.figures)
	}
	if layers := stored.Layers.Balance(); !layers.Equal(wanted.figures.Closing) {
		c.add(stored.Place, 0, "the layers hold %v, but the entries come to %v", layers, wanted.figures.Closing)
	}
}

// lots checks that each layer is valued at what its inbounds cost.
func (c *bookCheck) lots(ctx context.Context, holdings []warehouse.Holding) error {
	type claim struct {
		warehouse.Place
		warehouse.Leg
	}
	var (
		claims    []claim
		addresses []warehouse.Address
	)
	for _, holding := range holdings {
		for _, layer := range slices.Concat(holding.Layers.Shelf, holding.Layers.InTransit) {
			for _, leg := range layer.Legs {
				claims = append(claims, claim{holding.Place, leg})
				addresses = append(addresses, warehouse.Lot{Inbound: leg.Inbound, SKU: holding.SKU}.Address())
			}
		}
	}
	rows, err := c.reader.Load(ctx, addresses)
	for i, claim := range claims {
		if lot, _ := rows[addresses[i]].(warehouse.Lot); !lot.Share().Equal(claim.Share) {
			c.add(claim.Place, 0, "a layer takes inbound %q for %s, but it was %s", claim.Inbound, tellShare(claim.Share), tellShare(lot.Share()))
		}
	}
	return err
}

func tellShare(share warehouse.Share) string {
	return fmt.Sprintf("%d units at %s in all", share.Units, warehouse.MoneyOf(share.Cost))
}
