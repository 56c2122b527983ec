package store

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"hash"
	"slices"

	entsql "entgo.io/ent/dialect/sql"
	"entgo.io/ent/dialect/sql/schema"
	"entgo.io/ent/schema/field"

	"github.com/entrepot-inventory/entrepot/ent/migrate"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// One insert of a copy ends at either limit.
const (
	copyValues = 1000
	copyBytes  = 1 << 20
)

// ErrNotEmpty refuses to copy over a shop.
var ErrNotEmpty = errors.New("the destination already holds a shop, and is never overwritten: name a new file or an empty database")

// Copied describes a finished copy.
type Copied struct {
	Head warehouse.Head
	Rows int64
}

// Copy writes every row of a source, as it is at one moment, into an empty database, and reads each back to compare.
// confirm has the last word. If it or anything else fails, the destination stays empty.
func Copy(ctx context.Context, from, to *Store, confirm func(Copied) error) (copied Copied, err error) {
	tx, err := to.engine.patient().BeginTx(ctx, nil)
	if err != nil {
		return Copied{}, err
	}
	defer func() { _ = tx.Rollback() }()
	target := newReader(to.dialect, tx)
	// Taking the first head away both proves that nothing was ever committed, and keeps any node from starting.
	result, err := tx.ExecContext(ctx, "DELETE FROM head WHERE position = 0")
	if err != nil {
		return Copied{}, err
	}
	if removed, err := result.RowsAffected(); err != nil || removed != 1 {
		return Copied{}, errors.Join(ErrNotEmpty, err)
	}
	if err := from.Snapshot(ctx, func(source *Reader) (err error) {
		if copied.Head, err = source.Head(ctx); err != nil {
			return err
		}
		for _, t := range migrate.Tables {
			rows, err := copyTable(ctx, t, source, target)
			if err != nil {
				return fmt.Errorf("table %s: %w", t.Name, err)
			}
			copied.Rows += rows
		}
		return nil
	}); err != nil {
		return Copied{}, err
	}
	if err := confirm(copied); err != nil {
		return Copied{}, err
	}
	return copied, tx.Commit()
}

func copyTable(ctx context.Context, t *schema.Table, source, target *Reader) (count int64, err error) {
	var (
		pending [][]any
		size    int
	)
	flush := func() error {
		if len(pending) == 0 {
			return nil
		}
		statement := entsql.Dialect(target.dialect).Insert(t.Name).Columns(columnNames(t.Columns)...)
		for _, row := range pending {
			statement.Values(row...)
		}
		pending, size = nil, 0
		query, arguments := statement.Query()
		_, err := target.conn.ExecContext(ctx, query, arguments...)
		return err
	}
	sent, err := source.walk(ctx, t, func(row []any) error {
		pending, size, count = append(pending, row), size+sizeOf(row), count+1
		if len(pending)*len(row) < copyValues && size < copyBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return 0, err
	}
	if err := flush(); err != nil {
		return 0, err
	}
	kept, err := target.walk(ctx, t, func([]any) error { return nil })
	if err == nil && !slices.Equal(sent, kept) {
		err = errors.New("the destination does not read back what was written to it")
	}
	return count, err
}

// walk visits a table's rows in the order of their keys, one at a time, and returns a digest of them all.
func (r *Reader) walk(ctx context.Context, t *schema.Table, visit func([]any) error) ([]byte, error) {
	query, _ := entsql.Dialect(r.dialect).Select(columnNames(t.Columns)...).From(entsql.Table(t.Name)).OrderBy(columnNames(t.PrimaryKey)...).Query()
	rows, err := r.conn.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	cells, digest := make([]any, len(t.Columns)), sha256.New()
	for i, c := range t.Columns {
		cells[i] = cellFor(c.Type)
	}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return nil, err
		}
		row := make([]any, len(cells))
		for i, cell := range cells {
			if row[i], err = cell.(driver.Valuer).Value(); err != nil {
				return nil, err
			}
			addToDigest(digest, row[i])
		}
		if err := visit(row); err != nil {
			return nil, err
		}
	}
	return digest.Sum(nil), rows.Err()
}

// cellFor gives a column's values the same type whichever driver reads them.
func cellFor(stored field.Type) driver.Valuer {
	switch stored {
	case field.TypeString:
		return new(sql.NullString)
	case field.TypeInt64:
		return new(sql.NullInt64)
	case field.TypeBool:
		return new(sql.NullBool)
	}
	return new(sql.Null[[]byte])
}

func addToDigest(digest hash.Hash, value any) {
	switch value := value.(type) {
	case string:
		_, _ = fmt.Fprintf(digest, "%d:%s", len(value), value)
	case []byte:
		_, _ = fmt.Fprintf(digest, "%d:%s", len(value), value)
	default:
		_, _ = fmt.Fprintf(digest, "%v;", value)
	}
}

func columnNames(columns []*schema.Column) []string {
	listed := make([]string, len(columns))
	for i, c := range columns {
		listed[i] = c.Name
	}
	return listed
}
