package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	serverReaders, serverWriters = 16, 4
	connectTimeout               = 5 * time.Second
	// The server ends the transaction of a node that has been silent for silenceLimit. That is all that a frozen node
	// costs the others, who wait lockWait for the head at each attempt.
	silenceLimit = 5 * time.Second
	lockWait     = 3 * time.Second
	// recentEntries is how many batches of other nodes come back with the lock, to spare a round trip while it is held.
	recentEntries = 8
)

// protocol is what differs between database servers.
type protocol interface {
	dialect() string
	// connect returns pools that have not connected yet.
	connect(*url.URL) (serverPools, error)
	// prepare refuses a database that cannot hold a shop, and says how to migrate one that can.
	prepare(context.Context, *sql.DB) (migration, error)
	risks(context.Context, *sql.DB) ([]string, error)
	// clock is an expression for the present microsecond.
	clock() string
	// lock starts a transaction, and runs queries of which the first locks the head.
	lock(context.Context, *sql.Conn, []sqlQuery) error
	// ask runs queries in one round trip.
	ask(context.Context, *sql.Conn, []sqlQuery) error
	// among is a condition that holds for the rows with some keys.
	among(keys []string) (condition string, arguments []any)
	// commit makes the changes, and commits only if each found all of its rows.
	commit(context.Context, *sql.Conn, []change) error
	classify(error) error
}

// serverPools keeps the batch's connection apart, so that no crowd of readers can keep orders waiting.
type serverPools struct{ readers, writers, batches *sql.DB }

// sqlQuery is a query and what to do with its rows.
type sqlQuery struct {
	text      string
	arguments []any
	read      func(entsql.ColumnScanner) error
}

// serverEngine keeps the ledger in a database that several nodes may share.
type serverEngine struct {
	protocol
	serverPools
	// seen is the last position that a batch of this node found or wrote.
	seen atomic.Int64
}

func openServer(ctx context.Context, address *url.URL, create bool) (_ *serverEngine, err error) {
	e := &serverEngine{protocol: protocols[address.Scheme]}
	if e.serverPools, err = e.connect(address); err != nil {
		return nil, err
	}
	for pool, size := range map[*sql.DB]int{e.readers: serverReaders, e.writers: serverWriters, e.batches: 1} {
		pool.SetMaxOpenConns(size)
		pool.SetMaxIdleConns(size)
	}
	migration, err := e.prepare(ctx, e.readers)
	if err == nil {
		err = migration.run(ctx, create)
	}
	if err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *serverEngine) pools() (readers, writers *sql.DB) { return e.readers, e.writers }
func (e *serverEngine) patient() *sql.DB                  { return e.readers }

// tidy leaves that to the server.
func (e *serverEngine) tidy(context.Context) error { return nil }

func (e *serverEngine) close() error {
	return errors.Join(e.readers.Close(), e.writers.Close(), e.batches.Close())
}

func (e *serverEngine) now(ctx context.Context) (now warehouse.Time, err error) {
	err = e.writers.QueryRowContext(ctx, "SELECT "+e.clock()).Scan(&now)
	return now, err
}

func (e *serverEngine) risks(ctx context.Context) ([]string, error) {
	return e.protocol.risks(ctx, e.readers)
}

func (e *serverEngine) begin(ctx context.Context, likely []warehouse.Address) (Batch, error) {
	conn, err := e.batches.Conn(ctx)
	if err != nil {
		return nil, err
	}
	b := &serverBatch{engine: e, conn: conn, seen: e.seen.Load()}
	const head = "SELECT position, sequence, time, movement_hash, hash FROM head WHERE id = 1 FOR UPDATE"
	entries := entsql.Dialect(e.dialect()).Select(entryTable.selected...).From(entsql.Table(entryTable.name)).
		Where(entsql.GT(idColumn, b.seen)).OrderBy(idColumn).Limit(recentEntries)
	text, arguments := entries.Query()
	early, lookups, _ := planLoad(likely)
	b.early = early
	// The clock and the rows are read by statements of their own, so after the wait for the lock.
	err = e.lock(ctx, conn, append([]sqlQuery{
		{head, nil, scanOne(&b.head.Position, &b.head.Sequence, &b.head.Time, &b.head.MovementHash, &b.head.Hash)},
		{"SELECT " + e.clock(), nil, scanOne(&b.now)},
		{text, arguments, func(rows entsql.ColumnScanner) error { return entsql.ScanSlice(rows, &b.recent) }},
	}, e.queriesFor(lookups, early)...))
	if err != nil {
		b.Rollback()
		return nil, e.classify(err)
	}
	e.seen.Store(b.head.Position)
	return b, nil
}

