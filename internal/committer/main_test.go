package committer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// faultyStore is a real store whose calls can be made to fail.
type faultyStore struct {
	*store.Store
	// fault is asked before each call, and once more after a commit, as "reply". effects are those of a commit.
	fault func(call string, effects warehouse.Effects) error
	// aside is asked before a snapshot, which is taken beside the other calls.
	aside func() error
	// now stands in for the database's clock.
	now *warehouse.Time
}

func (s *faultyStore) Begin(ctx context.Context, likely ...warehouse.Address) (store.Batch, error) {
	if err := s.fault("begin", warehouse.Effects{}); err != nil {
		return nil, err
	}
	batch, err := s.Store.Begin(ctx, likely...)
	return faultyBatch{batch, s}, err
}

func (s *faultyStore) Snapshot(ctx context.Context, read func(*store.Reader) error) error {
	if err := s.aside(); err != nil {
		return err
	}
	return s.Store.Snapshot(ctx, read)
}

type faultyBatch struct {
	store.Batch
	store *faultyStore
}

func (b faultyBatch) Now() warehouse.Time { return *cmp.Or(b.store.now, new(b.Batch.Now())) }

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

func (b faultyBatch) Commit(ctx context.Context, effects store.Staged) error {
	if err := b.store.fault("commit", effects.Effects); err != nil {
		return err
	}
	if err := b.Batch.Commit(ctx, effects); err != nil {
		return err
	}
	if err := b.store.fault("reply", effects.Effects); err != nil {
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

func TestMain(m *testing.M) { testservers.Main(m) }

func newFile(t *testing.T) string { return filepath.Join(t.TempDir(), "entrepot.db") }

func openStore(t *testing.T, location string) *store.Store {
	db, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func newNode(t *testing.T, db *store.Store) *node {
	n := &node{t: t, db: &faultyStore{Store: db, fault: healthy, aside: func() error { return nil }}}
	n.Committer = New(n.db, slog.New(slog.DiscardHandler))
	n.OnCommit(func(commit Commit) { n.commits = append(n.commits, commit) })
	n.OnFailure(func(err error) { n.failures = append(n.failures, err) })
	return n
}

// newShop returns a node of a shop that has some mugs.
func newShop(t *testing.T, mugs int64) *node {
	t.Parallel()
	return newShopAt(t, newFile(t), mugs)
}

func newShopAt(t *testing.T, location string, mugs int64) *node {
	n := newNode(t, openStore(t, location))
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
