package console

import (
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func incidentsPage(v *visit) page {
	found := get(v, v.incidents().ListIncidents, &pb.ListIncidentsRequest{
		State: chosen[pb.Incident_State](v, "state", pb.Incident_State_value), Kind: chosen[pb.Incident_Kind](v, "kind", pb.Incident_Kind_value),
		PageSize: pageSize, PageToken: v.query("page"),
	})
	t := tableOf(found.GetIncidents(), "No incidents here.", []phrase{"Incident", "Severity", "State", "Since"}, func(i *pb.Incident) []cell {
		title := cell{Text: v.incidentTitle(i), Detail: v.retell(i.GetSummary()), Link: address("incident", "id", i.GetId())}
		return []cell{title, badge(i.GetSeverity()), badge(i.GetState()), v.when(i.GetCreateTime())}
	})
	return page{
		Section: "incidents", Title: v.say("Incidents"), Poll: 10, Tabs: v.stateTabs(pb.Incident_OPEN), Blocks: []block{{Table: v.paged(t, found.GetNextPageToken())}},
		Filters: []field{choice("kind", "Kind", v.query("kind"), optionsOf(pb.Incident_OVERSOLD)...).or("Any kind"), v.keep("state")},
	}
}

func (v *visit) incidentTitle(i *pb.Incident) string {
	parts := []string{v.translate(word(i.GetKind()).Label), i.GetSku(), i.GetWarehouse(), i.GetReference()}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

func incidentPage(v *visit) page {
	i := get(v, v.incidents().GetIncident, &pb.GetIncidentRequest{Id: v.query("id")})
	then := i.GetContext()
	p := page{Section: "incidents", Title: v.incidentTitle(i), Subtitle: v.retell(i.GetSummary()), Badges: []cell{badge(i.GetSeverity()), badge(i.GetState())}}
	p.Actions = incidentForms(i)
	p.Blocks = []block{{Title: "Details", Facts: facts(append([]fact{
		{"SKU", link("sku", i.GetSku())}, {"Warehouse", text(i.GetWarehouse())}, {"Reference", text(i.GetReference())}, {"Gap", number(i.GetGap())},
		{"Since", v.when(i.GetCreateTime())}, {"Acknowledged by", text(i.GetAcknowledger()).over(i.GetNote())}, {"Resolved", v.when(i.GetResolveTime())},
	}, findings(then.GetFindings())...)...)}}
	var compensations []*pb.Compensation
	if i.GetKind() == pb.Incident_OVERSOLD {
		compensations = get(v, v.compensations().ListCompensations, &pb.ListCompensationsRequest{Sku: i.GetSku(), PageSize: recentRows}).GetCompensations()
	}
	for _, b := range []block{
		{Title: "Compensations", Table: v.compensationsTable(compensations)},
		{Title: "Levels at the time", Table: tableOf(then.GetLevels(), "", append([]phrase{"Warehouse"}, stateLabels[1:]...), func(l *pb.LevelFigures) []cell {
			return []cell{
				text(l.GetWarehouse()), number(l.GetAvailable()), number(l.GetReserved()), number(l.GetCommitted()), number(l.GetPicking()),
				number(l.GetDamaged()), number(l.GetInTransit()),
			}
		})},
		{Title: "Orders at the time", Table: tableOf(then.GetOrders(), "", []phrase{"Order", "State", "Buyer", "Quantity"}, func(o *pb.IncidentOrder) []cell {
			return []cell{link("order", o.GetId()), badge(pb.Reservation_State(pb.Reservation_State_value[o.GetState()])), text(o.GetBuyer()), number(o.GetOpen())}
		})},
		{Title: "What the shop said", Table: tableOf(then.GetEvents(), "", []phrase{"When", "Event", "Order", "SKU", "Quantity"}, func(e *pb.ShopEvent) []cell {
			at := timestamppb.New(time.UnixMilli(e.GetOccurTime()))
			return []cell{v.when(at), word(e.GetEventType()), text(e.GetOrderId()), text(e.GetProductId()), number(e.GetQuantity())}
		})},
		{Title: "Movements", Table: v.movementsTable(then.GetMovements())},
	} {
		if len(b.Table.Rows) > 0 {
			p.Blocks = append(p.Blocks, b)
		}
	}
	return p
}

func incidentForms(i *pb.Incident) (forms []form) {
	if i.GetState() != pb.Incident_RESOLVED && i.GetSku() != "" && i.GetWarehouse() != "" {
		level := []field{hidden("sku", i.GetSku()), hidden("warehouse", i.GetWarehouse())}
		forms = []form{
			{Label: "Freeze", Subject: i.GetSku(), Note: "The level sells nothing until it is rebuilt.", Call: pb.IncidentService_FreezeLevel_FullMethodName, Danger: true, Fields: level},
		}
	}
	if i.GetSku() != "" && i.GetWarehouse() != "" {
		forms = append(forms, rebuildForm(i.GetSku(), i.GetWarehouse()))
	}
	if i.GetState() == pb.Incident_OPEN {
		forms = append(forms, form{
			Label: "Acknowledge", Note: "It resolves by itself once its cause is gone.", Call: pb.IncidentService_AcknowledgeIncident_FullMethodName, Primary: true,
			Fields: []field{hidden("id", i.GetId()), input("note", "Note", "")},
		})
	}
	return forms
}

func rebuildForm(sku, warehouse string) form {
	return form{
		Label: "Rebuild", Subject: sku, Note: "The level is set to what its movements come to, and sells again.", Call: pb.IncidentService_RebuildLevel_FullMethodName,
		Fields: []field{hidden("sku", sku), hidden("warehouse", warehouse)},
	}
}
