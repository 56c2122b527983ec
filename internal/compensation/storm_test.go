package compensation_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/compensation"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// flakyShop fails a third of its calls, some of them after acting. It also kills the calling node at each step in
// turn, before the step arrives or before its answer is recorded.
type flakyShop struct {
	sync.Mutex
	random *rand.Rand
	taken  map[warehouse.ID][]warehouse.StepName
	calls  int
	kills  map[string]int
}

func (s *flakyShop) take(errand warehouse.Errand, kill func()) (int, error) {
	s.Lock()
	defer s.Unlock()
	steps := []warehouse.StepName{warehouse.StepCancel, warehouse.StepRefund, warehouse.StepNotify}
	turn := 0
	for _, count := range s.kills {
		turn += count
	}
	s.calls++
	dies := s.calls > 40 && errand.Step == steps[turn%3]
	arrives, fails := !dies || turn%2 == 0, s.random.IntN(3) == 0
	if dies {
		s.calls = 0
		s.kills[fmt.Sprint(errand.Step, arrives)]++
		kill()
	}
	if arrives && (!fails || s.random.IntN(2) == 0) {
		s.taken[errand.Reservation] = append(s.taken[errand.Reservation], errand.Step)
	}
	if dies || fails {
		return http.StatusBadGateway, nil
	}
	return http.StatusOK, nil
}

// runNode plans and runs compensations, and starts afresh each time that it is killed. It takes no lease, so two of
// them overlap all the time, as real nodes may for a moment.
func runNode(ctx context.Context, t *testing.T, db *store.Store, policy warehouse.Policy, shop *flakyShop) {
	for ctx.Err() == nil {
		life, kill := context.WithCancel(ctx)
		ledger := committer.New(db, slog.New(slog.DiscardHandler))
		var running sync.WaitGroup
		running.Go(func() { ledger.Run(life) })
		planner := compensation.Planner{Store: db, Committer: ledger, Policy: policy}
		runner := compensation.Runner{Store: db, Committer: ledger, Policy: policy, Send: func(_ context.Context, errand warehouse.Errand) (int, error) {
			return shop.take(errand, kill)
		}}
		for life.Err() == nil {
			if err := errors.Join(planner.Plan(life), runner.Run(life)); err != nil && life.Err() == nil {
				t.Error(err)
			}
			time.Sleep(15 * time.Second)
		}
		kill()
		running.Wait()
	}
}

func submit[A any](t *testing.T, ledger *committer.Committer, id string, command warehouse.Command[A]) {
	if _, err := committer.Submit(t.Context(), ledger, warehouse.Envelope{RequestID: warehouse.ID(id)}, command); err != nil {
		t.Error(err)
	}
}

// The clock is synctest's, so the pauses between tries take no time.
func TestAStormOfCompensationsSurvivesKillsAndAFlakyShop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const kept, oversold = 20, 500
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "storm.db"))
		require.NoError(t, err)
		defer func() { require.NoError(t, db.Close()) }()
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()

		ledger, mug := committer.New(db, slog.Default()), warehouse.GetLevel{Warehouse: "sz", SKU: "MUG"}
		running.Go(func() { ledger.Run(ctx) })
		submit(t, ledger, "", warehouse.OpenShop{})
		submit(t, ledger, "", warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}})
		submit(t, ledger, "in", warehouse.Adjust{GetLevel: mug, Delta: kept + oversold})
		for n := range kept + oversold {
			submit(t, ledger, "", warehouse.Reserve{
				GetReservation: warehouse.GetReservation{ID: warehouse.ID(fmt.Sprint(n))}, Lines: []warehouse.Line{{SKU: "MUG", Quantity: 1}}, Commit: true, Amount: "99",
			})
		}
		submit(t, ledger, "lost", warehouse.Adjust{GetLevel: mug, Delta: -oversold})

		shop := &flakyShop{random: rand.New(rand.NewPCG(11, 11)), taken: map[warehouse.ID][]warehouse.StepName{}, kills: map[string]int{}}
		policy := warehouse.Policy{Grace: time.Minute, HasShop: true, RefundLimit: "100", RefundsPerHour: oversold}
		for range 2 {
			running.Go(func() { runNode(ctx, t, db, policy, shop) })
		}
		count := func(state warehouse.CompensationState) []warehouse.Compensation {
			found, err := db.Compensations(ctx, store.CompensationFilter{State: state}, store.Page{Size: 1000})
			require.NoError(t, err)
			return found.Rows
		}
		for start := time.Now(); len(count(warehouse.CompensationSuccess)) < oversold; time.Sleep(time.Minute) {
			require.Less(t, time.Since(start), 3*time.Hour, "the storm did not end")
			for _, failed := range count(warehouse.CompensationFailed) {
				submit(t, ledger, "", warehouse.Judge{GetCompensation: warehouse.GetCompensation{ID: failed.Reservation}, Verdict: warehouse.Retry})
			}
		}
		stop()
		running.Wait()

		require.Len(t, shop.kills, 6, "every step must have met both kinds of kill")
		require.Len(t, shop.taken, oversold)
		released := map[warehouse.ID]int64{}
		for m, err := range store.All(t.Context(), db.Movements, store.MovementFilter{}) {
			if require.NoError(t, err); m.Cause == warehouse.CauseRelease {
				released[m.Reference] += m.Quantity
			}
		}
		for n := kept; n < kept+oversold; n++ {
			id := warehouse.ID(fmt.Sprint(n))
			require.Equal(t, []warehouse.StepName{warehouse.StepCancel, warehouse.StepRefund, warehouse.StepNotify}, slices.Compact(shop.taken[id]), "order %s", id)
			require.EqualValues(t, 1, released[id], "order %s", id)
		}
		verdict, err := audit.Ledger(t.Context(), db)
		require.NoError(t, err)
		require.Empty(t, verdict.Findings)
	})
}
