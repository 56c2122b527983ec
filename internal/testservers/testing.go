package testservers

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

const requireVariable = "ENTREPOT_TEST_REQUIRE_SERVERS"

type sharedServer struct {
	once   sync.Once
	server *Server
	err    error
}

var shared = map[Kind]*sharedServer{Postgres: {}, MySQL: {}, MariaDB: {}, Redis: {}}

// New starts a server that ends with the test, for tests that kill, freeze or flush it.
// If its program is missing the test is skipped, or fails if ENTREPOT_TEST_REQUIRE_SERVERS is 1.
func New(tb testing.TB, kind Kind, arguments ...string) *Server {
	tb.Helper()
	server, err := Start(tb.Context(), kind, arguments...)
	requireStarted(tb, err)
	tb.Cleanup(func() {
		if err := server.Close(); err != nil {
			tb.Errorf("stop %s: %v", kind, err)
		}
	})
	return server
}

// Shared returns the test binary's one server of a kind, and starts it on first use. It skips or
// fails as [New] does. The package's TestMain must call [Main] or [StopShared].
func Shared(tb testing.TB, kind Kind) *Server {
	tb.Helper()
	entry, ok := shared[kind]
	if !ok {
		tb.Fatalf("unknown server %q", kind)
		return nil
	}
	entry.once.Do(func() { entry.server, entry.err = Start(context.Background(), kind) })
	requireStarted(tb, entry.err)
	return entry.server
}

// Database returns the URL of a new empty database on the [Shared] server.
func Database(tb testing.TB, kind Kind) string {
	tb.Helper()
	address, err := Shared(tb, kind).NewDatabase(tb.Context())
	if err != nil {
		tb.Fatal(err)
	}
	return address
}

// OnServers runs a test on an empty database of each kind of server, in parallel.
func OnServers(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	for _, kind := range []Kind{Postgres, MySQL, MariaDB} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, Database(t, kind))
		})
	}
}

// OnEveryDatabase is [OnServers] with a new SQLite file as well.
func OnEveryDatabase(t *testing.T, test func(t *testing.T, location string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, filepath.Join(t.TempDir(), "entrepot.db"))
	})
	OnServers(t, test)
}

// StopShared ends the shared servers and removes their data. Call it after the last test.
func StopShared() (err error) {
	for _, entry := range shared {
		if entry.server != nil {
			err = errors.Join(err, entry.server.Close())
		}
	}
	return err
}

// Main is a whole TestMain: it runs the tests, stops the shared servers and exits.
func Main(m *testing.M) {
	code := m.Run()
	if err := StopShared(); err != nil {
		fmt.Fprintln(os.Stderr, "stop the test servers:", err)
		code = 1
	}
	os.Exit(code)
}

func requireStarted(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrNotInstalled) && os.Getenv(requireVariable) != "1" {
		tb.Skip(err)
	} else if err != nil {
		tb.Fatal(err)
	}
}
