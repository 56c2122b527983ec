package simulation

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the first seed")
	seeds     = flag.Uint64("seeds", 1, "how many seeds to run")
	steps     = flag.Int("steps", 3000, "how many steps each seed takes at random")
)

func forEachSeed(t *testing.T, run func(*world)) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { t.Parallel(); simulate(t, seed, run) })
	}
}

// Every kind of command, and every job, meets a failure of its first call to the store, then of its second, and so on.
func TestEachCallFailsInTurn(t *testing.T) {
	t.Parallel()
	commands := declaredCommands(t)
	forEachSeed(t, func(w *world) {
		sendInTurn := func(r *request, prepare func()) { w.inTurn(prepare, func() { w.send(w.nodes[0], r) }) }
		for _, r := range w.opening() {
			sendInTurn(r, func() {})
		}
		// Only a committer that another node has overtaken reads the log.
		sendInTurn(w.oversell(), func() { w.do(w.nodes[0], w.oversell()); w.do(w.nodes[1], w.oversell()) })
		leader := w.nodes[2]
		giveWork := func() {
			w.do(w.nodes[1], w.oversell())
			leader.task("plan").run()
			w.wait(20 * time.Second)
			w.do(w.nodes[1], w.oversell())
		}
		for _, task := range slices.Concat(w.nodes[0].tasks, leader.tasks) {
			if task.role == "jobs" {
				w.inTurn(giveWork, task.start)
			} else {
				w.inTurn(func() { w.do(w.nodes[1], w.oversell()) }, task.start)
			}
		}
		require.Empty(w.t, w.spared(storeCalls(), ""), "these calls have met no failure")

		for round := 0; len(w.spared(commands, "the reply to ")) > 0; round++ {
			require.Less(w.t, round, 30, "these have not applied with their reply lost; a new command belongs in kinds: %v", w.spared(commands, "the reply to "))
			giveWork()
			for _, kind := range w.kinds() {
				// Once a kind has had its turn, it only prepares the ground for the others.
				if r := w.draw(kind); !w.struck["the reply to "+r.kind] {
					sendInTurn(r, func() {})
				} else if w.flip() {
					w.do(w.nodes[1], r)
				}
			}
		}
	})
}

// spared returns those of some calls that have not failed.
func (w *world) spared(calls []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(calls), func(call string) bool { return w.struck[prefix+call] })
}

// Calls overlap, are repeated on other nodes and fail at random, while nodes crash.
func TestAnyOrderOfCallsAndFailures(t *testing.T) {
	t.Parallel()
	forEachSeed(t, func(w *world) { w.wander(*steps) })
}

func TestASeedReplaysExactly(t *testing.T) {
	t.Parallel()
	run := func(w *world) { w.wander(600) }
	require.Equal(t, simulate(t, *firstSeed, run), simulate(t, *firstSeed, run))
}

// wander takes steps at random.
func (w *world) wander(steps int) {
	for _, r := range w.opening() {
		w.do(w.nodes[0], r)
	}
	// Some seeds get far with few failures, and others hardly get a batch through.
	odds := pick(w, 8, 20, 60)
	w.fails = func(string) bool { return w.IntN(odds) == 0 }
	kinds := w.kinds()
	for range steps {
		switch dice := w.IntN(1000); {
		case dice < 3:
			w.crash(w.IntN(len(w.nodes)))
		case dice < 10:
			w.wait(pick(w, time.Second, 20*time.Second, 2*time.Minute))
		case dice < 15:
			w.send(pick(w, w.servers()...), w.oversell())
		case dice < 90:
			pick(w, pick(w, w.nodes...).tasks...).start()
		case dice < 140:
			// Perhaps it was answered already, or is still on its way.
			w.send(pick(w, w.servers()...), pick(w, w.requests[max(0, len(w.requests)-10):]...))
		case dice < 300 || !w.step():
			w.send(pick(w, w.servers()...), w.draw(pick(w, kinds...)))
		}
	}
}

// declaredCommands reads the names of the commands from the rules' source, so that none can be forgotten here.
func declaredCommands(t *testing.T) []string {
	paths, err := filepath.Glob("../../warehouse/*.go")
	require.NoError(t, err)
	names := map[string]bool{}
	for _, path := range slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for _, declaration := range file.Decls {
			if method, ok := declaration.(*ast.FuncDecl); ok && method.Recv != nil && method.Name.Name == "Decide" {
				for node := range ast.Preorder(method.Recv.List[0].Type) {
					if name, ok := node.(*ast.Ident); ok {
						names[name.Name] = true
					}
				}
			}
		}
	}
	require.Contains(t, names, "Reserve")
	return slices.Sorted(maps.Keys(names))
}
