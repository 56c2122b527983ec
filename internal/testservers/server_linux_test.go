package testservers

import (
	"bufio"
	"context"
	"database/sql"
	"fmt"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { Main(m) }

func open(t *testing.T, address string) *sql.DB {
	t.Helper()
	pool, err := Open(address)
	require.NoError(t, err)
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

func query(t *testing.T, pool *sql.DB, statement string) (value string) {
	t.Helper()
	require.NoError(t, pool.QueryRowContext(t.Context(), statement).Scan(&value))
	return value
}

func TestSQLServers(t *testing.T) {
	for kind, durable := range map[Kind]string{
		Postgres: "current_setting('fsync') = 'on' AND current_setting('synchronous_commit') = 'on'",
		MySQL:    "@@innodb_flush_log_at_trx_commit = 1 AND version() NOT LIKE '%MariaDB%'",
		MariaDB:  "@@innodb_flush_log_at_trx_commit = 1 AND version() LIKE '%MariaDB%'",
	} {
		t.Run(string(kind), func(t *testing.T) {
			first, second := Database(t, kind), Database(t, kind)
			server, pool := Shared(t, kind), open(t, first)
			require.Equal(t, "yes", query(t, pool, "SELECT CASE WHEN "+durable+" THEN 'yes' ELSE 'no' END"))
			for _, address := range []string{first, second} {
				require.NoError(t, execute(t.Context(), address, "CREATE TABLE notes (note text)"))
			}
			require.NoError(t, execute(t.Context(), first, "INSERT INTO notes VALUES ('杯子')"))

			// The pool's open connection has, in PostgreSQL, a process of its own to be frozen.
			require.NoError(t, server.Freeze())
			ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
			defer cancel()
			_, err := pool.ExecContext(ctx, "SELECT 1")
			require.Error(t, err)
			require.Error(t, ctx.Err(), "the query failed instead of hanging")
			require.NoError(t, server.Thaw())
			require.Equal(t, "1", query(t, pool, "SELECT 1"))

			require.NoError(t, server.Kill())
			require.Error(t, execute(t.Context(), first, "SELECT 1"))
			require.NoError(t, server.Restart(t.Context()))
			require.Equal(t, "杯子", query(t, open(t, first), "SELECT note FROM notes"))
		})
	}
}

func TestRedisTakesArgumentsAndKeepsItsData(t *testing.T) {
	server := New(t, Redis, "--appendfsync", "always")
	options, err := redis.ParseURL(server.URL())
	require.NoError(t, err)
	client := redis.NewClient(options)
	defer func() { _ = client.Close() }()
	require.Equal(t, "always", client.ConfigGet(t.Context(), "appendfsync").Val()["appendfsync"])
	require.NoError(t, client.Set(t.Context(), "stock", "7", 0).Err())

	require.NoError(t, server.Restart(t.Context()))
	require.Equal(t, "7", client.Get(t.Context(), "stock").Val())

	require.NoError(t, server.Freeze())
	require.NoError(t, server.Close())
	require.NoDirExists(t, server.folder)
	require.ErrorIs(t, server.Thaw(), errExited)
}

func TestAFailedStartQuotesTheLog(t *testing.T) {
	Shared(t, Redis)
	_, err := Start(t.Context(), Redis, "--no-such-setting", "1")
	require.ErrorContains(t, err, "no-such-setting")
}

func TestMariaDBIsNotTakenForMySQL(t *testing.T) {
	program, err := findMariaDB()
	requireStarted(t, err)
	t.Setenv(mysqldVariable, program)
	_, err = Start(t.Context(), MySQL)
	require.ErrorContains(t, err, "this is MariaDB")
	require.NotErrorIs(t, err, ErrNotInstalled)
}

type verdict struct {
	testing.TB
	outcome string
}

func (v *verdict) Skip(...any)  { v.outcome = "skipped" }
func (v *verdict) Fatal(...any) { v.outcome = "failed" }

func TestAMissingProgramSkipsUnlessRequired(t *testing.T) {
	_, err := findProgram("entrepot-no-such-server")
	for setting, want := range map[string]string{"": "skipped", "1": "failed"} {
		t.Setenv(requireVariable, setting)
		test := &verdict{TB: t}
		requireStarted(test, err)
		require.Equal(t, want, test.outcome)
	}
}

func TestAServerDiesWithItsParent(t *testing.T) {
	const parentVariable = "TESTSERVERS_TEST_PARENT"
	if os.Getenv(parentVariable) != "" {
		server := New(t, Postgres)
		fmt.Println(server.process.system.Pid, server.folder)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	_, err := findPostgres()
	requireStarted(t, err)
	parent := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), parentVariable+"=1")
	_, err = parent.StdinPipe()
	require.NoError(t, err)
	output, err := parent.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, parent.Start())
	var id int
	var folder string
	_, err = fmt.Fscanln(bufio.NewReader(output), &id, &folder)
	require.NoError(t, err)

	require.NoError(t, parent.Process.Kill())
	require.Error(t, parent.Wait())
	require.NoError(t, awaitState(id, "Z"))
	require.NoError(t, os.RemoveAll(folder))
}

func TestAPromotedStandbyHasWhatWasCommitted(t *testing.T) {
	primary := New(t, Postgres, "-c", "synchronous_standby_names="+StandbyName)
	standby, err := primary.StartStandby(t.Context(), primary.Address())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, standby.Close()) })
	relay, err := NewRelay(primary.URL(), 0)
	require.NoError(t, err)
	t.Cleanup(relay.Close)
	require.NoError(t, execute(t.Context(), relay.URL, "CREATE TABLE notes AS SELECT 'kept' AS note"))

	relay.Disconnect()
	require.Error(t, execute(t.Context(), relay.URL, "SELECT 1"))
	require.NoError(t, primary.Close())
	require.NoError(t, standby.Promote(t.Context()))
	relay.Connect(standby.Address())
	require.Equal(t, "kept", query(t, open(t, relay.URL), "SELECT note FROM notes WHERE NOT pg_is_in_recovery()"))
}
