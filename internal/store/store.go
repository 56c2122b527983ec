// Package store keeps the ledger and its rows in SQL. It knows tables, never commands.
package store

import (
	"context"
	"database/sql"
	"reflect"
	"strings"
	"unicode/utf8"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent"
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
	Commit(ctx context.Context, effects Staged) error
	// Rollback does nothing after Commit.
	Rollback()
}

// Rows holds a row for each address that was asked for, or nil if there is none.
type Rows = map[warehouse.Address]warehouse.Row

// engine is what differs between databases.
type engine interface {
	begin(ctx context.Context, likely []warehouse.Address) (Batch, error)
	// pools returns the connections for reading, and those for writes that need no lock on the head.
	pools() (readers, writers *sql.DB)
	// patient returns connections that may write, and may keep a transaction open for as long as a copy takes.
	patient() *sql.DB
	now(context.Context) (warehouse.Time, error)
	risks(context.Context) ([]string, error)
	tidy(context.Context) error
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

// Open opens a SQLite file or the database at a postgres:// or mysql:// URL, and creates or migrates its tables if need be.
func Open(ctx context.Context, location string) (*Store, error) { return open(ctx, location, true) }

// OpenExisting is Open for commands that must not mistake a mistyped location for a new shop.
func OpenExisting(ctx context.Context, location string) (*Store, error) {
	return open(ctx, location, false)
}

func open(ctx context.Context, location string, create bool) (*Store, error) {
	address, err := serverAddress(location)
	if err != nil {
		return nil, err
	}
	var e engine
	if address == nil {
		e, err = openSQLite(ctx, location, create)
	} else {
		e, err = openServer(ctx, address, create)
	}
	if err != nil {
		return nil, err
	}
	readers, writers := e.pools()
	var queries entsql.ExecQuerier = readers
	if address == nil {
		queries = &preparing{DB: readers, statements: map[string]*sql.Stmt{}}
	}
	return &Store{newReader(e.dialect(), anyText{queries}), e, newReader(e.dialect(), writers)}, nil
}

// Now is the database's time, which all nodes share.
func (s *Store) Now(ctx context.Context) (warehouse.Time, error) { return s.engine.now(ctx) }

// Risks describes each setting of the database under which a crash or failover could lose acknowledged changes.
func (s *Store) Risks(ctx context.Context) ([]string, error) { return s.engine.risks(ctx) }

// Tidy empties SQLite's log now. Work that adds many pages calls it often, so that no order waits for all of them at once.
func (s *Store) Tidy(ctx context.Context) error { return s.engine.tidy(ctx) }

// Close closes the database.
func (s *Store) Close() error { return s.engine.close() }

// Begin locks the head and starts a batch. A server sends the likely rows with the lock, which spares their load a round trip.
func (s *Store) Begin(ctx context.Context, likely ...warehouse.Address) (Batch, error) {
	return s.engine.begin(ctx, likely)
}

// Snapshot calls read with a view of the database at one moment.
func (s *Store) Snapshot(ctx context.Context, read func(*Reader) error) error {
	readers, _ := s.engine.pools()
	tx, err := readers.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	return read(newReader(s.dialect, anyText{tx}))
}

// Reader queries the database.
type Reader struct {
	client  *ent.Client
	dialect string
	conn    entsql.ExecQuerier
}

func newReader(name string, conn entsql.ExecQuerier) *Reader {
	driver := entsql.NewDriver(name, entsql.Conn{ExecQuerier: conn})
	if name == dialect.SQLite {
		return &Reader{ent.NewClient(ent.Driver(textAsBytes{driver})), name, conn}
	}
	return &Reader{ent.NewClient(ent.Driver(driver)), name, conn}
}

// anyText lets a search hold text that PostgreSQL would refuse. No row holds such text, so it finds nothing.
type anyText struct{ entsql.ExecQuerier }

func (a anyText) QueryContext(ctx context.Context, query string, arguments ...any) (*sql.Rows, error) {
	const noncharacter = "\uffff"
	for i, argument := range arguments {
		if value := reflect.ValueOf(argument); value.Kind() == reflect.String && !storable(value.String()) {
			arguments[i] = strings.ReplaceAll(strings.ToValidUTF8(value.String(), noncharacter), "\x00", noncharacter)
		}
	}
	return a.ExecQuerier.QueryContext(ctx, query, arguments...)
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }
