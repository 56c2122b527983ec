package committer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestEachCallToTheStoreFailsInTurn(t *testing.T) {
	n := newShop(t, 1000)
	other, reserved := newNode(t, n.db.Store), int64(0)
	var failed []string
	for turn := 0; !slices.Contains(failed, "reply"); turn++ {
		require.Less(t, turn, 50)
		id := warehouse.ID(fmt.Sprint(turn))
		n.succeed(order("warm"+id, 1))
		other.succeed(order("other"+id, 1))
		reserved += 2
		calls := 0
		n.db.fault = func(call string, _ warehouse.Effects) error {
			if calls++; calls-1 != turn {
				return nil
			}
			failed = append(failed, call)
			return errBroken
		}
		// The repeat and the refusal rest on the first order, so neither may be answered unless it is durable.
		batch := []submission{order(id, 5), order(id, 5), order(id, 6)}
		outcomes := n.together(batch...)
		if failed[turn] == "reply" {
			require.Equal(t, []error{errUnknown, errUnknown, errUnknown}, outcomes)
			n.requireReserved(reserved + 5)
		} else {
			require.Equal(t, []error{errNotApplied, errNotApplied, errNotApplied}, outcomes)
			n.requireReserved(reserved)
		}
		n.succeed(batch[0])
		reserved += 5
		n.requireReserved(reserved)
	}
	require.Equal(t, []string{"begin", "entries", "load", "commit", "reply"}, slices.Compact(slices.Clone(failed)))
	require.Len(t, n.failures, len(failed))
}

type panicking struct{ warehouse.Reserve }

func (p panicking) Decide(tx *warehouse.Tx) error {
	if err := p.Reserve.Decide(tx); err != nil {
		return err
	}
	panic("after taking stock")
}

func TestARefusedOrPanickingCommandLeavesItsBatchMatesAlone(t *testing.T) {
	n := newShop(t, 10)
	outcomes := n.together(order("a", 4), order("greedy", 7), call("", panicking{reserve("panics", 6)}), order("b", 6))
	require.NoError(t, outcomes[0])
	require.ErrorContains(t, outcomes[1], "MUG")
	require.ErrorContains(t, outcomes[2], "after taking stock")
	require.NoError(t, outcomes[3])
	require.Len(t, n.commits, 1)
	n.requireReserved(10)
}

func TestARejectedRowFailsItsOwnCommandAlone(t *testing.T) {
	n := newShop(t, 100)
	n.db.fault = func(_ string, effects warehouse.Effects) error {
		if slices.ContainsFunc(effects.Writes, func(w warehouse.Write) bool { return w.Address.Key == "poison" }) {
			return store.ErrRejected
		}
		return nil
	}
	outcomes := n.together(order("a", 1), order("poison", 2), restock("b", 3), restock("c", 4), order("d", 5), order("e", 6))
	require.Equal(t, []error{nil, errNotApplied, nil, nil, nil, nil}, outcomes)
	n.requireReserved(12)
	var inOrder []int64
	for _, commit := range n.commits {
		for _, movement := range commit.Movements {
			inOrder = append(inOrder, movement.Quantity)
		}
	}
	require.Equal(t, []int64{1, 3, 4, 5, 6}, inOrder)
}

func TestOnlyConflictsAreRetriedAndNotForEver(t *testing.T) {
	n := newShop(t, 10)
	for i, c := range []struct {
		fault           error
		times, attempts int
		outcome         error
	}{
		{store.ErrConflict, maxAttempts - 1, maxAttempts - 1, nil},
		{store.ErrConflict, 100, maxAttempts, errNotApplied},
		{store.ErrFull, 100, 1, errFull},
	} {
		n.failures = nil
		n.db.fault = func(call string, _ warehouse.Effects) error {
			if call == "commit" && len(n.failures) < c.times {
				return c.fault
			}
			return nil
		}
		require.Equal(t, []error{c.outcome}, n.together(order(warehouse.ID(fmt.Sprint(i)), 1)))
		require.Len(t, n.failures, c.attempts)
		n.requireReserved(1)
	}
}

func TestAFullQueueRefusesAtOnceAndLosesNothing(t *testing.T) {
	n := newShop(t, 10)
	wait := n.enqueue(t.Context(), slices.Repeat([]submission{order("same", 1)}, QueueLimit)...)
	require.Equal(t, errOverloaded, order("late", 1)(t.Context(), n.Committer))
	n.drain()
	require.NoError(t, errors.Join(wait()...))
	require.Equal(t, maxBatchCommands, n.commits[0].Commands)
	n.requireReserved(1)
}

func TestACommandThatNobodyWaitsForIsSkipped(t *testing.T) {
	n := newShop(t, 10)
	impatient, giveUp := context.WithCancel(t.Context())
	wait := n.enqueue(impatient, order("abandoned", 1))
	giveUp()
	require.Equal(t, []error{context.Canceled}, wait())
	n.succeed(order("wanted", 2))
	n.requireReserved(2)
}

func TestCommandsThatComeDuringTheWaitForTheHeadJoinTheBatch(t *testing.T) {
	n := newShop(t, 10)
	var wait func() []error
	n.db.fault = func(call string, _ warehouse.Effects) error {
		if call == "begin" && wait == nil {
			wait = n.enqueue(t.Context(), order("late", 1))
		}
		return nil
	}
	n.succeed(order("early", 1))
	require.Equal(t, []error{nil}, wait())
	require.Len(t, n.commits, 1)
}

func TestStoppingFinishesTheBatchAndRefusesTheRest(t *testing.T) {
	n := newShop(t, 10)
	running, stop := context.WithCancel(t.Context())
	defer stop()
	var late func() []error
	n.db.fault = func(call string, _ warehouse.Effects) error {
		if call == "commit" {
			late = n.enqueue(t.Context(), order("late", 2))
			stop()
		}
		return nil
	}
	begun := n.enqueue(t.Context(), order("begun", 1))
	n.Run(running)
	require.Equal(t, []error{nil}, begun())
	require.Equal(t, []error{errStopped}, late())
	n.requireReserved(1)
}

func TestWhatAnotherNodeDidIsSeenHoweverLongAgo(t *testing.T) {
	n := newShop(t, 1000)
	other := newNode(t, n.db.Store)
	pause := func(paused bool) submission {
		return call("", warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}, WarehouseSettings: warehouse.WarehouseSettings{Paused: paused}})
	}
	for _, later := range []int{0, maxCatchUp + 1} {
		n.succeed(pause(false), order(warehouse.ID(fmt.Sprint("before", later)), 1))
		other.succeed(pause(true))
		for i := range later {
			other.succeed(call(warehouse.ID(fmt.Sprint(i)), warehouse.Adjust{GetLevel: mug, Delta: 1}))
		}
		require.Error(t, n.together(order("after", 1))[0])
	}
	require.Empty(t, n.failures)
	n.requireReserved(2)
}

func TestARestoredOlderBackupIsNoticed(t *testing.T) {
	n := newShop(t, 10)
	restored := openStore(t, newFile(t))
	_, err := store.Copy(t.Context(), n.db.Store, restored, func(store.Copied) error { return nil })
	require.NoError(t, err)
	n.succeed(order("lost", 10))
	// The restored ledger comes to the same position by another history, so only the hash tells them apart.
	newNode(t, restored).succeed(order("instead", 1))
	n.db.Store = restored
	n.succeed(order("next", 9))
	require.Empty(t, n.failures)
	n.requireReserved(10)
}
