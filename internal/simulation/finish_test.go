package simulation

import (
	"maps"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// finish ends the failures. All that was begun must then come to its end, and the database must equal the model.
func (w *world) finish() {
	w.fails = never
	w.drain()
	for _, r := range w.requests {
		if !r.answered {
			w.send(pick(w, w.servers()...), r)
		}
	}
	w.drain()
	for _, r := range w.requests {
		require.True(w.t, r.answered, "%s %s has no answer", r.kind, r.envelope.RequestID)
	}
	for quiet, rounds := 0, 0; quiet < 2; rounds++ {
		require.Less(w.t, rounds, 200, "the jobs find no end")
		before := w.model.Head
		w.wait(time.Hour)
		for _, n := range w.nodes {
			for _, task := range n.tasks {
				task.run()
			}
		}
		if quiet++; w.model.Head != before {
			quiet = 0
		}
	}
	w.requireStored()
	w.requireWorkedOff()
	require.Equal(w.t, show(w.model.Movements), show(w.published))
	for _, n := range w.servers() {
		require.Equal(w.t, w.model.Head, n.follower.Cursor)
	}
	w.note("the ledger ends at %+v", w.model.Head)
}

func (w *world) requireStored() {
	stored, err := w.db.Load(w.t.Context(), slices.Collect(maps.Keys(w.model.history)))
	require.NoError(w.t, err)
	for address, row := range stored {
		require.Equal(w.t, show(w.model.Rows[address]), show(row), "%v", address)
	}
	verdict, err := audit.Ledger(w.t.Context(), w.db)
	require.NoError(w.t, err)
	require.Empty(w.t, verdict.Findings)
	require.Equal(w.t, w.model.Head, verdict.Head)
}

func (w *world) requireWorkedOff() {
	ledger := &w.model.Ledger
	compensations := map[warehouse.ID]warehouse.Compensation{}
	for _, c := range warehousetest.All[warehouse.Compensation](ledger) {
		compensations[c.Reservation] = c
		require.NotContains(w.t, []warehouse.CompensationState{warehouse.CompensationPending, warehouse.CompensationProcessing}, c.State, c.Reservation)
		var steps, heard []warehouse.StepName
		for _, step := range c.Steps {
			if step.Name != warehouse.StepRelease {
				steps = append(steps, step.Name)
			}
		}
		for _, step := range w.told[c.Reservation] {
			if !slices.Contains(heard, step) {
				heard = append(heard, step)
			}
		}
		if c.State != warehouse.CompensationSuccess {
			steps = steps[:min(len(heard), len(steps))]
		}
		require.Equal(w.t, show(steps), show(heard), "what the shop heard of order %s", c.Reservation)
	}
	for id := range w.told {
		require.True(w.t, compensations[id].Begun, "the shop heard of order %s, whose compensation has not begun", id)
	}
	for _, order := range warehousetest.All[warehouse.Reservation](ledger) {
		require.NotEqual(w.t, warehouse.ReservationHeld, order.State, "order %s has outlived its hold", order.ID)
	}
	for _, level := range warehousetest.All[warehouse.Level](ledger) {
		if level.Shortfall() > 0 {
			require.Contains(w.t, ledger.Rows, warehouse.Shortfall{Place: level.Place}.Address(), "the shortfall of %v was not noticed", level.Place)
		}
	}
}
