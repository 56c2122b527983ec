package soldout

import (
	"context"
	"sync"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// reopening times the wait after a sale has reopened, from when this node first saw that committed.
type reopening struct {
	mutex     sync.Mutex
	outwaited int64
	latest    int64
	over      time.Time
}

// note returns how many reopenings have been outwaited, and how long the wait for the latest has yet to run.
func (r *reopening) note(seen int64) (outwaited int64, left time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if time.Until(r.over) <= 0 {
		r.outwaited = r.latest
	}
	if seen > r.latest {
		r.latest, r.over = seen, time.Now().Add(Lease+leaseMargin)
	}
	return r.outwaited, time.Until(r.over)
}

// Outwaited returns the number of a sale's reopenings from before which no node can still hold a proof.
func (m *Memory) Outwaited(sale warehouse.Name) int64 {
	m.mutex.RLock()
	w := m.watched[sale.Key()]
	m.mutex.RUnlock()
	if w == nil {
		return 0
	}
	outwaited, _ := w.reopening.note(0)
	return outwaited
}

// Outwait returns once no node can hold a proof from before a reopening that has been committed.
func (m *Memory) Outwait(ctx context.Context, sale warehouse.Name, reopenings int64) error {
	outwaited, left := m.watch(sale).reopening.note(reopenings)
	if outwaited >= reopenings {
		return nil
	}
	select {
	case <-time.After(left):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
