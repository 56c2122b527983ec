package testservers

import (
	"context"
	"net/url"
	"path/filepath"
)

// StandbyName is what a primary knows a standby by, in synchronous_standby_names and pg_stat_replication.
const StandbyName = "standby"

// StartStandby copies a PostgreSQL server and starts the copy, with the same arguments, as its streaming standby.
// The standby reaches it at an address, which is its own or a [Relay]'s.
func (s *Server) StartStandby(ctx context.Context, address string) (*Server, error) {
	source := url.URL{
		Scheme: s.engine.scheme, User: url.UserPassword(user, s.password), Host: address, Path: s.engine.systemDatabase,
		RawQuery: s.engine.urlQuery + "&application_name=" + StandbyName,
	}
	engine := s.engine
	engine.prepare = func(ctx context.Context, standby *Server) (err error) {
		standby.password = s.password
		if standby.account, err = handOverIfRoot(standby.folder); err != nil {
			return err
		}
		// Fetched, not streamed: a stream under the standby's name would acknowledge commits in its place.
		return standby.initialise(ctx, filepath.Join(filepath.Dir(s.program), "pg_basebackup"),
			"--dbname", source.String(), "--pgdata", standby.path("data"),
			"--write-recovery-conf", "--wal-method=fetch", "--checkpoint=fast", "--no-manifest", "--no-sync")
	}
	return start(ctx, s.kind, engine, s.arguments)
}

// Promote makes a standby a primary, once it has replayed all that it received.
func (s *Server) Promote(ctx context.Context) error {
	return execute(ctx, s.URL(), `DO $$ BEGIN IF NOT pg_promote() THEN RAISE 'not promoted within a minute'; END IF; END $$`)
}
