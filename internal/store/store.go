// Package store keeps the ledger and its rows in SQL. It knows tables, never commands.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	entsql "entgo.io/ent/dialect/sql"
	"github.com/pressly/goose/v3"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/migrations"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Batch is the one transaction that may change the ledger. It holds the head's lock until it ends.
type Batch interface {
	Head() warehouse.Head
	// Now is the database's time, so that one node's fast clock cannot expire every hold.
	Now() warehouse.Time
	Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error)
	Load(ctx context.Context, addresses []warehouse.Address) (Rows, error)
	// Commit returns once the effects are durable.
	Commit(ctx context.Context, effects warehouse.Effects) error
	// Rollback does nothing after Commit.
	Rollback()
}

// Rows holds a row for each address that was asked for, or nil if there is none.
type Rows = map[warehouse.Address]warehouse.Row

// engine is what differs between databases.
type engine interface {
	begin(context.Context) (Batch, error)
	// pools returns the connections for reading, and those for writes that need no lock on the head.
	pools() (readers, writers *sql.DB)
	dialect() string
	close() error
}

// Store is an open database.
type Store struct {
	*Reader
	engine engine
	// writer changes the tables that are not part of the ledger.
	writer *Reader
}

// Open opens a database, which it creates or migrates if need be.
func Open(ctx context.Context, location string) (*Store, error) {
	engine, err := openSQLite(ctx, location)
	if err != nil {
		return nil, err
	}
	readers, writers := engine.pools()
	return &Store{newReader(engine.dialect(), readers), engine, newReader(engine.dialect(), writers)}, nil
}

// OpenExisting is Open for commands that must not mistake a mistyped path for a new shop.
func OpenExisting(ctx context.Context, location string) (*Store, error) {
	if _, err := os.Stat(location); err != nil {
		return nil, err
	}
	return Open(ctx, location)
}

// Close closes the database.
func (s *Store) Close() error { return s.engine.close() }

// Begin locks the head and starts a batch.
func (s *Store) Begin(ctx context.Context) (Batch, error) { return s.engine.begin(ctx) }

// Snapshot calls read with a view of the database at one moment.
func (s *Store) Snapshot(ctx context.Context, read func(*Reader) error) error {
	readers, _ := s.engine.pools()
	tx, err := readers.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return read(newReader(s.dialect, tx))
}

// Reader queries the database.
type Reader struct {
	client  *ent.Client
	dialect string
	conn    entsql.ExecQuerier
}

func newReader(dialect string, conn entsql.ExecQuerier) *Reader {
	driver := entsql.NewDriver(dialect, entsql.Conn{ExecQuerier: conn})
	return &Reader{ent.NewClient(ent.Driver(driver)), dialect, conn}
}

func migrateUp(ctx context.Context, db *sql.DB, dialect goose.Dialect, folder string) error {
	files, err := fs.Sub(migrations.Files, folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(dialect, db, files)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err == nil && stored > known {
		err = fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrNewerFormat, stored, known)
	}
	return err
}

// ErrNewerFormat refuses a database that a later release has migrated.
var ErrNewerFormat = errors.New("the database was written by a newer Entrepot")
