package reconciler

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// The sweep works for one part in this many of the time.
	sweepShare = 50
	// It rests for at most this many windows, or one stall of the database would stop it for hours.
	longestRest = 24
	sweepQueue  = 1000
	// A round of all levels, or of all movements, starts at most once in this many windows.
	windowsBetweenRounds = 12
	levelsInStep         = 20
	movementsInStep      = 1000
	// A level with more movements than this since its oldest open order is audited only once in heavyPause.
	heavyMovements  = 5000
	heavyPause      = time.Hour
	failedCallbacks = 100
)

// sweep is how far the slow checks have come.
type sweep struct {
	// credit is the time that may still be spent. One long audit is paid off by a long rest.
	credit              time.Duration
	nextLevel           string
	rehashed            int64
	levelRest, hashRest time.Time
	heavy               map[warehouse.Place]time.Time
	// callbacks holds the failed ones that have been followed up.
	callbacks map[string]bool
}

// Sweep is to be called once a window. It does what is too slow for one: it compares levels with their open orders and
// inbounds, and goes round the levels that nothing touches and the movements that were checked long ago.
func (r *Reconciler) Sweep(ctx context.Context) error {
	if err := r.followCallbacks(ctx); err != nil {
		return err
	}
	allowance := r.Window / sweepShare
	if r.sweep.credit = min(r.sweep.credit+allowance, allowance); r.sweep.credit <= 0 {
		return nil
	}
	start := time.Now()
	defer func() { r.sweep.credit = max(r.sweep.credit-time.Since(start), -longestRest*allowance) }()
	if err := r.reauditLevels(ctx); err != nil {
		return err
	}
	for busy := true; busy; {
		busy = false
		for _, step := range []func(context.Context) (bool, error){r.auditRecentLevels, r.auditNextLevels, r.rehashNextMovements} {
			worked, err := step(ctx)
			if err != nil {
				return err
			}
			busy = busy || worked
		}
		busy = busy && time.Since(start) < r.sweep.credit
	}
	return nil
}

// followCallbacks audits at once the levels of each callback whose own check has failed.
func (r *Reconciler) followCallbacks(ctx context.Context) error {
	failed, err := r.Store.Callbacks(ctx, store.CallbackFilter{Check: warehouse.CheckFailed}, store.Page{Size: failedCallbacks})
	if err != nil {
		return err
	}
	followed, audited := map[string]bool{}, map[warehouse.Place]bool{}
	for _, callback := range failed.Rows {
		if followed[callback.Key] = true; r.sweep.callbacks[callback.Key] {
			continue
		}
		places, err := audit.ChangedBy(ctx, r.Store, callback)
		for _, place := range places {
			if err == nil && !audited[place] {
				audited[place], err = true, r.audit(ctx, place)
			}
		}
		if err != nil {
			return err
		}
	}
	r.sweep.callbacks = followed
	return nil
}

// reauditLevels looks again at a few of the levels that differed from their documents, which the map picks at random.
func (r *Reconciler) reauditLevels(ctx context.Context) error {
	unresolved, err := r.unresolved(ctx, warehouse.LedgerMismatch)
	left := levelsInStep
	for _, incident := range unresolved {
		if err == nil && left > 0 && incident.Reference == warehouse.OpenDocuments {
			left, err = left-1, r.audit(ctx, incident.Place, incident)
		}
	}
	return err
}

func (r *Reconciler) auditRecentLevels(ctx context.Context) (worked bool, err error) {
	for range min(len(r.recent), levelsInStep) {
		if err := r.auditUnlessHeavy(ctx, <-r.recent); err != nil {
			return true, err
		}
	}
	return len(r.recent) > 0, nil
}

func (r *Reconciler) auditNextLevels(ctx context.Context) (worked bool, err error) {
	if time.Now().Before(r.sweep.levelRest) {
		return false, nil
	}
	levels, err := r.Store.Levels(ctx, store.LevelFilter{}, store.Page{After: r.sweep.nextLevel, Size: levelsInStep})
	if err != nil {
		return false, err
	}
	if r.sweep.nextLevel = levels.Next; levels.Next == "" {
		r.sweep.levelRest = time.Now().Add(windowsBetweenRounds * r.Window)
	}
	for _, level := range levels.Rows {
		if level.Shortfall() > 0 || level.Found > 0 {
			offer(r.strays, level.Place)
		}
		if err := r.auditUnlessHeavy(ctx, level.Place); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (r *Reconciler) rehashNextMovements(ctx context.Context) (worked bool, err error) {
	if time.Now().Before(r.sweep.hashRest) {
		return false, nil
	}
	head, err := r.Store.Head(ctx)
	if err != nil {
		return false, err
	}
	first, through := min(r.sweep.rehashed, head.Sequence)+1, min(r.sweep.rehashed+movementsInStep, head.Sequence)
	if r.sweep.rehashed = through; through == head.Sequence {
		r.sweep.rehashed, r.sweep.hashRest = 0, time.Now().Add(windowsBetweenRounds*r.Window)
	}
	broken, err := audit.Stretch(ctx, r.Store.Reader, first, through)
	if err != nil || len(broken) == 0 {
		return true, err
	}
	unresolved, err := r.unresolved(ctx, warehouse.LedgerMismatch)
	if err != nil {
		return true, err
	}
	var faults warehouse.NoteFaults
	for _, finding := range broken {
		faults.Seen = append(faults.Seen, chainSighting(finding))
	}
	faults.Seen = distinct(faults.Seen, unresolved)
	return true, r.note(ctx, head, unresolved, faults)
}

// auditUnlessHeavy spares a level in the middle of a rush, whose audit would read every one of its open orders.
func (r *Reconciler) auditUnlessHeavy(ctx context.Context, place warehouse.Place) error {
	due, heavy := r.sweep.heavy[place]
	if heavy && time.Now().Before(due) {
		return nil
	}
	delete(r.sweep.heavy, place)
	if !heavy {
		checkpoint, err := r.Store.Checkpoint(ctx, place)
		if err != nil {
			return err
		}
		count, err := r.Store.CountMovements(ctx, place.SKU, checkpoint.Sequence, math.MaxInt64)
		if err != nil || count > heavyMovements {
			if err == nil {
				r.sweep.heavy[place] = time.Now().Add(heavyPause)
			}
			return err
		}
	}
	return r.audit(ctx, place)
}

// audit checks a level in full. raised is its incident about documents, if it is known to have one.
func (r *Reconciler) audit(ctx context.Context, place warehouse.Place, raised ...warehouse.Incident) error {
	replay, err := audit.Documents(ctx, r.Store, place)
	if err != nil {
		return err
	}
	if replay.Stored != replay.Moved {
		// The next window decides whether the level or the ledger is to blame.
		offer(r.strays, place)
		return nil
	}
	fault := warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: place, Reference: warehouse.OpenDocuments}
	switch {
	case len(replay.Findings) == 0 && len(raised) > 0:
		return r.submit(ctx, warehouse.NoteFaults{Gone: []warehouse.Fault{fault}})
	case len(replay.Findings) == 0 || slices.ContainsFunc(raised, func(i warehouse.Incident) bool { return i.Gap == replay.Undocumented }):
		return nil
	}
	return r.note(ctx, replay.Head, nil, warehouse.NoteFaults{Seen: []warehouse.Sighting{sightingOf(fault, replay.Undocumented, replay.Findings)}})
}
