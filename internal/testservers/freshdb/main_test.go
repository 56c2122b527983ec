//go:build unix

package main

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

// With FRESHDB_TEST_MAIN set, the test binary stands in for the program.
func TestMain(m *testing.M) {
	if os.Getenv("FRESHDB_TEST_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

func TestTheCommandGetsServersAndSetsTheExitStatus(t *testing.T) {
	command := exec.Command(os.Args[0], "postgres", "-redis", "--",
		"sh", "-c", `sh -c "$FRESH_DB" && sh -c "$FRESH_DB" && echo "$ENTREPOT_REDIS" && exit 7`)
	command.Env = append(os.Environ(), "FRESHDB_TEST_MAIN=1")
	output, err := command.Output()
	exit, ok := errors.AsType[*exec.ExitError](err)
	require.True(t, ok, err)
	if strings.Contains(string(exit.Stderr), testservers.ErrNotInstalled.Error()) && os.Getenv("ENTREPOT_TEST_REQUIRE_SERVERS") != "1" {
		t.Skipf("%s", exit.Stderr)
	}
	require.Equal(t, 7, exit.ExitCode(), string(exit.Stderr))
	require.Regexp(t, `^(postgres://\S+/test_\S+\n){2}redis://127.0.0.1:\d+\n$`, string(output))
	addresses := strings.Fields(string(output))
	require.NotEqual(t, addresses[0], addresses[1])
}

func TestUsage(t *testing.T) {
	for _, arguments := range []string{"", "postgres", "postgres -redis --", "redis -- true"} {
		require.ErrorIs(t, run(t.Context(), strings.Fields(arguments)), errUsage, arguments)
	}
	require.ErrorContains(t, run(t.Context(), []string{"oracle", "--", "true"}), `unknown server "oracle"`)
}
