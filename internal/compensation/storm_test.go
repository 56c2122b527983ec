package compensation_test

import (
	"context"
	"encoding/json"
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

const shopSecret = "whsec_dGhpcnR5LXR3by1ieXRlcy1mb3ItdGVzdHMtb25seSE="

// flakyShop fails a third of its calls, some of them after acting. It also kills the calling node at each step in
// turn, before the step arrives or before its answer is recorded.
type flakyShop struct {
	sync.Mutex
	random *rand.Rand
	taken  map[warehouse.ID][]warehouse.StepName
	// refundIDs holds the webhook-id of each refund that has arrived.
	refundIDs map[warehouse.ID][]string
	calls     int
	kills     map[string]int
}

// line is one node's connection to the shop.
type line struct {
	shop *flakyShop
	kill func()
}

type step struct {
	Type warehouse.StepName
	Data struct{ Reservation warehouse.ID }
}

func (l line) RoundTrip(request *http.Request) (*http.Response, error) {
	var sent step
	if err := json.NewDecoder(request.Body).Decode(&sent); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: l.shop.take(sent, request.Header.Get("Webhook-Id"), l.kill), Body: http.NoBody}, nil
}

func (s *flakyShop) take(sent step, id string, kill func()) int {
	s.Lock()
	defer s.Unlock()
	steps := []warehouse.StepName{warehouse.StepCancel, warehouse.StepRefund, warehouse.StepNotify}
	turn := 0
	for _, count := range s.kills {
		turn += count
	}
	s.calls++
	dies := s.calls > 40 && sent.Type == steps[turn%3]
	arrives, fails := !dies || turn%2 == 0, s.random.IntN(3) == 0
	if dies {
		s.calls = 0
		s.kills[fmt.Sprint(sent.Type, arrives)]++
		kill()
	}
	if arrives && (!fails || s.random.IntN(2) == 0) {
		order := sent.Data.Reservation
		if s.taken[order] = append(s.taken[order], sent.Type); sent.Type == warehouse.StepRefund {
			s.refundIDs[order] = append(s.refundIDs[order], id)
		}
	}
	if dies || fails {
		return http.StatusBadGateway
	}
	return http.StatusOK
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
		client := compensation.NewShop("http://shop.example", shopSecret, "CNY").Over(line{shop, kill})
		runner := compensation.Runner{Store: db, Committer: ledger, Policy: policy, Send: client.Send}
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

// oversell returns a ledger with paid orders numbered from 0, of which the last have lost their units.
func oversell(t *testing.T, kept, oversold int64) (*store.Store, *committer.Committer) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "storm.db"))
	require.NoError(t, err)
	ledger, mug := committer.New(db, slog.Default()), warehouse.GetLevel{Warehouse: "sz", SKU: "MUG"}
	var running sync.WaitGroup
	running.Go(func() { ledger.Run(t.Context()) })
	t.Cleanup(func() {
		running.Wait()
		require.NoError(t, db.Close())
	})
	submit(t, ledger, "", warehouse.OpenShop{})
	submit(t, ledger, "", warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}})
	submit(t, ledger, "in", warehouse.Adjust{GetLevel: mug, Delta: kept + oversold})
	for n := range kept + oversold {
		submit(t, ledger, "", warehouse.Reserve{
			GetReservation: warehouse.GetReservation{ID: warehouse.ID(fmt.Sprint(n))}, Lines: []warehouse.Line{{SKU: "MUG", Quantity: 1}}, Commit: true, Amount: "99",
		})
	}
	submit(t, ledger, "lost", warehouse.Adjust{GetLevel: mug, Delta: -oversold})
	return db, ledger
}

func TestACallThatHangsDelaysNoOtherOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db, ledger := oversell(t, 0, 2)
		policy := warehouse.Policy{HasShop: true, RefundLimit: "100", RefundsPerHour: 2}
		require.NoError(t, (&compensation.Planner{Store: db, Committer: ledger, Policy: policy}).Plan(t.Context()))
		time.Sleep(time.Second)
		var tries []time.Time
		runner := compensation.Runner{Store: db, Committer: ledger, Policy: policy, Send: func(_ context.Context, errand warehouse.Errand) (int, error) {
			if errand.Reservation == "0" {
				time.Sleep(warehouse.StepTimeout)
			} else if tries = append(tries, time.Now()); len(tries) == 1 {
				return http.StatusBadGateway, nil
			}
			return http.StatusOK, nil
		}}
		require.NoError(t, runner.Run(t.Context()))
		require.Len(t, tries, 4)
		require.Less(t, tries[1].Sub(tries[0]), 2*time.Second)
	})
}

// The clock is synctest's, so the pauses between tries take no time.
func TestAStormOfCompensationsSurvivesKillsAndAFlakyShop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const kept, oversold = 20, 500
		db, ledger := oversell(t, kept, oversold)
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()

		shop := &flakyShop{random: rand.New(rand.NewPCG(11, 11)), taken: map[warehouse.ID][]warehouse.StepName{}, refundIDs: map[warehouse.ID][]string{}, kills: map[string]int{}}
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
		refunds := map[string]bool{}
		for n := kept; n < kept+oversold; n++ {
			id := warehouse.ID(fmt.Sprint(n))
			require.Equal(t, []warehouse.StepName{warehouse.StepCancel, warehouse.StepRefund, warehouse.StepNotify}, slices.Compact(shop.taken[id]), "order %s", id)
			require.EqualValues(t, 1, released[id], "order %s", id)
			require.Len(t, slices.Compact(shop.refundIDs[id]), 1, "order %s", id)
			refunds[shop.refundIDs[id][0]] = true
		}
		require.Len(t, refunds, oversold, "no two orders share a refund's id")
		verdict, err := audit.Ledger(t.Context(), db)
		require.NoError(t, err)
		require.Empty(t, verdict.Findings)
	})
}
