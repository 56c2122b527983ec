package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

// cluster is the nodes and the servers that they stand on.
type cluster struct {
	nodes []*node
	redis *testservers.Server
	// primary is nil on SQLite. Only PostgreSQL has a standby, and a link that it follows the primary by.
	primary, standby *testservers.Server
	replication      *link
	// These are held by the fault that is upon the database, and upon Redis.
	databaseStruck, redisStruck sync.Mutex

	closers []func() error
}

// start leaves what it has started to close, also after an error.
func (c *cluster) start(ctx context.Context, program, database, folder string, synchronous bool) (err error) {
	if c.redis, err = c.adopt(testservers.Start(ctx, testservers.Redis)); err != nil {
		return err
	}
	db, nodes := filepath.Join(folder, "entrepot.db"), 1
	switch kind := testservers.Kind(database); kind {
	case testservers.Postgres:
		nodes, err = 3, c.startReplicated(ctx, synchronous)
	case testservers.MySQL, testservers.MariaDB:
		c.primary, err = c.adopt(testservers.Start(ctx, kind))
	}
	if err == nil && c.primary != nil {
		db, err = c.primary.NewDatabase(ctx)
	}
	for i := 0; err == nil && i < nodes; i++ {
		err = c.addNode(program, db, filepath.Join(folder, fmt.Sprintf("node-%d.log", i)))
	}
	return err
}

func (c *cluster) adopt(server *testservers.Server, err error) (*testservers.Server, error) {
	if err == nil {
		c.onClose(server.Close)
	}
	return server, err
}

func (c *cluster) addLink(serverURL string) (*link, error) {
	l, err := newLink(serverURL)
	if err == nil {
		c.onClose(func() error { l.Close(); return nil })
	}
	return l, err
}

func (c *cluster) onClose(closer func() error) { c.closers = append(c.closers, closer) }

func (c *cluster) close() (err error) {
	for _, closer := range slices.Backward(c.closers) {
		err = errors.Join(err, closer())
	}
	return err
}
