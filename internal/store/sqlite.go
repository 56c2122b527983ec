package store

import (
	"context"
	"database/sql"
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

const (
	sqliteReaders = 8
	// primaryCode masks an error's code down to its kind.
	primaryCode = 0xff
)

// SQLiteWriterDSN holds the settings of the one connection that writes: every commit reaches the disk.
func SQLiteWriterDSN(path string) string {
	// The driver applies this after the pragmas. It fixes a new file's page size.
	const logged = "&_journal_mode=WAL"
	return sqliteDSN(path, "immediate", "synchronous(FULL)", "fullfsync(1)",
		// Orders over many SKUs change two pages each, which are logged whole.
		"page_size(2048)",
		// A page that many batches change is then copied out of the log once, not once in every few.
		"wal_autocheckpoint(24000)", "cache_size(-32768)",
		// The log can't be emptied while a reader holds a snapshot, and a file is written over faster than it grows again.
		"journal_size_limit(268435456)",
		// A statement that updates many rows keeps them in a temporary table meanwhile.
		"temp_store(MEMORY)") + logged
}

func sqliteDSN(path, lock string, pragmas ...string) string {
	query := url.Values{"_txlock": {lock}, "_pragma": append([]string{"busy_timeout(5000)"}, pragmas...)}
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?" + query.Encode()
}

type sqliteEngine struct{ readers, writer *sql.DB }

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
	connector, err := sqlite.NewConnector(SQLiteWriterDSN(path))
	if err != nil {
		return nil, err
	}
	e := &sqliteEngine{writer: sql.OpenDB(keepingConnector{connector})}
	if e.readers, err = sql.Open("sqlite", sqliteDSN(path, "deferred", "query_only(1)")); err != nil {
		return nil, errors.Join(err, e.writer.Close())
	}
	e.writer.SetMaxOpenConns(1)
	e.readers.SetMaxOpenConns(sqliteReaders)
	e.readers.SetMaxIdleConns(sqliteReaders)
	if err := (migration{e.writer, goose.DialectSQLite3, "sqlite", nil}).run(ctx, create); err != nil {
		return nil, errors.Join(explainFile(path, err), e.close())
	}
	return e, nil
}

// explainFile puts into plain words why a file cannot be opened, if its content is the cause.
func explainFile(path string, err error) error {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		switch cause.Code() & primaryCode {
		case sqlitecode.SQLITE_NOTADB:
			return fmt.Errorf("%s is not a SQLite database: check its name", path)
		case sqlitecode.SQLITE_CORRUPT:
			return fmt.Errorf("%s is damaged or cut short: use a whole copy, or another backup", path)
		}
	}
	return err
}

func (e *sqliteEngine) pools() (readers, writers *sql.DB) { return e.readers, e.writer }
func (e *sqliteEngine) dialect() string                   { return dialect.SQLite }
func (e *sqliteEngine) close() error                      { return errors.Join(e.readers.Close(), e.writer.Close()) }

func (e *sqliteEngine) patient() *sql.DB { return e.writer }

// now is this machine's time, since every node on a file runs here.
func (e *sqliteEngine) now(context.Context) (warehouse.Time, error) {
	return warehouse.TimeOf(time.Now()), nil
}

func (e *sqliteEngine) tidy(ctx context.Context) error {
	_, err := e.writer.ExecContext(context.WithoutCancel(ctx), "PRAGMA wal_checkpoint(PASSIVE)")
	return err
}

// risks finds none, since the settings are our own.
func (e *sqliteEngine) risks(context.Context) ([]string, error) { return nil, nil }

func classifySQLite(err error) error {
	cause, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return err
	}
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
