package store

import (
	"context"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/apikey"
	"github.com/entrepot-inventory/entrepot/ent/site"
	"github.com/entrepot-inventory/entrepot/ent/sku"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Warehouses lists the warehouses of one kind, or of all.
func (r *Reader) Warehouses(ctx context.Context, kind warehouse.Kind, page Page) (Listing[warehouse.Warehouse], error) {
	return byKey[warehouse.Warehouse](ctx, r.client.Site.Query().Where(equal(site.FieldKind, kind)), page)
}

// Channels lists the channels.
func (r *Reader) Channels(ctx context.Context, page Page) (Listing[warehouse.Channel], error) {
	return byKey[warehouse.Channel](ctx, r.client.Channel.Query(), page)
}

// SKUs lists the SKUs whose code or name holds some text, or all.
func (r *Reader) SKUs(ctx context.Context, search string, page Page) (Listing[warehouse.SKU], error) {
	query := r.client.SKU.Query()
	if search != "" {
		query.Where(sku.Or(entsql.FieldContains(idColumn, warehouse.Name(search).Key()), sku.NameContainsFold(search)))
	}
	return byKey[warehouse.SKU](ctx, query, page)
}

// Keys lists the keys of one role, or of all.
func (r *Reader) Keys(ctx context.Context, role warehouse.Role, withRevoked bool, page Page) (Listing[warehouse.Key], error) {
	query := r.client.APIKey.Query().Where(equal(apikey.FieldRole, role))
	if !withRevoked {
		query.Where(apikey.RevokeTime(0))
	}
	return byKey[warehouse.Key](ctx, query, page)
}
