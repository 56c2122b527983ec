package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Stocktake is a count of shelves. The name leaves that word to ent's own aggregate.
type Stocktake struct{ ent.Schema }

func (Stocktake) Annotations() []schema.Annotation { return named("counts") }

func (Stocktake) Fields() []ent.Field {
	return []ent.Field{
		key(), name("warehouse"), word("state"), number("skus"), number("units"), number("scans"), number("create_time"), number("update_time"),
	}
}

func (Stocktake) Indexes() []ent.Index { return []ent.Index{index.Fields("create_time")} }

// CountLine is what a count has found of one SKU.
type CountLine struct{ ent.Schema }

func (CountLine) Annotations() []schema.Annotation { return named("count_lines") }

func (CountLine) Fields() []ent.Field {
	return []ent.Field{
		key(), name("reference"), name("sku"), number("quantity"), number("first_time"),
	}
}

func (CountLine) Indexes() []ent.Index { return []ent.Index{index.Fields("reference")} }
