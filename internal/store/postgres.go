package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"sync/atomic"

	"entgo.io/ent/dialect"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

// postgres speaks to PostgreSQL. A batch takes three round trips: lock, load and commit.
type postgres struct{}

func (postgres) dialect() string { return dialect.Postgres }
func (postgres) clock() string   { return "(extract(epoch FROM clock_timestamp()) * 1000000)::bigint" }

func (postgres) connect(address *url.URL) (serverPools, error) {
	config, err := pgx.ParseConfig(address.String())
	if err != nil {
		// The outer error quotes the URL.
		return serverPools{}, fmt.Errorf("the database's URL has a bad setting: %w", cmp.Or(errors.Unwrap(err), errURL))
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.RuntimeParams["application_name"] = cmp.Or(config.RuntimeParams["application_name"], "entrepot")
	pool := func(settings string, options ...stdlib.OptionOpenDB) *sql.DB {
		return stdlib.OpenDB(*config, append(options, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
			_, err := conn.Exec(ctx, "SET jit = off; SET default_transaction_isolation = 'read committed';"+settings)
			return err
		}))...)
	}
	timeouts := fmt.Sprintf("SET lock_timeout = %d; SET idle_in_transaction_session_timeout = %d;", lockWait.Milliseconds(), silenceLimit.Milliseconds())
	// A search is planned for its values. A batch's statements are planned once, perhaps while a table is still
	// empty, and must go by key however large it has grown since.
	const (
		planEach = "SET plan_cache_mode = force_custom_plan;"
		planOnce = "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; SET enable_hashjoin = off; SET enable_mergejoin = off;"
	)
	writing := stdlib.OptionBeforeConnect(neverCancel)
	return serverPools{readers: pool(planEach), writers: pool(timeouts+planEach, writing), batches: pool(timeouts+planOnce, writing)}, nil
}

// neverCancel keeps pgx from dialling again to cancel the statement of a connection that broke or timed out.
// A commit that is cancelled while it waits for the standby shows at once, so a repeat would be acknowledged
// for a change that a failover can still lose.
func neverCancel(_ context.Context, config *pgx.ConnConfig) error {
	var connected atomic.Bool
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if connected.Load() {
			return nil, errors.ErrUnsupported
		}
		return dial(ctx, network, address)
	}
	config.AfterConnect = func(context.Context, *pgconn.PgConn) error {
		connected.Store(true)
		return nil
	}
	return nil
}

func (postgres) prepare(ctx context.Context, db *sql.DB) (migration, error) {
	var encoding string
	if err := db.QueryRowContext(ctx, "SHOW server_encoding").Scan(&encoding); err != nil {
		return migration{}, err
	}
	if encoding != "UTF8" {
		return migration{}, fmt.Errorf("the database's encoding is %s, which cannot hold every name: create it with ENCODING 'UTF8'", encoding)
	}
	return migration{db, goose.DialectPostgres, "postgres", func(ctx context.Context, conn *sql.Conn) error {
		const lock = 0x656e747265706f74 // "entrepot"
		_, err := conn.ExecContext(ctx, "SELECT pg_advisory_lock($1)", int64(lock))
		return err
	}}, nil
}

func (postgres) risks(ctx context.Context, db *sql.DB) (risks []string, err error) {
	var (
		fsync, commit, standbys string
		replicated              bool
	)
	if err := db.QueryRowContext(ctx, `SELECT
		current_setting('fsync'), current_setting('synchronous_commit'), current_setting('synchronous_standby_names'),
		EXISTS (SELECT FROM pg_stat_replication) OR EXISTS (SELECT FROM pg_replication_slots WHERE slot_type = 'physical')`,
	).Scan(&fsync, &commit, &standbys, &replicated); err != nil {
		return nil, err
	}
	if fsync == "off" {
		risks = append(risks, "fsync is off, so a power cut can corrupt the database: turn it on")
	}
	if commit == "off" {
		risks = append(risks, "synchronous_commit is off, so a crash loses the latest commits: turn it on")
	}
	if replicated && (standbys == "" || commit == "off" || commit == "local") {
		risks = append(risks, "replication is asynchronous, so a failover loses the latest commits: set synchronous_standby_names, and synchronous_commit = on")
	}
	return risks, nil
}

// evictSilent ends the session of a node that froze with the head locked and a pipeline half sent or half read.
// The server does not count that as idle, so no timeout of its own would.
const evictSilent = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
	WHERE datname = current_database() AND usename = current_user AND relation = 'head'::regclass AND mode = 'RowShareLock'
	AND wait_event_type = 'Client' AND state_change < clock_timestamp() - make_interval(secs => $1)`

func (p postgres) lock(ctx context.Context, conn *sql.Conn, queries []sqlQuery) error {
	err := p.ask(ctx, conn, append([]sqlQuery{{text: "BEGIN"}}, queries...))
	if postgresCode(err) == lockNotAvailable {
		_, ended := conn.ExecContext(ctx, "ROLLBACK")
		_, evicted := conn.ExecContext(ctx, evictSilent, silenceLimit.Seconds())
		return errors.Join(err, ended, evicted)
	}
	return err
}

func (postgres) ask(ctx context.Context, conn *sql.Conn, queries []sqlQuery) error {
	var pipeline pgx.Batch
	for _, q := range queries {
		if queued := pipeline.Queue(q.text, q.arguments...); q.read != nil {
			queued.Query(func(rows pgx.Rows) error {
				// pgx hands over a failed query's rows too, and panics if they are asked for their columns.
				if err := rows.Err(); err != nil {
					return err
				}
				return q.read(postgresRows{rows})
			})
		}
	}
	return conn.Raw(func(raw any) error { return raw.(*stdlib.Conn).Conn().SendBatch(ctx, &pipeline).Close() })
}

func (postgres) among(keys []string) (string, []any) { return "id = ANY($1)", []any{keys} }

// postgresRows lets ent scan the rows of a pipeline.
type postgresRows struct{ pgx.Rows }

func (r postgresRows) NextResultSet() bool                     { return false }
func (r postgresRows) ColumnTypes() ([]*sql.ColumnType, error) { return nil, errors.ErrUnsupported }

func (r postgresRows) Close() error {
	r.Rows.Close()
	return r.Err()
}

func (r postgresRows) Columns() ([]string, error) {
	var columns []string
	for _, description := range r.FieldDescriptions() {
		columns = append(columns, description.Name)
	}
	return columns, r.Err()
}

// PostgreSQL's error codes, and the classes that their first two characters name.
const (
	divisionByZero      = "22012"
	idleInTransaction   = "25P03"
	lockNotAvailable    = "55P03"
	diskFull            = "53100"
	dataException       = "22"
	constraintViolation = "23"
	transactionRollback = "40"
	limitExceeded       = "54"
)

func postgresCode(err error) string {
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cause.Code
	}
	return ""
}

func (postgres) classify(err error) error {
	code := postgresCode(err)
	in := func(class string) bool { return strings.HasPrefix(code, class) }
	switch {
	case code == divisionByZero:
		return fmt.Errorf("%w: a row is not as it was read", ErrConflict)
	case code == lockNotAvailable, code == idleInTransaction, in(transactionRollback):
		return fmt.Errorf("%w: %w", ErrConflict, err)
	case in(dataException), in(constraintViolation), in(limitExceeded):
		return fmt.Errorf("%w: %w", ErrRejected, err)
	case code == diskFull:
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}
