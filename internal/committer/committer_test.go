package committer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// faultyStore is a real store whose calls can be made to fail.
type faultyStore struct {
	*store.Store
	// fault is asked before each call, and once more after a commit, as "reply". effects are those of a commit.
	fault func(call string, effects warehouse.Effects) error
}

func (s *faultyStore) Begin(ctx context.Context, likely ...warehouse.Address) (store.Batch, error) {
	if err := s.fault("begin", warehouse.Effects{}); err != nil {
		return nil, err
	}
	batch, err := s.Store.Begin(ctx, likely...)
	return faultyBatch{batch, s}, err
}

type faultyBatch struct {
	store.Batch
	store *faultyStore
}

func (b faultyBatch) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	if err := b.store.fault("entries", warehouse.Effects{}); err != nil {
		return nil, err
	}
	return b.Batch.Entries(ctx, after, limit)
}

func (b faultyBatch) Load(ctx context.Context, addresses []warehouse.Address) (store.Rows, error) {
	if err := b.store.fault("load", warehouse.Effects{}); err != nil {
		return nil, err
	}
	return b.Batch.Load(ctx, addresses)
}

func (b faultyBatch) Commit(ctx context.Context, effects warehouse.Effects) error {
	if err := b.store.fault("commit", effects); err != nil {
		return err
	}
	if err := b.Batch.Commit(ctx, effects); err != nil {
		return err
	}
	if err := b.store.fault("reply", effects); err != nil {
		return fmt.Errorf("%w: %w", store.ErrUnknownOutcome, err)
	}
	return nil
}

func healthy(string, warehouse.Effects) error { return nil }

// node is a committer whose batches are made when the test says, of the commands that the test has queued.
type node struct {
	*Committer
	t        *testing.T
	db       *faultyStore
	commits  []Commit
	failures []error
}

var mug = warehouse.GetLevel{Warehouse: "sz", SKU: "MUG"}

func openStore(t *testing.T) *store.Store {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "entrepot.db"))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func newNode(t *testing.T, db *store.Store) *node {
	n := &node{t: t, db: &faultyStore{db, healthy}}
	n.Committer = New(n.db, slog.New(slog.DiscardHandler))
	n.OnCommit(func(commit Commit) { n.commits = append(n.commits, commit) })
	n.OnFailure(func(err error) { n.failures = append(n.failures, err) })
	return n
}

// newShop returns a node of a shop that has some mugs.
func newShop(t *testing.T, mugs int64) *node {
	t.Parallel()
	n := newNode(t, openStore(t))
	n.succeed(
		call("", warehouse.OpenShop{}), call("", warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}}),
		call("stock", warehouse.Adjust{GetLevel: mug, Delta: mugs}),
	)
	n.commits = nil
	return n
}

type submission func(context.Context, *Committer) error

func call[A any](id warehouse.ID, command warehouse.Command[A]) submission {
	return func(ctx context.Context, c *Committer) error {
		_, err := Submit(ctx, c, warehouse.Envelope{RequestID: id}, command)
		return err
	}
}

func reserve(id warehouse.ID, mugs int64) warehouse.Reserve {
	return warehouse.Reserve{GetReservation: warehouse.GetReservation{ID: id}, Lines: []warehouse.Line{{SKU: mug.SKU, Quantity: mugs}}}
}

func order(id warehouse.ID, mugs int64) submission { return call("", reserve(id, mugs)) }

// enqueue queues calls in order, and returns a function that waits for their outcomes.
func (n *node) enqueue(ctx context.Context, calls ...submission) (wait func() []error) {
	var callers sync.WaitGroup
	outcomes := make([]error, len(calls))
	for i, submit := range calls {
		waiting := n.Waiting()
		callers.Go(func() { outcomes[i] = submit(ctx, n.Committer) })
		for n.Waiting() == waiting {
			runtime.Gosched()
		}
	}
	return func() []error { callers.Wait(); return outcomes }
}

func (n *node) drain() {
	for jobs := n.topUp(nil); len(jobs) > 0; {
		jobs = n.topUp(n.settle(n.t.Context(), jobs, n.topUp))
	}
}

func (n *node) together(calls ...submission) []error {
	wait := n.enqueue(n.t.Context(), calls...)
	n.drain()
	return wait()
}

func (n *node) succeed(calls ...submission) {
	n.t.Helper()
	require.NoError(n.t, errors.Join(n.together(calls...)...))
}

// requireReserved checks the database itself.
func (n *node) requireReserved(mugs int64) {
	n.t.Helper()
	levels, err := n.db.Levels(n.t.Context(), store.LevelFilter{}, store.Page{Size: 1})
	require.NoError(n.t, err)
	require.Equal(n.t, mugs, levels.Rows[0].Reserved)
	verdict, err := audit.Ledger(n.t.Context(), n.db.Store)
	require.NoError(n.t, err)
	require.Empty(n.t, verdict.Findings)
}

var errBroken = errors.New("the connection broke")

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
	outcomes := n.together(order("a", 1), order("b", 2), order("c", 4), order("poison", 8), order("d", 16))
	require.Equal(t, []error{nil, nil, nil, errNotApplied, nil}, outcomes)
	n.requireReserved(23)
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
	restored := openStore(t)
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
