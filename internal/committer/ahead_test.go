package committer

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type needing[A any] struct {
	warehouse.Command[A] `digest:"-"`
	needs                []warehouse.Address
}

func (n needing[A]) Needs() []warehouse.Address { return n.needs }

// long is written in a batch of its own, while the calls behind it are drafted.
func long[A any](id warehouse.ID, command warehouse.Command[A], needs ...warehouse.Address) submission {
	return func(ctx context.Context, c *Committer) error {
		_, err := QueueLong(ctx, c, warehouse.Envelope{RequestID: id}, needing[A]{command, needs}).Wait()
		return err
	}
}

func restock(id warehouse.ID, mugs int64) submission {
	return long(id, warehouse.Adjust{GetLevel: mug, Delta: mugs})
}

// watched is an order that tells each time that it is decided.
type watched struct {
	warehouse.Reserve
	decided chan struct{}
}

func watch(id warehouse.ID, mugs int64) watched {
	return watched{reserve(id, mugs), make(chan struct{}, 100)}
}

func (w watched) Decide(tx *warehouse.Tx) error {
	w.decided <- struct{}{}
	return w.Reserve.Decide(tx)
}

// once runs something at the first call of a kind to the store.
func (n *node) once(at string, run func() error) {
	n.db.fault = func(call string, _ warehouse.Effects) error {
		if call != at {
			return nil
		}
		n.db.fault = healthy
		return run()
	}
}

// stopClock has the database tell one time from now on, so that no draft grows old on a slow machine.
func (n *node) stopClock() *warehouse.Time {
	n.db.now = new(warehouse.TimeOf(time.Now().Add(time.Minute)))
	return n.db.now
}

func TestTheNextBatchIsDraftedOnTheOneBeingWritten(t *testing.T) {
	n := newShop(t, 1)
	n.succeed(order("warm", 1))
	n.stopClock()
	next := watch("next", 10)
	n.once("commit", func() error { <-next.decided; return nil })
	outcomes := n.together(restock("more", 10), call("", next), order("greedy", 1))
	require.NoError(t, errors.Join(outcomes[:2]...))
	require.ErrorContains(t, outcomes[2], "MUG")
	require.Empty(t, next.decided, "it was decided again")
	n.requireReserved(11)
}

func TestADraftIsDroppedOnceWhatItRestsOnHasChanged(t *testing.T) {
	for name, c := range map[string]struct {
		at       string
		upset    func(*node) error
		reserved int64
	}{
		"the write fails": {"commit", func(*node) error { return errBroken }, 1},
		"another node follows it": {"reply", func(n *node) error {
			newNode(n.t, n.db.Store).succeed(order("rival", 3))
			return nil
		}, 4},
	} {
		t.Run(name, func(t *testing.T) {
			n := newShop(t, 1)
			n.succeed(order("warm", 1))
			next, outcome := watch("next", 10), make(chan error, 1)
			n.once(c.at, func() error {
				go func() { outcome <- call("", next)(t.Context(), n.Committer) }()
				<-next.decided
				return c.upset(n)
			})
			n.together(restock("more", 10))
			require.ErrorContains(t, <-outcome, "MUG")
			n.requireReserved(c.reserved)
		})
	}
}

func TestADraftThatHasWaitedLongIsDecidedAgain(t *testing.T) {
	n := newShop(t, 10)
	n.succeed(order("warm", 1))
	now := n.stopClock()
	n.once("reply", func() error { *now = now.Add(time.Hour); return nil })
	n.succeed(restock("more", 10), order("next", 1))
	require.GreaterOrEqual(t, n.commits[2].Movements[0].CreateTime, *now)
}

func TestADraftedCommandThatNobodyWaitsForIsSkipped(t *testing.T) {
	n := newShop(t, 10)
	impatient, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	abandoned := watch("abandoned", 20)
	n.once("commit", func() error { <-abandoned.decided; giveUp(); return nil })
	first, second := n.enqueue(t.Context(), restock("more", 10)), n.enqueue(impatient, call("", abandoned))
	n.succeed(order("wanted", 2))
	require.Equal(t, []error{nil, context.Canceled}, append(first(), second()...))
	n.requireReserved(2)
}

func TestRowsThatAreLoadedBesideAWriteCount(t *testing.T) {
	for name, failure := range map[string]error{"they are read": nil, "the reading fails": errBroken} {
		t.Run(name, func(t *testing.T) {
			n := newShop(t, 1000)
			n.succeed(order("old", 100))
			var snapshots atomic.Int64
			n.db.aside = func() error { snapshots.Add(1); return failure }
			calls := []submission{restock("first", 1), order("old", 100)}
			for i := range loadAheadFrom {
				calls = append(calls, order(warehouse.ID(fmt.Sprint(i)), 1))
			}
			n.succeed(append(calls, restock("last", 1))...)
			require.Positive(t, snapshots.Load())
			n.requireReserved(100 + loadAheadFrom)
		})
	}
}

