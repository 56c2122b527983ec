package audit

import (
	"context"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	callbacksAtOnce        = 200
	maxFindingsPerCallback = 20
)

// Callbacks checks the levels that some of the unchecked callbacks changed, each level once.
// It returns those callbacks with their findings.
func Callbacks(ctx context.Context, db *store.Store) ([]warehouse.Callback, error) {
	due, err := db.Callbacks(ctx, store.CallbackFilter{Check: warehouse.CheckDue}, store.Page{Size: callbacksAtOnce})
	if err != nil {
		return nil, err
	}
	checked := map[warehouse.Place]Replay{}
	for i := range due.Rows {
		callback := &due.Rows[i]
		callback.Findings = nil
		places, err := ChangedBy(ctx, db, *callback)
		if err != nil {
			return nil, err
		}
		for _, place := range places {
			if _, done := checked[place]; !done {
				if checked[place], err = Documents(ctx, db, place); err != nil {
					return nil, err
				}
			}
			callback.Findings = append(callback.Findings, Summaries(checked[place].Findings)...)
		}
		callback.Findings = callback.Findings[:min(len(callback.Findings), maxFindingsPerCallback)]
	}
	return due.Rows, nil
}

// ChangedBy returns the levels that a callback changed, each once.
func ChangedBy(ctx context.Context, db *store.Store, callback warehouse.Callback) (places []warehouse.Place, _ error) {
	seen := map[warehouse.Place]bool{}
	filter := store.MovementFilter{Actor: callback.Actor, After: callback.FirstSequence - 1, Through: callback.LastSequence}
	for m, err := range store.All(ctx, db.Movements, filter) {
		if err != nil {
			return nil, err
		}
		if !seen[m.Place] {
			seen[m.Place], places = true, append(places, m.Place)
		}
	}
	return places, nil
}
