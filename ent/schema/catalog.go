package schema

import (
	"entgo.io/ent"
	"entgo.io/ent/schema"
)

// Shop is the one row of facts about the whole ledger.
type Shop struct{ ent.Schema }

func (Shop) Annotations() []schema.Annotation { return named("shops") }

func (Shop) Fields() []ent.Field {
	return []ent.Field{
		key(), word("ledger"), word("currency"), word("time_zone"), document("warehouses"), document("channels"), number("create_time"),
	}
}

// Site is a warehouse. The name leaves that word to the package of rules.
type Site struct{ ent.Schema }

func (Site) Annotations() []schema.Annotation { return named("warehouses") }

func (Site) Fields() []ent.Field {
	return []ent.Field{
		key(), name("code"), text("name"), word("kind"), number("priority"), word("country"), flag("paused"),
		number("stale_after"), number("max_sellable"), number("oversold_grace"), text("webhook_secret"), flag("used"),
		number("report_time"), number("complete_time"), word("complete_basis"), number("create_time"),
		document("file_settings"), document("sync"),
	}
}

// Channel is a storefront and the warehouses that it sells from.
type Channel struct{ ent.Schema }

func (Channel) Annotations() []schema.Annotation { return named("channels") }

func (Channel) Fields() []ent.Field {
	return []ent.Field{
		key(), name("code"), document("warehouses"),
	}
}

// SKU is a product or a bundle.
type SKU struct{ ent.Schema }

func (SKU) Annotations() []schema.Annotation { return named("skus") }

func (SKU) Fields() []ent.Field {
	return []ent.Field{
		key(), name("code"), text("name"), word("unit_cost"), document("aliases"), document("components"),
		document("warehouses"), document("bundles"), document("set_aside"),
	}
}

// Alias is another code for a SKU.
type Alias struct{ ent.Schema }

func (Alias) Annotations() []schema.Annotation { return named("aliases") }

func (Alias) Fields() []ent.Field {
	return []ent.Field{
		key(), name("code"), name("warehouse"), name("sku"), number("units"),
	}
}

// APIKey lets a caller in.
type APIKey struct{ ent.Schema }

func (APIKey) Annotations() []schema.Annotation { return named("api_keys") }

func (APIKey) Fields() []ent.Field {
	return []ent.Field{
		key(), name("name"), word("role"), name("warehouse"), word("secret_hash"), number("create_time"), number("revoke_time"),
	}
}
