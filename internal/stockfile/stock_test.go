package stockfile_test

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/stockfile"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const shopify = "Handle,Title,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Option3 Name,Option3 Value,SKU,HS Code,COO,"

var stockFiles = map[string]struct {
	content string
	options stockfile.StockOptions
	layout  string
	basis   warehouse.Basis
	lines   string // each as row:warehouse:code:quantity:cost
	skipped stockfile.Skipped
	warning string
}{
	"plain": {
		content: "warehouse,sku,quantity,unit_cost\nus,01234,\"1,200\",12.50\nsz,MUG,-3,\nsz,mug,4,0\nsz,,5,\nsz,PAN,,\n",
		layout:  "plain", basis: warehouse.OnHand, lines: "2:us:01234:1200:12.5 3:sz:MUG:-3: 4:sz:mug:4:0",
		skipped: stockfile.Skipped{BlankSKU: 1, BlankQuantity: 1}, warning: "row 3: the quantity -3 is negative",
	},
	"Chinese, with a title and totals": {
		content: "十二月库存\n\n商品编码,仓库名称,库存数量（件）,成本价(元)\n杯子,深圳仓,７,￥3.5\n合计,,7,\n",
		layout:  "plain", basis: warehouse.OnHand, lines: "4:深圳仓:杯子:7:3.5", skipped: stockfile.Skipped{Totals: 1}, warning: "row of totals",
	},
	"sellable": {
		content: " Product_SKU ;AVAILABLE;Cost\nMUG;1.200;0,123456\n",
		layout:  "plain-sellable", basis: warehouse.NetOfPicking, lines: "2::MUG:1200:0.1235", warning: "rounded to 0.1235",
	},
	"a remark that names other units": {
		content: "SKU,库存(在途),Qty (reserved),Qty (available)\nMUG,300,3,72\nTotal (1 item),300,3,72\n",
		layout:  "plain-sellable", basis: warehouse.NetOfPicking, lines: "2::MUG:72:", skipped: stockfile.Skipped{Totals: 1}, warning: "row of totals",
	},
	"remarks that change nothing": {
		content: "SKU,Warehouse (stock holding),On hand (incl. reserved),Available,Cost (audited; with inbound freight)\nTotal (500ml),us,10,7,2\n",
		options: stockfile.StockOptions{Currency: "CNY"}, layout: "plain", basis: warehouse.OnHand, lines: "2:us:Total (500ml):10:2",
	},
	"a sellable quantity by its remark, and a separator after all but the totals": {
		content: "SKU,数量(可用),Cost (SGD)\nA,5,1,\nB,6,1,\n,11,2\n", options: stockfile.StockOptions{Currency: "CNY"},
		layout: "plain-sellable", basis: warehouse.NetOfPicking, lines: "2::A:5: 3::B:6:", skipped: stockfile.Skipped{BlankSKU: 1}, warning: "in SGD",
	},
	"costs in several currencies": {
		content: "sku,qty,cost\nA,1,￥2\nB,1,$2.50\nC,1,3 EUR\nD,1,4元\nE,1,5美元\nF,1,CN¥6\n", options: stockfile.StockOptions{Currency: "CNY"},
		layout: "plain", basis: warehouse.OnHand, lines: "2::A:1:2 3::B:1: 4::C:1: 5::D:1:4 6::E:1: 7::F:1:6", warning: "row 3: the cost is in $, but the books are in CNY",
	},
	"dollars of several kinds": {
		content: "sku,qty,Cost (USD)\nA,1,$2\nB,1,US$3\nC,1,HK$4\n", options: stockfile.StockOptions{Currency: "USD"},
		layout: "plain", basis: warehouse.OnHand, lines: "2::A:1:2 3::B:1:3 4::C:1:", warning: "in HK$",
	},
	"Amazon, manage inventory": {
		content: "sku\tfnsku\tproduct-name\tafn-warehouse-quantity\tafn-fulfillable-quantity\nMUG\tX01\t\"Big mug\t9\t7\t\nMUG-B\tX01\tMug 4\"\t9\t7\t\nPAN\tX02\tPan\t3\t2\t\n",
		layout:  "amazon-fba-manage", basis: warehouse.NetOfPicking, lines: "2::MUG:7: 3::MUG-B:0: 4::PAN:2:", warning: "shares the FNSKU X01 with row 2",
	},
	"Amazon, by condition": {
		content: "seller-sku\tfulfillment-channel-sku\tWarehouse-Condition-code\tQuantity Available\nMUG\tX01\tUNSELLABLE\t2\nMUG\tX01\tSELLABLE\t7\n",
		layout:  "amazon-fba-inventory", basis: warehouse.NetOfPicking, lines: "2::MUG:0: 3::MUG:7:",
	},
	"Shopify, all states": {
		content: shopify + "Location,Bin name,Unavailable (not editable),Available (not editable),On hand (current),On hand (new)\n" +
			"m,Mug,,,,,,,MUG,,,Dock,,0,6,9,\np,Pan,,,,,,,PAN,,,Dock,,0,1,1,4\nl,Lid,,,,,,,LID,,,Dock,,not stocked,not stocked,Not stocked,\n",
		layout: "shopify-all-states", basis: warehouse.OnHand, lines: "2:Dock:MUG:9: 3:Dock:PAN:4:", skipped: stockfile.Skipped{BlankQuantity: 1},
	},
	"Shopify, earlier": {
		content: shopify + "Location,Incoming,Unavailable,Committed,Available,On hand\nm,Mug,,,,,,,MUG,,,Dock,0,2,1,6,9\n",
		layout:  "shopify-on-hand", basis: warehouse.OnHand, lines: "2:Dock:MUG:9:", warning: "includes 2 units",
	},
	"Shopify, a column per location": {
		content: shopify + "Dock,Stock,Remarks\nm,Mug,,,,,,,MUG,,,3,not stocked,checked\np,Pan,,,,,,,PAN,,,0,8\n",
		layout:  "shopify-available", basis: warehouse.NetOfPicking, lines: "2:Dock:MUG:3: 3:Dock:PAN:0: 3:Stock:PAN:8:", skipped: stockfile.Skipped{BlankQuantity: 1},
	},
	"Magento": {
		content: "source_code,sku,status,quantity\nnorth,MUG,1,6.8800\nsouth,MUG,0,2.0000\n",
		layout:  "magento", basis: warehouse.OnHand, lines: "2:north:MUG:6: 3:south:MUG:2:", warning: "row 2: the quantity 6.8800 is rounded down to 6",
	},
	"WooCommerce": {
		content: "\ufeffID,Type,SKU,In stock?,Stock\n1,variable,MUG,1,12\n2,variation,MUG-RED,1,parent\n3,simple,PAN,1,\n4,simple,LID,backorder,'-2\n",
		layout:  "woocommerce", basis: warehouse.NetOfPicking, lines: "2::MUG:12: 5::LID:-2:", skipped: stockfile.Skipped{BlankQuantity: 2}, warning: "negative",
	},
	"WooCommerce in Chinese": {
		content: "ID,类型,SKU,有货？,库存,库存不足\n1,simple,MUG,1,12,2\n",
		layout:  "woocommerce", basis: warehouse.NetOfPicking, lines: "2::MUG:12:",
	},
	"WooCommerce in French": {
		content: "ID,Type,UGS,En stock\u00a0?,Stock\n1,simple,MUG,1,12\n",
		layout:  "woocommerce", basis: warehouse.NetOfPicking, lines: "2::MUG:12:",
	},
	"马帮": {
		content: "库存SKU编号,仓库,仓位,仓位库存,可用库存量\nMUG,美西仓,A-1,9,7\n",
		layout:  "mabang", basis: warehouse.NetOfPicking, lines: "2:美西仓:MUG:7:",
	},
	"named columns": {
		content: "Artikel;Menge;Lager;quantity\nMUG;5;Nord;99\n",
		options: stockfile.StockOptions{Columns: stockfile.StockColumns{SKU: "artikel", Quantity: "Menge", Warehouse: "Lager"}},
		layout:  "plain", basis: warehouse.OnHand, lines: "2:Nord:MUG:5:",
	},
	"a named column has its own basis": {
		content: "库存SKU编号,仓位库存,可用库存量\nMUG,9,7\n",
		options: stockfile.StockOptions{Columns: stockfile.StockColumns{Quantity: "仓位库存"}},
		layout:  "mabang", basis: warehouse.OnHand, lines: "2::MUG:9:",
	},
	"a named layout": {
		content: "sku,quantity,available\nMUG,9,7\n", options: stockfile.StockOptions{Layout: "plain-sellable"},
		layout: "plain-sellable", basis: warehouse.NetOfPicking, lines: "2::MUG:7:",
	},
}

