package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Incident is something that is wrong or unusual.
type Incident struct{ ent.Schema }

func (Incident) Annotations() []schema.Annotation { return named("incidents") }

func (Incident) Fields() []ent.Field {
	return []ent.Field{
		key(), word("kind"), name("sku"), name("warehouse"), name("reference"), word("severity"), word("state"),
		text("summary"), number("gap"), document("context"), text("note"), text("acknowledger"),
		number("create_time"), number("update_time"), number("resolve_time"),
	}
}

func (Incident) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time"), index.Fields("state", "kind", "create_time")}
}

// Alarm leads from a fault to its unresolved incident.
type Alarm struct{ ent.Schema }

func (Alarm) Annotations() []schema.Annotation { return named("alarms") }

func (Alarm) Fields() []ent.Field {
	return []ent.Field{key(), word("incident"), number("clear_time")}
}

// ShopEvent is something that the shop says has happened to an order.
type ShopEvent struct{ ent.Schema }

func (ShopEvent) Annotations() []schema.Annotation { return named("shop_events") }

func (ShopEvent) Fields() []ent.Field {
	return []ent.Field{
		key(), word("type"), name("sku"), name("reservation"), name("buyer"), number("quantity"),
		sparseName("counter"), number("stock_after"), number("occur_time"), sparseNumber("due_time"),
	}
}

func (ShopEvent) Indexes() []ent.Index {
	return []ent.Index{index.Fields("reservation"), index.Fields("occur_time"), sparseIndex("counter", "occur_time"), sparseIndex("due_time")}
}

// Baseline is what the detector has learnt about one SKU.
type Baseline struct{ ent.Schema }

func (Baseline) Annotations() []schema.Annotation { return named("baselines") }

func (Baseline) Fields() []ent.Field {
	return []ent.Field{key(), document("history"), number("update_time")}
}
