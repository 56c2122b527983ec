package cache

import (
	"sync/atomic"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// rows is a bounded map that many may read at once. A list in order of use would make every read a write.
type rows struct {
	limit int
	slots map[warehouse.Address]*slot
}

type slot struct {
	row warehouse.Row
	// loading marks a row that is being read. A change to the row removes its slot, and so voids the load.
	loading bool
	used    atomic.Bool
}

func (r *rows) get(address warehouse.Address) (row warehouse.Row, found bool) {
	s := r.slots[address]
	if s == nil || s.loading {
		return nil, false
	}
	if !s.used.Load() {
		s.used.Store(true)
	}
	return s.row, true
}

// slotFor returns the address's slot, which is loading if it is new.
func (r *rows) slotFor(address warehouse.Address) *slot {
	s := r.slots[address]
	if s == nil {
		for len(r.slots) >= r.limit {
			r.evict()
		}
		s = &slot{loading: true}
		r.slots[address] = s
	}
	return s
}

// evict drops a row that has not been read since it was last passed over. A map's order makes the choice random.
func (r *rows) evict() {
	for address, s := range r.slots {
		if !s.used.Swap(false) {
			delete(r.slots, address)
			return
		}
	}
}
