package console

import (
	"slices"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const (
	chartMovements = 500
	recentRows     = 10
)

var seriesTones = []tone{"accent", notice, warning, "other", good, bad}

func skuPage(v *visit) page {
	stock := get(v, v.stock().GetStock, &pb.GetStockRequest{Sku: v.query("id")})
	code, warehouses := stock.GetSku(), v.warehouses()
	sku := getIfAllowed(v, v.catalog().GetSku, &pb.GetSkuRequest{Sku: code})
	p := page{Section: "stock", Title: code, Subtitle: stock.GetName(), Watch: watching(code), Actions: []form{skuForm(sku, warehouses)}}
	figures := []fact{{"Sellable", sellable(stock.GetSellable())}, {"In transit", number(stock.GetInTransit())}}
	if kept := stock.GetSetAside(); kept > 0 {
		figures = slices.Insert(figures, 1, fact{"Kept for flash sales", number(kept)})
	}
	sales := v.exclusiveSales(stock)
	if len(sku.GetComponents()) > 0 {
		p.Badges, p.Blocks = []cell{mark("Bundle", notice)}, []block{{Figures: figures}, {Title: "Components", Table: tableOf(
			sku.GetComponents(), "", []phrase{"SKU", "Quantity"}, func(l *pb.Line) []cell { return []cell{link("sku", l.GetSku()), number(l.GetQuantity())} },
		)}}
		p.Blocks = slices.Insert(p.Blocks, 1, sales...)
		return p
	}
	var onHand int64
	for _, level := range stock.GetLevels() {
		onHand += int64(level.GetOnHand())
	}
	value := getIfAllowed(v, v.statements().GetValuation, &pb.GetValuationRequest{Sku: code}).GetTotal()
	p.Actions = append(p.Actions, v.stockForms(stock, warehouses)...)
	p.Blocks = []block{
		{Figures: facts(append(figures, fact{"On hand", number(onHand)}, fact{"Value on our books", v.inBooks(roundedMoney(value.GetValue())).over(v.units(value.GetQuantity()))})...)},
		{Title: "By warehouse", Table: tableOf(stock.GetLevels(), "No warehouse has held it yet.", slices.Concat([]phrase{"Warehouse"}, stateLabels, []phrase{""}),
			func(l *pb.Level) []cell {
				return slices.Concat([]cell{{Text: l.GetWarehouse(), Tone: strong, Marks: levelMarks(l)}}, stateCells(l), []cell{v.buttons(levelForms(l)...)})
			})},
	}
	p.Blocks = slices.Insert(p.Blocks, 1, sales...)
	if v.among(readers) {
		p.Blocks = append(p.Blocks, v.skuHistory(stock, sku, value)...)
	}
	return p
}

func (v *visit) skuHistory(stock *pb.Stock, sku *pb.Sku, value *pb.ValuationLine) []block {
	code := stock.GetSku()
	movements := get(v, v.ledger().ListMovements, &pb.ListMovementsRequest{Sku: code, NewestFirst: true, PageSize: chartMovements}).GetMovements()
	var holds []*pb.Reservation
	for _, state := range []pb.Reservation_State{pb.Reservation_HELD, pb.Reservation_COMMITTED} {
		holds = append(holds, get(v, v.orders().ListReservations, &pb.ListReservationsRequest{Sku: code, State: state, PageSize: recentRows / 2}).GetReservations()...)
	}
	inbounds := get(v, v.inbounds().ListInbounds, &pb.ListInboundsRequest{Sku: code, PageSize: recentRows / 2}).GetInbounds()
	all := func(name string) cell { return cell{Label: "See all", Link: address(name, "sku", code)} }
	history := block{Title: "Available over time", Width: "wide", Chart: historyOf(movements)}
	if history.Chart == nil {
		history.Table = &table{Empty: "No movements yet."}
	}
	return []block{
		history,
		{Title: "Details and cost", Width: "side", More: v.buttons(revalueForm(code)), Facts: facts(
			fact{"SKU", text(code)}, fact{"Aliases", summary(v, sku.GetAliases(), describeAlias)}, fact{"Next arrival", v.when(stock.GetNextArrivalTime())},
			fact{"Default unit cost", money(sku.GetUnitCost())}, fact{"Units on our books", number(value.GetQuantity())},
			fact{"Value in transit", money(value.GetInTransitValue())}, fact{"Units without a cost", number(value.GetUncostedQuantity())},
		)},
		{Title: "Holds", Width: "half", More: all("orders"), Table: tableOf(holds, "No open order holds it.", []phrase{"Order", "State", "Quantity"},
			func(r *pb.Reservation) []cell {
				var units int64
				for _, a := range r.GetAllocations() {
					if a.GetSku() == code {
						units += int64(a.GetReserved()) + int64(a.GetCommitted()) + int64(a.GetPicking())
					}
				}
				return []cell{link("order", r.GetId()), badge(r.GetState()), number(units)}
			})},
		{Title: "Inbounds", Width: "half", More: all("inbounds"), Table: tableOf(inbounds, "No inbounds yet.", []phrase{"Inbound", "State", "Expected"},
			func(i *pb.Inbound) []cell {
				return []cell{link("inbound", i.GetId()), badge(i.GetState()), v.arrival(i)}
			})},
		{Title: "Movements", More: all("movements"), Table: v.movementsTable(movements[:min(len(movements), recentRows)]).without("SKU")},
	}
}

// historyOf draws what was available in each warehouse after each of some movements, which come newest first.
func historyOf(movements []*pb.Movement) *chart {
	if len(movements) == 0 {
		return nil
	}
	c := &chart{}
	addPoint := func(at time.Time) {
		c.Times = append(c.Times, float64(at.UnixMicro())/1e6)
		for i := range c.Series {
			c.Series[i].Values = append(c.Series[i].Values, c.Series[i].Values[len(c.Times)-2])
		}
	}
	for _, m := range slices.Backward(movements) {
		addPoint(m.GetCreateTime().AsTime())
		i := slices.IndexFunc(c.Series, func(s series) bool { return s.Label == m.GetWarehouse() })
		if i < 0 {
			i = len(c.Series)
			c.Series = append(c.Series, series{m.GetWarehouse(), seriesTones[i%len(seriesTones)], make([]*int32, len(c.Times))})
		}
		c.Series[i].Values[len(c.Times)-1] = new(m.GetAvailableAfter())
	}
	addPoint(time.Now())
	return c
}

func (v *visit) stockForms(stock *pb.Stock, warehouses []*pb.Warehouse) []form {
	code, first := stock.GetSku(), ""
	if levels := stock.GetLevels(); len(levels) > 0 {
		first = levels[0].GetWarehouse()
	}
	place := func(name string, label phrase) field {
		return warehouseChoice(name, label, first, warehouses).required()
	}
	state := func(value pb.Level_State) option {
		return option{Value: value.String(), Label: wordFor(value.String())}
	}
	sound, damaged := state(pb.Level_AVAILABLE), state(pb.Level_DAMAGED)
	return []form{
		{Label: "Damage", Subject: code, Submit: "Save", Call: pb.StockService_MoveStock_FullMethodName, For: scanners, Fields: []field{
			hidden("sku", code), place("warehouse", "Warehouse"), count("quantity", "Quantity", 0).required().focused(),
			choice("from", "From", sound.Value, sound, damaged), choice("to", "To", damaged.Value, damaged, sound, option{Value: "OUTSIDE", Label: "Written off"}),
			input("reason", "Reason", ""),
		}},
		{Label: "Transfer", Subject: code, Call: pb.InboundService_CreateInbound_FullMethodName, Next: address("inbound") + "?id=", Fields: []field{
			hidden("lines.sku", code), place("from_warehouse", "From"), warehouseChoice("warehouse", "To", "", warehouses).or("Choose").required(),
			count("lines.quantity", "Quantity", 0).required(), moment("arrival_time", "Expected"), input("id", "Number", v.newNumber("TR")).required(),
		}},
		{Label: "Count", Subject: code, Submit: "Save", Call: pb.ReportService_ReportStock_FullMethodName, For: scanners, Fields: []field{
			hidden("lines.sku", code), place("id", "Warehouse"), v.now("as_of", "Counted at"),
			count("lines.quantity", "Good units found", 0).required().focused().hint("Include those that are promised to orders or already picked."),
		}},
		{Label: "Adjust", Subject: code, Call: pb.StockService_AdjustStock_FullMethodName, For: scanners, Primary: true, Fields: []field{
			hidden("sku", code), place("warehouse", "Warehouse"), count("delta", "Change", 0).required().focused().hint("Units found, or lost if negative."),
			input("reason", "Reason", ""),
		}},
	}
}

func levelForms(l *pb.Level) (forms []form) {
	if l.GetFrozen() {
		forms = []form{rebuildForm(l.GetSku(), l.GetWarehouse())}
	}
	return append(forms, form{Label: "Limits", Subject: l.GetWarehouse(), Submit: "Save", Call: pb.StockService_PutLevel_FullMethodName, Edits: true, Fields: []field{
		hidden("sku", l.GetSku()), hidden("warehouse", l.GetWarehouse()),
		count("safety_stock", "Safety stock", l.GetSafetyStock()).hint("Kept from sale."),
		count("reorder_point", "Reorder point", l.GetReorderPoint()).hint("At or below this, it is running out."),
		decimal("unit_cost", "Supplier's price", l.GetUnitCost()),
	}})
}

func revalueForm(code string) form {
	return form{Label: "Revalue", Subject: code, Call: pb.CostService_RevalueStock_FullMethodName, Fields: []field{
		hidden("sku", code), decimal("unit_cost", "Unit cost", "").required(), input("reason", "Reason", "").half(),
		checkbox("only_unknown", "Only the units without a cost", true),
	}}
}

// skuForm changes a SKU or, given nil, adds one.
func skuForm(sku *pb.Sku, warehouses []*pb.Warehouse) form {
	f := form{Label: "Edit", Subject: sku.GetSku(), Submit: "Save", Call: pb.CatalogService_PutSku_FullMethodName, Edits: sku != nil, Fields: []field{
		hidden("sku", sku.GetSku()), input("name", "Name", sku.GetName()).half(), decimal("unit_cost", "Default unit cost", sku.GetUnitCost()),
		rows("Aliases", sku.GetAliases(), func(a *pb.Alias) []field {
			return []field{
				input("aliases.code", "Barcode or other code", a.GetCode()), count("aliases.units", "Units", a.GetUnits()),
				warehouseChoice("aliases.warehouse", "Warehouse", a.GetWarehouse(), warehouses).or("Everywhere"),
			}
		}),
		lineRows("components", "Components", sku.GetComponents()).hint("Only for a bundle, which holds no stock of its own."),
	}}
	if sku == nil {
		f.Label, f.Primary, f.Next, f.Fields[0] = "Add a SKU", true, address("sku")+"?id=", input("sku", "SKU", "").required()
		f.Fields = append(f.Fields, hidden("new", "true"))
	}
	return f
}
