package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"strings"

	mysqldriver "github.com/go-sql-driver/mysql"
)

// A script is sent once its values pass this size, which is far below any server's max_allowed_packet.
const scriptBytes = 1 << 20

func (m mysql) commit(ctx context.Context, conn *sql.Conn, changes []change) error {
	var s script
	for _, c := range changes {
		rows, err := c.rows()
		if err != nil {
			return err
		}
		for len(rows) > 0 {
			count := 0
			for ; count < min(len(rows), maxKeysInQuery) && s.size < scriptBytes; count++ {
				s.size += sizeOf(rows[count])
			}
			s.add(c.statement, rows[:count])
			if rows = rows[count:]; s.size >= scriptBytes {
				if err := s.send(ctx, conn); err != nil {
					return m.classify(err)
				}
			}
		}
	}
	if err := s.send(ctx, conn); err != nil {
		return m.classify(err)
	}
	if _, err := conn.ExecContext(ctx, "COMMIT"); err != nil {
		return fmt.Errorf("%w: %w", ErrUnknownOutcome, err)
	}
	return nil
}

// sizeOf is about how many bytes a row's values take in a statement.
func sizeOf(row []any) (size int) {
	for _, value := range row {
		switch value := value.(type) {
		case string:
			size += len(value)
		case []byte:
			size += len(value)
		}
		size += 8
	}
	return size
}

// script is statements that travel together.
type script struct {
	steps     []scriptStep
	arguments []driver.NamedValue
	size      int
}

type scriptStep struct {
	text  string
	table *table
	// rows is how many the statement must match, or zero for any number.
	rows int
}

func (s *script) bind(values ...any) {
	for _, value := range values {
		s.arguments = append(s.arguments, driver.NamedValue{Ordinal: len(s.arguments) + 1, Value: value})
	}
}

func (s *script) add(change statement, rows [][]any) {
	t, written, matched := change.table, change.written(), change.matched()
	write := func(mustMatch int, format string, parts ...any) {
		s.steps = append(s.steps, scriptStep{fmt.Sprintf(format, parts...), t, mustMatch})
	}
	into := func() string {
		all := statement{t, insert}.written()
		values := tuple(tuple("?", len(all)), len(rows))
		return fmt.Sprintf("INSERT INTO `%s` (%s) VALUES %s", t.name, joinNames(all, "`%s`", ","), values[1:len(values)-1])
	}
	// The list of ids alone makes sure that the rows are found by their key.
	asRead := func() string {
		for _, row := range rows {
			s.bind(row[len(written)])
		}
		for _, row := range rows {
			s.bind(row[len(written):]...)
		}
		return fmt.Sprintf("id IN %s AND (%s) IN %s", tuple("?", len(rows)), joinNames(matched, "`%s`", ","), tuple(tuple("?", len(matched)), len(rows)))
	}
	switch {
	case change.verb == insert:
		for _, row := range rows {
			s.bind(row...)
		}
		write(len(rows), "%s", into())
	case change.verb == remove:
		write(len(rows), "DELETE FROM `%s` WHERE %s", t.name, asRead())
	case len(rows) == 1:
		s.bind(rows[0]...)
		write(1, "UPDATE `%s` SET %s WHERE %s", t.name, joinNames(written, "`%s` = ?", ","), joinNames(matched, "`%s` = ?", " AND "))
	default:
		// Only an insert can give many rows a value each. The update before it locks and counts those that are as read.
		write(len(rows), "UPDATE `%s` SET `%s` = `%[2]s` WHERE %s", t.name, written[0].name, asRead())
		for _, row := range rows {
			s.bind(row[len(written)])
			s.bind(row[:len(written)]...)
		}
		write(0, "%s ON DUPLICATE KEY UPDATE %s", into(), joinNames(written, "`%s` = VALUES(`%[1]s`)", ","))
	}
}

// send runs the statements and empties the script. It goes to the driver, which alone can tell what each one matched.
func (s *script) send(ctx context.Context, conn *sql.Conn) error {
	steps, arguments := s.steps, s.arguments
	if *s = (script{}); len(steps) == 0 {
		return nil
	}
	texts := make([]string, len(steps))
	for i, step := range steps {
		texts[i] = step.text
	}
	return conn.Raw(func(raw any) error {
		result, err := raw.(driver.ExecerContext).ExecContext(ctx, strings.Join(texts, ";"), arguments)
		if err != nil {
			return err
		}
		matched := result.(mysqldriver.Result).AllRowsAffected()
		if len(matched) != len(steps) {
			return fmt.Errorf("the server answered %d of %d statements", len(matched), len(steps))
		}
		for i, step := range steps {
			if step.rows != 0 && matched[i] != int64(step.rows) {
				return errChanged(step.table)
			}
		}
		return nil
	})
}
