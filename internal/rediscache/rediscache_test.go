package rediscache

import (
	"context"
	"crypto/rand"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// shop is a node whose flushes happen only when a test asks for them. It has 10 mugs, 5 of them in the sale "{noon}".
type shop struct {
	t         *testing.T
	redis     *miniredis.Miniredis
	ledger    *store.Store
	committer *committer.Committer
	cache     *cache.Cache
	gates     *Gates
	display   *Display
	rows      *Rows
	sqlLoads  int
}

const gateKey, stockKey = "entrepot:L:sale:{%7Bnoon%7D}:gate", "entrepot:L:stock:mug"

func newShop(t *testing.T, scheme string) *shop {
	ledger, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "shop.db"))
	require.NoError(t, err)
	head, err := ledger.Head(t.Context())
	require.NoError(t, err)
	s := &shop{t: t, redis: miniredis.RunT(t), ledger: ledger, committer: committer.New(ledger, slog.Default()), cache: cache.New(100, head)}
	link, err := Open(scheme+"://"+s.redis.Addr(), "L", time.Minute, slog.Default())
	require.NoError(t, err)
	s.gates, s.display, s.rows = NewGates(link, ledger), NewDisplay(link, ledger, s.cache), NewRows(link, s, s.cache)
	s.committer.OnCommit(func(commit committer.Commit) {
		s.cache.Committed(commit.Previous, commit.Effects)
		s.rows.Committed(commit.Previous, commit.Effects)
		s.gates.Committed(commit.Effects)
		s.display.Committed(commit.Effects)
	})
	stopped := make(chan struct{})
	go func() { s.committer.Run(t.Context()); close(stopped) }()
	t.Cleanup(func() { <-stopped; _, _ = link.Close(), ledger.Close() })

	now := warehouse.TimeOf(time.Now())
	submit(s, warehouse.OpenShop{})
	submit(s, warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}})
	submit(s, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "sz", SKU: "MUG"}, Delta: 10})
	submit(s, warehouse.PutSale{GetSale: warehouse.GetSale{ID: "{noon}"}, SaleTerms: warehouse.SaleTerms{SKU: "MUG", Quantity: 5, StartTime: 1, EndTime: now.Add(time.Hour)}})
	require.NoError(t, s.gates.Warm(t.Context()))
	s.flush()
	return s
}

func submit[A any](s *shop, command warehouse.Command[A]) {
	_, err := committer.Submit(s.t.Context(), s.committer, warehouse.Envelope{RequestID: warehouse.ID(rand.Text())}, command)
	require.NoError(s.t, err)
}

func (s *shop) Load(ctx context.Context, addresses []warehouse.Address) (store.Rows, error) {
	s.sqlLoads++
	return s.ledger.Load(ctx, addresses)
}

func (s *shop) sell(buyer warehouse.ID) {
	submit(s, warehouse.Reserve{GetReservation: warehouse.GetReservation{ID: buyer}, Buyer: buyer, Sale: "{noon}", Lines: []warehouse.Line{{SKU: "MUG", Quantity: 1}}})
}

func (s *shop) flush() {
	for _, flush := range []func(context.Context) error{s.gates.Flush, s.display.Flush, s.rows.Flush} {
		require.NoError(s.t, flush(s.t.Context()))
	}
}

// repair runs a round as if the last one had been long ago.
func (s *shop) repair() (summaries []string) {
	for _, d := range []*doubts{&s.gates.doubts, &s.display.doubts} {
		for key := range d.latest {
			d.latest[key] = time.Now().Add(-maxLag)
		}
	}
	for _, repair := range []func(context.Context) ([]Drift, error){s.gates.Repair, s.display.Repair} {
		drifts, err := repair(s.t.Context())
		require.NoError(s.t, err)
		for _, drift := range drifts {
			summaries = append(summaries, drift.Summary)
		}
	}
	return summaries
}

func (s *shop) requireFigures(remaining, sellable string) {
	require.Equal(s.t, []string{remaining, sellable}, []string{s.redis.HGet(gateKey, "remaining"), s.redis.HGet(stockKey, "sellable")})
}

