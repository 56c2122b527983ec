package feed_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/feed"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type ledger struct {
	*store.Store
	t      *testing.T
	writer *committer.Committer
}

func TestMain(m *testing.M) { testservers.Main(m) }

func open(t *testing.T) ledger {
	t.Parallel()
	return openAt(t, filepath.Join(t.TempDir(), "entrepot.db"))
}

func openAt(t *testing.T, location string) ledger {
	opened, err := store.Open(t.Context(), location)
	require.NoError(t, err)
	l, stopped := ledger{opened, t, committer.New(opened, slog.Default())}, make(chan struct{})
	go func() { l.writer.Run(t.Context()); close(stopped) }()
	t.Cleanup(func() { <-stopped; require.NoError(t, opened.Close()) })
	run(l, warehouse.OpenShop{Ledger: "test", TimeZone: "UTC"})
	run(l, warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}, WarehouseSettings: warehouse.WarehouseSettings{Kind: warehouse.SelfRun}})
	return l
}

func run[A any](l ledger, command warehouse.Command[A]) A {
	answer, err := committer.Submit(l.t.Context(), l.writer, warehouse.Envelope{RequestID: warehouse.ID(rand.Text())}, command)
	require.NoError(l.t, err)
	return answer
}

// finds books some movements in one batch.
type finds struct {
	warehouse.Nothing
	Count int
}

func (f finds) Decide(tx *warehouse.Tx) (err error) {
	for range f.Count {
		err = errors.Join(err, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "sz", SKU: "mug"}, Delta: 1}.Decide(tx))
	}
	return err
}

func (l ledger) raise(reference warehouse.ID) {
	run(l, warehouse.NoteFaults{Seen: []warehouse.Sighting{{Fault: warehouse.Fault{Kind: warehouse.OrderMismatch, Reference: reference}}}})
}

func (l ledger) head() warehouse.Head {
	head, err := l.Head(l.t.Context())
	require.NoError(l.t, err)
	return head
}

// sink fails when it is offered the movement refuses.
type sink struct {
	sequences []int64
	incidents []warehouse.ID
	refuses   int64
}

var errRefused = errors.New("refused")

func (s *sink) Movements(_ context.Context, movements []warehouse.Movement) error {
	if movements[0].Sequence <= s.refuses && s.refuses <= movements[len(movements)-1].Sequence {
		return errRefused
	}
	for _, movement := range movements {
		s.sequences = append(s.sequences, movement.Sequence)
	}
	return nil
}

func (s *sink) Incidents(_ context.Context, incidents []warehouse.Incident) error {
	for _, incident := range incidents {
		s.incidents = append(s.incidents, incident.Reference)
	}
	return nil
}

func (l ledger) poll(floor int64) *sink {
	into := &sink{}
	require.NoError(l.t, feed.Relay{Store: l.Store, Name: "test", Sink: into}.Poll(l.t.Context(), floor))
	return into
}

func span(first, last int64) (sequences []int64) {
	for ; first <= last; first++ {
		sequences = append(sequences, first)
	}
	return sequences
}

func TestRelayResumesAtThePageThatFailed(t *testing.T) {
	l := open(t)
	run(l, finds{Count: 2*feed.PageSize + 7})
	l.raise("a")
	failing := &sink{refuses: feed.PageSize + 3}
	require.ErrorIs(t, feed.Relay{Store: l.Store, Name: "test", Sink: failing}.Poll(t.Context(), 0), errRefused)
	require.Equal(t, span(1, feed.PageSize), failing.sequences)
	require.Equal(t, &sink{sequences: span(feed.PageSize+1, 2*feed.PageSize+7), incidents: []warehouse.ID{"a"}}, l.poll(0))
	require.Equal(t, &sink{}, l.poll(0))
}

