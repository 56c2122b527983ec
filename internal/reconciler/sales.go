package reconciler

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	salePrefix = "sale "
	// Together these bound the rows that a window reads of healthy sales.
	salesInWindow   = 10
	maxSummedBuyers = 20_000
)

// checkSales takes the sales that have not ended in turn, and a few of those with an incident, which the map picks at random.
func (w *window) checkSales(ctx context.Context) error {
	next, err := w.Store.Sales(ctx, store.SaleFilter{EndsAfter: w.found.End}, store.Page{After: w.nextSale, Size: salesInWindow})
	if err != nil {
		return err
	}
	w.nextSale = next.Next
	var ids []warehouse.Name
	for _, incident := range w.found.Unresolved {
		if id, ofSale := strings.CutPrefix(string(incident.Reference), salePrefix); ofSale && incident.Kind == warehouse.LedgerMismatch && len(ids) < salesInWindow {
			ids = append(ids, warehouse.Name(id))
		}
	}
	for _, sale := range next.Rows {
		if !slices.Contains(ids, sale.ID) {
			ids = append(ids, sale.ID)
		}
	}
	for _, id := range ids {
		if _, err := w.checkSale(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// checkSale compares a sale's counter with what its buyers hold. Its reservations have no index, which every order would pay for.
func (w *window) checkSale(ctx context.Context, id warehouse.Name) (differs bool, _ error) {
	fault := warehouse.Fault{Kind: warehouse.LedgerMismatch, Reference: warehouse.ID(salePrefix + id)}
	if fault.Reference.Check("reference") != nil {
		// It would not fit its column.
		return false, nil
	}
	limit := maxSummedBuyers
	if _, raised := w.found.Unresolved[fault.Key()]; raised {
		// An incident must be able to resolve, however far its sale has grown since.
		limit = audit.AllBuyers
	}
	var (
		sale  warehouse.Sale
		held  int64
		whole bool
	)
	err := w.Store.Snapshot(ctx, func(reader *store.Reader) error {
		found, err := load(ctx, reader, warehouse.Sale{ID: id})
		if err != nil {
			return err
		}
		if len(found) > 0 {
			sale = found[0]
		}
		held, whole, err = reader.SumSaleBuyers(ctx, id, limit)
		return err
	})
	if err != nil || !whole {
		return false, err
	}
	if fault.SKU = sale.SKU; sale.Sold == held {
		w.clear(fault)
		return false, nil
	}
	w.see(warehouse.Sighting{Fault: fault, Gap: max(sale.Sold-held, held-sale.Sold), Summary: fmt.Sprintf(
		"sale %q has sold %d, but its buyers hold %d: verify the ledger to learn which is right", id, sale.Sold, held)})
	return true, nil
}
