package warehouse

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"time"
)

// MaxWarehouses is how many warehouses a shop may have.
const MaxWarehouses = 1000

const (
	maxWait        = 10 * 365 * 24 * time.Hour
	minSecretBytes = 16
)

// Kind says who runs a warehouse.
type Kind string

// The kinds of warehouse. A supplier's stock is not on our books.
const (
	SelfRun  Kind = "SELF_RUN"
	Supplier Kind = "SUPPLIER"
	Overseas Kind = "OVERSEAS"
)

var warehouses = watchedTable("warehouses")

// WarehouseSettings is what an operator chooses about a warehouse.
type WarehouseSettings struct { //nolint:revive // Settings alone would not say whose.
	Name          string        `json:"name"`
	Kind          Kind          `json:"kind"`
	Priority      int64         `json:"priority"`
	Country       string        `json:"country"`
	Paused        bool          `json:"paused"`
	StaleAfter    time.Duration `json:"stale_after"`
	MaxSellable   int64         `json:"max_sellable"`
	OversoldGrace time.Duration `json:"oversold_grace"`
}

// Warehouse is a place that ships orders.
type Warehouse struct {
	ID Name `json:"code"`
	WarehouseSettings
	WebhookSecret string `json:"webhook_secret"`
	// Used is set once the warehouse has a level.
	Used bool `json:"used"`
	// ReportTime is the as_of of its latest report, CompleteTime that of its latest complete one.
	ReportTime    Time  `json:"report_time"`
	CompleteTime  Time  `json:"complete_time"`
	CompleteBasis Basis `json:"complete_basis"`
	CreateTime    Time  `json:"create_time"`
	// FileSettings and Sync are nil for none. They are shared, so they are replaced and never changed.
	FileSettings *FileSettings `json:"file_settings"`
	Sync         *Sync         `json:"sync"`
}

// Address implements Row.
func (w Warehouse) Address() Address { return Address{warehouses, w.ID.Key()} }

// Lag is the age of the latest news from the warehouse.
func (w Warehouse) Lag(now Time) time.Duration {
	return max(0, now.Sub(cmp.Or(w.ReportTime, w.CreateTime)))
}

// Stale says whether its figures are too old to sell from.
func (w Warehouse) Stale(now Time) bool { return w.StaleAfter > 0 && w.Lag(now) > w.StaleAfter }

// rank orders warehouses for an order that is bound for country.
func rank(a, b Warehouse, country string) int {
	if country != "" && (a.Country == country) != (b.Country == country) {
		if a.Country == country {
			return -1
		}
		return 1
	}
	if a.Priority != b.Priority {
		return cmp.Compare(a.Priority, b.Priority)
	}
	return cmp.Compare(a.ID.Key(), b.ID.Key())
}

func (tx *Tx) warehouse(field string, id Name) (Warehouse, error) {
	if err := id.Check(field); err != nil {
		return Warehouse{}, err
	}
	found, ok := get(tx, Warehouse{ID: id})
	if !ok {
		return Warehouse{}, refuseUnknown("warehouse", id)
	}
	return found, nil
}

// workplace returns a warehouse that the caller is about to change stock in. A confined caller need not name its own.
func (tx *Tx) workplace(id Name) (Warehouse, error) {
	id = cmp.Or(id, tx.envelope.Caller.Warehouse)
	if err := tx.confine(id); err != nil {
		return Warehouse{}, err
	}
	return tx.warehouse("warehouse", id)
}

// GetWarehouse is the query for one warehouse.
type GetWarehouse struct{ ID Name }

// Answer implements Query.
func (q GetWarehouse) Answer(tx *Tx) (Warehouse, error) { return tx.warehouse("id", q.ID) }

// PutWarehouse creates a warehouse or replaces its settings.
type PutWarehouse struct {
	GetWarehouse
	WarehouseSettings
	// WebhookSecret is kept if nil and removed if empty. So are FileSettings and Sync.
	WebhookSecret *string
	FileSettings  *FileSettings
	Sync          *SyncSource
}

