// Command entrepot runs the inventory service, and is its command line.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Serve         serveCommand         `cmd:"" help:"Run the service."`
	ResetAdminKey resetAdminKeyCommand `cmd:"" help:"Replace a lost admin key. It needs the database, not a key."`
	Version       versionCommand       `cmd:"" help:"Print this program's version." example:"version"`
	Completion    completionCommand    `cmd:"" help:"Print the script that makes a shell complete commands and flags." example:"completion bash >> ~/.bashrc; completion zsh >> ~/.zshrc; completion fish > ~/.config/fish/completions/entrepot.fish"`

	DailyCommands    dailyCommands    `embed:""`
	FileCommands     fileCommands     `embed:"" group:"Files and scanners"`
	ScanCommands     scanCommands     `embed:"" group:"Files and scanners"`
	BookCommands     bookCommands     `embed:"" group:"Files and scanners"`
	DatabaseCommands databaseCommands `embed:""`
}

// terminal is where a command reads and writes.
type terminal struct {
	in       io.Reader
	out, err io.Writer
}

// tell writes to standard error.
func (t terminal) tell(format string, values ...any) {
	for line := range strings.SplitSeq(fmt.Sprintf(format, values...), "\n") {
		_, _ = fmt.Fprintln(t.err, "entrepot:", printable(line))
	}
}

// errReported makes the exit status 1 after a command has said itself what is wrong.
var errReported = errors.New("reported")

func main() {
	completeLine()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], terminal{os.Stdin, os.Stdout, os.Stderr}))
}

// run returns the exit status: 1 if the command failed, and 2 if it could not be understood.
func run(ctx context.Context, arguments []string, t terminal) int {
	// The parser would replace such bytes without a word, and a name typed in GBK would be stored garbled.
	if i := slices.IndexFunc(arguments, func(a string) bool { return !utf8.ValidString(a) }); i >= 0 {
		t.tell("argument %d is not UTF-8: set the terminal's encoding to that", i+1)
		return 2
	}
	switch {
	case len(arguments) == 0:
		arguments = []string{"--help"}
	case arguments[0] == "help":
		arguments = slices.Concat(arguments[1:], []string{"--help"})
	case arguments[0] == "--version":
		arguments = slices.Concat([]string{"version"}, arguments[1:])
	}
	command, err := newParser(kong.Writers(t.out, t.err), kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(t)).Parse(arguments)
	if misread, is := errors.AsType[*kong.ParseError](err); is {
		t.tell("%v (see `%s --help`)", err, commandName(misread.Context.Selected()))
		return 2
	}
	if err == nil {
		err = command.Run()
	}
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		t.tell("%v", err)
	}
	return 1
}
