package store

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/cost"
	"github.com/entrepot-inventory/entrepot/ent/holding"
	"github.com/entrepot-inventory/entrepot/ent/period"
	"github.com/entrepot-inventory/entrepot/ent/voucher"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A voucher can have thousands of entries, so its pages are smaller than others.
const maxVouchersInPage = 100

func init() {
	bind[warehouse.Holding]()
	bind[warehouse.LayerPage]()
	bind[warehouse.Period]()
	bind[warehouse.Lot]()
	bind[warehouse.Voucher]()
	bind[warehouse.OrderCost]()
	bind[warehouse.Cost]()
}

// CostFilter narrows a list of costs.
type CostFilter struct{ Inbound, Reservation warehouse.ID }

// Costs lists later costs, newest first.
func (r *Reader) Costs(ctx context.Context, filter CostFilter, page Page) (Listing[warehouse.Cost], error) {
	query := r.client.Cost.Query().Where(equal(cost.FieldInbound, filter.Inbound), equal(cost.FieldReservation, filter.Reservation))
	return newestFirst(ctx, query, page, func(c warehouse.Cost) warehouse.Time { return c.CreateTime })
}

// VoucherFilter narrows a list of vouchers. A zero Through is no bound. SKU may let through some that lack it.
type VoucherFilter struct {
	From, Through warehouse.Time
	SKU           warehouse.Name
}

// Vouchers lists vouchers, oldest first.
func (r *Reader) Vouchers(ctx context.Context, filter VoucherFilter, page Page) (Listing[warehouse.Voucher], error) {
	keyAt := func(t warehouse.Time) string { return warehouse.Voucher{CreateTime: t}.Address().Key }
	query := r.client.Voucher.Query()
	if filter.Through != 0 {
		query.Where(voucher.IDLTE(keyAt(filter.Through)))
	}
	if filter.SKU != "" {
		query.Where(voucher.SkusContains(warehouse.VoucherMark(filter.SKU)))
	}
	return byKey[warehouse.Voucher](ctx, query, Page{max(page.After, keyAt(filter.From-1)), min(page.Size, maxVouchersInPage)})
}

// Holdings lists the books of a place, or of all that share the names that it has, by SKU.
func (r *Reader) Holdings(ctx context.Context, place warehouse.Place, page Page) (Listing[warehouse.Holding], error) {
	return byKey[warehouse.Holding](ctx, r.client.Holding.Query().Where(within(place)), page)
}

// PastSKU returns the cursor after every level of a SKU: a space sorts just above the separator in their keys.
func PastSKU(sku warehouse.Name) string { return sku.Key() + " " }

// within keeps the holdings that have a place's names. A SKU's are found by their keys, which spares an index.
func within(place warehouse.Place) func(*entsql.Selector) {
	return func(holdings *entsql.Selector) {
		equal(holding.FieldWarehouse, place.Warehouse)(holdings)
		if place.SKU != "" {
			holding.And(holding.IDGT(place.SKU.Key()), holding.IDLT(PastSKU(place.SKU)))(holdings)
		}
	}
}

// StatementFilter asks for a month's figures.
type StatementFilter struct {
	warehouse.Place
	Month warehouse.Month
}

// StatementLines lists a month's figures for each level, by SKU. It reads one or two rows a level, whatever its history.
func (r *Reader) StatementLines(ctx context.Context, filter StatementFilter, page Page) (Listing[warehouse.StatementLine], error) {
	var found []warehouse.Holding
	if err := r.client.Holding.Query().
		Where(holding.IDGT(page.After), within(filter.Place), holding.Or(holding.Idle(false), holding.MonthGTE(int64(filter.Month)))).
		Order(holding.ByID()).Limit(page.Size+1).
		Select(holding.FieldSku, holding.FieldWarehouse, holding.FieldMonth, holding.FieldFigures).Scan(ctx, &found); err != nil {
		return Listing[warehouse.StatementLine]{}, err
	}
	holdings := cut(found, page, warehouse.Holding.Key)
	past, err := r.periodsAt(ctx, filter.Month, holdings.Rows)
	lines := Listing[warehouse.StatementLine]{Next: holdings.Next}
	for _, h := range holdings.Rows {
		if h.Month > filter.Month {
			then := past[h.Key()]
			h.Month, h.Figures = then.Month, then.Figures
		}
		if h.Month < filter.Month {
			h.Figures = h.Figures.Carried()
		}
		if !h.Figures.IsZero() {
			lines.Rows = append(lines.Rows, warehouse.StatementLine{Place: h.Place, Figures: h.Figures})
		}
	}
	return lines, err
}

// periodsAt returns, by level, the periods that stand for a month in those of the holdings that have moved on.
func (r *Reader) periodsAt(ctx context.Context, month warehouse.Month, holdings []warehouse.Holding) (map[string]warehouse.Period, error) {
	var levels []string
	for _, h := range holdings {
		if h.Month > month {
			levels = append(levels, h.Key())
		}
	}
	if levels == nil {
		return nil, nil
	}
	query := r.client.Period.Query().Where(period.LevelIn(levels...), period.NextMonthGT(int64(month)), period.MonthLTE(int64(month)))
	rows, err := fetch[warehouse.Period](ctx, query.Select)
	periods := make(map[string]warehouse.Period, len(rows))
	for _, row := range rows {
		periods[row.Level] = row
	}
	return periods, err
}
