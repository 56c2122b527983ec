// Command bench measures Entrepot beside its baselines, in one run on one machine.
//
// Every server runs as a process of its own, on loopback. Contenders take turns, each turn on a fresh database, and
// the figure of each is its median turn.
package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"time"

	"github.com/alecthomas/kong"

	"github.com/entrepot-inventory/entrepot/internal/heap"
)

// scenarios holds the comparisons by name. Each file adds its own.
var scenarios = map[string]func(context.Context, *bench) error{}

// bench is the settings of a run.
type bench struct {
	Only     string        `arg:"" optional:"" help:"Run only the scenarios whose name matches this regular expression."`
	List     bool          `help:"List the scenarios."`
	Duration time.Duration `default:"5s" help:"How long each turn is measured, after a warm-up of a third of that."`
	Turns    int           `default:"3" help:"How many turns each contender gets."`
	Callers  int           `default:"256" help:"How many callers there are at once."`
	Scale    float64       `default:"1" help:"Multiplies the sizes of files and histories. Figures are only comparable at 1."`
	Dir      string        `type:"existingdir" help:"Where databases are kept. It should be on a real disk; by default it is the temporary folder."`
	Orders   string        `type:"existingfile" help:"A CSV of real orders to replay, with columns InvoiceNo, StockCode and Quantity. It may be gzipped."`
	Profile  string        `placeholder:"PREFIX" help:"Write a CPU profile of each server to PREFIX.NAME.prof."`
}

// scaled returns a size at the run's scale.
func (b *bench) scaled(size int) int { return max(1, int(float64(size)*b.Scale)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) (failure error) {
	// The baselines and the callers get the tuning that Entrepot gives itself.
	heap.Pace()
	if role := os.Getenv(roleVariable); role != "" {
		return play(ctx, role)
	}
	b := &bench{}
	kong.Parse(b, kong.Name("bench"), kong.Description("Measures Entrepot beside its baselines."))
	only, err := regexp.Compile(b.Only)
	if err != nil {
		return err
	}
	if b.Turns < 1 || b.Callers < 1 || b.Duration <= 0 || b.Scale <= 0 {
		return errors.New("--turns, --callers, --duration and --scale must be above zero")
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(scenarios)), func(name string) bool { return !only.MatchString(name) })
	if len(names) == 0 {
		return fmt.Errorf("no scenario matches %q: see --list", b.Only)
	}
	if b.List {
		for _, name := range names {
			fmt.Println(name)
		}
		return nil
	}
	if b.Dir, err = os.MkdirTemp(b.Dir, "entrepot-bench-"); err != nil {
		return err
	}
	defer func() { failure = errors.Join(failure, os.RemoveAll(b.Dir)) }()

	fmt.Printf("%s %s/%s, %d cores; median of %d turns of %v\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.Turns, b.Duration)
	for _, name := range names {
		fmt.Printf("\n== %s\n", name)
		if err := scenarios[name](ctx, b); err != nil {
			failure = errors.Join(failure, fmt.Errorf("%s: %w", name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	return failure
}
