package console

import (
	"cmp"
	"net/http"
	"slices"

	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func (v *visit) scanTabs(name string) []tab {
	return siblings(name, []option{{Value: "scan", Label: "Scan"}, {Value: "counts", Label: "Counts"}})
}

var scanActions = []option{
	{Value: "LOOKUP", Label: "Look up"}, {Value: "RECEIVE", Label: "Receive"}, {Value: "PICK", Label: "Pick"}, {Value: "SHIP", Label: "Ship"},
	{Value: "IN", Label: "Add to stock"}, {Value: "OUT", Label: "Take from stock"}, {Value: "COUNT", Label: "Count"},
}

func scanPage(v *visit) page {
	code, quantity := input("code", "Scan or type a code", "").required().focused(), count("quantity", "Quantity", 0)
	quantity.Example = "1"
	place := warehouseChoice("warehouse", "Warehouse", v.scanWarehouse(), v.warehouses())
	if len(place.Options) == 0 {
		place = place.or("None yet")
	}
	return page{Section: "scan", Title: v.say("Scan"), Tabs: v.scanTabs("scan"), Blocks: []block{{Width: "narrow", Scanner: &form{Fields: []field{
		choice("action", "Action", v.query("action"), scanActions...), place,
		input("reference", "Order, inbound or count", v.query("reference")).half(), quantity, code,
	}}}}}
}

// scanWarehouse is the one that the address names, or else the one that its inbound is bound for.
func (v *visit) scanWarehouse() string {
	if v.query("warehouse") != "" || v.query("action") != "RECEIVE" || v.query("reference") == "" {
		return v.query("warehouse")
	}
	// The first scan says what is wrong with the reference.
	inbound, _ := v.inbounds().GetInbound(v.ctx, &pb.GetInboundRequest{Id: v.query("reference")})
	return inbound.GetWarehouse()
}

// verdict is the answer to one scan.
type verdict struct {
	Problem        *problem
	Action         phrase
	Code, Name     string
	Figure, Detail string
}

// scan answers every refusal with a verdict, that of a revoked key too, since nobody who scans reads small print.
func (v *visit) scan() {
	request := &pb.ScanRequest{}
	v.err = cmp.Or(v.resume(), v.fill(request, v.r.PostForm))
	found := get(v, v.scans().Scan, request)
	if v.err != nil {
		p := v.problemOf(v.err)
		if p.Field == "reference" && request.GetReference() == "" {
			p.Headline, p.Detail = "Enter the number of the order, inbound or count first.", ""
		}
		// Its reason is that of too large a quantity.
		if isSentence(status.Convert(v.err).Message(), notOnInbound) {
			p.Headline = "This item is not on the inbound."
		}
		write(v, p.status, "verdict", verdict{Problem: p, Code: request.GetCode()})
		return
	}
	level := found.GetLevel()
	answer := verdict{Code: found.GetSku(), Name: found.GetName(), Figure: v.units(found.GetUnits())}
	if i := slices.IndexFunc(scanActions, func(o option) bool { return o.Value == v.r.PostForm.Get("action") }); i >= 0 {
		answer.Action = scanActions[i].Label
	}
	switch {
	case answer.Action == "Count":
		answer.Detail = v.say("%d counted so far", found.GetCounted())
	case level != nil:
		answer.Detail = v.say("%d available, %d on hand", level.GetAvailable(), level.GetOnHand())
	}
	if answer.Action == "Look up" {
		answer.Figure = printer.Sprintf("%d", level.GetAvailable())
	}
	write(v, http.StatusOK, "verdict", answer)
}

func countsPage(v *visit) page {
	found := get(v, v.scans().ListCounts, &pb.ListCountsRequest{PageSize: pageSize, PageToken: v.query("page")})
	labels := []phrase{"Count", "State", "Warehouse", "SKUs", "Units", "Created"}
	t := tableOf(found.GetCounts(), "No counts yet. To begin one, scan with the action Count and a name of your choice.", labels, func(c *pb.Count) []cell {
		return []cell{link("count", c.GetReference()), badge(c.GetState()), text(c.GetWarehouse()), number(c.GetSkus()), number(c.GetUnits()), v.when(c.GetCreateTime())}
	})
	return page{Section: "scan", Title: v.say("Scan"), Tabs: v.scanTabs("counts"), Blocks: []block{{Table: v.paged(t, found.GetNextPageToken())}}}
}

func countPage(v *visit) page {
	c := get(v, v.scans().GetCount, &pb.GetCountRequest{Reference: v.query("id")})
	found := get(v, v.scans().ListCountLines, &pb.ListCountLinesRequest{Reference: c.GetReference(), PageSize: pageSize, PageToken: v.query("page")})
	t := tableOf(found.GetLines(), "", []phrase{"SKU", "Quantity", "Counted at"}, func(l *pb.CountLine) []cell {
		return []cell{link("sku", l.GetSku()), number(l.GetQuantity()), v.when(l.GetFirstTime())}
	})
	p := page{Section: "scan", Title: c.GetReference(), Subtitle: c.GetWarehouse(), Badges: []cell{badge(c.GetState())}, Blocks: []block{{Title: "Lines", Table: v.paged(t, found.GetNextPageToken())}}}
	if c.GetState() == pb.Count_OPEN {
		p.Blocks[0].Note = v.say("Count what is on the shelves, and leave out what has been picked.")
		preview := &pb.SubmitCountRequest{Reference: c.GetReference(), DryRun: true, Force: true}
		if effect := getIfAllowed(v, v.scans().SubmitCount, preview); effect != nil {
			p.Blocks = slices.Insert(p.Blocks, 0, v.effectOf(effect, block{Title: "What would change"}))
		}
		named := []field{hidden("reference", c.GetReference())}
		p.Links = []cell{button("Go on counting", address("scan", "action", "COUNT", "reference", c.GetReference(), "warehouse", c.GetWarehouse()))}
		p.Actions = []form{
			{Label: "Discard", Subject: c.GetReference(), Note: "No stock changes.", Call: pb.ScanService_DiscardCount_FullMethodName, For: scanners, Danger: true, Fields: named},
			{
				Label: "Submit the count", Subject: c.GetReference(), Note: "Each SKU is corrected to what was counted. What has moved since is kept.",
				Call: pb.ScanService_SubmitCount_FullMethodName, For: scanners, Primary: true,
				Fields: append(named, checkbox("force", "I have checked: it really empties most of the warehouse", false)),
			},
		}
	}
	return p
}
