package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"entgo.io/ent/dialect"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Rows that are written together share the opening of their table and its indexes.
var rowsInStatement = []int{64, 16, 4, 1}

// sqliteBatch has the writer's connection to itself. Its statements cannot be cancelled, or the driver would start a
// goroutine to watch each. Only the first can wait for anything but the disk, and busy_timeout bounds that.
type sqliteBatch struct {
	conn *sql.Conn
	open bool
	head warehouse.Head
	now  warehouse.Time
	// lastMovement is the head's sequence, unless someone has edited the ledger.
	lastMovement int64
}

// begin needs no lock on the head row, because an immediate transaction locks the whole file.
func (e *sqliteEngine) begin(ctx context.Context, _ []warehouse.Address) (Batch, error) {
	conn, err := e.writer.Conn(ctx)
	if err != nil {
		return nil, classifySQLite(err)
	}
	ctx = context.WithoutCancel(ctx)
	b := &sqliteBatch{conn: conn}
	if _, err = conn.ExecContext(ctx, "BEGIN IMMEDIATE"); err == nil {
		b.open, b.now = true, warehouse.TimeOf(time.Now())
		err = conn.QueryRowContext(ctx, "SELECT position, sequence, time, movement_hash, hash, (SELECT coalesce(max(id), 0) FROM movements) FROM head").
			Scan(&b.head.Position, &b.head.Sequence, &b.head.Time, &b.head.MovementHash, &b.head.Hash, &b.lastMovement)
	}
	if err != nil {
		b.Rollback()
		return nil, classifySQLite(err)
	}
	return b, nil
}

func (b *sqliteBatch) Head() warehouse.Head { return b.head }
func (b *sqliteBatch) Now() warehouse.Time  { return b.now }

func (b *sqliteBatch) Rollback() {
	if b.open {
		// After some failures SQLite has rolled back by itself, and says so.
		_, _ = b.conn.ExecContext(context.Background(), "ROLLBACK")
	}
	b.open = false
	_ = b.conn.Close()
}

func (b *sqliteBatch) Entries(ctx context.Context, after int64, limit int) ([]warehouse.Entry, error) {
	return newReader(dialect.SQLite, b.conn).Entries(context.WithoutCancel(ctx), after, limit)
}

func (b *sqliteBatch) Load(ctx context.Context, addresses []warehouse.Address) (Rows, error) {
	return loadInTurn(context.WithoutCancel(ctx), dialect.SQLite, b.conn, addresses)
}

func (b *sqliteBatch) Commit(ctx context.Context, effects Staged) error {
	defer b.Rollback()
	ctx = context.WithoutCancel(ctx)
	for _, c := range effects.start() {
		rows, err := c.rows()
		if err == nil {
			err = b.write(ctx, c.statement, rows)
		}
		if err != nil {
			return classifySQLite(err)
		}
	}
	_, err := b.conn.ExecContext(ctx, "COMMIT")
	if b.open, err = err != nil, classifySQLite(err); err != nil && !errors.Is(err, ErrFull) {
		return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
	}
	return err
}

func (b *sqliteBatch) write(ctx context.Context, s statement, rows [][]any) error {
	if s.table == movementTable && rows[0][0] == b.lastMovement+1 {
		// SQLite gives the same ids. Told them, it would copy every page that the statement changes, in case one is no number.
		s.verb, rows = extend, slices.Clone(rows)
		for i := range rows {
			rows[i] = rows[i][1:]
		}
	}
	var arguments []any
	alike := alikeIn(rows)
	if alike == 1<<len(rows[0])-1 {
		// A statement needs a value of each row's own, or it would write one row.
		alike &^= 1
	}
	for _, count := range rowsInStatement {
		if len(rows) < count || count > 1 && s.verb == remove {
			continue
		}
		form := shape{s, count, alike}
		if count == 1 {
			form.alike = everyColumn
		}
		text := sqliteTexts.of(form)
		for ; len(rows) >= count; rows = rows[count:] {
			arguments = form.appendArguments(arguments[:0], rows[:count])
			result, err := b.conn.ExecContext(ctx, text, arguments...)
			if err != nil {
				return err
			}
			if changed, err := result.RowsAffected(); err != nil || changed != int64(count) {
				return errChanged(s.table)
			}
		}
	}
	return nil
}
