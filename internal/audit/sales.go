package audit

import (
	"context"
	"math"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// AllBuyers is a limit that no sale's buyers reach.
const AllBuyers = math.MaxInt32 - 1

// sales checks the counters behind each sale's two caps against its reservations.
func (r *replay) sales(ctx context.Context) error {
	sums, err := r.reader.SumSaleOrders(ctx)
	if err != nil {
		return err
	}
	ordered := make(map[string]int64, len(sums))
	for _, sum := range sums {
		ordered[sum.Sale.Key()] += sum.Units
	}
	for sale, err := range store.All(ctx, r.reader.Sales, store.SaleFilter{}) {
		if err != nil {
			return err
		}
		held, _, err := r.reader.SumSaleBuyers(ctx, sale.ID, AllBuyers)
		if err != nil {
			return err
		}
		wanted := ordered[sale.ID.Key()]
		delete(ordered, sale.ID.Key())
		if sale.Sold != wanted {
			r.add(warehouse.Place{}, 0, "sale %q has sold %d, but its reservations come to %d", sale.ID, sale.Sold, wanted)
		}
		if held != wanted {
			r.add(warehouse.Place{}, 0, "the buyers of sale %q hold %d, but its reservations come to %d", sale.ID, held, wanted)
		}
	}
	for _, sum := range sums {
		if _, left := ordered[sum.Sale.Key()]; left {
			r.add(warehouse.Place{}, 0, "sale %q is missing, and its reservations come to %d", sum.Sale, sum.Units)
		}
	}
	return nil
}
