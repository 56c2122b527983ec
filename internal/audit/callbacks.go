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
	checked := map[warehouse.Place][]Finding{}
	for i := range due.Rows {
		callback, touched := &due.Rows[i], map[warehouse.Place]bool{}
		callback.Findings = nil
		filter := store.MovementFilter{Actor: callback.Actor, After: callback.FirstSequence - 1, Through: callback.LastSequence}
		for m, err := range store.All(ctx, db.Movements, filter) {
			if err != nil {
				return nil, err
			}
			if _, done := checked[m.Place]; !done {
				if checked[m.Place], err = Level(ctx, db, m.Place); err != nil {
					return nil, err
				}
			}
			for _, finding := range checked[m.Place] {
				if !touched[m.Place] && len(callback.Findings) < maxFindingsPerCallback {
					callback.Findings = append(callback.Findings, finding.Summary)
				}
			}
			touched[m.Place] = true
		}
	}
	return due.Rows, nil
}
