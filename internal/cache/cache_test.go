package cache_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// shop is a ledger in memory with a cache before it.
type shop struct {
	*warehousetest.Ledger
	t     *testing.T
	cache *cache.Cache
	loads int
	// duringLoad runs after the rows were read and before they are returned.
	duringLoad func() error
}

func newShop(t *testing.T, size int) *shop {
	ledger := warehousetest.New()
	return &shop{Ledger: ledger, t: t, cache: cache.New(size, ledger.Head)}
}

func (s *shop) Load(_ context.Context, addresses []warehouse.Address) (map[warehouse.Address]warehouse.Row, error) {
	s.loads++
	rows := map[warehouse.Address]warehouse.Row{}
	for _, address := range addresses {
		rows[address] = s.Row(address)
	}
	if during := s.duringLoad; during != nil {
		s.duringLoad = nil
		return rows, during()
	}
	return rows, nil
}

type batch struct {
	previous warehouse.Head
	warehouse.Effects
}

// rename commits a warehouse's name, and tells the cache nothing.
func (s *shop) rename(id warehouse.Name, name string) batch {
	previous, tx := s.Head, s.Begin()
	_, err := warehouse.Run(tx, warehouse.Envelope{}, warehouse.PutWarehouse{
		GetWarehouse: warehouse.GetWarehouse{ID: id}, WarehouseSettings: warehouse.WarehouseSettings{Name: name},
	})
	require.NoError(s.t, err)
	s.Commit(tx)
	return batch{previous, tx.Finish()}
}

func (s *shop) follow(b batch) error {
	return s.cache.Apply(s.t.Context(), b.previous, []warehouse.Entry{b.Entry})
}

func (s *shop) ask(id warehouse.Name) (*warehouse.Warehouse, error) {
	return cache.Ask(s.t.Context(), s.cache, s, warehouse.Caller{}, warehouse.Lookup[warehouse.Warehouse]{Blank: warehouse.Warehouse{ID: id}})
}

// requireName checks a warehouse's name, which is empty if there is none, and how many loads it takes to find.
func (s *shop) requireName(id warehouse.Name, name string, loads int) {
	s.t.Helper()
	s.loads = 0
	found, err := s.ask(id)
	require.NoError(s.t, err)
	if found == nil {
		found = &warehouse.Warehouse{}
	}
	require.Equal(s.t, name, found.Name)
	require.Equal(s.t, loads, s.loads)
}

func TestARowOrItsAbsenceIsLoadedOnceUntilItChanges(t *testing.T) {
	s := newShop(t, 10)
	require.NoError(t, s.follow(s.rename("us", "Reno")))
	s.requireName("us", "Reno", 1)
	s.requireName("sz", "", 1)
	s.requireName("sz", "", 0)
	require.NoError(t, s.follow(s.rename("sz", "Shenzhen")))
	s.requireName("sz", "Shenzhen", 1)
	s.requireName("sz", "Shenzhen", 0)
	s.requireName("us", "Reno", 0)
}

func TestTheNodesOwnBatchShowsAtOnceAndIsNotLoadedAgain(t *testing.T) {
	s := newShop(t, 10)
	s.requireName("sz", "", 1)
	first := s.rename("sz", "first")
	s.cache.Committed(first.previous, first.Effects)
	second := s.rename("sz", "second")
	s.cache.Committed(second.previous, second.Effects)
	require.NoError(t, errors.Join(s.follow(first), s.follow(second)))
	s.requireName("sz", "second", 0)
	require.Equal(t, s.Head, s.cache.Head())
}

func TestABatchOutOfTurnCannotReplaceANewerRow(t *testing.T) {
	s := newShop(t, 10)
	ours, theirs := s.rename("sz", "ours"), s.rename("sz", "theirs")
	require.NoError(t, errors.Join(s.follow(ours), s.follow(theirs)))
	s.requireName("sz", "theirs", 1)
	s.cache.Committed(ours.previous, ours.Effects)
	s.requireName("sz", "theirs", 1)
}

func TestALoadThatAChangeOvertakesIsNotKept(t *testing.T) {
	s := newShop(t, 10)
	require.NoError(t, s.follow(s.rename("sz", "old")))
	s.duringLoad = func() error { return s.follow(s.rename("sz", "new")) }
	s.requireName("sz", "old", 1)
	s.requireName("sz", "new", 1)
}

func TestAFailedLoadIsNotTakenForAbsence(t *testing.T) {
	s := newShop(t, 10)
	require.NoError(t, s.follow(s.rename("sz", "Shenzhen")))
	s.duringLoad = func() error { return context.DeadlineExceeded }
	_, err := s.ask("sz")
	require.ErrorIs(t, err, context.DeadlineExceeded)
	s.requireName("sz", "Shenzhen", 1)
	s.requireName("sz", "Shenzhen", 0)
}

func TestAGapInTheLogOrARebuildEmptiesTheCache(t *testing.T) {
	s := newShop(t, 10)
	s.requireName("sz", "", 1)
	s.rename("sz", "unheard of")
	require.NoError(t, s.follow(s.rename("us", "Reno")))
	s.requireName("sz", "unheard of", 1)

	lost := s.Head
	s.Ledger = warehousetest.New()
	require.NoError(t, s.cache.Rebuild(t.Context(), lost, s.Head))
	s.requireName("sz", "", 1)
	require.Equal(t, s.Head, s.cache.Head())
}

func TestTheLeastUsedRowMakesRoom(t *testing.T) {
	s := newShop(t, 2)
	s.requireName("a", "", 1)
	s.requireName("b", "", 1)
	s.requireName("a", "", 0)
	s.requireName("c", "", 1)
	s.requireName("a", "", 0)
	s.requireName("b", "", 1)
}

func TestRowsThatTheLogDoesNotNameAreNeverKept(t *testing.T) {
	s := newShop(t, 10)
	for range 2 {
		_, err := cache.Ask(t.Context(), s.cache, s, warehouse.Caller{}, warehouse.Lookup[warehouse.Request]{Blank: warehouse.Request{Key: "r"}})
		require.NoError(t, err)
	}
	require.Equal(t, 2, s.loads)
}

func TestALongLoadPushesNothingOut(t *testing.T) {
	s := newShop(t, 2)
	s.requireName("a", "", 1)
	_, err := cache.Ask(t.Context(), s.cache, s, warehouse.Caller{}, warehouse.ListStock{SKUs: []warehouse.Name{"1", "2", "3", "4", "5", "6"}})
	require.NoError(t, err)
	s.requireName("a", "", 0)
}