func scanOne(into ...any) func(entsql.ColumnScanner) error {
	return func(rows entsql.ColumnScanner) error {
		if rows.Next() {
			return rows.Scan(into...)
		}
		if err := rows.Err(); err != nil {
			return err
		}
		return errors.New("the ledger's head row is missing")
	}
}

type serverBatch struct {
	engine *serverEngine
	// conn is nil once the batch has ended.
	conn *sql.Conn
	head warehouse.Head
	now  warehouse.Time
	// recent are the first entries after seen.
	seen   int64
	recent []entryRow
	// early holds the rows that came with the lock.
	early Rows
}

func (b *serverBatch) Head() warehouse.Head { return b.head }
func (b *serverBatch) Now() warehouse.Time  { return b.now }

func (b *serverBatch) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	if after != b.seen || len(b.recent) >= min(limit, recentEntries) {
		entries, err := newReader(b.engine.dialect(), b.conn).Entries(ctx, after, limit)
		return entries, b.engine.classify(err)
	}
	return entriesOf(b.recent), nil
}

// queriesFor returns queries that add the rows that they find to some others.
func (e *serverEngine) queriesFor(lookups []keyLookup, found Rows) []sqlQuery {
	queries := make([]sqlQuery, len(lookups))
	for i, l := range lookups {
		condition, arguments := e.among(l.keys)
		text, _ := entsql.Dialect(e.dialect()).Select(l.table.selected...).From(entsql.Table(l.table.name)).Query()
		queries[i] = sqlQuery{text + " WHERE " + condition, arguments, func(scanner entsql.ColumnScanner) error {
			rows, err := l.table.scan(scanner)
			addRows(found, rows)
			return err
		}}
	}
	return queries
}

func (b *serverBatch) Load(ctx context.Context, addresses []warehouse.Address) (Rows, error) {
	found, lookups, flows := planLoad(addresses)
	if len(flows) == 0 && b.fillEarly(found) {
		return found, nil
	}
	if len(lookups) > 0 {
		if err := b.engine.ask(ctx, b.conn, b.engine.queriesFor(lookups, found)); err != nil {
			return nil, b.engine.classify(err)
		}
	}
	if len(flows) == 0 {
		return found, nil
	}
	sums, err := newReader(b.engine.dialect(), b.conn).flows(ctx, flows)
	addRows(found, sums)
	return found, b.engine.classify(err)
}

// fillEarly says whether all the wanted rows came with the lock, and if so fills them in.
func (b *serverBatch) fillEarly(wanted Rows) bool {
	for address := range wanted {
		if _, came := b.early[address]; !came {
			return false
		}
	}
	for address := range wanted {
		wanted[address] = b.early[address]
	}
	return true
}

func (b *serverBatch) Commit(ctx context.Context, effects Staged) error {
	if err := b.engine.commit(ctx, b.conn, effects.start()); err != nil {
		return err
	}
	b.engine.seen.Store(effects.Entry.Position)
	_ = b.conn.Close()
	b.conn = nil
	return nil
}

func (b *serverBatch) Rollback() {
	if b.conn == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), silenceLimit)
	defer cancel()
	if _, err := b.conn.ExecContext(ctx, "ROLLBACK"); err != nil || b.now == 0 {
		// A connection on which the head could not be locked may lead to a primary that has since been demoted.
		discard(b.conn)
	}
	_ = b.conn.Close()
	b.conn = nil
}

// discard ends a connection, and with it its transaction and locks, instead of returning it to its pool.
func discard(conn *sql.Conn) { _ = conn.Raw(func(any) error { return driver.ErrBadConn }) }

// joinNames joins what format makes of each column's name.
func joinNames(columns []column, format, separator string) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = fmt.Sprintf(format, c.name)
	}
	return strings.Join(parts, separator)
}
