package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	mysqldriver "github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/pressly/goose/v3"

	"github.com/entrepot-inventory/entrepot/ent/migrations"
)

// migrationWait is how long a node waits for another that is migrating.
const migrationWait = 5 * time.Minute

var (
	// ErrNewerFormat refuses a database that a later release has migrated.
	ErrNewerFormat = errors.New("the database was written by a newer Entrepot")
	errNoShop      = errors.New("the database holds no shop: check its name")
)

// migration brings a database to the format of this release.
type migration struct {
	db      *sql.DB
	dialect goose.Dialect
	folder  string
	// lock keeps other nodes from migrating until its connection ends. It is nil if the database has none.
	lock func(context.Context, *sql.Conn) error
}

func (m migration) run(ctx context.Context, create bool) error {
	files, err := fs.Sub(migrations.Files, m.folder)
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(m.dialect, m.db, files)
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version

	stored, err := m.format(ctx)
	if stored == 0 && !create {
		return cmp.Or(err, errNoShop)
	}
	if stored < known {
		failure := m.up(ctx, provider)
		// Without a lock, the loser of a race fails and then finds the work done.
		if stored, err = m.format(ctx); stored < known {
			return fmt.Errorf("migrate: %w", cmp.Or(err, failure))
		}
	}
	if stored > known {
		return fmt.Errorf("%w: it has format %d, and this one reads up to %d", ErrNewerFormat, stored, known)
	}
	return nil
}

// format reads goose's table itself, because goose would create it, and outside the lock.
func (m migration) format(ctx context.Context) (version int64, err error) {
	err = m.db.QueryRowContext(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM "+goose.DefaultTablename).Scan(&version)
	if lacksTable(err) {
		return 0, nil
	}
	return version, err
}

// lacksTable tells a database that is empty from one that cannot be read.
func lacksTable(err error) bool {
	const postgresCode, mysqlCode = "42P01", 1146
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return cause.Code == postgresCode
	}
	if cause, ok := errors.AsType[*mysqldriver.MySQLError](err); ok {
		return cause.Number == mysqlCode
	}
	// SQLite has no code for it.
	return err != nil && strings.Contains(err.Error(), "no such table")
}

func (m migration) up(ctx context.Context, provider *goose.Provider) error {
	if m.lock != nil {
		conn, err := m.db.Conn(ctx)
		if err != nil {
			return err
		}
		defer discard(conn)
		waiting, cancel := context.WithTimeout(ctx, migrationWait)
		defer cancel()
		if err := m.lock(waiting, conn); err != nil {
			return fmt.Errorf("wait for another node's migration: %w", err)
		}
	}
	_, err := provider.Up(ctx)
	return err
}
