package console

import (
	"cmp"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func compensationsPage(v *visit) page {
	found := get(v, v.compensations().ListCompensations, &pb.ListCompensationsRequest{
		State: chosen[pb.Compensation_State](v, "state", pb.Compensation_State_value), PageSize: pageSize, PageToken: v.query("page"),
	})
	return page{
		Section: "compensations", Title: v.say("Compensations"), Poll: 10, Tabs: v.stateTabs(pb.Compensation_PENDING),
		Blocks: []block{{Table: v.paged(v.compensationsTable(found.GetCompensations()), found.GetNextPageToken())}},
	}
}

func (v *visit) compensationsTable(all []*pb.Compensation) *table {
	labels := []phrase{"Order", "State", "SKU", "Buyer", "Amount", "Created"}
	return tableOf(all, "No compensations here. One cancels an order that was oversold.", labels, func(c *pb.Compensation) []cell {
		return []cell{
			link("compensation", c.GetId()).over(v.retell(c.GetReason())), compensationState(c), link("sku", c.GetSku()).over(c.GetWarehouse()), text(c.GetBuyer()),
			money(c.GetAmount()), v.when(c.GetCreateTime()),
		}
	})
}

func compensationState(c *pb.Compensation) cell {
	if c.GetRejected() {
		return mark("Rejected", "")
	}
	return badge(c.GetState())
}

// actionLabels names the steps, and whatever else the audit trail records.
var actionLabels = map[string]phrase{
	"order.cancel": "Cancel the order", "order.refund": "Refund the buyer", "stock.release": "Release the stock", "order.notify": "Tell the buyer",
	"create": "Propose", "approve": "Approve", "reject": "Reject", "retry": "Try again", "begin": "Begin", "finish": "Finish", "ship": "Ship",
}

func action(name, detail string) cell {
	return cell{Label: cmp.Or(actionLabels[name], phrase(name)), Detail: detail}
}

func compensationPage(v *visit) page {
	c := get(v, v.compensations().GetCompensation, &pb.GetCompensationRequest{Id: v.query("id")})
	p := page{Section: "compensations", Title: v.say("Cancellation of order %s", cmp.Or(c.GetReservation(), v.query("id"))), Poll: 2}
	decision := func(label, note phrase, call string) form {
		return form{Label: label, Subject: c.GetId(), Note: note, Call: call, Fields: []field{hidden("id", c.GetId()), input("note", "Note", "")}}
	}
	reject := decision("Reject", "The order is kept, and the next in line is considered.", pb.CompensationService_RejectCompensation_FullMethodName)
	switch {
	case c.GetState() == pb.Compensation_MANUAL_REVIEW:
		p.Actions = []form{reject, decision("Approve", "The order is cancelled. If no shop is connected, this records that you have taken the shop's steps.", pb.CompensationService_ApproveCompensation_FullMethodName)}
		p.Actions[1].Primary = true
	case c.GetState() == pb.Compensation_FAILED && !c.GetRejected():
		p.Actions = []form{decision("Try again", "", pb.CompensationService_RetryCompensation_FullMethodName)}
	}
	paid := mark("Unpaid", "")
	if c.GetPaid() {
		paid = mark("Paid", notice)
	}
	p.Blocks = []block{
		{Title: "Details", Width: "half", Facts: facts(
			fact{"State", compensationState(c).over(v.retell(c.GetReason()))}, fact{"Order", link("order", c.GetReservation())}, fact{"Buyer", text(c.GetBuyer())},
			fact{"Amount", money(c.GetAmount())}, fact{"Payment", paid}, fact{"SKU", link("sku", c.GetSku())}, fact{"Warehouse", text(c.GetWarehouse())},
			fact{"Next try", v.when(c.GetNextTime())},
		)},
		{Title: "Steps", Width: "half", Table: tableOf(c.GetSteps(), "", []phrase{"Step", "Tries", "Done"}, func(s *pb.CompensationStep) []cell {
			return []cell{action(s.GetName(), s.GetError()), number(s.GetTries()), v.when(s.GetDoneTime()).toned(good, true)}
		})},
		{Title: "Audit trail", Table: tableOf(c.GetAudit(), "", []phrase{"When", "Who", "What", "State"}, func(e *pb.AuditEntry) []cell {
			return []cell{v.when(e.GetTime()), text(e.GetActor()), action(e.GetAction(), v.retell(e.GetNote())), badge(e.GetAfter())}
		})},
	}
	return p
}