func TestLayouts(t *testing.T) {
	for name, test := range stockFiles {
		t.Run(name, func(t *testing.T) {
			stock, err := stockfile.ReadStock(strings.NewReader(test.content), test.options)
			require.NoError(t, err)
			var lines []string
			for line := range stock.Lines.All() {
				lines = append(lines, fmt.Sprintf("%d:%s:%s:%d:%s", line.Row, line.Warehouse, line.Code, line.Quantity, line.UnitCost))
			}
			require.Equal(t, test.lines, strings.Join(lines, " "))
			require.Equal(t, test.layout, stock.Layout)
			require.Equal(t, test.basis, stock.Basis)
			require.Equal(t, test.skipped, stock.Skipped)
			if test.warning == "" {
				require.Empty(t, stock.Warnings)
			} else {
				require.Len(t, stock.Warnings, 1)
				require.Contains(t, stock.Warnings[0], test.warning)
			}
		})
	}
}

func TestTheSummarySaysWhatWasReadAsWhat(t *testing.T) {
	stock, err := stockfile.ReadStock(strings.NewReader("May\nQty;Note;Item No.\n"+strings.Repeat("1,5;;MUG\n", 25)), stockfile.StockOptions{})
	require.NoError(t, err)
	require.Len(t, stock.Warnings, stockfile.MaxWarnings)
	require.Equal(t, stockfile.Summary{
		Format: sheet.CSV, Separator: ";", HeaderRow: 2, Header: []string{"Qty", "Note", "Item No."}, Rows: 25, Warnings: stock.Warnings, MoreWarnings: 5,
		Columns: []stockfile.Column{{Field: stockfile.SKU, Header: "Item No.", Number: 3}, {Field: stockfile.Quantity, Header: "Qty", Number: 1}},
	}, stock.Summary)
	require.Equal(t, []string{""}, stock.Lines.Warehouses())
}

