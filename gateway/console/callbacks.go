package console

import (
	"cmp"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func callbacksPage(v *visit) page {
	found := get(v, v.callbacks().ListCallbacks, &pb.ListCallbacksRequest{
		Warehouse: v.query("warehouse"), Outcome: chosen[pb.Callback_Outcome](v, "outcome", pb.Callback_Outcome_value), PageSize: pageSize, PageToken: v.query("page"),
	})
	t := tableOf(found.GetCallbacks(), "No callbacks here. Suppliers and overseas warehouses send them.", []phrase{"Type", "Warehouse", "Outcome", "Check", "When"},
		func(c *pb.Callback) []cell {
			kind := cell{Text: cmp.Or(c.GetType(), c.GetId()), Link: address("callback", "id", c.GetId()), Detail: c.GetMessageId()}
			return []cell{kind, text(c.GetWarehouse()), badge(c.GetOutcome()).over(v.retell(c.GetMessage())), badge(c.GetCheck()), v.when(c.GetCreateTime())}
		})
	p := v.settings("callbacks", nil, block{Table: v.paged(t, found.GetNextPageToken())})
	p.Filters = []field{v.warehouseFilter(v.warehouses()), choice("outcome", "Outcome", v.query("outcome"), optionsOf(pb.Callback_APPLIED)...).or("Any outcome")}
	return p
}

func callbackPage(v *visit) page {
	c := get(v, v.callbacks().GetCallback, &pb.GetCallbackRequest{Id: v.query("id")})
	details := []fact{
		{"Warehouse", text(c.GetWarehouse())}, {"Sender's id", text(c.GetMessageId())}, {"When", v.when(c.GetCreateTime())},
		{"Reason", text(v.retell(c.GetMessage()))}, {"Check", badge(c.GetCheck())},
	}
	p := page{Section: "warehouses", Title: cmp.Or(c.GetType(), c.GetId()), Badges: []cell{badge(c.GetOutcome())}, Blocks: []block{
		{Title: "Details", Facts: facts(append(details, findings(c.GetFindings())...)...)}, {Title: "What was sent", Code: c.GetBody()},
	}}
	if c.GetOutcome() == pb.Callback_UNMATCHED {
		p.Actions = []form{{
			Label: "Apply again", Note: "Add the alias or supplier's order that it lacked first.", Call: pb.CallbackService_ApplyCallback_FullMethodName,
			Primary: true, Fields: []field{hidden("id", c.GetId())},
		}}
	}
	return p
}

func findings(found []string) []fact {
	return each(found, func(finding string) fact { return fact{"Finding", text(finding)} })
}