func TestGateCountsOrdersInFlight(t *testing.T) {
	for _, scheme := range []string{"redis", "redis+cluster"} {
		s := newShop(t, scheme)
		take := func(order, buyer warehouse.ID) Verdict { return s.gates.Take(t.Context(), "{NOON}", order, buyer, 1) }
		require.Equal(t, []Verdict{Taken, Unchecked, Crowded}, []Verdict{take("a", "a"), take("a", "a"), take("a2", "a")})
		for _, buyer := range []warehouse.ID{"b", "c", "d", "e"} {
			require.Equal(t, Taken, take(buyer, buyer))
		}
		require.Equal(t, Crowded, take("f", "f"))

		s.sell("a")
		s.gates.Settle("{noon}", "a")
		s.gates.Settle("{noon}", "b")
		s.flush()
		require.Equal(t, []Verdict{OverCap, Taken, Crowded}, []Verdict{take("a2", "a"), take("f", "f"), take("g", "g")})
		s.redis.FastForward(tokenLifetime)
		require.Equal(t, Taken, take("g", "g"))
	}
}

func TestLagIsNoDrift(t *testing.T) {
	s := newShop(t, "redis")
	for _, buyer := range []warehouse.ID{"a", "b", "c"} {
		s.gates.Take(t.Context(), "{noon}", buyer, buyer, 1)
		s.sell(buyer)
		require.Empty(t, s.repair())
		s.flush()
	}
	submit(s, warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}, WarehouseSettings: warehouse.WarehouseSettings{Paused: true}})
	require.Empty(t, append(s.repair(), s.repair()...))
	s.requireFigures("2", "0")
}

func TestDriftIsReportedOnceAndRepaired(t *testing.T) {
	for name, c := range map[string]struct {
		fault  func(*shop)
		drifts int
		cause  string
	}{
		"a counter that a later sale overwrites": {func(s *shop) {
			s.redis.HSet(gateKey, "remaining", "77")
			s.redis.HSet(stockKey, "sellable", "77")
			s.sell("a")
			s.flush()
		}, 2, `to "77"`},
		"writes that never came": {func(s *shop) { s.sell("a") }, 2, "stayed at version"},
		"a buyer from nowhere": {func(s *shop) {
			s.sell("a")
			s.flush()
			s.redis.HSet(s.gates.keys("{noon}")[1], "z", "1 1")
		}, 1, "1 of its buyers"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, "redis")
			c.fault(s)
			drifts := append(s.repair(), s.repair()...)
			require.Len(t, drifts, c.drifts)
			for _, summary := range drifts {
				require.Contains(t, summary, c.cause)
			}
			s.requireFigures("4", "9")
			require.Empty(t, append(s.repair(), s.repair()...))
		})
	}
}

func TestAnOlderFigureNeverReplacesANewer(t *testing.T) {
	s := newShop(t, "redis")
	old, err := s.gates.readSale(t.Context(), "{noon}")
	require.NoError(t, err)
	position := s.cache.Head().Position
	s.sell("a")
	s.flush()
	require.NoError(t, s.gates.link.write(t.Context(), []call{s.gates.merge(old, nil, false)}))
	require.NoError(t, s.display.write(t.Context(), position, []warehouse.Stock{{SKU: "MUG", Sellable: 10, Version: 1}}))
	s.requireFigures("4", "9")
	require.Equal(t, lifetime, s.redis.TTL(stockKey))
}

func TestMissesComeFromRedisOnlyWhileItIsCurrent(t *testing.T) {
	s := newShop(t, "redis")
	address := warehouse.Level{Place: warehouse.Place{SKU: "MUG", Warehouse: "sz"}}.Address()
	requireLoad := func(available int64, sqlLoads int) {
		t.Helper()
		rows, err := s.rows.Load(t.Context(), []warehouse.Address{address})
		require.NoError(t, err)
		require.Equal(t, available, rows[address].(warehouse.Level).Available)
		require.Equal(t, sqlLoads, s.sqlLoads)
	}
	requireLoad(10, 0)
	s.sell("a")
	requireLoad(9, 1)
	s.flush()
	requireLoad(9, 1)

	stored, err := s.redis.Get(s.rows.key(address))
	require.NoError(t, err)
	require.NoError(t, s.redis.Set(s.rows.key(address), strings.Replace(stored, `"available":9`, `"available":8`, 1)))
	requireLoad(9, 2)
}
