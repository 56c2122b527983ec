package console

import (
	"slices"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func movementsPage(v *visit) page {
	found := get(v, v.ledger().ListMovements, &pb.ListMovementsRequest{
		Sku: v.query("sku"), Warehouse: v.query("warehouse"), Reference: v.query("reference"), NewestFirst: true, PageSize: pageSize, PageToken: v.query("page"),
	})
	v.unknownIsEmpty()
	return page{
		Section: "movements", Title: v.say("Movements"), Watch: watching(),
		Filters: []field{v.search("sku", "SKU"), v.search("reference", "Order or inbound"), v.warehouseFilter(v.warehouses())},
		Blocks:  []block{{Table: v.paged(v.movementsTable(found.GetMovements()), found.GetNextPageToken())}},
	}
}

// documents names the page of a movement's reference.
var documents = map[pb.Movement_Cause]string{
	pb.Movement_RESERVE: "order", pb.Movement_COMMIT: "order", pb.Movement_RELEASE: "order", pb.Movement_EXPIRE: "order",
	pb.Movement_REALLOCATE: "order", pb.Movement_PICK: "order", pb.Movement_UNPICK: "order", pb.Movement_MISSING: "order",
	pb.Movement_SHIP: "order", pb.Movement_RETURN: "order",
	pb.Movement_PURCHASE: "inbound", pb.Movement_TRANSFER: "inbound", pb.Movement_RECEIVE: "inbound", pb.Movement_CLOSE: "inbound",
	pb.Movement_SEND_BACK: "inbound",
}

func (v *visit) movementsTable(movements []*pb.Movement) *table {
	labels := []phrase{"When", "Step", "SKU", "Warehouse", "Movement", "Quantity", "Available after", "Reference"}
	return tableOf(movements, "No movements here.", labels, func(m *pb.Movement) []cell {
		cause, reference := word(m.GetCause()), cell{}
		if !strings.EqualFold(strings.ReplaceAll(m.GetReason(), " ", "_"), m.GetCause().String()) {
			cause.Detail = v.retell(m.GetReason())
		}
		if name := documents[m.GetCause()]; name != "" {
			reference = link(name, m.GetReference())
		}
		path := cell{Text: v.translate(word(m.GetFrom()).Label) + " → " + v.translate(word(m.GetTo()).Label), Unwrap: true}
		return []cell{
			v.when(m.GetCreateTime()).over(m.GetActor()), cause, link("sku", m.GetSku()), {Text: m.GetWarehouse(), Unwrap: true}, path,
			number(m.GetQuantity()), number(m.GetAvailableAfter()), reference,
		}
	})
}

// timeline is the movements of an order or inbound, oldest first. The two kinds may share an id.
func (v *visit) timeline(kind, id string) []block {
	found := getIfAllowed(v, v.ledger().ListMovements, &pb.ListMovementsRequest{Reference: id, PageSize: pageSize, PageToken: v.query("page")})
	if found == nil {
		return nil
	}
	own := slices.DeleteFunc(found.GetMovements(), func(m *pb.Movement) bool { return documents[m.GetCause()] != kind })
	return []block{{Title: "Timeline", Table: v.paged(v.movementsTable(own).without("Reference"), found.GetNextPageToken())}}
}
