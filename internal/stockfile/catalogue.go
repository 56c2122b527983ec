package stockfile

import (
	"io"
	"slices"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

// Catalogue is the content of a catalogue file.
type Catalogue struct {
	Summary
	Entries []Entry
}

// Entry is one row of a catalogue. A SKU takes several rows if its aliases differ in units or warehouse.
// An empty field is one that the file does not give.
type Entry struct {
	Row            int
	SKU            string
	Name           string
	UnitCost       string // a decimal number
	Aliases        []string
	AliasUnits     int32  // how many of the SKU each alias stands for; 1 unless given
	AliasWarehouse string // the id or name of the one warehouse where the aliases hold
}

// oneAlias heads a column whose cells are never lists, so that an alias may hold a comma.
const oneAlias = "alias_code"

// CatalogueHeader is that of a catalogue with a row for each alias.
var CatalogueHeader = []string{string(SKU), string(Name), string(UnitCost), oneAlias, string(AliasUnits), string(AliasWarehouse)}

var (
	productNames = names{
		"name", "product name", "item name", "sku name", "product title", "title", "product", "description",
		"名称", "商品名称", "产品名称", "中文名称", "货品名称", "存货名称", "物料名称", "品名", "名稱",
	}
	aliasNames = names{
		oneAlias, "alias", "aliases", "barcode", "barcodes", "variant barcode", "gtin", "ean", "ean13", "upc", "isbn", "fnsku", "GTIN, UPC, EAN, or ISBN",
		"别名", "条码", "条形码", "商品条码", "产品条码", "條碼",
	}
	aliasUnitsNames     = names{"alias units", "units per alias", "units per barcode", "别名数量", "条码数量"}
	aliasWarehouseNames = names{"alias warehouse", "别名仓库"}
)

// ReadCatalogue reads SKUs with their names, costs and aliases. Aliases may fill several columns, and a cell may list
// several, separated by commas, semicolons, bars or line breaks. Costs that are marked as not in the currency are left out.
func ReadCatalogue(file io.Reader, options sheet.Options, currency string) (*Catalogue, error) {
	table, err := sheet.Open(file, options, sheet.Header{
		Wanted: `the column "sku" and one of "name", "unit_cost" and "aliases": rename yours`,
		Matches: func(cells []string) bool {
			h := newHeader(cells)
			return h.has(skuNames) && h.has(slices.Concat(productNames, unitCostNames, aliasNames))
		},
	})
	if err != nil {
		return nil, err
	}
	catalogue := &Catalogue{}
	err = read(table, &catalogue.Summary, func(r *reading) error {
		r.costs.books = currency
		c := catalogueReading{reading: r}
		err := r.bindAll([]binding{
			{&c.sku, SKU, skuNames}, {&c.name, Name, productNames}, {&c.cost, UnitCost, unitCostNames},
			{&c.units, AliasUnits, aliasUnitsNames}, {&c.warehouse, AliasWarehouse, aliasWarehouseNames},
		})
		if err != nil {
			return err
		}
		c.aliases = r.header.findAll(aliasNames)
		for _, column := range c.aliases {
			r.use(Alias, column)
		}
		return r.eachSKU(c.sku, func(row sheet.Row, sku string) error {
			if len(row.Cells) == 1 && table.Format != sheet.XLSX {
				r.warn("row %d: %.60q has no other cells, so it is taken for a note and skipped", row.Number, sku)
				return nil
			}
			entry, err := c.readEntry(row, sku)
			catalogue.Entries = append(catalogue.Entries, entry)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return catalogue, nil
}

type catalogueReading struct {
	*reading
	sku, name, cost, units, warehouse int
	aliases                           []int
}

func (c *catalogueReading) readEntry(row sheet.Row, sku string) (entry Entry, err error) {
	entry = Entry{Row: row.Number, SKU: sku, Name: row.Cell(c.name), AliasUnits: 1, AliasWarehouse: row.Cell(c.warehouse)}
	for _, column := range []int{c.name, c.warehouse} {
		if err := c.checkLength(row, column); err != nil {
			return entry, err
		}
	}
	if entry.UnitCost, err = c.unitCost(row, c.cost); err != nil {
		return entry, err
	}
	if !isBlank(row.Cell(c.units)) {
		units, err := c.table.Number(row, c.units)
		if err != nil {
			return entry, err
		}
		if !units.IsInteger() || !units.IsPositive() || units.GreaterThan(maxQuantity) {
			return entry, c.table.Invalidf(row, c.units, "is not a whole number from 1 to %d: correct it, or leave the cell empty for 1", MaxQuantity)
		}
		entry.AliasUnits = int32(units.IntPart())
	}
	for _, column := range c.aliases {
		// Before the cell is split, since 6,90123E+12 would pass as two codes.
		if err := c.checkCode(row, column, strings.Join(strings.Fields(row.Cell(column)), " ")); err != nil {
			return entry, err
		}
		isList := c.table.Header.Cell(column) != oneAlias
		for alias := range strings.FieldsFuncSeq(row.Cell(column), func(r rune) bool { return isList && strings.ContainsRune(",;|\r\n，；、", r) }) {
			alias = strings.TrimSpace(alias)
			if err := c.checkCode(row, column, alias); err != nil {
				return entry, err
			}
			if !isBlank(alias) && !slices.Contains(entry.Aliases, alias) {
				entry.Aliases = append(entry.Aliases, alias)
			}
		}
	}
	return entry, nil
}
