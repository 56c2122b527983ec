package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Holding is the books of one level: its layers, and the figures of the last month in which they changed.
type Holding struct{ ent.Schema }

func (Holding) Annotations() []schema.Annotation { return named("holdings") }

func (Holding) Fields() []ent.Field {
	return []ent.Field{
		key(), name("sku"), name("warehouse"), number("month"), flag("idle"), document("figures"), document("layers"),
	}
}

// LayerPage is layers from the middle of a level that has many.
type LayerPage struct{ ent.Schema }

func (LayerPage) Annotations() []schema.Annotation { return named("layer_pages") }

func (LayerPage) Fields() []ent.Field { return []ent.Field{key(), document("layers")} }

// Period is the figures of one level in a month that is over.
type Period struct{ ent.Schema }

func (Period) Annotations() []schema.Annotation { return named("periods") }

func (Period) Fields() []ent.Field {
	return []ent.Field{
		key(), sparseName("level"), number("month"), number("next_month"), document("figures"),
	}
}

func (Period) Indexes() []ent.Index {
	return []ent.Index{index.Fields("level", "next_month")}
}

// Lot is the units of one inbound line, with what they cost and where they went.
type Lot struct{ ent.Schema }

func (Lot) Annotations() []schema.Annotation { return named("lots") }

func (Lot) Fields() []ent.Field {
	return []ent.Field{
		key(), name("inbound"), name("sku"), flag("purchase"), number("units"), word("price"), document("charges"), document("spans"),
	}
}

// Voucher is what one command entered in the books. Its id is its time.
type Voucher struct{ ent.Schema }

func (Voucher) Annotations() []schema.Annotation { return named("vouchers") }

func (Voucher) Fields() []ent.Field {
	return []ent.Field{
		key(), number("create_time"), text("actor"), text("reason"), text("skus"), document("entries"),
	}
}

// OrderCost is the units that an order has shipped, and the costs that were added to it.
type OrderCost struct{ ent.Schema }

func (OrderCost) Annotations() []schema.Annotation { return named("order_costs") }

func (OrderCost) Fields() []ent.Field {
	return []ent.Field{
		key(), document("parts"), document("charges"),
	}
}

// Cost is a later cost or credit.
type Cost struct{ ent.Schema }

func (Cost) Annotations() []schema.Annotation { return named("costs") }

func (Cost) Fields() []ent.Field {
	return []ent.Field{
		key(), word("kind"), name("inbound"), name("reservation"), name("sku"), word("amount"), word("currency"), word("rate"),
		word("spread"), word("value"), number("create_time"), number("digest"),
	}
}

func (Cost) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time"), index.Fields("inbound"), index.Fields("reservation")}
}
