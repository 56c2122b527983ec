package reconciler

import (
	"context"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Rebuilt is what a rebuild changed, or would change.
type Rebuilt struct {
	Before, After warehouse.Quantities
	Findings      []string
}

// Rebuild sets a level, whose names are stored spellings, to what its movements come to, and lets it sell again.
// Where a missing or altered movement explains the difference, the level is the better witness and keeps its figures.
func (r *Reconciler) Rebuild(ctx context.Context, place warehouse.Place, dryRun bool) (Rebuilt, error) {
	replay, err := audit.Movements(ctx, r.Store, place)
	if err != nil {
		return Rebuilt{}, err
	}
	rebuilt := Rebuilt{replay.Stored, replay.Moved, audit.Summaries(replay.Findings)}
	if replay.Damage != nil {
		rebuilt.After, rebuilt.Findings = replay.Stored, append(rebuilt.Findings, replay.Damage.Summary+", so the level keeps its figures")
	}
	if dryRun {
		return rebuilt, nil
	}
	return rebuilt, r.submit(ctx, warehouse.Rebuild{Place: place, Excess: rebuilt.Before.Minus(rebuilt.After), Time: replay.Head.Time})
}
