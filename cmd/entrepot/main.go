// Command entrepot runs the inventory service, and is its command line.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Serve         serveCommand         `cmd:"" help:"Run the service."`
	ResetAdminKey resetAdminKeyCommand `cmd:"" help:"Replace a lost admin key. It needs the database, not a key."`

	DailyCommands    dailyCommands    `embed:""`
	FileCommands     fileCommands     `embed:""`
	ScanCommands     scanCommands     `embed:""`
	BookCommands     bookCommands     `embed:""`
	DatabaseCommands databaseCommands `embed:""`
}

// terminal is where a command reads and writes.
type terminal struct {
	in       io.Reader
	out, err io.Writer
}

// errReported makes the exit status 1 after a command has said itself what is wrong.
var errReported = errors.New("reported")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], terminal{os.Stdin, os.Stdout, os.Stderr}))
}

// run returns the exit status: 1 if the command failed, and 2 if it could not be understood.
func run(ctx context.Context, arguments []string, t terminal) int {
	parser := kong.Must(&commandLine{},
		kong.Name("entrepot"), kong.Description("Multi-warehouse inventory that never oversells."),
		kong.DefaultEnvars("ENTREPOT"), kong.Writers(t.out, t.err),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(t),
	)
	if len(arguments) == 0 {
		arguments = []string{"--help"}
	}
	command, err := parser.Parse(arguments)
	status := 2
	if err == nil {
		err, status = command.Run(), 1
	}
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		_, _ = fmt.Fprintf(t.err, "entrepot: %v\n", err)
	}
	return status
}
