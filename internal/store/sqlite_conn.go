package store

import (
	"context"
	"database/sql/driver"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// maxKept bounds the statements that the writer keeps prepared. One of 64 rows takes about 64 KiB.
const maxKept = 192

// keepingConnector makes connections that prepare each text once. With database/sql's own statements a batch would
// need its Tx, which starts a goroutine for every query and cannot keep what it has prepared.
type keepingConnector struct{ driver.Connector }

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

func (k keepingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	kept, err := simplelru.NewLRU(maxKept, func(_ string, statement sqliteStatement) { _ = statement.Close() })
	if err != nil {
		return nil, err
	}
	conn, err := k.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return keepingConn{conn.(sqliteConn), kept}, nil
}

// keepingConn must not run a query again while the rows of its last run are open.
type keepingConn struct {
	sqliteConn
	kept *simplelru.LRU[string, sqliteStatement]
}

func (c keepingConn) statement(ctx context.Context, text string) (sqliteStatement, error) {
	if statement, found := c.kept.Get(text); found {
		return statement, nil
	}
	prepared, err := c.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	statement := prepared.(sqliteStatement)
	c.kept.Add(text, statement)
	return statement, nil
}

func (c keepingConn) ExecContext(ctx context.Context, text string, arguments []driver.NamedValue) (driver.Result, error) {
	statement, err := c.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, arguments)
}

func (c keepingConn) QueryContext(ctx context.Context, text string, arguments []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.statement(ctx, text)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, arguments)
}

func (c keepingConn) Close() error {
	c.kept.Purge()
	return c.sqliteConn.Close()
}