func TestRelaySkipsNothingThatWasPrunedFromTheLog(t *testing.T) {
	l := open(t)
	run(l, finds{Count: 2})
	l.poll(0)
	run(l, finds{Count: 2})
	l.raise("a")
	run(l, finds{Count: 1})
	require.NoError(t, l.Prune(t.Context(), l.head().Time))
	entries, err := l.Entries(t.Context(), 0, 10)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	require.Equal(t, &sink{sequences: span(3, 5), incidents: []warehouse.ID{"a"}}, l.poll(0))
}

func TestRelayStartsAfreshFromACursorOfAnotherHistory(t *testing.T) {
	l := open(t)
	run(l, finds{Count: 4})
	l.raise("a")
	for _, lost := range []warehouse.Head{
		{Position: 3, Sequence: 2, MovementHash: "other", Hash: "other"},
		{Position: 90, Sequence: 80, MovementHash: "ahead", Hash: "ahead"},
	} {
		require.NoError(t, l.SaveCursor(t.Context(), "test", lost))
		require.Equal(t, &sink{sequences: span(1, 4), incidents: []warehouse.ID{"a"}}, l.poll(0))
		require.Equal(t, &sink{}, l.poll(0))
	}
}

func TestRelayLeavesOutWhatIsBelowItsFloor(t *testing.T) {
	l := open(t)
	run(l, finds{Count: 3})
	l.raise("before")
	floor := l.head().Position
	run(l, finds{Count: 1})
	l.raise("after")
	require.Equal(t, &sink{sequences: span(4, 4), incidents: []warehouse.ID{"after"}}, l.poll(floor))
}

func TestDeliveriesAreStoredOnceAndStayBounded(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { checkDeliveries(t, open(t)) })
	for _, kind := range []testservers.Kind{testservers.Postgres, testservers.MariaDB} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			checkDeliveries(t, openAt(t, testservers.Database(t, kind)))
		})
	}
}

func checkDeliveries(t *testing.T, l ledger) {
	ctx := t.Context()
	subscription := run(l, warehouse.Subscribe{Subscription: warehouse.Subscription{ID: "s"}})
	events := make([]feed.Event, 1200)
	for i := range events {
		events[i] = feed.Event{Kind: warehouse.EventOutOfStock, Time: subscription.CreateTime + warehouse.Time(i+1), JSON: fmt.Append(nil, i)}
	}
	stored := func() []store.Delivery {
		rows, err := l.Deliveries(ctx, "s", false, store.Page{Size: 5000})
		require.NoError(t, err)
		return rows.Rows
	}
	require.NoError(t, feed.Enqueue(ctx, l.Store, events))
	newest := stored()
	require.NoError(t, l.MarkDelivered(ctx, newest[:100]))
	require.NoError(t, feed.Enqueue(ctx, l.Store, events))
	require.Len(t, stored(), 1200)
	require.Equal(t, store.DeliveryDelivered, stored()[0].State)

	oldest, later := newest[1199], newest[0].CreateTime+1
	oldest.Attempts, oldest.Failure, oldest.DueTime = 1, "no answer", 0
	require.NoError(t, l.MarkFailure(ctx, oldest))
	due, err := l.DueDeliveries(ctx, "s", later, 2)
	require.NoError(t, err)
	require.Equal(t, []store.Delivery{newest[1198], newest[1197]}, due)
	waiting, err := l.DueSubscriptions(ctx, []string{"s", "other"}, later)
	require.NoError(t, err)
	require.Equal(t, []string{"s"}, waiting)
	replayed, err := l.ReplayDeliveries(ctx, "s", "", later)
	require.NoError(t, err)
	require.Equal(t, 1, replayed)

	lost, err := l.TrimDeliveries(ctx, "s", 400)
	require.NoError(t, err)
	require.Equal(t, 700, lost)
	require.Equal(t, newest[100:500], stored())

	require.NoError(t, l.PruneDeliveries(ctx, newest[109].CreateTime))
	require.Equal(t, newest[100:110], stored())
	require.NoError(t, l.PruneDeliveries(ctx, warehouse.TimeOf(time.Now().Add(time.Hour))))
	require.Empty(t, stored())
}
