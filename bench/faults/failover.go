package main

import (
	"context"
	"errors"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

// standbyLag is how long the standby hears nothing before the primary dies, so that it lacks the last commits.
const standbyLag = 400 * time.Millisecond

func (c *cluster) startReplicated(ctx context.Context, synchronous bool) (err error) {
	settings := []string{
		"-c", "wal_keep_size=256MB", "-c", "wal_retrieve_retry_interval=100ms",
		// A killed server then leaves these files in its own folder.
		"-c", "dynamic_shared_memory_type=mmap",
	}
	if synchronous {
		settings = append(settings, "-c", "synchronous_standby_names="+testservers.StandbyName)
	}
	if c.primary, err = c.adopt(testservers.Start(ctx, testservers.Postgres, settings...)); err != nil {
		return err
	}
	if c.replication, err = c.addLink(c.primary.URL()); err != nil {
		return err
	}
	return c.makeStandby(ctx)
}

// makeStandby returns once a new standby has caught up. Until then, the primary's commits wait.
func (c *cluster) makeStandby(ctx context.Context) (err error) {
	if c.standby, err = c.adopt(c.primary.StartStandby(ctx, c.replication.Address())); err != nil {
		return err
	}
	pool, err := testservers.Open(c.primary.URL())
	if err != nil {
		return err
	}
	return errors.Join(eventually(ctx, "wait for the standby", func(ctx context.Context) error {
		return pool.QueryRowContext(ctx, "SELECT 1 FROM pg_stat_replication WHERE state = 'streaming'").Scan(new(int))
	}), pool.Close())
}

// failOver kills the primary, promotes its standby and makes a new one.
func (c *cluster) failOver(ctx context.Context) error {
	c.replication.setDown(true)
	sleep(ctx, standbyLag)
	if err := c.primary.Kill(); err != nil {
		return err
	}
	c.leadNodesTo(nowhere)
	if err := errors.Join(c.primary.Close(), c.standby.Promote(ctx)); err != nil {
		return err
	}
	c.primary = c.standby
	c.leadNodesTo(c.primary.Address())
	c.replication.leadTo(c.primary.Address())
	c.replication.setDown(false)
	return c.makeStandby(ctx)
}

// failOverAfterReset first breaks the nodes' connections while a commit waits for the standby, and lets them reconnect.
// Whatever they are then told of that commit, they must not pass on.
func (c *cluster) failOverAfterReset(ctx context.Context) error {
	c.replication.setDown(true)
	sleep(ctx, standbyLag)
	c.leadNodesTo(c.primary.Address())
	sleep(ctx, 2*attemptTimeout)
	return c.failOver(ctx)
}

func (c *cluster) leadNodesTo(primary string) {
	for _, n := range c.nodes {
		n.database.leadTo(primary)
	}
}
