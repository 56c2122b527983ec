package store

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"entgo.io/ent/dialect"
	mysqldriver "github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
)

// mysql speaks to MySQL and MariaDB. A batch takes four round trips: lock, load, write and commit.
type mysql struct{}

func (mysql) dialect() string { return dialect.MySQL }
func (mysql) clock() string   { return "CAST(UNIX_TIMESTAMP(NOW(6)) * 1000000 AS SIGNED)" }

func mysqlConfig(address *url.URL) (*mysqldriver.Config, error) {
	config, options := mysqldriver.NewConfig(), address.Query()
	config.Net, config.Addr = "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "3306"))
	if socket := options.Get("socket"); socket != "" {
		config.Net, config.Addr = "unix", socket
	}
	config.User, config.DBName = address.User.Username(), strings.TrimPrefix(address.Path, "/")
	config.Passwd, _ = address.User.Password()
	config.TLSConfig = cmp.Or(options.Get("tls"), "preferred")
	options.Del("socket")
	options.Del("tls")
	if len(options) > 0 || config.DBName == "" {
		return nil, errors.New("a MySQL URL is mysql://USER:PASSWORD@HOST/NAME, and takes only the options tls (true, skip-verify, preferred or false) and socket")
	}
	config.Timeout, config.Logger = connectTimeout, &mysqldriver.NopLogger{}
	// As on the other databases, an update counts the rows that it matched.
	config.ClientFoundRows, config.InterpolateParams, config.RejectReadOnly = true, true, true
	config.MaxAllowedPacket = 0 // The server's own.
	// Without the strict mode, a value that is too long would be cut short.
	config.Params = map[string]string{"sql_mode": "'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'", "time_zone": "'+00:00'", "autocommit": "1"}
	return config, config.Apply(mysqldriver.Charset("utf8mb4", "utf8mb4_bin"))
}

func (mysql) connect(address *url.URL) (serverPools, error) {
	reading, err := mysqlConfig(address)
	if err != nil {
		return serverPools{}, err
	}
	writing, silence := reading.Clone(), fmt.Sprint(silenceLimit.Seconds())
	maps.Copy(writing.Params, map[string]string{
		"innodb_lock_wait_timeout": fmt.Sprint(lockWait.Seconds()),
		"wait_timeout":             silence, "net_read_timeout": silence, "net_write_timeout": silence,
	})
	batching := writing.Clone()
	batching.MultiStatements, batching.Params["autocommit"] = true, "0"

	var pools serverPools
	for pool, config := range map[**sql.DB]*mysqldriver.Config{&pools.readers: reading, &pools.writers: writing, &pools.batches: batching} {
		connector, err := mysqldriver.NewConnector(config)
		if err != nil {
			return serverPools{}, err
		}
		*pool = sql.OpenDB(readCommitted{connector})
	}
	// wait_timeout also ends a connection that is idle outside a transaction, so those are closed before it does.
	pools.writers.SetConnMaxIdleTime(silenceLimit / 2)
	pools.batches.SetConnMaxIdleTime(silenceLimit / 2)
	return pools, nil
}

// readCommitted sets the isolation by a statement, because MySQL and MariaDB give its variable different names.
type readCommitted struct{ driver.Connector }

