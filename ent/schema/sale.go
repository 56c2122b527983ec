package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Sale is a flash sale.
type Sale struct{ ent.Schema }

func (Sale) Annotations() []schema.Annotation { return named("sales") }

func (Sale) Fields() []ent.Field {
	return []ent.Field{
		key(), name("code"), name("sku"), number("quantity"), number("per_buyer"), number("start_time"), number("end_time"),
		flag("exclusive"), number("sold"), number("first_order_time"), number("reopenings"), number("version"),
	}
}

func (Sale) Indexes() []ent.Index {
	return []ent.Index{index.Fields("end_time")}
}

// SaleBuyer is what one buyer holds of one sale.
type SaleBuyer struct{ ent.Schema }

func (SaleBuyer) Annotations() []schema.Annotation { return named("sale_buyers") }

func (SaleBuyer) Fields() []ent.Field {
	return []ent.Field{
		key(), name("sale"), name("buyer"), number("units"),
	}
}

// BarredBuyer is a buyer whom every sale refuses.
type BarredBuyer struct{ ent.Schema }

func (BarredBuyer) Annotations() []schema.Annotation { return named("barred_buyers") }

func (BarredBuyer) Fields() []ent.Field {
	return []ent.Field{
		key(), text("reason"), name("actor"), number("create_time"),
	}
}

// SaleAttempt counts what one buyer has tried in one sale. It is not part of the ledger.
type SaleAttempt struct{ ent.Schema }

func (SaleAttempt) Annotations() []schema.Annotation { return named("sale_attempts") }

func (SaleAttempt) Fields() []ent.Field {
	return []ent.Field{
		key(), name("sale"), name("buyer"), number("refused"), number("abandoned"), number("score"), number("create_time"),
	}
}

func (SaleAttempt) Indexes() []ent.Index {
	return []ent.Index{index.Fields("sale", "score"), index.Fields("create_time")}
}
