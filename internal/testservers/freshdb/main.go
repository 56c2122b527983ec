// Freshdb runs a command beside a database server of its own, for black-box checks.
//
//	freshdb postgres|mysql|mariadb [-redis] -- COMMAND...
//
// COMMAND finds in FRESH_DB a shell command that prints the URL of a new empty database and, with
// -redis, the URL of a Redis server in ENTREPOT_REDIS. Freshdb exits with COMMAND's status.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

var errUsage = errors.New("usage: freshdb postgres|mysql|mariadb [-redis] -- COMMAND [ARGUMENT]")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if exit, ok := err.(*exec.ExitError); ok && exit.Exited() { //nolint:errorlint // Only unwrapped is it COMMAND's own.
		os.Exit(exit.ExitCode())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "freshdb:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, arguments []string) error {
	if len(arguments) < 2 {
		return errUsage
	}
	if arguments[0] == "create" {
		address, err := testservers.CreateDatabase(ctx, arguments[1])
		if err == nil {
			_, err = fmt.Println(address)
		}
		return err
	}
	kind := testservers.Kind(arguments[0])
	flags := flag.NewFlagSet("freshdb", flag.ContinueOnError)
	withRedis := flags.Bool("redis", false, "also start Redis")
	if flags.Parse(arguments[1:]) != nil || flags.NArg() == 0 || kind == testservers.Redis {
		return errUsage
	}
	return runBeside(ctx, kind, *withRedis, flags.Args())
}

func runBeside(ctx context.Context, kind testservers.Kind, withRedis bool, words []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	database, err := testservers.Start(ctx, kind)
	if err != nil {
		return err
	}
	defer stopServer(database)

	command := exec.CommandContext(ctx, words[0], words[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	command.WaitDelay = 10 * time.Second
	command.Env = append(os.Environ(), "FRESH_DB="+shellQuote(self)+" create "+shellQuote(database.URL()))
	if withRedis {
		redis, err := testservers.Start(ctx, testservers.Redis)
		if err != nil {
			return err
		}
		defer stopServer(redis)
		command.Env = append(command.Env, "ENTREPOT_REDIS="+redis.URL())
	}
	return command.Run()
}

func stopServer(server *testservers.Server) {
	if err := server.Close(); err != nil {
		fmt.Fprintln(os.Stderr, "freshdb:", err)
	}
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
