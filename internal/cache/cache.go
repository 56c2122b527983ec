// Package cache keeps the most used of the watched rows in memory, and keeps them right by following the log.
package cache

import (
	"context"
	"sync"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Cache holds rows that are no older than its head. It remembers that a row is absent, too.
type Cache struct {
	mutex sync.RWMutex
	head  warehouse.Head
	rows  rows
}

// New returns an empty cache for at most size rows.
func New(size int, head warehouse.Head) *Cache {
	return &Cache{head: head, rows: rows{size, map[warehouse.Address]*slot{}}}
}

// Head returns how far the cache has followed the log.
func (c *Cache) Head() warehouse.Head {
	c.mutex.RLock()
	defer c.mutex.RUnlock()
	return c.head
}

// Committed takes in a batch that this node has just committed, so that the node's next read shows it.
func (c *Cache) Committed(previous warehouse.Head, effects warehouse.Effects) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// Out of turn, a row could replace a newer one of another node's, so it is only forgotten.
	inTurn := c.head == previous
	for _, write := range effects.Writes {
		if !write.Address.Table.Watched {
			continue
		}
		if s := c.rows.slots[write.Address]; s != nil && inTurn {
			s.row, s.loading = write.After, false
		} else if s != nil {
			delete(c.rows.slots, write.Address)
		}
	}
	if inTurn {
		c.head = effects.Entry.Head
	}
}

// Apply implements follower.Handler.
func (c *Cache) Apply(_ context.Context, _ warehouse.Head, entries []warehouse.Entry) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, entry := range entries {
		if entry.Position < c.head.Position || entry.Head == c.head {
			continue
		}
		if !entry.Follows(c.head) {
			clear(c.rows.slots)
		}
		for _, address := range entry.Changed() {
			delete(c.rows.slots, address)
		}
		c.head = entry.Head
	}
	return nil
}

// Rebuild implements follower.Handler.
func (c *Cache) Rebuild(_ context.Context, _, head warehouse.Head) error {
	c.Reset(head)
	return nil
}

// Reset forgets every row.
func (c *Cache) Reset(head warehouse.Head) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	clear(c.rows.slots)
	c.head = head
}