// Decide implements Command.
func (c PutWarehouse) Decide(tx *Tx) (err error) {
	if err := c.ID.Check("id"); err != nil {
		return err
	}
	row, found := get(tx, Warehouse{ID: c.ID.trimmed(), CreateTime: tx.now})
	settings := c.WarehouseSettings
	settings.Kind = cmp.Or(c.Kind, row.Kind, SelfRun)
	settings.Country, err = letterCode("country", c.Country, "CN")
	if err := cmp.Or(err,
		checkText("name", c.Name),
		checkOneOf("kind", settings.Kind, SelfRun, Supplier, Overseas),
		checkDuration("stale_after", c.StaleAfter, maxWait),
		checkDuration("oversold_grace", c.OversoldGrace, maxWait),
		checkQuantity("max_sellable", c.MaxSellable, 0),
	); err != nil {
		return err
	}
	if row.Used && (row.Kind == Supplier) != (settings.Kind == Supplier) {
		return Refuse(WrongState, "kind cannot change from %s to %s once a warehouse has held stock, because only one of them is on our books: create a new warehouse", row.Kind, settings.Kind)
	}
	if c.WebhookSecret != nil {
		if row.WebhookSecret = *c.WebhookSecret; row.WebhookSecret != "" {
			if err := CheckWebhookSecret("webhook_secret", row.WebhookSecret); err != nil {
				return err
			}
		}
	}
	if err := cmp.Or(row.setFileSettings(c.FileSettings), row.setSync(c.Sync, tx.now)); err != nil {
		return err
	}
	if !found {
		shop := tx.shop()
		if len(shop.Warehouses) >= MaxWarehouses {
			return Refuse(TooLarge, "there are %d warehouses, which is the limit: delete one that is not used", MaxWarehouses)
		}
		shop.Warehouses = append(slices.Clip(shop.Warehouses), row.ID)
		tx.put(shop)
	}
	row.WarehouseSettings = settings
	tx.put(row)
	return nil
}

// CheckWebhookSecret refuses a Standard Webhooks secret that is malformed or short enough to guess.
func CheckWebhookSecret(field, secret string) error {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < minSecretBytes || len(secret) > maxTextLength {
		return Refuse(Invalid, "%s must be whsec_ and the base64 of at least %d random bytes, such as from `openssl rand -base64 32`", field, minSecretBytes)
	}
	return nil
}

// DeleteWarehouse removes a warehouse that has never had a level, and that nothing names.
type DeleteWarehouse struct {
	Nothing
	ID         Name
	Dependants Dependants `digest:"-"`
}

// Dependants are what a search has found to name a warehouse. A later one with the same id would inherit them.
type Dependants struct {
	Aliases []Alias
	Keys    []Key
	Counts  []ShelfCount
}

// check refuses the first that still stands.
func (d Dependants) check(tx *Tx, id Name) error {
	for _, found := range d.Aliases {
		if alias, stands := get(tx, found); stands {
			return Refuse(WrongState, "alias %q of %q holds in warehouse %q: take it off that SKU first", alias.Code, alias.SKU, id)
		}
	}
	for _, found := range d.Keys {
		if key, stands := get(tx, found); stands && key.RevokeTime == 0 {
			return Refuse(WrongState, "key %q (%s) works in warehouse %q: revoke it first", key.ID, key.Name, id)
		}
	}
	for _, found := range d.Counts {
		if count, stands := get(tx, found); stands && count.State == CountOpen {
			return Refuse(WrongState, "count %q is open in warehouse %q: discard it first", count.Reference, id)
		}
	}
	return nil
}

// Decide implements Command.
func (c DeleteWarehouse) Decide(tx *Tx) error {
	row, err := tx.warehouse("id", c.ID)
	if err != nil {
		return err
	}
	if row.Used {
		return Refuse(WrongState, "warehouse %q has levels, which the ledger must keep: set paused instead", row.ID)
	}
	shop, err := tx.shop(), c.Dependants.check(tx, row.ID)
	for _, id := range shop.Channels {
		if channel, _ := get(tx, Channel{ID: id}); slices.Contains(channel.Warehouses, row.ID) {
			err = Refuse(WrongState, "channel %q sells from warehouse %q: take it out of the channel first", id, row.ID)
		}
	}
	shop.Warehouses = without(shop.Warehouses, row.ID)
	tx.put(shop)
	tx.remove(row)
	return err
}

// without returns a copy of names that lacks one.
func without(names []Name, name Name) []Name {
	return slices.DeleteFunc(slices.Clone(names), func(other Name) bool { return other == name })
}
