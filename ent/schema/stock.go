package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Level is one SKU in one warehouse. No column that a sale changes is indexed.
type Level struct{ ent.Schema }

func (Level) Annotations() []schema.Annotation { return named("levels") }

func (Level) Fields() []ent.Field {
	return []ent.Field{
		key(), name("sku"), name("warehouse"),
		number("in_transit"), number("available"), number("reserved"), number("committed"), number("picking"), number("damaged"),
		number("safety_stock"), number("reorder_point"), word("unit_cost"), word("book_cost"), flag("frozen"), document("arrivals"),
		number("report_time"), word("basis"), number("found"), number("shelf_time"), number("version"),
	}
}

func (Level) Indexes() []ent.Index {
	return []ent.Index{index.Fields("warehouse", "id")}
}

// Reservation is an order with its allocations.
type Reservation struct{ ent.Schema }

func (Reservation) Annotations() []schema.Annotation { return named("reservations") }

func (Reservation) Fields() []ent.Field {
	return []ent.Field{
		key(), word("state"), document("lines"), document("allocations"),
		name("channel"), name("warehouse"), word("country"), word("strategy"), name("buyer"), word("amount"), flag("paid"),
		name("sale"), number("sale_units"), flag("fenced"), number("expire_time"), sparseNumber("due_time"),
		number("create_time"), number("update_time"), number("digest"),
	}
}

func (Reservation) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time"), sparseIndex("due_time")}
}

// Inbound is a purchase or a transfer.
type Inbound struct{ ent.Schema }

func (Inbound) Annotations() []schema.Annotation { return named("inbounds") }

func (Inbound) Fields() []ent.Field {
	return []ent.Field{
		key(), word("state"), name("warehouse"), name("from_warehouse"), document("lines"), word("currency"), word("rate"),
		number("arrival_time"), name("supplier_order"), number("version"), number("create_time"), number("update_time"), number("digest"),
	}
}

func (Inbound) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time"), index.Fields("state", "create_time")}
}

// SupplierOrder leads from a supplier's order number to our documents.
type SupplierOrder struct{ ent.Schema }

func (SupplierOrder) Annotations() []schema.Annotation { return named("supplier_orders") }

func (SupplierOrder) Fields() []ent.Field {
	return []ent.Field{
		key(), document("links"),
	}
}