func TestEveryLineOfALongFileComesBack(t *testing.T) {
	var file strings.Builder
	file.WriteString("sku,quantity,cost\n")
	want := make([]stockfile.Line, 3000)
	for i := range want {
		want[i] = stockfile.Line{Row: i + 2, Code: fmt.Sprint("S", i), Quantity: int32(i), UnitCost: fmt.Sprint(i, ".5")}
		fmt.Fprintf(&file, "S%d,%[1]d,%[1]d.5\n", i)
	}
	stock, err := stockfile.ReadStock(strings.NewReader(file.String()), stockfile.StockOptions{})
	require.NoError(t, err)
	require.Equal(t, want, slices.Collect(stock.Lines.All()))
}

func TestStockRefusals(t *testing.T) {
	for cause, content := range map[string]string{
		`row 3, column "quantity": "lots" is not a number`:  "sku,quantity\nA,1\nB,lots\n",
		`row 2, column "sku": "6.90123E+12" is a long code`: "sku,quantity\n6.90123E+12,1\n",
		`"6,90123E+12" is a long code`:                      "sku;quantity\n6,90123E+12;1\n",
		"is a formula's error":                              "sku,quantity\n#N/A,1\n",
		"spans several lines":                               "sku,quantity\n\"A,1\nB\",2\n",
		"longer than 1000 characters":                       "sku,quantity\n" + strings.Repeat("A", 1001) + ",1\n",
		"beyond the limit of 1000000000":                    "sku,quantity\nA,6901234567892\n",
		"row 2 has 5 cells, but the header has 4":           "sku,name,qty,note\nA,Plates, 12,40,\nB,Mug,3,\n",
		"row 3 has 4 cells, but the header has 3":           "sku,quantity,unit_cost\nB,5,2.00\nA,1,200,\n",
		"is a negative cost":                                "sku,quantity,cost\nA,1,-2\n",
		"could both be the quantity":                        "sku,Qty (boxes),Qty (units)\nA,1,12\n",
		`row 1 has "SKU, In stock?"`:                        "SKU,In stock?\nA,1\n",
	} {
		_, err := stockfile.ReadStock(strings.NewReader(content), stockfile.StockOptions{})
		require.ErrorIs(t, err, sheet.ErrInvalid, cause)
		require.ErrorContains(t, err, cause)
	}
}

