package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Head is the one row that every batch locks first.
type Head struct{ ent.Schema }

func (Head) Annotations() []schema.Annotation { return named("head") }

func (Head) Fields() []ent.Field {
	return []ent.Field{
		serial(), number("position"), number("sequence"), number("time"), word("movement_hash"), word("hash"),
	}
}

// Entry is one batch in the log. Its id is its position.
type Entry struct{ ent.Schema }

func (Entry) Annotations() []schema.Annotation { return named("log_entries") }

func (Entry) Fields() []ent.Field {
	return []ent.Field{
		serial(), number("sequence"), number("time"), word("movement_hash"), word("hash"), document("changes"),
	}
}

// Movement is one line of the ledger. Its id is its sequence.
type Movement struct{ ent.Schema }

func (Movement) Annotations() []schema.Annotation { return named("movements") }

func (Movement) Fields() []ent.Field {
	return []ent.Field{
		serial(), name("sku"), name("warehouse"), word("from_state"), word("to_state"), number("quantity"),
		number("available_after"), word("cause"), text("reason"), name("reference"), text("actor"), word("unit_cost"),
		number("occur_time"), number("create_time"), sparseName("shelf"), word("hash"),
	}
}

func (Movement) Indexes() []ent.Index {
	return []ent.Index{index.Fields("sku", "id"), index.Fields("reference"), sparseIndex("shelf", "occur_time")}
}

// Request is a request id that has been used.
type Request struct{ ent.Schema }

func (Request) Annotations() []schema.Annotation { return named("requests") }

func (Request) Fields() []ent.Field {
	return []ent.Field{
		key(), number("digest"), number("create_time"),
	}
}

func (Request) Indexes() []ent.Index {
	return []ent.Index{index.Fields("create_time")}
}

// Checkpoint is how far a level has been checked against its movements, and what they came to.
type Checkpoint struct{ ent.Schema }

func (Checkpoint) Annotations() []schema.Annotation { return named("checkpoints") }

func (Checkpoint) Fields() []ent.Field {
	return []ent.Field{
		key(), number("sequence"),
		number("in_transit"), number("available"), number("reserved"), number("committed"), number("picking"), number("damaged"),
	}
}
