package follower

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// memoryLog is a ledger's log. Its call number failAt fails, counting from 1.
type memoryLog struct {
	head          warehouse.Head
	entries       []warehouse.Entry
	calls, failAt int
}

var errBroken = errors.New("broken")

func (l *memoryLog) fault() error {
	if l.calls++; l.calls == l.failAt {
		return errBroken
	}
	return nil
}

// grow adds entries. Those of different times have different hashes.
func (l *memoryLog) grow(count int, now warehouse.Time) *memoryLog {
	for range count {
		entry := warehouse.Begin(nil, l.head, now).Finish().Entry
		l.head, l.entries = entry.Head, append(l.entries, entry)
	}
	return l
}

func newLog(count int) *memoryLog { return new(memoryLog).grow(count, 1) }

func (l *memoryLog) Head(context.Context) (warehouse.Head, error) { return l.head, l.fault() }

func (l *memoryLog) Entries(_ context.Context, after int64, limit int) (entries []warehouse.Entry, _ error) {
	for _, entry := range l.entries {
		if entry.Position > after && len(entries) < limit {
			entries = append(entries, entry)
		}
	}
	return entries, l.fault()
}

// recorder notes what it is given. It fails when its log says so.
type recorder struct {
	log      *memoryLog
	seen     []warehouse.Entry
	largest  int
	rebuilds [][2]warehouse.Head
}

func (r *recorder) Apply(_ context.Context, previous warehouse.Head, entries []warehouse.Entry) error {
	if !entries[0].Follows(previous) {
		return errors.New("the entries do not follow previous")
	}
	err := r.log.fault()
	if err == nil {
		r.seen, r.largest = append(r.seen, entries...), max(r.largest, len(entries))
	}
	return err
}

func (r *recorder) Rebuild(_ context.Context, lost, head warehouse.Head) error {
	err := r.log.fault()
	if err == nil {
		r.rebuilds = append(r.rebuilds, [2]warehouse.Head{lost, head})
	}
	return err
}

func TestEachEntryArrivesOnceAndInOrderWhicheverCallFails(t *testing.T) {
	const calls = 7 // The head, and three slices that are each read and applied.
	for failAt := 1; failAt <= calls; failAt++ {
		log := newLog(2*entriesAtOnce + 1)
		handler := &recorder{log: log}
		follower := Follower{Ledger: log, Handler: Handlers{handler}}
		log.failAt = failAt
		require.ErrorIs(t, follower.Poll(t.Context()), errBroken)
		require.NoError(t, follower.Poll(t.Context()))
		require.Equal(t, log.entries, handler.seen)
		require.Equal(t, entriesAtOnce, handler.largest)
		require.Empty(t, handler.rebuilds)
	}
}

func TestALogThatDoesNotLeadOnIsNoticed(t *testing.T) {
	pruned, tampered := newLog(9), newLog(9)
	pruned.entries = pruned.entries[7:]
	tampered.entries[6].Sequence++
	for name, log := range map[string]*memoryLog{
		"an older backup":                    newLog(3),
		"restored, and as long again":        newLog(3).grow(2, 2),
		"restored, and longer than it was":   newLog(3).grow(6, 2),
		"pruned past the cursor":             pruned,
		"an entry that is not as it was put": tampered,
	} {
		t.Run(name, func(t *testing.T) {
			lost, handler := newLog(5).head, &recorder{log: log}
			follower := Follower{Ledger: log, Handler: Handlers{handler}, Cursor: lost}
			log.failAt = 3
			require.ErrorIs(t, follower.Poll(t.Context()), errBroken)
			require.Equal(t, lost, follower.Cursor, "a rebuild that failed must be asked for again")
			require.NoError(t, follower.Poll(t.Context()))
			rebuiltAt := log.head
			log.grow(1, 3)
			require.NoError(t, follower.Poll(t.Context()))
			require.Equal(t, [][2]warehouse.Head{{lost, rebuiltAt}}, handler.rebuilds)
			require.Equal(t, log.entries[len(log.entries)-1:], handler.seen)
		})
	}
}