func TestInARushTheDatabaseChecksThatAnIDIsNew(t *testing.T) {
	t.Parallel()
	testservers.OnEveryDatabase(t, func(t *testing.T, location string) {
		n := newShopAt(t, location, 100)
		n.succeed(order("old", 1), call("fix", warehouse.Adjust{GetLevel: mug, Delta: 1}))
		n.streak = betAfter
		n.once("load", func() error { return errBroken })
		n.succeed(order("new", 2))
		n.db.fault = healthy

		for i, repeat := range []submission{order("old", 1), call("fix", warehouse.Adjust{GetLevel: mug, Delta: 1})} {
			n.streak = betAfter
			n.succeed(order(warehouse.ID(fmt.Sprint("mate", i)), 4), repeat)
			require.Less(t, n.streak, betAfter)
		}
		n.streak = betAfter
		outcomes := n.together(order("old", 50), order("last", 90), order("greedy", 1))
		require.ErrorContains(t, outcomes[0], "old")
		require.NoError(t, outcomes[1])
		require.ErrorContains(t, outcomes[2], "MUG")
		require.Equal(t, []error{ErrLostBet, ErrLostBet, ErrLostBet}, n.failures)
		n.requireReserved(101)
	})
}

// succeedAroundAnAbandonedSlice drafts a call ahead. The draft stops at a slice, and once that is abandoned, the call
// behind it is next in line.
func (n *node) succeedAroundAnAbandonedSlice(t *testing.T, ahead, behind submission) {
	t.Helper()
	calls := []submission{long("", reserve("first", 1)), ahead}
	for i := range loadAheadFrom {
		calls = append(calls, order(warehouse.ID(fmt.Sprint(i)), 1))
	}
	impatient, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	n.once("commit", func() error { n.ahead.stop(); giveUp(); return nil })
	drafted, abandoned := n.enqueue(t.Context(), calls...), n.enqueue(impatient, restock("second", 1))
	n.succeed(behind)
	require.NoError(t, errors.Join(drafted()...))
	require.Equal(t, []error{context.Canceled}, abandoned())
}

func TestARowThatIsBetOnIsNotRemovedInTheSameBatch(t *testing.T) {
	bar, bob := warehouse.BarBuyer{Buyer: "bob", Reason: "bot"}, warehouse.BarredBuyer{Buyer: "bob"}.Address()
	first := newShop(t, 1000)
	first.succeed(call("", bar))
	n := newNode(t, first.db.Store)
	n.succeed(order("warm", 1))
	n.stopClock()
	n.streak = betAfter
	n.succeedAroundAnAbandonedSlice(t, call("", bar), call("", warehouse.UnbarBuyer{Buyer: "bob"}))
	rows, err := n.db.Load(t.Context(), []warehouse.Address{bob})
	require.NoError(t, err)
	require.Nil(t, rows[bob])
}

func TestAnUpdateIsNoCheckOfAGuessThatTheRowIsAbsent(t *testing.T) {
	first := newShop(t, 1000)
	first.succeed(call("cups", warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "sz", SKU: "CUP"}, Delta: 100}))
	n := newNode(t, first.db.Store)
	// The SKU is now in memory, and its level is not.
	n.succeed(order("warm", 1), call("", warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: "CUP"}, Name: "cup"}))
	cup := func(id warehouse.ID) submission {
		return call("", warehouse.Reserve{GetReservation: warehouse.GetReservation{ID: id}, Lines: []warehouse.Line{{SKU: "CUP", Quantity: 1}}})
	}
	n.stopClock()
	n.streak = betAfter
	// The first load brings the level into the cache, and the one that would have undone the guess fails.
	var snapshots atomic.Int64
	n.db.aside = func() error {
		if snapshots.Add(1) == 2 {
			return errBroken
		}
		return nil
	}
	n.succeedAroundAnAbandonedSlice(t, cup("guessed"), cup("updates"))
}

func TestALongCommandIsDecidedOnceIfItNamesItsRows(t *testing.T) {
	n := newShop(t, 10)
	n.succeed(order("warm", 1), order("old", 1))
	n.stopClock()
	repeat := watch("old", 1)
	n.succeed(long("", repeat, warehouse.Reservation{ID: "old"}.Address()))
	require.Len(t, repeat.decided, 1)
}
