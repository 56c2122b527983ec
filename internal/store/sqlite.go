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
	"strings"
	"time"

	"entgo.io/ent/dialect"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	sqliteReaders = 8
	// Rows that are inserted together share the opening of their table and its indexes.
	rowsInInsert = 16
)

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
	// Statements are prepared at the start, because later the one connection is busy with a batch.
	readHead       *sql.Stmt
	loads, inserts map[*table]*sql.Stmt
	changes        map[statement]*sql.Stmt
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
	e := &sqliteEngine{loads: map[*table]*sql.Stmt{}, inserts: map[*table]*sql.Stmt{}, changes: map[statement]*sql.Stmt{}}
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

func (e *sqliteEngine) prepare(ctx context.Context) (failure error) {
	prepare := func(format string, parts ...any) *sql.Stmt {
		prepared, err := e.writer.PrepareContext(ctx, fmt.Sprintf(format, parts...))
		failure = errors.Join(failure, err)
		return prepared
	}
	list := func(columns []string, suffix, separator string) string {
		return "`" + strings.Join(columns, "`"+suffix+separator+"`") + "`" + suffix
	}
	e.readHead = prepare("SELECT position, sequence, time, movement_hash, hash FROM head")
	for _, t := range tablesByType {
		where := list(append([]string{idColumn}, names(t.guards)...), " = ?", " AND ")
		e.loads[t] = prepare("SELECT %s FROM %s WHERE id IN (SELECT value FROM json_each(?))", list(t.selected, "", ", "), t.name)
		// A failure ends the whole batch, so OR FAIL spares SQLite a journal from which to undo the one statement.
		into, row := "INSERT OR FAIL INTO "+t.name+" (id, "+list(names(t.columns), "", ", ")+")", tuple("?", 1+len(t.columns))
		e.changes[statement{t, insert}] = prepare("%s VALUES %s", into, row)
		e.inserts[t] = prepare("%s VALUES %s%s", into, row, strings.Repeat(","+row, rowsInInsert-1))
		for _, s := range t.statements() {
			if s.verb == update || s.verb == touch {
				e.changes[s] = prepare("UPDATE %s SET %s WHERE %s", t.name, list(names(s.written()), " = ?", ", "), where)
			}
		}
		e.changes[statement{t, remove}] = prepare("DELETE FROM %s WHERE %s", t.name, where)
	}
	return failure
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
		list, err := json.Marshal(keys)
		if err != nil {
			return nil, err
		}
		rows, err := b.tx.Stmt(b.engine.loads[t]).Query(string(list))
		if err != nil {
			return nil, err
		}
		defer func() { _ = rows.Close() }()
		return t.scan(rows)
	})
}

func (b *sqliteBatch) Commit(_ context.Context, effects warehouse.Effects) error {
	changes, err := changesOf(effects, true)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrRejected, err)
	}
	for _, change := range changes {
		if err := b.write(change); err != nil {
			return err
		}
	}
	if err = classifySQLite(b.tx.Commit()); err != nil && !errors.Is(err, ErrFull) {
		return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
	}
	return err
}

func (b *sqliteBatch) write(c change) error {
	if c.verb == insert && len(c.rows) >= rowsInInsert {
		prepared := b.tx.Stmt(b.engine.inserts[c.table])
		for values := []any(nil); len(c.rows) >= rowsInInsert; values, c.rows = values[:0], c.rows[rowsInInsert:] {
			for _, row := range c.rows[:rowsInInsert] {
				values = append(values, row...)
			}
			if _, err := prepared.Exec(values...); err != nil {
				return classifySQLite(err)
			}
		}
	}
	prepared := b.tx.Stmt(b.engine.changes[c.statement])
	for _, row := range c.rows {
		result, err := prepared.Exec(row...)
		if err != nil {
			return classifySQLite(err)
		}
		if changed, err := result.RowsAffected(); err != nil || changed != 1 {
			return errChanged(c.table)
		}
	}
	return nil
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
