// Package cache keeps the most used of the watched rows in memory, and keeps them right by following the log.
package cache

import (
	"context"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Cache holds rows that are no older than its head. It remembers that a row is absent, too.
type Cache struct {
	mutex sync.Mutex
	head  warehouse.Head
	rows  *simplelru.LRU[warehouse.Address, warehouse.Row]
}

// New returns an empty cache for at most size rows.
func New(size int, head warehouse.Head) *Cache {
	rows, err := simplelru.NewLRU[warehouse.Address, warehouse.Row](size, nil)
	if err != nil {
		panic(err)
	}
	return &Cache{head: head, rows: rows}
}

// Head returns how far the cache has followed the log.
func (c *Cache) Head() warehouse.Head {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.head
}

// Committed takes in a batch that this node has just committed, so that the node's next read shows it.
func (c *Cache) Committed(previous warehouse.Head, effects warehouse.Effects) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	// Out of turn, a row could replace a newer one of another node's, so it is only forgotten.
	inTurn := c.head == previous
	for _, write := range effects.Writes {
		switch {
		case !write.Address.Table.Watched:
		case !inTurn:
			c.rows.Remove(write.Address)
		case c.rows.Contains(write.Address):
			c.rows.Add(write.Address, write.After)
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
			c.rows.Purge()
		}
		for _, address := range entry.Changed() {
			c.rows.Remove(address)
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
	c.rows.Purge()
	c.head = head
}
