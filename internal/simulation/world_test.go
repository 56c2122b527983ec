package simulation

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

var errInjected = errors.New("an injected failure")

// world is one run. Every call to the store or the outside waits at a gate, and the world lets one through at a time
// and waits until all has come to rest again. So nothing depends on Go's scheduler, and the clock is synctest's.
type world struct {
	*rand.Rand
	t     *testing.T
	db    *store.Store
	model *model
	nodes []*node
	// fails says whether the next call is to fail.
	fails func(call string) bool

	requests []*request
	attempts []*attempt
	// published and told are what the feed's consumer and the shop have got.
	published []warehouse.Movement
	told      map[warehouse.ID][]warehouse.StepName
	// struck holds the calls that have failed, and the commands that applied while their reply was lost.
	struck map[string]bool
	trace  []string

	mutex   sync.Mutex
	waiting []*gate
	// locked says that a batch is open, and holds SQLite's one writer.
	locked bool
}

// gate is a call that waits for its turn.
type gate struct {
	actor
	call    string
	verdict chan error
}

// actor is something on a node that makes one call at a time.
type actor struct {
	*node
	role string
}

func (a actor) String() string { return a.name + " " + a.role }

// simulate runs a seed, lets all that it began come to an end, checks the result, and returns every step.
func simulate(t *testing.T, seed uint64, run func(*world)) (trace []string) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "simulated.db"))
		require.NoError(t, err)
		w := &world{
			Rand: rand.New(rand.NewPCG(seed, 0)), t: t, db: db, model: newModel(t), fails: never,
			told: map[warehouse.ID][]warehouse.StepName{}, struck: map[string]bool{},
		}
		defer func() {
			if trace = w.trace; t.Failed() {
				test, _, _ := strings.Cut(t.Name(), "/")
				t.Logf("the last steps:\n%s\nreplay: go test ./internal/simulation -run %s -seed %d -seeds 1 -steps %d",
					strings.Join(trace[max(0, len(trace)-40):], "\n"), test, seed, *steps)
			}
			for _, n := range w.nodes {
				w.kill(n)
			}
			require.NoError(t, db.Close())
		}()
		for i := range 4 {
			w.nodes = append(w.nodes, w.newNode(i))
		}
		run(w)
		w.finish()
	})
	return trace
}

func never(string) bool { return false }

func pick[V any](w *world, choices ...V) V { return choices[w.IntN(len(choices))] }

func (w *world) note(format string, arguments ...any) {
	w.trace = append(w.trace, fmt.Sprintf(format, arguments...))
}

// pass waits for a call's turn, and returns the failure that it is to meet, if any.
func (a actor) pass(call string) error {
	if a.life.Err() != nil {
		return errInjected
	}
	g := &gate{a, call, make(chan error)}
	a.mutex.Lock()
	a.waiting = append(a.waiting, g)
	a.mutex.Unlock()
	return <-g.verdict
}

// rest waits until everything is at a gate or idle, and checks the answers that have come.
func (w *world) rest() {
	synctest.Wait()
	w.attempts = slices.DeleteFunc(w.attempts, (*attempt).settled)
	if w.t.Failed() {
		w.t.FailNow()
	}
}

// step lets one call through or fails it, and says whether any was waiting.
func (w *world) step() bool {
	w.mutex.Lock()
	ready := slices.DeleteFunc(slices.Clone(w.waiting), func(g *gate) bool { return w.locked && (g.call == "Begin" || g.call == "SaveCursor") })
	w.mutex.Unlock()
	if len(ready) == 0 {
		// A job that is at no gate is pausing between its rounds.
		pausing := slices.ContainsFunc(w.nodes, func(n *node) bool { return n.busy["jobs"] })
		if pausing {
			time.Sleep(100 * time.Millisecond)
			w.rest()
		}
		return pausing
	}
	slices.SortFunc(ready, func(a, b *gate) int { return cmp.Compare(a.String(), b.String()) })
	g := pick(w, ready...)
	var failure error
	if w.fails(g.call) {
		w.struck[g.call], failure = true, errInjected
		if g.call == "Commit" {
			failure = errors.Join(failure, pick(w, nil, store.ErrConflict, store.ErrRejected, store.ErrFull, store.ErrUnknownOutcome))
		}
	}
	w.note("%s: %s %q", g.actor, g.call, fmt.Sprint(failure))
	w.open(g, failure)
	// The committer's pause before it tries again is of random length, so the clock moves past the longest.
	if errors.Is(failure, store.ErrConflict) {
		time.Sleep(200 * time.Millisecond)
	}
	time.Sleep(time.Millisecond)
	w.rest()
	return true
}

func (w *world) open(g *gate, failure error) {
	w.mutex.Lock()
	w.waiting = slices.DeleteFunc(w.waiting, func(other *gate) bool { return other == g })
	w.mutex.Unlock()
	g.verdict <- failure
}

func (w *world) drain() {
	for more := true; more; {
		more = w.step()
	}
}

// wait moves the clock, once no batch is left that could run out of time.
func (w *world) wait(d time.Duration) {
	w.drain()
	w.note("%v pass", d)
	time.Sleep(d)
}

// inTurn starts something again and again, and each time fails the first of its calls that has not failed yet.
// prepare runs before each start, and meets no failure.
func (w *world) inTurn(prepare, start func()) {
	failed := map[string]int{}
	for struck := true; struck; {
		prepare()
		made := map[string]int{}
		struck = false
		w.fails = func(call string) bool {
			// A commit that lost a race is tried again at once, and its reply must still get its turn.
			if made[call]++; struck && call != "the reply to Commit" || made[call] <= failed[call] || made[call] > maxTurnsOfACall {
				return false
			}
			failed[call], struck = made[call], true
			return true
		}
		start()
		w.drain()
		w.fails = never
	}
}

// maxTurnsOfACall ends the turns of a job whose work grows with each.
const maxTurnsOfACall = 6

func (w *world) kill(n *node) {
	n.stop()
	for _, g := range slices.Clone(w.waiting) {
		if g.node == n {
			w.open(g, errInjected)
		}
	}
	synctest.Wait()
}

// crash fails every call that a node still makes, and starts another with nothing in memory.
func (w *world) crash(i int) {
	w.note("%s crashes", w.nodes[i].name)
	w.kill(w.nodes[i])
	w.nodes[i] = w.newNode(i)
	w.rest()
}
