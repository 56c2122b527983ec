package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Shortfall is a level that has promised more than it holds, and since when.
type Shortfall struct{ ent.Schema }

func (Shortfall) Annotations() []schema.Annotation { return named("shortfalls") }

func (Shortfall) Fields() []ent.Field {
	return []ent.Field{key(), name("sku"), name("warehouse"), document("lots")}
}

// Compensation is the cancellation of one oversold order. Its id is its reservation's.
type Compensation struct{ ent.Schema }

func (Compensation) Annotations() []schema.Annotation { return named("compensations") }

func (Compensation) Fields() []ent.Field {
	return []ent.Field{
		key(), word("state"), name("sku"), name("warehouse"), name("buyer"), word("amount"), flag("paid"),
		flag("begun"), flag("cleared"), flag("rejected"), text("reason"), document("steps"), document("audit"),
		sparseNumber("next_time"), number("create_time"),
	}
}

func (Compensation) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time"), index.Fields("state", "create_time"), sparseIndex("next_time")}
}

// RefundCount is the one row that counts the last hour's automatic refunds.
type RefundCount struct{ ent.Schema }

func (RefundCount) Annotations() []schema.Annotation { return named("refund_counts") }

func (RefundCount) Fields() []ent.Field { return []ent.Field{key(), document("lots")} }
