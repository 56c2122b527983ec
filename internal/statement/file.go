package statement

import (
	"context"
	"errors"
	"io"

	"github.com/shopspring/decimal"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// column is one figure of a statement, under its name in the API.
type column struct {
	name    string
	isMoney bool
	of      func(*warehouse.Figures) decimal.Decimal
}

func quantity(name string, of func(*warehouse.Figures) int64) column {
	return column{name, false, func(f *warehouse.Figures) decimal.Decimal { return decimal.NewFromInt(of(f)) }}
}

func money(name string, of func(*warehouse.Figures) decimal.Decimal) column {
	return column{name, true, of}
}

var columns = []column{
	quantity("opening_quantity", func(f *warehouse.Figures) int64 { return f.Opening.Held.Quantity }),
	money("opening_value", func(f *warehouse.Figures) decimal.Decimal { return f.Opening.Held.Value }),
	quantity("purchased_quantity", func(f *warehouse.Figures) int64 { return f.Purchased.Quantity }),
	money("purchased_value", func(f *warehouse.Figures) decimal.Decimal { return f.Purchased.Value }),
	quantity("sold_quantity", func(f *warehouse.Figures) int64 { return f.Sold.Quantity }),
	money("cost_of_sales", func(f *warehouse.Figures) decimal.Decimal { return f.Sold.Value }),
	quantity("adjusted_quantity", func(f *warehouse.Figures) int64 { return f.Adjusted.Quantity }),
	money("adjusted_value", func(f *warehouse.Figures) decimal.Decimal { return f.Adjusted.Value }),
	quantity("transferred_quantity", func(f *warehouse.Figures) int64 { return f.Transferred.Quantity }),
	money("transferred_value", func(f *warehouse.Figures) decimal.Decimal { return f.Transferred.Value }),
	quantity("closing_quantity", func(f *warehouse.Figures) int64 { return f.Closing.Held.Quantity }),
	money("closing_value", func(f *warehouse.Figures) decimal.Decimal { return f.Closing.Held.Value }),
	quantity("in_transit_quantity", func(f *warehouse.Figures) int64 { return f.Closing.InTransit.Quantity }),
	money("in_transit_value", func(f *warehouse.Figures) decimal.Decimal { return f.Closing.InTransit.Value }),
	money("delivery_cost", func(f *warehouse.Figures) decimal.Decimal { return f.Delivery }),
	quantity("uncosted_quantity", func(f *warehouse.Figures) int64 { return f.Closing.Uncosted }),
	quantity("uncosted_sold_quantity", func(f *warehouse.Figures) int64 { return f.UncostedSold }),
}

// Write writes a whole statement as a table that ends with its total.
func (b Books) Write(ctx context.Context, query Query, file io.Writer, format sheet.Format) (err error) {
	header := []string{"sku"}
	if query.ByWarehouse {
		header = append(header, "warehouse")
	}
	for _, c := range columns {
		header = append(header, c.name)
	}
	table, err := sheet.NewWriter(file, format, header...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	write := func(line warehouse.StatementLine) error {
		cells := append(make([]sheet.Cell, 0, len(header)), sheet.Text(string(line.SKU)))
		if query.ByWarehouse {
			cells = append(cells, sheet.Text(string(line.Warehouse)))
		}
		for _, c := range columns {
			cells = append(cells, sheet.Number(c.of(&line.Figures)))
		}
		return table.Write(cells...)
	}
	total := warehouse.StatementLine{Place: warehouse.Place{SKU: "Total"}}
	for line, err := range b.lines(ctx, query) {
		if err == nil {
			err = write(line)
		}
		if err != nil {
			return err
		}
		total.Figures = total.Figures.Plus(line.Figures)
	}
	return write(total)
}
