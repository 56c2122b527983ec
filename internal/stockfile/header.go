package stockfile

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Field is what a column holds.
type Field string

// The fields of stock files and catalogues. Those of finance's files are listed with ReadFigures.
const (
	SKU            Field = "sku"
	Quantity       Field = "quantity"
	Warehouse      Field = "warehouse"
	UnitCost       Field = "unit_cost"
	Name           Field = "name"
	Alias          Field = "alias"
	AliasUnits     Field = "alias_units"
	AliasWarehouse Field = "alias_warehouse"
)

// absent is the column of a field that a file lacks. Every row's cell there is empty.
const absent = -1

// names are the headers that a column goes by, the most telling first.
type names []string

// or returns the name that the user gave, if any, in place of the usual ones.
func (n names) or(given string) names {
	if given = strings.TrimSpace(given); given != "" {
		return names{given}
	}
	return n
}

var (
	skuNames = names{
		"sku", "sku code", "sku id", "sku no", "product sku", "item sku", "stock sku", "seller sku", "merchant sku", "variant sku",
		"product code", "item code", "stock code", "item number", "item no", "part number", "article number",
		"库存SKU编号", "库存SKU", "SKU编号", "SKU编码", "商品SKU", "产品SKU", "商品编码", "产品编码", "商品编号", "产品编号",
		"商家编码", "货品编号", "存货编码", "物料编码", "货号",
	}
	onHandNames = names{
		"quantity", "qty", "on hand", "quantity on hand", "qty on hand", "on hand quantity", "on hand qty", "stock on hand",
		"stock quantity", "stock qty", "stock level", "stock", "inventory", "counted", "count",
		"数量", "库存数量", "库存量", "实际库存", "实盘数量", "盘点数量", "在库数量", "仓位库存", "库存数", "库存", "數量", "庫存數量", "庫存",
	}
	sellableNames = names{
		"available", "available quantity", "available qty", "quantity available", "qty available", "available stock",
		"available stock quantity", "sellable", "sellable quantity", "sellable qty",
		"可用库存量", "可用库存", "可用数量", "可用量", "可售库存", "可售数量", "可售",
	}
	warehouseNames = names{"warehouse", "warehouse id", "warehouse code", "warehouse name", "仓库", "仓库编码", "仓库代码", "仓库名称", "倉庫"}
	unitCostNames  = names{"unit cost", "cost price", "cost per item", "cost per unit", "cost", "purchase price", "单位成本", "成本单价", "成本价", "采购单价", "采购价", "成本"}
)

// A header holds the keys of a row's cells: whole, and without a remark in brackets such as "(USD)".
type header struct{ whole, short []string }

// A remark on a quantity may say that it counts other units, as in "Qty (reserved)", or only what it takes in or leaves out.
var (
	otherUnits = regexp.MustCompile(`(?i)\b(?:unavailab|unsellab|reserv|commit|allocat|transit|inbound|incoming|order|hold\b|damag|defect|sold|min\b|max\b|safety)|` +
		`不可|在途|锁定|鎖定|占用|预留|预占|冻结|待|不良|次品|残|损|已售|安全`)
	sellableUnits = regexp.MustCompile(`(?i)\b(?:available|sellable)|可用|可售`)
	scopeOfUnits  = regexp.MustCompile(`(?i)\b(?:incl|excl|with|net\b|less\b|plus\b)|[含除包]`)
)

// shortKey is that of a header without its remark, unless the remark makes it another quantity.
func shortKey(name, remark string) string {
	short := key(name)
	switch {
	case scopeOfUnits.MatchString(remark) || !slices.ContainsFunc(onHandNames, func(n string) bool { return key(n) == short }):
	case otherUnits.MatchString(remark):
		return key(name + remark)
	case sellableUnits.MatchString(remark):
		return key(sellableNames[0])
	}
	return short
}

func newHeader(cells []string) header {
	h := header{make([]string, len(cells)), make([]string, len(cells))}
	for i, cell := range cells {
		h.whole[i] = key(cell)
		h.short[i] = h.whole[i]
		if bracket := strings.IndexAny(cell, "(（["); bracket > 0 {
			h.short[i] = shortKey(cell[:bracket], cell[bracket:])
		}
	}
	return h
}

// key drops case, width, spacing and punctuation, except that "In stock?" and "Stock %" are not quantities.
func key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsNumber(r) || r == '?' || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

// find returns the columns that bear the first of the names that any column bears.
func (h header) find(candidates names) (columns []int) {
	for _, name := range candidates {
		wanted := key(name)
		for _, keys := range [][]string{h.whole, h.short} {
			for column, key := range keys {
				if key == wanted && key != "" {
					columns = append(columns, column)
				}
			}
			if columns != nil {
				return columns
			}
		}
	}
	return nil
}

// findAll returns the columns that bear any of the names, from left to right.
func (h header) findAll(candidates names) (columns []int) {
	for i := range candidates {
		columns = append(columns, h.find(candidates[i:i+1])...)
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func (h header) has(candidates names) bool { return h.find(candidates) != nil }

func (h header) lacks(candidates names) bool { return !h.has(candidates) }

// hasEach reports whether each of the names, empty ones aside, heads a column.
func (h header) hasEach(required ...string) bool {
	return !slices.ContainsFunc(required, func(name string) bool { return name != "" && !h.has(names{name}) })
}
