package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Report is the record of one report: how far it has been applied, and what it did.
type Report struct{ ent.Schema }

func (Report) Annotations() []schema.Annotation { return named("reports") }

func (Report) Fields() []ent.Field {
	return []ent.Field{
		key(), name("warehouse"), number("as_of"), word("basis"), flag("complete"), text("source"), text("actor"),
		number("changed"), number("unchanged"), number("outdated"), number("unknown_codes"),
		text("reached"), flag("finished"), number("create_time"),
	}
}

func (Report) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time"), index.Fields("warehouse", "create_time")}
}
