// Package soldout lets a node refuse the losers of a sold-out sale from memory, and never a winner.
//
// A proof is a committed read that found a sale sold out, together with a filter of the ids that were in use by then.
// An order whose ids are not in the filter is no repeat, so it has lost. A proof lapses a [Lease] after its read
// began, and nobody wins a unit that has come back until a Lease after it did. So there is no winner that a proof
// does not know of, on any node, and no two clocks are ever compared.
package soldout

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// Lease is how long a proof holds. All the nodes of a ledger must agree on it.
	Lease = 250 * time.Millisecond
	// RefreshInterval renews a proof several times within its lease.
	RefreshInterval = Lease / 5
	// Two machines' clocks may run at slightly different rates.
	leaseMargin = Lease / 50

	maxWatched = 1000
	maxIdle    = 10 * time.Minute
	// Besides the ids of the watched sales' orders, the filter holds all that were used within idHistory.
	idHistory    = 30 * 24 * time.Hour
	maxFilterAge = 24 * time.Hour
)

// Ledger reads committed state.
type Ledger interface {
	Head(context.Context) (warehouse.Head, error)
	Load(context.Context, []warehouse.Address) (map[warehouse.Address]warehouse.Row, error)
	EachUsedID(ctx context.Context, after warehouse.Time, visit func(id string)) error
}

// Memory keeps proofs for the sales that this node is asked about.
type Memory struct {
	ledger Ledger
	// prepare makes the error that all the losers of a sale share.
	prepare func(refusal error) error
	ids     atomic.Pointer[filter]

	mutex   sync.RWMutex
	watched map[string]*watch

	// head is where the latest Refresh found the ledger.
	head warehouse.Head
}

type watch struct {
	asked     atomic.Bool
	proof     atomic.Pointer[proof]
	reopening reopening

	// These belong to Refresh.
	sale      warehouse.Sale
	idleSince time.Time
}

type proof struct {
	version int64
	until   time.Time
	ids     *filter
	refusal error
}

// New returns a memory that refuses nobody until Refresh has run.
func New(ledger Ledger, prepare func(refusal error) error) *Memory {
	return &Memory{ledger: ledger, prepare: prepare, watched: map[string]*watch{}}
}

// Watch prepares for the orders of a sale that exists.
func (m *Memory) Watch(sale warehouse.Name) { m.watch(sale) }

func (m *Memory) watch(sale warehouse.Name) *watch {
	key := sale.Key()
	m.mutex.RLock()
	w := m.watched[key]
	m.mutex.RUnlock()
	if w == nil {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if w = m.watched[key]; w == nil {
			w = &watch{sale: warehouse.Sale{ID: sale}}
			if len(m.watched) < maxWatched {
				m.watched[key] = w
			}
		}
	}
	if !w.asked.Load() {
		w.asked.Store(true)
	}
	return w
}

// Refusal returns the answer to an order that has lost, and nil if the ledger must decide.
// sale is the row as this node shows it, so units that came back through this node count at once.
func (m *Memory) Refusal(sale warehouse.Sale, reservation, request warehouse.ID) error {
	p := m.watch(sale.ID).proof.Load()
	if p == nil || p.version != sale.Version || p.ids.mayHold(reservation.Key()) ||
		request != "" && p.ids.mayHold(request.Key()) || time.Until(p.until) <= 0 {
		return nil
	}
	return p.refusal
}

// Committed takes in the ids of a batch of this node's, so that their reuse is noticed at once.
func (m *Memory) Committed(effects warehouse.Effects) {
	ids := m.ids.Load()
	if ids == nil {
		return
	}
	for _, write := range effects.Writes {
		switch write.After.(type) {
		case warehouse.Reservation, warehouse.Request:
			ids.add(write.Address.Key)
		}
	}
}

// Refresh renews the proofs. It reads nothing while no sale is watched, and must not run twice at once.
func (m *Memory) Refresh(ctx context.Context) error {
	began := time.Now()
	watched := m.withoutIdle(began)
	if len(watched) == 0 {
		m.ids.Store(nil)
		return nil
	}
	head, err := m.ledger.Head(ctx)
	if err != nil {
		return err
	}
	ids := m.ids.Load()
	if ids == nil || head != m.head || slices.ContainsFunc(watched, func(w *watch) bool { return w.sale.Version == 0 }) {
		m.head = warehouse.Head{}
		// The ids are read after the sales, so they include those of all the winners that the sales count.
		if err := m.readSales(ctx, watched); err != nil {
			return err
		}
		if ids, err = m.readIDs(ctx, head, watched); err != nil {
			return err
		}
		m.head = head
	}
	for _, w := range watched {
		if w.sale.Version == 0 || w.sale.Remaining() > 0 {
			w.proof.Store(nil)
			continue
		}
		w.proof.Store(&proof{w.sale.Version, began.Add(Lease), ids, m.prepare(w.sale.RefuseSoldOut())})
	}
	return nil
}

func (m *Memory) withoutIdle(now time.Time) []*watch {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for key, w := range m.watched {
		if w.asked.Swap(false) || w.idleSince.IsZero() {
			w.idleSince = now
		} else if now.Sub(w.idleSince) > maxIdle {
			delete(m.watched, key)
		}
	}
	return slices.Collect(maps.Values(m.watched))
}

func (m *Memory) readSales(ctx context.Context, watched []*watch) error {
	addresses := make([]warehouse.Address, len(watched))
	for i, w := range watched {
		addresses[i] = w.sale.Address()
	}
	rows, err := m.ledger.Load(ctx, addresses)
	if err != nil {
		return err
	}
	for i, w := range watched {
		sale, _ := rows[addresses[i]].(warehouse.Sale)
		if sale.Version == 0 {
			sale.ID = w.sale.ID
		}
		w.sale = sale
		w.reopening.note(sale.Reopenings)
	}
	return nil
}

// readIDs brings the filter up to head. The ledger's time only rises from batch to batch, so it serves as a cursor.
func (m *Memory) readIDs(ctx context.Context, head warehouse.Head, watched []*watch) (*filter, error) {
	from := head.Time.Add(-idHistory)
	for _, w := range watched {
		if first := w.sale.FirstOrderTime; first != 0 {
			from = min(from, first-1)
		}
	}
	ids := m.ids.Load()
	if ids == nil || from < ids.from || time.Since(ids.made) > maxFilterAge {
		ids = newFilter(from)
		m.ids.Store(ids)
	}
	if err := m.ledger.EachUsedID(ctx, ids.through, ids.add); err != nil {
		return nil, err
	}
	ids.through = head.Time
	return ids, nil
}

// Apply implements follower.Handler.
func (m *Memory) Apply(context.Context, warehouse.Head, []warehouse.Entry) error { return nil }

// Rebuild implements follower.Handler. Nothing that was learnt from another history counts.
func (m *Memory) Rebuild(context.Context, warehouse.Head, warehouse.Head) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	clear(m.watched)
	m.ids.Store(nil)
	return nil
}