func TestANamedColumnMustExist(t *testing.T) {
	_, err := stockfile.ReadStock(strings.NewReader("sku,quantity\nA,1\n"), stockfile.StockOptions{Columns: stockfile.StockColumns{Warehouse: "Depot"}})
	var unknown *sheet.HeaderError
	require.ErrorAs(t, err, &unknown)
	require.Equal(t, []string{"sku", "quantity"}, unknown.Header.Cells)
	require.ErrorContains(t, err, "Depot")
}

func FuzzEveryFileIsReadOrRefused(f *testing.F) {
	for _, test := range stockFiles {
		f.Add(test.content)
	}
	f.Add(catalogueFile)
	f.Add(figuresFile)
	f.Fuzz(func(t *testing.T, content string) {
		stock, stockErr := stockfile.ReadStock(strings.NewReader(content), stockfile.StockOptions{})
		_, catalogueErr := stockfile.ReadCatalogue(strings.NewReader(content), sheet.Options{}, "CNY")
		_, figuresErr := stockfile.ReadFigures(strings.NewReader(content), sheet.Options{})
		for _, err := range []error{stockErr, catalogueErr, figuresErr} {
			require.True(t, err == nil || errors.Is(err, sheet.ErrInvalid) != errors.Is(err, sheet.ErrTooLarge), err)
		}
		if stockErr == nil {
			for line := range stock.Lines.All() {
				require.NotEmpty(t, line.Code)
				require.Greater(t, line.Row, stock.HeaderRow)
				require.True(t, slices.Contains(stock.Lines.Warehouses(), line.Warehouse))
			}
		}
	})
}

// BenchmarkMillionRows reports the memory that the result keeps, as a ratio to a plain slice of the same lines.
func BenchmarkMillionRows(b *testing.B) {
	var file strings.Builder
	file.WriteString("warehouse,sku,quantity,unit_cost\n")
	for i := range sheet.MaxRows {
		fmt.Fprintf(&file, "us-west,SKU-%012d,%d,%d.25\n", i, i%5000, i%90)
	}
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for b.Loop() {
		before := heap()
		stock, err := stockfile.ReadStock(strings.NewReader(file.String()), stockfile.StockOptions{})
		require.NoError(b, err)
		kept := heap() - before
		plain := slices.AppendSeq(make([]stockfile.Line, 0, stock.Lines.Len()), stock.Lines.All())
		b.ReportMetric(kept, "MiB-kept")
		b.ReportMetric(kept/(heap()-before), "of-plain-slice")
		runtime.KeepAlive(plain)
	}
}
