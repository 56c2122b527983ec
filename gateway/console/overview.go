package console

import (
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const (
	// glance is how many of each kind the overview shows.
	glance           = 6
	chartHours       = 24
	minBars, maxBars = 15, 48
)

func overviewPage(v *visit) page {
	p := page{Section: "overview", Title: v.say("Overview"), Poll: 10}
	switch v.shop.GetCaller().GetRole() {
	case pb.Key_SCANNER:
		return page{Instead: address("scan")}
	case pb.Key_STOREFRONT:
		return page{Instead: address("stock")}
	}
	warehouses := v.warehouses()
	steps := v.firstSteps(warehouses)
	if !steps[1].Done {
		return page{Section: p.Section, Title: v.say("Welcome to Entrepot"), Blocks: []block{{Title: "Three steps to your first order", Steps: steps}}}
	}
	p.Blocks = []block{
		{Title: "Needs attention", Table: tableOf(v.concerns(warehouses), "Nothing needs you just now.",
			[]phrase{"What", "Kind", "Since"}, func(row []cell) []cell { return row })},
		v.ordersOverTime(),
		{Title: "Sync lag", Width: "half", More: cell{Label: "Warehouses", Link: address("warehouses")}, Table: tableOf(warehouses, "No warehouses yet.",
			[]phrase{"Warehouse", "Latest report", "Status"}, func(w *pb.Warehouse) []cell {
				name := cell{Text: w.GetId(), Link: address("stock", "warehouse", w.GetId()), Detail: w.GetName()}
				return []cell{name, v.syncLag(w), warehouseStatus(w)}
			})},
		v.runningOut(),
	}
	if !steps[2].Done && v.among(nil) {
		p.Blocks = append(p.Blocks, block{Title: "One step to go", Steps: steps[2:]})
	}
	return p
}

func (v *visit) firstSteps(warehouses []*pb.Warehouse) []step {
	levels := get(v, v.stock().ListLevels, &pb.ListLevelsRequest{PageSize: 1})
	keys := get(v, v.keys().ListKeys, &pb.ListKeysRequest{Role: pb.Key_STOREFRONT, PageSize: 1})
	warehouse, key := warehouseForm(nil), keyForm(warehouses)
	warehouse.Primary, key.Primary = true, false
	steps := []step{
		{"Add a warehouse", "Your own, a supplier's or one overseas.", len(warehouses) > 0, v.buttons(warehouse)},
		{"Import its stock", "Drop a CSV or Excel file. You see what would change before it does.", len(levels.GetLevels()) > 0, cell{}},
		{"Make a key for your storefront", "With it, your shop reads what is sellable and reserves orders.", len(keys.GetKeys()) > 0, v.buttons(key)},
	}
	if steps[0].Done && v.among(nil) {
		steps[1].Action = button("Import a file", address("import")).toned("primary", true)
	}
	return steps
}

// concerns are the rows of what needs a person, the most urgent first.
func (v *visit) concerns(warehouses []*pb.Warehouse) (rows [][]cell) {
	add := func(what, detail, to string, kind cell, since *timestamppb.Timestamp) {
		rows = append(rows, []cell{{Text: what, Detail: detail, Link: to}, kind, v.when(since)})
	}
	oversold := map[[2]string]bool{}
	incidents := func(severity pb.Incident_Severity) {
		found := get(v, v.incidents().ListIncidents, &pb.ListIncidentsRequest{State: pb.Incident_OPEN, Severity: severity, PageSize: glance})
		for _, incident := range found.GetIncidents() {
			if incident.GetKind() == pb.Incident_OVERSOLD {
				oversold[[2]string{incident.GetSku(), incident.GetWarehouse()}] = true
			}
			add(v.incidentTitle(incident), v.retell(incident.GetSummary()), address("incident", "id", incident.GetId()), badge(severity), incident.GetCreateTime())
		}
		if found.GetNextPageToken() != "" {
			add(v.say("More open incidents"), "", address("incidents", "state", "OPEN"), badge(severity), nil)
		}
	}
	incidents(pb.Incident_P0)
	review := get(v, v.compensations().ListCompensations, &pb.ListCompensationsRequest{State: pb.Compensation_MANUAL_REVIEW, PageSize: glance})
	failed := get(v, v.compensations().ListCompensations, &pb.ListCompensationsRequest{State: pb.Compensation_FAILED, PageSize: pageSize})
	stuck := slices.DeleteFunc(failed.GetCompensations(), (*pb.Compensation).GetRejected)
	for _, c := range append(review.GetCompensations(), stuck[:min(len(stuck), glance)]...) {
		add(v.say("Decide on the cancellation of order %s", c.GetReservation()), v.retell(c.GetReason()), address("compensation", "id", c.GetId()), badge(c.GetState()), c.GetCreateTime())
	}
	if review.GetNextPageToken() != "" {
		add(v.say("More compensations to review"), "", address("compensations", "state", "MANUAL_REVIEW"), badge(pb.Compensation_MANUAL_REVIEW), nil)
	}
	for _, w := range warehouses {
		if w.GetStale() || w.GetSyncStatus().GetFailure() != "" {
			add(v.say("The stock of %s is not up to date", w.GetId()), w.GetSyncStatus().GetFailure(), address("warehouses"), warehouseStatus(w), w.GetReportTime())
		}
	}
	incidents(pb.Incident_NOTICE)
	for _, level := range get(v, v.stock().ListLevels, &pb.ListLevelsRequest{Short: true, PageSize: glance}).GetLevels() {
		if !oversold[[2]string{level.GetSku(), level.GetWarehouse()}] {
			add(v.say("%s is short by %d in %s", level.GetSku(), level.GetShortfall(), level.GetWarehouse()), "", address("sku", "id", level.GetSku()), mark("Short", bad), nil)
		}
	}
	for _, s := range getIfAllowed(v, v.feed().ListSubscriptions, &pb.ListSubscriptionsRequest{}).GetSubscriptions() {
		if s.GetPauseReason() != "" {
			add(v.say("Webhooks to %s have stopped", s.GetUrl()), s.GetPauseReason(), address("subscription", "id", s.GetId()), mark("Paused", warning), nil)
		}
	}
	return rows
}

func (v *visit) ordersOverTime() block {
	counts := get(v, pb.NewOperationsServiceClient(v.conn).ListOrderCounts, &pb.ListOrderCountsRequest{Minutes: chartHours * 60}).GetCounts()
	c := &chart{Bars: true, Series: []series{{Label: v.say("Accepted"), Tone: "accent"}, {Label: v.say("Refused"), Tone: bad}}}
	// A bar is of as many minutes as the node's counts need.
	width := max(1, (len(counts)+maxBars-1)/maxBars)
	bars := max(minBars, (len(counts)+width-1)/width)
	end := time.Now().Truncate(time.Minute)
	for i := range bars {
		c.Times = append(c.Times, float64(end.Add(-time.Duration((bars-i)*width-1)*time.Minute).Unix()))
		c.Series[0].Values, c.Series[1].Values = append(c.Series[0].Values, new(int32)), append(c.Series[1].Values, new(int32))
	}
	var accepted, refused int64
	for i, count := range counts {
		bar := bars - 1 - (len(counts)-1-i)/width
		*c.Series[0].Values[bar] += count.GetAccepted()
		*c.Series[1].Values[bar] += count.GetRefused()
		accepted, refused = accepted+int64(count.GetAccepted()), refused+int64(count.GetRefused())
	}
	return block{
		Title: "Orders and refusals", Chart: c,
		More: cell{Text: v.say("%d accepted and %d refused by this node in %s", accepted, refused, v.span(time.Duration(len(counts))*time.Minute)), Tone: faint},
	}
}

func (v *visit) runningOut() block {
	low := get(v, v.stock().ListLevels, &pb.ListLevelsRequest{Low: true, PageSize: glance})
	return block{
		Title: "Running out", Width: "half", More: cell{Label: "See all", Link: address("stock", "view", "low")},
		Table: tableOf(low.GetLevels(), "Nothing is at or below its reorder point.",
			[]phrase{"SKU", "Available", "Reorder point", "In transit"}, func(l *pb.Level) []cell {
				return []cell{link("sku", l.GetSku()).over(l.GetWarehouse()), available(l), number(l.GetReorderPoint()), number(l.GetInTransit())}
			}),
	}
}
