package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"entgo.io/ent/dialect"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const sqliteReaders = 8

// SQLiteWriterDSN holds the settings of the one connection that writes: every commit reaches the disk.
func SQLiteWriterDSN(path string) string {
	return sqliteDSN(path, "immediate",
		"journal_mode(WAL)", "synchronous(FULL)", "fullfsync(1)",
		// A page that many batches change is then copied out of the log once, not once in every few.
		"wal_autocheckpoint(8000)", "journal_size_limit(67108864)", "cache_size(-32768)")
}

func sqliteDSN(path, lock string, pragmas ...string) string {
	query := url.Values{"_txlock": {lock}, "_pragma": append([]string{"busy_timeout(5000)"}, pragmas...)}
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + query.Encode()
}

type sqliteEngine struct {
	readers, writer *sql.DB
	// Queries are prepared at the start, because later the one connection is busy with a batch.
	readHead *sql.Stmt
	loads    map[*table]*sql.Stmt
	shapes   *shapes
}

func openSQLite(ctx context.Context, path string, create bool) (_ *sqliteEngine, err error) {
	if _, err := os.Stat(path); err != nil && !create {
		return nil, err
	}
	// The file holds webhook secrets, so only its owner may read it. SQLite would not say why it cannot be opened.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return nil, err
	}
	e := &sqliteEngine{loads: map[*table]*sql.Stmt{}, shapes: newShapes()}
	if e.writer, err = sql.Open("sqlite", SQLiteWriterDSN(path)); err != nil {
		return nil, err
	}
	if e.readers, err = sql.Open("sqlite", sqliteDSN(path, "deferred", "query_only(1)")); err != nil {
		return nil, errors.Join(err, e.writer.Close())
	}
	e.writer.SetMaxOpenConns(1)
	e.readers.SetMaxOpenConns(sqliteReaders)
	e.readers.SetMaxIdleConns(sqliteReaders)
	if err = (migration{e.writer, goose.DialectSQLite3, "sqlite", nil}).run(ctx, create); err == nil {
		err = e.prepare(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, e.close())
	}
	return e, nil
}

func (e *sqliteEngine) prepare(ctx context.Context) (err error) {
	e.readHead, err = e.writer.PrepareContext(ctx, "SELECT position, sequence, time, movement_hash, hash FROM head")
	for _, t := range tablesByName {
		if err == nil {
			e.loads[t], err = e.writer.PrepareContext(ctx, sqliteLoad(t))
		}
	}
	return err
}

// sqliteLoad is the query for the rows at a JSON list of keys, whose text is the same for any number of them.
func sqliteLoad(t *table) string {
	return fmt.Sprintf("SELECT %s FROM json_each(?) AS wanted CROSS JOIN %s AS stored ON stored.id = wanted.value", joinNames(t.fields, "stored.`%s`", ", "), t.name)
}

func sqliteKeys(keys []string) string {
	list, _ := json.Marshal(keys)
	return string(list)
}

func (e *sqliteEngine) pools() (readers, writers *sql.DB) { return e.readers, e.writer }
func (e *sqliteEngine) dialect() string                   { return dialect.SQLite }
func (e *sqliteEngine) close() error                      { return errors.Join(e.readers.Close(), e.writer.Close()) }

func (e *sqliteEngine) patient() *sql.DB { return e.writer }

// now is this machine's time, since every node on a file runs here.
func (e *sqliteEngine) now(context.Context) (warehouse.Time, error) {
	return warehouse.TimeOf(time.Now()), nil
}

// risks finds none, since the settings are our own.
func (e *sqliteEngine) risks(context.Context) ([]string, error) { return nil, nil }

// begin needs no lock on the head row, because an immediate transaction locks the whole file.
func (e *sqliteEngine) begin(ctx context.Context) (Batch, error) {
	if err := e.shapes.prepareLacking(ctx, e.writer); err != nil {
		return nil, classifySQLite(err)
	}
	tx, err := e.writer.BeginTx(ctx, nil)
	if err != nil {
		return nil, classifySQLite(err)
	}
	batch := &sqliteBatch{engine: e, tx: tx, now: warehouse.TimeOf(time.Now())}
	head := &batch.head
	if err := tx.Stmt(e.readHead).QueryRow().Scan(&head.Position, &head.Sequence, &head.Time, &head.MovementHash, &head.Hash); err != nil {
		batch.Rollback()
		return nil, classifySQLite(err)
	}
	return batch, nil
}

// sqliteBatch gives its statements no context: the driver would start a goroutine to watch each one, and the
// transaction's own context already ends them all.
type sqliteBatch struct {
	engine *sqliteEngine
	tx     *sql.Tx
	head   warehouse.Head
	now    warehouse.Time
}

func (b *sqliteBatch) Head() warehouse.Head { return b.head }
func (b *sqliteBatch) Now() warehouse.Time  { return b.now }
func (b *sqliteBatch) Rollback()            { _ = b.tx.Rollback() }

func (b *sqliteBatch) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	return newReader(dialect.SQLite, b.tx).Entries(ctx, after, limit)
}

func (b *sqliteBatch) Load(ctx context.Context, addresses []warehouse.Address) (Rows, error) {
	return load(ctx, addresses, newReader(dialect.SQLite, b.tx).flows, func(t *table, keys []string) ([]warehouse.Row, error) {
		rows, err := b.tx.Stmt(b.engine.loads[t]).Query(sqliteKeys(keys))
		if err != nil {
			return nil, err
		}
		defer func() { _ = rows.Close() }()
		return t.scan(rows)
	})
}

func classifySQLite(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
	const primaryCode = 0xff
	switch cause.Code() & primaryCode {
	case sqlitecode.SQLITE_BUSY, sqlitecode.SQLITE_LOCKED:
		return fmt.Errorf("%w: %w", ErrConflict, err)
	case sqlitecode.SQLITE_CONSTRAINT, sqlitecode.SQLITE_TOOBIG:
		return fmt.Errorf("%w: %w", ErrRejected, err)
	case sqlitecode.SQLITE_FULL:
		return fmt.Errorf("%w: %w", ErrFull, err)
	}
	return err
}
