package simulation

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/compensation"
	"github.com/entrepot-inventory/entrepot/internal/expiry"
	"github.com/entrepot-inventory/entrepot/internal/feed"
	"github.com/entrepot-inventory/entrepot/internal/follower"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

var policy = warehouse.Policy{Grace: 10 * time.Second, HasShop: true, RefundLimit: "50", RefundsPerHour: 1000}

// node either serves clients or runs the leader's jobs, so that the model knows every command of a server's batch.
// There are two of each, and no lease keeps the leaders from overlapping.
type node struct {
	*world
	name      string
	life      context.Context
	stop      context.CancelFunc
	committer *committer.Committer
	tasks     []*task
	// busy holds the roles that are at a task.
	busy map[string]bool
	// drafts holds the clients' commands that have run in the latest draft on top of each head.
	drafts map[warehouse.Hash]draft

	// These are a server's. written holds the position at which it last changed each row.
	cache    *cache.Cache
	follower follower.Follower
	written  map[warehouse.Address]int64
}

type draft struct {
	tx       *warehouse.Tx
	attempts []*attempt
}

func (w *world) servers() []*node { return w.nodes[:2] }

func (w *world) newNode(i int) *node {
	n := &node{world: w, name: fmt.Sprint("node ", i), busy: map[string]bool{}, drafts: map[warehouse.Hash]draft{}}
	n.life, n.stop = context.WithCancel(w.t.Context())
	n.committer = committer.New(actor{n, "committer"}, slog.New(slog.DiscardHandler))
	// A conflict with the stored rows is retried, which would hide that the committer's memory was wrong.
	n.committer.OnFailure(func(err error) { assert.ErrorIs(w.t, err, errInjected) })
	if i < 2 {
		n.serve()
	} else {
		n.lead()
	}
	go n.committer.Run(n.life)
	return n
}

// task is a job that the world starts now and then.
type task struct {
	actor
	// prepare draws what the job needs from the seed, which only the world's own goroutine may do.
	prepare func(actor) func(context.Context) error
	job     string
}

func (n *node) addTask(role, name string, prepare func(actor) func(context.Context) error) {
	n.tasks = append(n.tasks, &task{actor: actor{n, role}, job: name, prepare: prepare})
}

func (t *task) start() {
	if t.busy[t.role] {
		return
	}
	t.note("%s starts to %s", t.actor, t.job)
	run := t.prepare(t.actor)
	t.busy[t.role] = true
	go func() {
		if err := run(t.life); err != nil && t.life.Err() == nil && warehouse.ReasonOf(err) != warehouse.Unavailable {
			assert.ErrorIs(t.t, err, errInjected)
		}
		t.mutex.Lock()
		defer t.mutex.Unlock()
		t.busy[t.role] = false
	}()
	t.rest()
}

func (t *task) run() {
	t.start()
	t.drain()
}

func (n *node) task(job string) *task {
	return n.tasks[slices.IndexFunc(n.tasks, func(t *task) bool { return t.job == job })]
}

func (n *node) serve() {
	// The cache is too small for the shop, so that rows are also pushed out of it.
	n.cache, n.written = cache.New(10, n.model.Head), map[warehouse.Address]int64{}
	n.follower = follower.Follower{Ledger: actor{n, "follower"}, Handler: follower.Handlers{n.cache, &witness{n.world, n.model.Head}}, Cursor: n.model.Head}
	n.committer.OnCommit(func(commit committer.Commit) {
		n.cache.Committed(commit.Previous, commit.Effects)
		n.follower.Committed(commit.Previous, commit.Entry)
		for _, write := range commit.Writes {
			n.written[write.Address] = commit.Entry.Position
		}
	})
	n.addTask("follower", "follow", func(actor) func(context.Context) error { return n.follower.Poll })
	for _, role := range []string{"first reader", "second reader"} {
		n.addTask(role, "read", func(a actor) func(context.Context) error {
			first, second := n.place(), n.place()
			return func(ctx context.Context) error {
				return errors.Join(read(ctx, a, warehouse.Level{Place: first}), read(ctx, a, warehouse.Warehouse{ID: first.Warehouse}),
					read(ctx, a, warehouse.Level{Place: second}), read(ctx, a, warehouse.SKU{Code: second.SKU}))
			}
		})
	}
}

// read checks that a node shows a row no older than its own last change of it, or than what it has followed.
func read[R warehouse.Row](ctx context.Context, a actor, blank R) error {
	since := max(a.follower.Cursor.Position, a.written[blank.Address()])
	found, err := cache.Ask(ctx, a.cache, a, warehouse.Caller{}, warehouse.Lookup[R]{Blank: blank})
	if err == nil {
		assert.Contains(a.t, a.model.versions(blank.Address(), since), show(found), "%s read an outdated row", a)
	}
	return err
}

// witness checks that a follower is given each entry of the log once, in order.
type witness struct {
	*world
	last warehouse.Head
}

func (w *witness) Apply(_ context.Context, previous warehouse.Head, entries []warehouse.Entry) error {
	assert.Equal(w.t, w.last, previous)
	assert.Equal(w.t, show(w.model.log[previous.Position:][:len(entries)]), show(entries))
	w.last = entries[len(entries)-1].Head
	return nil
}

func (w *witness) Rebuild(context.Context, warehouse.Head, warehouse.Head) error {
	return errors.New("a follower lost its place in a log that is whole")
}

func (n *node) lead() {
	// One job at a time submits to a leader's committer, or the order of its queue would be left to chance.
	a := actor{n, "jobs"}
	planner := &compensation.Planner{Store: a, Committer: n.committer, Policy: policy}
	runner := &compensation.Runner{Store: a, Committer: n.committer, Policy: policy, Send: a.tellShop}
	n.addTask(a.role, "plan", func(actor) func(context.Context) error { return planner.Plan })
	n.addTask(a.role, "compensate", func(actor) func(context.Context) error { return runner.Run })
	n.addTask(a.role, "expire", func(actor) func(context.Context) error {
		return func(ctx context.Context) error { return expiry.Sweep(ctx, n.db, n.committer) }
	})
	n.addTask("relay", "publish", func(a actor) func(context.Context) error {
		return func(ctx context.Context) error {
			return feed.Relay{Store: a, Name: "feed", Sink: consumer{a}}.Poll(ctx, 0)
		}
	})
}

func (a actor) tellShop(_ context.Context, errand warehouse.Errand) (int, error) {
	a.role = "errand " + string(errand.Reservation)
	return http.StatusOK, a.write("Send", func() error {
		a.told[errand.Reservation] = append(a.told[errand.Reservation], errand.Step)
		return nil
	})
}

// consumer takes the feed, which may repeat itself but never skip.
type consumer struct{ actor }

func (c consumer) Movements(_ context.Context, movements []warehouse.Movement) error {
	return c.write("Publish", func() error {
		for _, m := range movements {
			if m.Sequence > int64(len(c.published)) {
				c.published = append(c.published, m)
				assert.EqualValues(c.t, len(c.published), m.Sequence, "the feed has a gap")
			}
		}
		return nil
	})
}

func (c consumer) Incidents(context.Context, []warehouse.Incident) error { return nil }
