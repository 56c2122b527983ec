package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
)

// Lease says which node runs a job that must run once.
type Lease struct{ ent.Schema }

func (Lease) Annotations() []schema.Annotation { return named("leases") }

func (Lease) Fields() []ent.Field {
	return []ent.Field{
		key(), name("holder"), number("expire_time"),
	}
}

// Cursor is how far a durable follower has read the log.
type Cursor struct{ ent.Schema }

func (Cursor) Annotations() []schema.Annotation { return named("cursors") }

func (Cursor) Fields() []ent.Field {
	return []ent.Field{
		key(), number("position"), number("sequence"), number("time"), word("movement_hash"), word("hash"),
	}
}
