// Command faults runs real Entrepot nodes under load while it breaks them and what they stand on, records every
// call, and checks that nothing acknowledged was lost, applied twice or oversold. docs/faults.md has the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/alecthomas/kong"
)

type options struct {
	Databases []string `arg:"" optional:"" enum:"postgres,sqlite,mysql,mariadb" help:"The databases to run on: postgres with three nodes, or sqlite, mysql or mariadb with one. By default, the first three."`
	Faults    int      `default:"210" help:"How many faults strike on each database."`
	Seed      uint64   `default:"1" help:"Decides the faults and the callers' choices."`
	Rate      int      `default:"200" help:"The most calls a second."`
	Plant     string   `default:"none" enum:"none,oversell,twice,async" help:"Plant a bug (oversell, twice or async), and succeed only if the checks catch it."`
	Program   string   `type:"existingfile" help:"The entrepot to run. By default it is built from this source."`
	Keep      bool     `help:"Keep the history and the nodes' logs even if all is well."`
}

// AfterApply is kong's hook. A default in the tag would be taken as one argument.
func (o *options) AfterApply() error {
	if len(o.Databases) == 0 {
		o.Databases = []string{"postgres", "sqlite", "mysql"}
	}
	return nil
}

func main() {
	var o options
	kong.Parse(&o, kong.Name("faults"), kong.Description("Checks Entrepot's guarantees on real processes, under faults."))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := o.runAll(ctx)
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "faults:", err)
		os.Exit(1)
	}
}

func (o *options) runAll(ctx context.Context) (failure error) {
	if o.Faults < 1 || o.Rate < 1 {
		return errors.New("--faults and --rate must be above zero")
	}
	if _, compiled := bugs[o.Plant]; compiled && o.Program != "" {
		return fmt.Errorf("--plant %s builds its own entrepot: leave --program out", o.Plant)
	}
	folder, err := os.MkdirTemp("", "entrepot-faults-")
	if err != nil {
		return err
	}
	defer func() {
		if failure != nil || o.Keep {
			fmt.Println("\nThe history and the nodes' logs are in", folder)
		} else {
			failure = os.RemoveAll(folder)
		}
	}()
	if o.Program == "" {
		if o.Program, err = build(ctx, folder, o.Plant); err != nil {
			return err
		}
	}
	for _, database := range o.Databases {
		fmt.Printf("\n== %s, seed %d, planted bug: %s\n", database, o.Seed, o.Plant)
		if err := o.prove(ctx, database, filepath.Join(folder, database)); err != nil {
			failure = errors.Join(failure, fmt.Errorf("%s: %w", database, err))
		}
	}
	return failure
}

func (o *options) prove(ctx context.Context, database, folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	h, err := o.run(ctx, database, folder)
	if err := errors.Join(err, h.save(filepath.Join(folder, "history.json"))); err != nil {
		return err
	}
	printTallies(h)
	switch passed := printVerdicts(h); {
	case o.Plant == "none" && !passed:
		return errors.New("a guarantee was broken")
	case o.Plant != "none" && passed:
		return errors.New("the planted bug was not caught")
	}
	return nil
}
