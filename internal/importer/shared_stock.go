package importer

import (
	"context"

	"github.com/entrepot-inventory/entrepot/internal/stockfile"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// countOnKnownCodes moves a stock that several of a report's lines share to the first of them that is not skipped.
// Otherwise a listing that is not in the catalogue would leave the real SKU with none.
func (i Importer) countOnKnownCodes(ctx context.Context, report warehouse.Report, stock *stockfile.Stock, lines []int32) error {
	var (
		repeats []int
		codes   []warehouse.Name
	)
	code := func(index int) warehouse.Name { return warehouse.Name(stock.Lines.At(index).Code) }
	for _, index := range lines {
		if first, found := stock.Repeats[int(index)]; found {
			repeats, codes = append(repeats, int(index)), append(codes, code(first), code(int(index)))
		}
	}
	skipped, err := i.Skipped(ctx, report, codes)
	for _, index := range repeats {
		// Once the quantity has moved, the first line has none to give.
		if first := stock.Repeats[index]; skipped[code(first).Key()] && !skipped[code(index).Key()] {
			stock.Lines.SwapQuantities(first, index)
		}
	}
	return err
}
