package store

import (
	"cmp"
	"context"
	"strings"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/alias"
	"github.com/entrepot-inventory/entrepot/ent/apikey"
	"github.com/entrepot-inventory/entrepot/ent/site"
	"github.com/entrepot-inventory/entrepot/ent/sku"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Warehouses lists the warehouses of one kind, or of all.
func (r *Reader) Warehouses(ctx context.Context, kind warehouse.Kind, page Page) (Listing[warehouse.Warehouse], error) {
	return byKey[warehouse.Warehouse](ctx, r.client.Site.Query().Where(equal(site.FieldKind, kind)), page)
}

// Dependants finds a few of each kind of row that names a warehouse, given in its stored spelling.
func (r *Reader) Dependants(ctx context.Context, id warehouse.Name) (warehouse.Dependants, error) {
	few := Page{Size: 10}
	aliases, aliasErr := byKey[warehouse.Alias](ctx, r.client.Alias.Query().Where(equal(alias.FieldWarehouse, id)), few)
	keys, keyErr := byKey[warehouse.Key](ctx, r.client.APIKey.Query().Where(equal(apikey.FieldWarehouse, id), apikey.RevokeTime(0)), few)
	counts, countErr := r.Counts(ctx, CountFilter{Warehouse: id, State: warehouse.CountOpen}, few)
	return warehouse.Dependants{Aliases: aliases.Rows, Keys: keys.Rows, Counts: counts.Rows}, cmp.Or(aliasErr, keyErr, countErr)
}

// Channels lists the channels.
func (r *Reader) Channels(ctx context.Context, page Page) (Listing[warehouse.Channel], error) {
	return byKey[warehouse.Channel](ctx, r.client.Channel.Query(), page)
}

// SKUs lists the SKUs whose code, name or aliases hold some text, or all. With a text, it may read every row.
func (r *Reader) SKUs(ctx context.Context, search string, page Page) (Listing[warehouse.SKU], error) {
	query := r.client.SKU.Query()
	if search != "" {
		query.Where(sku.Or(entsql.FieldContains(idColumn, warehouse.Name(search).Key()), sku.NameContainsFold(search), aliased(search)))
	}
	return byKey[warehouse.SKU](ctx, query, page)
}

func aliased(search string) func(*entsql.Selector) {
	return func(skus *entsql.Selector) {
		builder := entsql.Dialect(skus.Dialect())
		owners := builder.Select(alias.FieldSku).From(builder.Table(alias.Table))
		// The code is bytes on MySQL, which cannot fold those. So it is matched as typed, in capitals, and folded.
		alias.Or(alias.CodeContains(search), alias.CodeContains(strings.ToUpper(search)), alias.CodeContains(warehouse.Name(search).Key()))(owners)
		skus.Where(entsql.In(skus.C(sku.FieldCode), owners))
	}
}

// SKUsAfter returns SKUs in the order of their keys.
func (r *Reader) SKUsAfter(ctx context.Context, key string, limit int) ([]warehouse.SKU, error) {
	found, err := r.SKUs(ctx, "", Page{After: key, Size: limit})
	return found.Rows, err
}

// SKUsAt returns those of the keys' SKUs that exist, in the order asked.
func (r *Reader) SKUsAt(ctx context.Context, keys []string) (skus []warehouse.SKU, err error) {
	addresses := make([]warehouse.Address, len(keys))
	for i, key := range keys {
		addresses[i] = warehouse.Address{Table: warehouse.SKU{}.Address().Table, Key: key}
	}
	rows, err := r.Load(ctx, addresses)
	for _, address := range addresses {
		if row, found := rows[address].(warehouse.SKU); found {
			skus = append(skus, row)
		}
	}
	return skus, err
}

// Keys lists the keys of one role, or of all.
func (r *Reader) Keys(ctx context.Context, role warehouse.Role, withRevoked bool, page Page) (Listing[warehouse.Key], error) {
	// A row without a role is the tombstone of a secret, and its id must not be shown.
	query := r.client.APIKey.Query().Where(equal(apikey.FieldRole, role), apikey.RoleNEQ(""))
	if !withRevoked {
		query.Where(apikey.RevokeTime(0))
	}
	return byKey[warehouse.Key](ctx, query, page)
}
