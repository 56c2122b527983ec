package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Callback is a signed message from a supplier or 3PL, and what became of it.
type Callback struct{ ent.Schema }

func (Callback) Annotations() []schema.Annotation { return named("callbacks") }

func (Callback) Fields() []ent.Field {
	return []ent.Field{
		key(), name("message_id"), name("warehouse"), text("type"), text("body"), word("outcome"), word("reason"), text("message"),
		text("actor"), number("first_sequence"), number("last_sequence"), word("check_state"), document("findings"), number("create_time"),
	}
}

func (Callback) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time"), index.Fields("outcome", "create_time"), index.Fields("check_state")}
}