func TestABatchOfOursThatIsLostBetweenTwoPollsIsNoticed(t *testing.T) {
	ours := newLog(5)
	for name, c := range map[string]struct {
		log      *memoryLog
		rebuilds int
	}{
		"kept":                  {newLog(7), 0},
		"lost":                  {newLog(4), 1},
		"lost, and overwritten": {newLog(4).grow(3, 2), 1},
	} {
		t.Run(name, func(t *testing.T) {
			handler := &recorder{log: c.log}
			follower := Follower{Ledger: c.log, Handler: handler, Cursor: ours.entries[2].Head}
			follower.Committed(ours.entries[2].Head, ours.entries[3])
			follower.Committed(ours.entries[3].Head, ours.entries[4])
			if len(c.log.entries) == 7 {
				follower.Committed(c.log.entries[5].Head, c.log.entries[6])
			}
			c.log.failAt = 1
			require.ErrorIs(t, follower.Poll(t.Context()), errBroken)
			require.NoError(t, follower.Poll(t.Context()))
			require.NoError(t, follower.Poll(t.Context()))
			require.Len(t, handler.rebuilds, c.rebuilds)
			for _, rebuild := range handler.rebuilds {
				require.Equal(t, [2]warehouse.Head{ours.head, c.log.head}, rebuild)
			}
		})
	}
}

func TestOurOwnEntriesAreNotReadBack(t *testing.T) {
	for name, c := range map[string]struct {
		ours  []int
		reads int
	}{
		"all are ours":              {[]int{1, 2, 3}, 0},
		"another node wrote first":  {[]int{2, 3}, 1},
		"another node came between": {[]int{1, 3}, 1},
		"another node wrote last":   {[]int{1, 2}, 1},
	} {
		log := newLog(4)
		handler := &recorder{log: new(memoryLog)}
		follower := Follower{Ledger: log, Handler: handler, Cursor: log.entries[0].Head}
		for _, i := range c.ours {
			follower.Committed(log.entries[i-1].Head, log.entries[i])
		}
		require.NoError(t, follower.Poll(t.Context()), name)
		require.Equal(t, log.entries[1:], handler.seen, name)
		require.Empty(t, handler.rebuilds, name)
		require.Equal(t, 1+c.reads, log.calls, name)
	}
}

func TestASlowSubscriberIsDroppedAndDelaysNobody(t *testing.T) {
	log, hub := newLog(maxWaitingNews+1), NewHub(warehouse.Head{})
	slow, err := hub.Subscribe()
	require.NoError(t, err)
	quick, err := hub.Subscribe()
	require.NoError(t, err)
	for _, entry := range log.entries {
		require.NoError(t, hub.Apply(t.Context(), warehouse.Head{}, []warehouse.Entry{entry}))
		require.Equal(t, entry.Head, (<-quick.News).Head)
	}
	<-slow.Dropped
	require.NoError(t, hub.Rebuild(t.Context(), log.head, warehouse.Head{Position: 2}))
	require.Equal(t, News{Head: warehouse.Head{Position: 2}, Rebuilt: true}, <-quick.News)
	require.Len(t, slow.News, maxWaitingNews)
}

func TestSubscribersAreLimited(t *testing.T) {
	hub := NewHub(warehouse.Head{})
	var last *Subscription
	for range MaxSubscribers {
		subscription, err := hub.Subscribe()
		require.NoError(t, err)
		last = subscription
	}
	_, err := hub.Subscribe()
	require.ErrorContains(t, err, "its limit")
	hub.Unsubscribe(last)
	_, err = hub.Subscribe()
	require.NoError(t, err)
}

func TestNewsNamesEachRowOnce(t *testing.T) {
	a, b := warehouse.Channel{ID: "a"}.Address(), warehouse.Channel{ID: "b"}.Address()
	news := NewsOf([]warehouse.Entry{
		{Head: warehouse.Head{Position: 1}, Changes: map[string][]string{a.Table.Name: {a.Key}}},
		{Head: warehouse.Head{Position: 2}, Changes: map[string][]string{a.Table.Name: {b.Key, a.Key}}},
	})
	require.Equal(t, News{Head: warehouse.Head{Position: 2}, Changed: []warehouse.Address{a, b}}, news)
}
