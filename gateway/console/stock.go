package console

import (
	"slices"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// maxWarehouseColumns is how many fit beside each other. The filter shows any other.
const maxWarehouseColumns = 6

func stockPage(v *visit) page {
	warehouses, view, search, place := v.warehouses(), v.query("view"), v.query("search"), v.query("warehouse")
	p := page{
		Section: "stock", Title: v.say("Stock"), Watch: watching(), Actions: []form{skuForm(nil, warehouses)},
		Tabs:    v.tabs("view", []option{{Label: "All"}, {Value: "low", Label: "Running out"}, {Value: "short", Label: "Short"}}),
		Filters: []field{v.search("search", "Name, code or barcode"), v.warehouseFilter(warehouses)},
	}
	if v.among(readers) {
		p.Links = []cell{button("Export", address("stock-file"))}
	}
	var t *table
	switch {
	case view != "" || place != "" && search == "":
		found := get(v, v.stock().ListLevels, &pb.ListLevelsRequest{
			Warehouse: place, Low: view == "low", Short: view == "short", PageSize: pageSize, PageToken: v.query("page"),
		})
		t = v.paged(v.levelsTable(found.GetLevels(), v.stockOf(each(found.GetLevels(), (*pb.Level).GetSku))), found.GetNextPageToken())
		switch view {
		case "low":
			t.Empty = "Nothing is at or below its reorder point."
		case "short":
			t.Empty = "Nothing is short."
		}
	default:
		found := get(v, v.stock().ListStock, &pb.ListStockRequest{Search: search, PageSize: pageSize, PageToken: v.query("page")})
		if t = v.stockTable(found.GetStock(), warehouses, place); search == "" {
			t.Empty = "No SKUs yet. Import a file, or add one."
		}
		// A full page can only change through its own SKUs.
		if v.paged(t, found.GetNextPageToken()); t.Next != "" {
			p.Watch = watching(each(found.GetStock(), (*pb.Stock).GetSku)...)
		}
	}
	if view != "" {
		p.Filters[0] = v.keep("view")
	}
	p.Blocks = []block{{Table: t}}
	return p
}

func (v *visit) stockOf(skus []string) []*pb.Stock {
	if len(skus) == 0 {
		return nil
	}
	return get(v, v.stock().ListStock, &pb.ListStockRequest{Skus: skus}).GetStock()
}

// stockTable has a row for each SKU, and a column of what is available for each warehouse.
func (v *visit) stockTable(stock []*pb.Stock, warehouses []*pb.Warehouse, only string) *table {
	places := each(warehouses, (*pb.Warehouse).GetId)
	for _, s := range stock {
		for _, level := range s.GetLevels() {
			if len(places) < maxWarehouseColumns && !slices.Contains(places, level.GetWarehouse()) {
				places = append(places, level.GetWarehouse())
			}
		}
	}
	if places = places[:min(len(places), maxWarehouseColumns)]; only != "" {
		places = []string{only}
	}
	t := tableOf(stock, "No SKU matches.", []phrase{"SKU", "Sellable", "Promised", "In transit"}, func(s *pb.Stock) []cell {
		name, promised, columns := link("sku", s.GetSku()).over(s.GetName()), int64(0), make([]cell, len(places))
		for _, level := range s.GetLevels() {
			promised += int64(level.GetOnHand()) - int64(level.GetAvailable())
			if i := slices.Index(places, level.GetWarehouse()); i >= 0 {
				columns[i] = available(level)
			}
			for _, m := range levelMarks(level) {
				if !slices.ContainsFunc(name.Marks, func(other cell) bool { return other.Label == m.Label }) {
					name.Marks = append(name.Marks, m)
				}
			}
		}
		if s.GetSetAside() > 0 {
			name.Marks = append(name.Marks, mark("Kept for flash sales", notice))
		}
		return append([]cell{name, sellable(s.GetSellable()), number(promised), number(s.GetInTransit())}, columns...)
	})
	for _, place := range places {
		t.Columns = append(t.Columns, column{Name: place, Detail: "Available", Number: true})
	}
	return t
}

var stateLabels = []phrase{"Sellable", "Available", "Reserved", "Committed", "Picking", "Damaged", "In transit"}

func stateCells(l *pb.Level) []cell {
	return []cell{
		sellable(l.GetSellable()), available(l), number(l.GetReserved()), number(l.GetCommitted()), number(l.GetPicking()),
		number(l.GetDamaged()), number(l.GetInTransit()),
	}
}

func (v *visit) levelsTable(levels []*pb.Level, stock []*pb.Stock) *table {
	names := map[string]string{}
	for _, s := range stock {
		names[s.GetSku()] = s.GetName()
	}
	return tableOf(levels, "No SKU matches.", append([]phrase{"SKU", "Warehouse"}, stateLabels...), func(l *pb.Level) []cell {
		name := link("sku", l.GetSku()).over(names[l.GetSku()])
		name.Marks = levelMarks(l)
		return append([]cell{name, {Text: l.GetWarehouse(), Unwrap: true}}, stateCells(l)...)
	})
}

func sellable(units int32) cell {
	return number(units).toned(strong, units > 0).toned(bad, units == 0)
}

func isLow(l *pb.Level) bool {
	return l.GetReorderPoint() > 0 && l.GetAvailable() <= l.GetReorderPoint()
}

func available(l *pb.Level) cell {
	return number(l.GetAvailable()).toned(warning, isLow(l) && l.GetShortfall() == 0)
}

func levelMarks(l *pb.Level) (marks []cell) {
	if l.GetShortfall() > 0 {
		marks = append(marks, mark("Short", bad))
	} else if isLow(l) {
		marks = append(marks, mark("Running out", warning))
	}
	if l.GetFrozen() {
		marks = append(marks, mark("Frozen", bad))
	}
	if l.GetStale() {
		marks = append(marks, mark("Stale", warning))
	}
	return marks
}

func (v *visit) downloadStock() {
	stream, err := pb.NewFileServiceClient(v.conn).ExportFile(v.ctx, &pb.ExportFileRequest{Format: "xlsx"})
	download(v, stream, err, func(part *pb.ExportFileResponse) (string, []byte) { return part.GetName(), part.GetContent() })
}
