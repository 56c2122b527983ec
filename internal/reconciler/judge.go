package reconciler

import (
	"context"
	"encoding/json"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/detector"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// A SKU's history is saved at most once in this many windows, and only a few are saved in each.
	windowsBetweenSaves = 12
	savesInWindow       = 20
	// After this many windows without leading, the saved histories are better than those in memory.
	detectorLapse = 100
)

// judge has the detector weigh what the checks have found.
func (w *window) judge(ctx context.Context) (faults warehouse.NoteFaults, err error) {
	if w.detector == nil || w.found.End.Sub(w.lastEnd) > detectorLapse*w.Window {
		if w.detector, err = w.savedDetector(ctx); err != nil {
			return faults, err
		}
	}
	if len(w.found.Deducted) > 0 {
		if w.found.OnSale, err = w.onSale(ctx); err != nil {
			return faults, err
		}
	}
	w.lastEnd, w.progress = w.found.End, append(w.progress, w.saveDetector)
	w.found.Seen = distinct(w.found.Seen, w.found.Unresolved)
	return w.detector.Judge(w.found), nil
}

// distinct keeps the sighting of each fault that knows the most about it.
func distinct(sightings []warehouse.Sighting, unresolved map[string]warehouse.Incident) (kept []warehouse.Sighting) {
	positions := map[string]int{}
	for _, sighting := range sightings {
		key := sighting.Key()
		if i, seen := positions[key]; seen {
			if sighting.Gap > kept[i].Gap {
				kept[i] = sighting
			}
		} else if sighting.Kind != warehouse.LedgerMismatch || sighting.Gap > 0 || unresolved[key].Gap == 0 {
			// A break in the chain is seen again and again, but only its level's replay can measure it.
			positions[key], kept = len(kept), append(kept, sighting)
		}
	}
	return kept
}

func (r *Reconciler) savedDetector(ctx context.Context) (*detector.Detector, error) {
	baselines, err := r.Store.Baselines(ctx, detector.MaxSKUs)
	if err != nil {
		return nil, err
	}
	histories := make([]detector.History, 0, len(baselines))
	for _, baseline := range baselines {
		var history detector.History
		if err := json.Unmarshal(baseline.History, &history); err != nil {
			r.Log.Warn("a SKU's baseline cannot be read, and will be learnt again", "error", err)
			continue
		}
		histories = append(histories, history)
	}
	return detector.New(histories...), nil
}

func (w *window) saveDetector(ctx context.Context) error {
	for _, history := range w.detector.Unsaved(w.found.End, windowsBetweenSaves*w.Window, savesInWindow) {
		document, err := json.Marshal(history)
		if err == nil {
			err = w.Store.SaveBaseline(ctx, history.SKU, store.Baseline{History: document, UpdateTime: w.found.End})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// onSale returns the stocked SKUs that flash sales may have taken in this window.
func (w *window) onSale(ctx context.Context) (map[warehouse.Name]bool, error) {
	codes, err := w.Store.SKUsOnSale(ctx, w.lastEnd.Add(-w.Window), now())
	if err != nil {
		return nil, err
	}
	blanks, onSale := make([]warehouse.SKU, len(codes)), map[warehouse.Name]bool{}
	for i, code := range codes {
		blanks[i].Code = code
	}
	skus, err := load(ctx, w.Store.Reader, blanks...)
	for _, sku := range skus {
		onSale[sku.Code] = true
		for _, part := range sku.Components {
			onSale[part.SKU] = true
		}
	}
	return onSale, err
}

func ask[A any](ctx context.Context, r *Reconciler, query warehouse.Query[A]) (A, error) {
	return cache.Ask(ctx, r.Cache, r.Store, warehouse.Caller{}, query)
}