func (c readCommitted) Connect(ctx context.Context) (driver.Conn, error) {
	// The driver's own timeout covers the dial alone.
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (mysql) prepare(ctx context.Context, db *sql.DB) (migration, error) {
	var engine string
	if err := db.QueryRowContext(ctx, "SELECT @@default_storage_engine").Scan(&engine); err != nil {
		return migration{}, err
	}
	if engine != "InnoDB" {
		return migration{}, fmt.Errorf("default_storage_engine is %s, and the ledger needs transactions: set it to InnoDB", engine)
	}
	return migration{db, goose.DialectMySQL, "mysql", func(ctx context.Context, conn *sql.Conn) error {
		// A lock's name is the whole server's, and has at most 64 characters.
		var locked bool
		err := conn.QueryRowContext(ctx, "SELECT GET_LOCK(LEFT(CONCAT('entrepot ', DATABASE()), 64), ?)", int64(migrationWait.Seconds())).Scan(&locked)
		if err == nil && !locked {
			return context.DeadlineExceeded
		}
		return err
	}}, nil
}

func (mysql) risks(ctx context.Context, db *sql.DB) ([]string, error) {
	rows, err := db.QueryContext(ctx, `SHOW GLOBAL VARIABLES WHERE Variable_name IN
		('innodb_flush_log_at_trx_commit', 'log_bin', 'sync_binlog', 'rpl_semi_sync_source_enabled', 'rpl_semi_sync_master_enabled')`)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	settings := map[string]string{}
	for rows.Next() {
		var name, value string
		if err := rows.Scan(&name, &value); err != nil {
			return nil, err
		}
		settings[name] = value
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	replicas, err := mysqlReplicas(ctx, db)

	var risks []string
	if flush := settings["innodb_flush_log_at_trx_commit"]; flush == "0" || flush == "2" {
		risks = append(risks, "innodb_flush_log_at_trx_commit is "+flush+", so a power cut loses the latest commits: set it to 1")
	}
	if settings["log_bin"] == "ON" && settings["sync_binlog"] != "1" {
		risks = append(risks, "sync_binlog is "+settings["sync_binlog"]+", so a power cut loses the latest commits: set it to 1")
	}
	if replicas > 0 && settings["rpl_semi_sync_source_enabled"] != "ON" && settings["rpl_semi_sync_master_enabled"] != "ON" {
		risks = append(risks, "replication is asynchronous, so a failover loses the latest commits: turn semisynchronous replication on")
	}
	return risks, err
}

// mysqlReplicas avoids information_schema.processlist, which fails while any session's statement holds an emoji.
func mysqlReplicas(ctx context.Context, db *sql.DB) (replicas int, _ error) {
	rows, err := db.QueryContext(ctx, "SHOW PROCESSLIST")
	if err != nil {
		return 0, err
	}
	defer func() { _ = rows.Close() }()
	columns, err := rows.Columns()
	var command string
	into := slices.Repeat([]any{new(sql.RawBytes)}, len(columns))
	if at := slices.Index(columns, "Command"); at >= 0 {
		into[at] = &command
	}
	for err == nil && rows.Next() {
		if err = rows.Scan(into...); strings.HasPrefix(command, "Binlog Dump") {
			replicas++
		}
	}
	return replicas, cmp.Or(err, rows.Err())
}

// lock need not start the transaction, since a batch's connection does not commit by itself.
func (m mysql) lock(ctx context.Context, conn *sql.Conn, queries []sqlQuery) error {
	return m.ask(ctx, conn, queries)
}

func (mysql) ask(ctx context.Context, conn *sql.Conn, queries []sqlQuery) error {
	var (
		texts     []string
		arguments []any
	)
	for _, q := range queries {
		texts, arguments = append(texts, q.text), append(arguments, q.arguments...)
	}
	rows, err := conn.QueryContext(ctx, strings.Join(texts, ";"), arguments...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for i, q := range queries {
		if i > 0 && !rows.NextResultSet() {
			return cmp.Or(rows.Err(), errors.New("the server left a query unanswered"))
		}
		if err := q.read(rows); err != nil {
			return err
		}
	}
	return rows.Close()
}

func (mysql) among(keys []string) (string, []any) {
	arguments := make([]any, len(keys))
	for i, key := range keys {
		arguments[i] = key
	}
	return "id IN " + tuple("?", len(keys)), arguments
}

func tuple(element string, count int) string {
	return "(" + element + strings.Repeat(","+element, count-1) + ")"
}

// MySQL's error numbers.
const (
	errorDiskFull       = 1021
	errorNullValue      = 1048
	errorDuplicateKey   = 1062
	errorTableFull      = 1114
	errorRowTooLarge    = 1118
	errorLockTimeout    = 1205
	errorDeadlock       = 1213
	errorOutOfRange     = 1264
	errorIncorrectValue = 1366
	errorTooLong        = 1406
	errorInactive       = 4031
)

func (mysql) classify(err error) error {
	// The driver skips a statement that would be longer than max_allowed_packet.
	if errors.Is(err, driver.ErrSkip) || errors.Is(err, mysqldriver.ErrPktTooLarge) {
		return fmt.Errorf("%w: it is larger than max_allowed_packet", ErrRejected)
	}
	cause, ok := errors.AsType[*mysqldriver.MySQLError](err)
	if !ok {
		return err
	}
	switch cause.Number {
	case errorLockTimeout, errorDeadlock, errorInactive:
		return fmt.Errorf("%w: %w", ErrConflict, err)
	case errorNullValue, errorDuplicateKey, errorRowTooLarge, errorOutOfRange, errorIncorrectValue, errorTooLong:
		return fmt.Errorf("%w: %w", ErrRejected, err)
	case errorDiskFull, errorTableFull:
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}
