package stockfile

import (
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/shopspring/decimal"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

// The figures that finance may give for a SKU, named as in a statement.
const (
	OpeningQuantity Field = "opening_quantity"
	OpeningValue    Field = "opening_value"
	PurchasedValue  Field = "purchased_value"
	CostOfSales     Field = "cost_of_sales"
	AdjustedValue   Field = "adjusted_value"
	DeliveryCost    Field = "delivery_cost"
	ClosingQuantity Field = "closing_quantity"
	ClosingValue    Field = "closing_value"
)

type figureColumn struct {
	field Field
	names names
}

var figureColumns = []figureColumn{
	{OpeningQuantity, names{"opening quantity", "opening qty", "opening units", "beginning quantity", "beginning qty", "期初数量", "期初结存数量", "期初库存数量"}},
	{OpeningValue, names{"opening value", "opening amount", "opening balance", "beginning value", "beginning balance", "期初金额", "期初结存金额", "期初库存金额", "期初余额", "期初成本"}},
	{PurchasedValue, names{"purchased value", "purchase value", "purchase amount", "purchases", "purchased", "采购金额", "本期采购金额", "采购入库金额", "本期入库金额", "入库金额", "本期采购"}},
	{CostOfSales, names{"cost of sales", "cost of goods sold", "cogs", "销售成本", "本期销售成本", "主营业务成本", "销售出库成本"}},
	{AdjustedValue, names{"adjusted value", "adjustment value", "adjustments", "adjustment", "调整金额", "本期调整金额", "盘盈盘亏金额", "盘盈盘亏"}},
	{DeliveryCost, names{"delivery cost", "delivery costs", "shipping cost", "outbound freight", "配送费", "配送成本", "发货运费", "尾程运费"}},
	{ClosingQuantity, names{"closing quantity", "closing qty", "closing units", "ending quantity", "ending qty", "期末数量", "期末结存数量", "期末库存数量", "结存数量"}},
	{ClosingValue, names{"closing value", "closing amount", "closing balance", "ending value", "ending balance", "期末金额", "期末结存金额", "期末库存金额", "期末余额", "期末成本", "结存金额"}},
}

// Figures is the content of a file from finance.
type Figures struct {
	Summary
	Lines []FigureLine
}

// FigureLine is what one row says of a SKU.
type FigureLine struct {
	Row     int
	SKU     string
	Figures []Figure // one for each column, in a statement's order
}

// Figure is one number, exactly as written.
type Figure struct {
	Field Field
	Value decimal.Decimal
}

// ReadFigures reads finance's figures per SKU. As in accounts, (5) is negative, and a dash or an empty cell
// is 0. A row of totals, or one without any figure, is skipped.
func ReadFigures(file io.Reader, options sheet.Options) (*Figures, error) {
	fields := make([]string, len(figureColumns))
	for i, column := range figureColumns {
		fields[i] = string(column.field)
	}
	table, err := sheet.Open(file, options, sheet.Header{
		Wanted: `the column "sku" and one of ` + strings.Join(fields, ", ") + ": rename yours",
		Matches: func(cells []string) bool {
			h := newHeader(cells)
			return h.has(skuNames) && slices.ContainsFunc(figureColumns, func(column figureColumn) bool { return h.has(column.names) })
		},
	})
	if err != nil {
		return nil, err
	}
	figures := &Figures{}
	if err := read(table, &figures.Summary, figures.read); err != nil {
		return nil, err
	}
	return figures, nil
}

func (f *Figures) read(r *reading) error {
	skuColumn, columns := absent, make([]int, len(figureColumns))
	bindings := []binding{{&skuColumn, SKU, skuNames}}
	for i, column := range figureColumns {
		bindings = append(bindings, binding{&columns[i], column.field, column.names})
	}
	if err := r.bindAll(bindings); err != nil {
		return err
	}
	return r.eachSKU(skuColumn, func(row sheet.Row, sku string) (err error) {
		line, filled := FigureLine{Row: row.Number, SKU: sku}, false
		for i, column := range columns {
			value := decimal.Zero
			switch cell := row.Cell(column); {
			case column == absent:
				continue
			case isDash(cell):
				filled = true
			case !isBlank(cell):
				if value, err = r.table.Number(row, column); err != nil {
					return err
				}
				filled = true
			}
			line.Figures = append(line.Figures, Figure{figureColumns[i].field, value})
		}
		if filled {
			f.Lines = append(f.Lines, line)
		} else {
			f.Skipped.BlankQuantity++
		}
		return nil
	})
}

// isDash recognises the zero of accounting formats, which may keep its currency sign: "$ -".
func isDash(cell string) bool {
	bare := strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
	return bare != "" && strings.Trim(bare, "-–—") == ""
}
