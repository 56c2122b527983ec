package stockfile

import (
	"slices"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A layout is one program's way to write a stock file.
type layout struct {
	name  string
	basis warehouse.Basis
	signs []names // columns that tell it from the layouts after it

	sku, quantity, warehouse, unitCost names

	recount     names // a quantity that, where filled in, replaces the other
	unavailable names // units within the quantity that the source does not sell
	fnsku       names // rows that agree here repeat one stock
	condition   names // a row counts only if this says SELLABLE
	// besideWarehouses marks a layout with a quantity column per warehouse, and lists all the other columns.
	besideWarehouses names
}

// layouts are tried in order.
var layouts = []layout{
	{
		name: "amazon-fba-manage", basis: warehouse.NetOfPicking, signs: []names{{"afn-fulfillable-quantity"}},
		sku: names{"sku"}, quantity: names{"afn-fulfillable-quantity"}, fnsku: names{"fnsku"},
	},
	{
		name: "amazon-fba-inventory", basis: warehouse.NetOfPicking, signs: []names{{"fulfillment-channel-sku"}},
		sku: names{"seller-sku"}, quantity: names{"Quantity Available"},
		fnsku: names{"fulfillment-channel-sku"}, condition: names{"Warehouse-Condition-code"},
	},
	{
		name: "shopify-all-states", basis: warehouse.OnHand, signs: []names{{"Handle"}, {"Location"}, {"On hand (current)"}},
		sku: names{"SKU"}, quantity: names{"On hand (current)"}, warehouse: names{"Location"},
		recount: names{"On hand (new)"}, unavailable: names{"Unavailable"},
	},
	{
		name: "shopify-on-hand", basis: warehouse.OnHand, signs: []names{{"Handle"}, {"Location"}},
		sku: names{"SKU"}, quantity: names{"On hand"}, warehouse: names{"Location"}, unavailable: names{"Unavailable"},
	},
	{
		name: "shopify-available", basis: warehouse.NetOfPicking, signs: []names{{"Handle"}, {"Option1 Value"}},
		sku: names{"SKU"},
		besideWarehouses: names{
			"Handle", "Title", "Option1 Name", "Option1 Value", "Option2 Name", "Option2 Value", "Option3 Name", "Option3 Value",
			"SKU", "HS Code", "COO", "Note", "Notes", "Remark", "Remarks", "Comment", "Comments", "备注",
		},
	},
	{
		name: "magento", basis: warehouse.OnHand, signs: []names{{"source_code"}},
		sku: names{"sku"}, quantity: names{"quantity"}, warehouse: names{"source_code"},
	},
	{
		// Its headers are in the site's language.
		name: "woocommerce", basis: warehouse.NetOfPicking, signs: []names{{"In stock?", "有货？", "Vorrätig?", "En stock ?", "¿En inventario?"}},
		sku: names{"SKU", "Artikelnummer", "UGS"}, quantity: names{"Stock", "库存", "Bestand", "Lager", "Inventario"},
	},
	{
		name: "mabang", basis: warehouse.NetOfPicking, signs: []names{{"库存SKU编号"}},
		sku: names{"库存SKU编号"}, quantity: names{"可用库存量"}, warehouse: warehouseNames, unitCost: unitCostNames,
	},
	{name: "plain", basis: warehouse.OnHand, sku: skuNames, quantity: onHandNames, warehouse: plainWarehouseNames, unitCost: unitCostNames},
	{name: "plain-sellable", basis: warehouse.NetOfPicking, sku: skuNames, quantity: sellableNames, warehouse: plainWarehouseNames, unitCost: unitCostNames},
}

// "Location" is often a bin, but to overlook it where it is a warehouse would add up several warehouses' stock.
var plainWarehouseNames = slices.Concat(warehouseNames, names{"location"})

// Layouts returns the names of the stock layouts.
func Layouts() []string {
	list := make([]string, len(layouts))
	for i, layout := range layouts {
		list[i] = layout.name
	}
	return list
}

// recognise returns the first layout that fits a header, with the user's columns in place of its own.
func recognise(h header, options StockOptions) (layout, bool) {
	given := options.Columns
	if !h.hasEach(given.SKU, given.Quantity, given.Warehouse, given.UnitCost) {
		return layout{}, false
	}
	for _, l := range layouts {
		if options.Layout != "" && options.Layout != l.name || slices.ContainsFunc(l.signs, h.lacks) {
			continue
		}
		if named := h.find(names{given.Quantity}); named != nil && !slices.Equal(named, h.find(l.quantity)) {
			// The layout's basis and its recount hold for its own quantity column alone.
			l.basis, l.recount, l.unavailable, l.besideWarehouses = warehouse.OnHand, nil, nil, nil
			if slices.Contains(h.findAll(sellableNames), named[0]) {
				l.basis = warehouse.NetOfPicking
			}
		}
		l.sku, l.quantity = l.sku.or(given.SKU), l.quantity.or(given.Quantity)
		l.warehouse, l.unitCost = l.warehouse.or(given.Warehouse), l.unitCost.or(given.UnitCost)
		if h.has(l.sku) && (h.has(l.quantity) || l.warehouseColumns(h) != nil) {
			return l, true
		}
	}
	return layout{}, false
}

// warehouseColumns returns the columns that are headed by a warehouse's name, in a layout that has such.
func (l layout) warehouseColumns(h header) (columns []int) {
	if l.besideWarehouses == nil || h.has(plainWarehouseNames) {
		return nil
	}
	others := h.findAll(slices.Concat(l.besideWarehouses, l.sku, l.unitCost))
	for column, key := range h.whole {
		if _, other := slices.BinarySearch(others, column); key != "" && !other {
			columns = append(columns, column)
		}
	}
	return columns
}
