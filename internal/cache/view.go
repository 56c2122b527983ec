package cache

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// MaxRounds bounds how often one command or query may find that it needs rows that are not loaded.
// The longest chain is alias, SKU, component, level, warehouse, and the rows of cost behind the level.
const MaxRounds = 16

// The rows of a larger load belong to some long work, and would only push out those that sell.
const maxKeptLoad, maxKeptSparingly = 4000, 100

// Loader reads rows from the database.
type Loader interface {
	Load(context.Context, []warehouse.Address) (map[warehouse.Address]warehouse.Row, error)
}

// View is the rows as one batch or one read sees them. It reports a row that it lacks as absent, and notes the miss.
type View struct {
	cache   *Cache
	loaded  map[warehouse.Address]warehouse.Row
	misses  []warehouse.Address
	sparing bool
}

// View starts a view.
func (c *Cache) View() *View { return &View{cache: c} }

// Row implements warehouse.Source. It may only be called within Use.
func (v *View) Row(address warehouse.Address) warehouse.Row {
	if row, found := v.loaded[address]; found {
		return row
	}
	if address.Table.Watched {
		if row, found := v.cache.rows.get(address); found {
			if v.loaded != nil {
				// Kept, so that a row that others keep changing cannot cause round after round of loads.
				v.loaded[address] = row
			}
			return row
		}
	}
	v.misses = append(v.misses, address)
	return nil
}

// Use runs rules while no batch is taken in, so that they see all of one or none of it.
func (v *View) Use(rules func()) {
	v.cache.mutex.RLock()
	defer v.cache.mutex.RUnlock()
	rules()
}

// Misses counts the misses since the last Load.
func (v *View) Misses() int { return len(v.misses) }

// Seed shows a new view the writes of a batch that the cache has yet to take in.
func (v *View) Seed(writes []warehouse.Write) {
	v.loaded = make(map[warehouse.Address]warehouse.Row, 2*len(writes))
	for _, write := range writes {
		v.loaded[write.Address] = write.After
	}
}

// Fetch loads those of some rows that the view lacks.
func (v *View) Fetch(ctx context.Context, loader Loader, addresses []warehouse.Address) error {
	v.Use(func() {
		for _, address := range addresses {
			v.Row(address)
		}
	})
	_, err := v.Load(ctx, loader)
	return err
}

// Sparing keeps all but the smallest of the view's loads out of the cache.
func (v *View) Sparing() { v.sparing = true }

// Assume takes the missed rows that the caller can check in another way to be absent, and loads only the others.
// If all of those are absent too, it drops the misses and says so. The caller then owes that check.
func (v *View) Assume(ctx context.Context, loader Loader, checked map[warehouse.Address]bool) (bool, error) {
	unchecked := slices.DeleteFunc(slices.Clone(v.misses), func(address warehouse.Address) bool { return checked[address] })
	others := View{cache: v.cache, sparing: v.sparing, misses: unchecked}
	missed := others.Misses()
	if missed == v.Misses() {
		return false, nil
	}
	if right, err := others.Load(ctx, loader); err != nil || right < missed {
		return false, err
	}
	v.misses = nil
	return true, nil
}

// Load reads the rows that were missed. It returns how many misses, from the first on, were truly absent:
// whatever was decided on those alone stands.
func (v *View) Load(ctx context.Context, loader Loader) (right int, err error) {
	misses := v.misses
	if len(misses) == 0 {
		return 0, nil
	}
	var slots map[warehouse.Address]*slot
	if !v.sparing || len(misses) <= maxKeptSparingly {
		slots = v.cache.reserveSlots(misses)
	}
	rows, err := loader.Load(ctx, misses)
	if err != nil {
		return 0, err
	}
	v.misses = nil
	v.cache.fillSlots(slots, rows)
	for right < len(misses) && rows[misses[right]] == nil {
		right++
	}
	// No address is in both, so the fewer are copied.
	if len(rows) >= len(v.loaded) {
		v.loaded, rows = rows, v.loaded
	}
	maps.Copy(v.loaded, rows)
	return right, nil
}

func (c *Cache) reserveSlots(addresses []warehouse.Address) map[warehouse.Address]*slot {
	if len(addresses) > min(maxKeptLoad, c.rows.limit) {
		return nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	slots := map[warehouse.Address]*slot{}
	for _, address := range addresses {
		if address.Table.Watched {
			slots[address] = c.rows.slotFor(address)
		}
	}
	return slots
}

// fillSlots may fill one that has been removed meanwhile, which nobody will read.
func (c *Cache) fillSlots(slots map[warehouse.Address]*slot, rows map[warehouse.Address]warehouse.Row) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for address, s := range slots {
		if s.loading {
			s.row, s.loading = rows[address], false
		}
	}
}

// Get returns one watched row, or nil if there is none.
func (c *Cache) Get(ctx context.Context, loader Loader, address warehouse.Address) (warehouse.Row, error) {
	c.mutex.RLock()
	row, found := c.rows.get(address)
	c.mutex.RUnlock()
	if found {
		return row, nil
	}
	view := View{cache: c, misses: []warehouse.Address{address}}
	_, err := view.Load(ctx, loader)
	return view.loaded[address], err
}

// Ask answers a query from the cache, and from the database for what the cache lacks.
func Ask[A any](ctx context.Context, c *Cache, loader Loader, caller warehouse.Caller, query warehouse.Query[A]) (answer A, err error) {
	view, now := View{cache: c}, warehouse.TimeOf(time.Now())
	for range MaxRounds {
		view.Use(func() { answer, err = warehouse.Ask(&view, max(now, c.head.Time), caller, query) })
		missed := view.Misses()
		right, loadErr := view.Load(ctx, loader)
		if loadErr != nil {
			return answer, loadErr
		}
		if right == missed {
			return answer, err
		}
	}
	return answer, fmt.Errorf("%T still lacked rows after %d loads", query, MaxRounds)
}

// Read answers a query from the loader alone, for a caller that needs the latest rows or would crowd a cache.
func Read[A any](ctx context.Context, loader Loader, head warehouse.Head, caller warehouse.Caller, query warehouse.Query[A]) (A, error) {
	return Ask(ctx, New(1, head), loader, caller, query)
}
