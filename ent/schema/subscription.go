package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
	"entgo.io/ent/schema/index"
)

// Subscription is an endpoint that is sent webhooks.
type Subscription struct{ ent.Schema }

func (Subscription) Annotations() []schema.Annotation { return named("subscriptions") }

func (Subscription) Fields() []ent.Field {
	return []ent.Field{
		key(), text("url"), text("secret"), document("events"), flag("paused"), text("pause_reason"),
		number("start_position"), number("create_time"),
	}
}

// Delivery is one event on its way to one subscription. It is not part of the ledger.
type Delivery struct{ ent.Schema }

func (Delivery) Annotations() []schema.Annotation { return named("deliveries") }

func (Delivery) Fields() []ent.Field {
	return []ent.Field{
		key(), name("subscription"), name("webhook_id"), word("event"), text("body"), word("state"),
		number("attempts"), text("failure"), sparseNumber("due_time"), number("create_time"),
	}
}

func (Delivery) Indexes() []ent.Index {
	return []ent.Index{
		index.Fields("subscription", "due_time", "webhook_id"), index.Fields("subscription", "state", "webhook_id"), index.Fields("create_time"),
	}
}
