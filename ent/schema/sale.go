package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
)

// Sale is a flash sale.
type Sale struct{ ent.Schema }

func (Sale) Annotations() []schema.Annotation { return named("sales") }

func (Sale) Fields() []ent.Field {
	return []ent.Field{
		key(), name("code"), name("sku"), number("quantity"), number("per_buyer"), number("start_time"), number("end_time"),
		flag("exclusive"), number("sold"), number("version"),
	}
}

// SaleBuyer is what one buyer holds of one sale.
type SaleBuyer struct{ ent.Schema }

func (SaleBuyer) Annotations() []schema.Annotation { return named("sale_buyers") }

func (SaleBuyer) Fields() []ent.Field {
	return []ent.Field{
		key(), name("sale"), name("buyer"), number("units"),
	}
}
