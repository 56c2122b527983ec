// Package reconciler follows the ledger in short windows, finds what does not add up, and keeps an incident for each
// fault for as long as it lasts.
package reconciler

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/detector"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// Name is that of the reconciler's cursor, and the actor of its movements.
	Name = "reconciler"
	// Past this many unresolved incidents of one kind, more would tell nobody anything.
	maxUnresolved = 10_000
	faultsAtOnce  = 100
)

// Config is what a reconciler works with.
type Config struct {
	Store     *store.Store
	Committer *committer.Committer
	Cache     *cache.Cache
	Log       *slog.Logger
	// Window is the length of a window, and also how late a shop's event may be.
	Window time.Duration
	// OversoldGrace applies to the warehouses that have none of their own.
	OversoldGrace time.Duration
	// Retention is how long a shop's events are kept.
	Retention time.Duration
	// RepairGate makes Redis equal to the database, and returns what differed.
	RepairGate func(context.Context) ([]warehouse.Sighting, error)
}

// Reconciler has three jobs, which may run side by side: NextWindow, Sweep and NoticeRewind.
type Reconciler struct {
	Config
	// recent takes the levels that have moved to the sweep, and strays brings back those that need an incident.
	recent, strays chan warehouse.Place

	// These belong to NextWindow. sums holds what the movements of some levels came to at cursor.
	cursor        warehouse.Head
	sums          *simplelru.LRU[warehouse.Place, warehouse.Quantities]
	detector      *detector.Detector
	lastEnd       warehouse.Time
	countedUpTo   int64
	lastRechecked warehouse.ID
	nextSale      string

	sweep sweep
	// missed is a head that this node's follower has not found again, until NoticeRewind has looked into it.
	missed atomic.Pointer[warehouse.Head]
}

// New returns a reconciler that has yet to read anything.
func New(config Config) *Reconciler {
	sums, _ := simplelru.NewLRU[warehouse.Place, warehouse.Quantities](maxLevelsInWindow, nil)
	return &Reconciler{
		Config: config, sums: sums, sweep: sweep{heavy: map[warehouse.Place]time.Time{}},
		recent: make(chan warehouse.Place, sweepQueue), strays: make(chan warehouse.Place, sweepQueue),
	}
}

// window is one pass of every check.
type window struct {
	*Reconciler
	found detector.Window
	// head was read before any check looked.
	head warehouse.Head
	// levels holds those that have moved or have an incident.
	levels map[warehouse.Place]warehouse.Level
	// progress is stored only once the incidents are, so that a crash repeats work and loses none.
	progress []func(context.Context) error
}

func (w *window) see(sighting warehouse.Sighting) { w.found.Seen = append(w.found.Seen, sighting) }

func (w *window) clear(fault warehouse.Fault) {
	if _, raised := w.found.Unresolved[fault.Key()]; raised {
		w.found.Gone = append(w.found.Gone, fault)
	}
}

// replace says that the sightings are all that there is of the faults that among selects.
func (w *window) replace(sightings []warehouse.Sighting, among func(warehouse.Fault) bool) {
	seen := make(map[string]bool, len(sightings))
	for _, sighting := range sightings {
		seen[sighting.Key()] = true
		w.see(sighting)
	}
	for key, incident := range w.found.Unresolved {
		if !seen[key] && among(incident.Fault()) {
			w.clear(incident.Fault())
		}
	}
}

func (r *Reconciler) windowEnd(t warehouse.Time) warehouse.Time {
	return warehouse.WindowEnd(t, r.Window)
}

func now() warehouse.Time { return warehouse.TimeOf(time.Now()) }

// NextWindow waits for the present window to end, and checks it.
func (r *Reconciler) NextWindow(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Until(r.windowEnd(now()).Time())):
		return r.check(ctx)
	}
}

func (r *Reconciler) check(ctx context.Context) (err error) {
	w := &window{Reconciler: r, found: detector.Window{End: now()}}
	if w.head, err = r.Store.Head(ctx); err != nil {
		return err
	}
	if w.found.Unresolved, err = r.unresolved(ctx, ""); err != nil {
		return err
	}
	// One check that fails must not silence the others.
	var failures error
	for _, check := range []func(context.Context) error{
		w.checkLedger, w.checkHistory, w.checkShortfalls, w.checkArrivals, w.checkWarehouses, w.checkSales, w.checkGate, w.tieOrders,
	} {
		failures = errors.Join(failures, check(ctx))
	}
	faults, err := w.judge(ctx)
	if err == nil {
		err = r.note(ctx, w.head, w.found.Unresolved, faults)
	}
	for _, save := range w.progress {
		if err == nil {
			err = save(ctx)
		}
	}
	return errors.Join(failures, err)
}

func (r *Reconciler) unresolved(ctx context.Context, kind warehouse.IncidentKind) (map[string]warehouse.Incident, error) {
	incidents, err := r.Store.UnresolvedIncidents(ctx, kind)
	byFault := make(map[string]warehouse.Incident, len(incidents))
	for _, incident := range incidents {
		byFault[incident.Fault().Key()] = incident
	}
	return byFault, err
}

// note records what is news among some faults, which were looked for after head was read.
func (r *Reconciler) note(ctx context.Context, head warehouse.Head, unresolved map[string]warehouse.Incident, faults warehouse.NoteFaults) error {
	counts := map[warehouse.IncidentKind]int{}
	for _, incident := range unresolved {
		counts[incident.Kind]++
	}
	var news []warehouse.Sighting
	dropped := 0
	for _, sighting := range faults.Seen {
		incident, raised := unresolved[sighting.Key()]
		if raised && !sighting.Changes(incident) {
			continue
		}
		if !raised {
			if counts[sighting.Kind]++; counts[sighting.Kind] > maxUnresolved {
				dropped++
				continue
			}
		}
		if !raised || incident.SKU == "" {
			if err := r.addContext(ctx, &sighting); err != nil {
				return err
			}
		}
		sighting.Time = head.Time
		news = append(news, sighting)
	}
	if dropped > 0 {
		r.Log.Error("faults got no incident, because too many of their kind are unresolved", "faults", dropped, "limit", maxUnresolved)
	}
	for some := range slices.Chunk(news, faultsAtOnce) {
		if err := r.submit(ctx, warehouse.NoteFaults{Seen: some}); err != nil {
			return fmt.Errorf("raise incidents: %w", err)
		}
	}
	for some := range slices.Chunk(faults.Gone, faultsAtOnce) {
		if err := r.submit(ctx, warehouse.NoteFaults{Gone: some}); err != nil {
			return fmt.Errorf("resolve incidents: %w", err)
		}
	}
	return nil
}

func (r *Reconciler) submit(ctx context.Context, command warehouse.Command[warehouse.Nothing]) error {
	_, err := committer.Submit(ctx, r.Committer, warehouse.Envelope{Caller: warehouse.Caller{Name: Name}}, command)
	return err
}

// load returns the rows that exist at the addresses of some blanks, as the database holds them.
func load[R warehouse.Row](ctx context.Context, reader *store.Reader, blanks ...R) (found []R, err error) {
	addresses := make([]warehouse.Address, len(blanks))
	for i, blank := range blanks {
		addresses[i] = blank.Address()
	}
	rows, err := reader.Load(ctx, addresses)
	for _, address := range addresses {
		if row, exists := rows[address].(R); exists {
			found = append(found, row)
			delete(rows, address)
		}
	}
	return found, err
}

// offer queues a level if there is room. The sweep's round comes to those that find none.
func offer(queue chan<- warehouse.Place, place warehouse.Place) {
	select {
	case queue <- place:
	default:
	}
}
