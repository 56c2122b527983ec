package store

import (
	"context"
	"database/sql"
	"sync"
)

const (
	maxPrepared = 256
	// A query with more arguments has a list of them, and so a text that seldom comes again.
	maxPreparedArguments = 4
)

// preparing keeps the statements of small queries, such as the jobs' polls, which take SQLite longer to parse than to run.
type preparing struct {
	*sql.DB
	mutex      sync.Mutex
	statements map[string]*sql.Stmt
}

func (p *preparing) QueryContext(ctx context.Context, query string, arguments ...any) (*sql.Rows, error) {
	p.mutex.Lock()
	statement, full := p.statements[query], len(p.statements) >= maxPrepared
	p.mutex.Unlock()
	if statement != nil {
		return statement.QueryContext(ctx, arguments...)
	}
	if full || len(arguments) > maxPreparedArguments {
		return p.DB.QueryContext(ctx, query, arguments...)
	}
	statement, err := p.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return p.keep(query, statement).QueryContext(ctx, arguments...)
}

// keep returns the statement that was kept first. All of them close with the pool.
func (p *preparing) keep(query string, statement *sql.Stmt) *sql.Stmt {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if first := p.statements[query]; first != nil {
		_ = statement.Close()
		return first
	}
	p.statements[query] = statement
	return statement
}
