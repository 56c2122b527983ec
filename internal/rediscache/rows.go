package rediscache

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"maps"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Rows that share a slot only send each other to SQL.
const changeSlots = 1 << 18

var (
	levelTable = warehouse.Level{}.Address().Table
	skuTable   = warehouse.SKU{}.Address().Table
)

func isStock(address warehouse.Address) bool {
	return address.Table == levelTable || address.Table == skuTable
}

// Rows serves a node's cache misses of SKUs and levels from Redis.
//
// A row there is stamped with a position that it is no older than. The node knows from the log where each row last
// changed, and takes one only if that was no later than its stamp. So a lost or late write costs a read of SQL, and
// is never shown. Rows must follow the log ahead of the cache.
type Rows struct {
	link    *Link
	sql     cache.Loader
	cache   *cache.Cache
	waiting outbox[warehouse.Address, warehouse.Row]
	seed    maphash.Seed

	mutex sync.Mutex
	// lastChanges holds, by the hash of an address, the last of the changes after from and no later than through.
	lastChanges   []int64
	from, through int64
	// Until distrustUntil, Redis may hold rows of a history that the ledger has lost.
	distrustUntil time.Time
}

// NewRows returns a loader for a cache that has not begun to follow the log.
func NewRows(link *Link, sql cache.Loader, cache *cache.Cache) *Rows {
	start := cache.Head().Position
	return &Rows{link: link, sql: sql, cache: cache, seed: maphash.MakeSeed(), lastChanges: make([]int64, changeSlots), from: start, through: start}
}

func (r *Rows) key(address warehouse.Address) string {
	return r.link.prefix + "row:" + address.Table.Name + ":" + address.Key
}

func (r *Rows) lastChange(address warehouse.Address) *int64 {
	return &r.lastChanges[maphash.Comparable(r.seed, address)%changeSlots]
}

func (r *Rows) note(entry warehouse.Entry) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, address := range entry.Changed() {
		last := r.lastChange(address)
		*last = max(*last, entry.Position)
	}
	if entry.Position == r.through+1 {
		r.through++
	}
}

// Committed takes in a batch of this node's, after the cache has and before its callers are answered.
func (r *Rows) Committed(previous warehouse.Head, effects warehouse.Effects) {
	r.note(effects.Entry)
	if r.cache.Head().Position < effects.Entry.Position {
		// The cache only forgot the rows, and a read may have fetched the old ones from Redis just before the note.
		r.cache.Committed(previous, effects)
	}
	for _, write := range effects.Writes {
		if isStock(write.Address) && write.After != nil {
			r.waiting.put(write.Address, write.After, effects.Entry.Position)
		}
	}
}

// Apply implements follower.Handler.
func (r *Rows) Apply(_ context.Context, _ warehouse.Head, entries []warehouse.Entry) error {
	for _, entry := range entries {
		r.note(entry)
	}
	return nil
}

// Rebuild implements follower.Handler.
func (r *Rows) Rebuild(_ context.Context, _, head warehouse.Head) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	clear(r.lastChanges)
	r.from, r.through, r.distrustUntil = head.Position, head.Position, time.Now().Add(2*lifetime)
	return nil
}

// current says whether a row with this stamp has all the changes up to a position.
func (r *Rows) current(address warehouse.Address, stamp, position int64) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.from <= stamp && max(stamp, position) <= r.through && *r.lastChange(address) <= stamp && time.Until(r.distrustUntil) <= 0
}

// Load implements cache.Loader.
func (r *Rows) Load(ctx context.Context, addresses []warehouse.Address) (map[warehouse.Address]warehouse.Row, error) {
	position := r.cache.Head().Position
	found := r.fetch(ctx, addresses, position)
	var missing []warehouse.Address
	for _, address := range addresses {
		if found[address] == nil {
			missing = append(missing, address)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	loaded, err := r.sql.Load(ctx, missing)
	for address, row := range loaded {
		if isStock(address) && row != nil {
			r.waiting.put(address, row, position)
		}
	}
	maps.Copy(found, loaded)
	return found, err
}

func (r *Rows) fetch(ctx context.Context, addresses []warehouse.Address, position int64) map[warehouse.Address]warehouse.Row {
	pipe, asked := r.link.client.Pipeline(), map[warehouse.Address]*redis.StringCmd{}
	for _, address := range addresses {
		if isStock(address) && asked[address] == nil && len(asked) < callsAtOnce {
			asked[address] = pipe.Get(ctx, r.key(address))
		}
	}
	found := make(map[warehouse.Address]warehouse.Row, len(addresses))
	if len(asked) == 0 || r.link.forRequest(ctx, func(ctx context.Context) error { _, err := pipe.Exec(ctx); return err }) != nil {
		return found
	}
	for address, answer := range asked {
		if row, stamp := decodeRow(address, answer.Val()); row != nil && r.current(address, stamp, position) {
			found[address] = row
		}
	}
	return found
}

// Flush writes the rows that were committed, or read from SQL.
func (r *Rows) Flush(ctx context.Context) error {
	return r.waiting.flush(r.link, func(rows map[warehouse.Address]stamped[warehouse.Row]) error {
		calls := make([]call, 0, len(rows))
		for address, row := range rows {
			document, err := json.Marshal(row.value)
			if err != nil {
				return err
			}
			calls = append(calls, call{rowScript, []string{r.key(address)}, []any{row.stamp, sealed(row.stamp, string(document)), lifetime.Milliseconds()}})
		}
		return r.link.write(ctx, calls)
	})
}

// sealed is a row's stored form. Its checksum keeps a stray edit in Redis out of the nodes' memory.
func sealed(stamp int64, document string) string {
	return fmt.Sprintf("%d %08x %s", stamp, crc32.ChecksumIEEE(strconv.AppendInt([]byte(document), stamp, 10)), document)
}

// decodeRow returns nil for anything but a row that a node wrote at this address.
func decodeRow(address warehouse.Address, text string) (row warehouse.Row, stamp int64) {
	parts := strings.SplitN(text, " ", 3)
	stamp, err := strconv.ParseInt(parts[0], 10, 64)
	if err != nil || len(parts) != 3 || sealed(stamp, parts[2]) != text {
		return nil, 0
	}
	decode := decodeAs[warehouse.SKU]
	if address.Table == levelTable {
		decode = decodeAs[warehouse.Level]
	}
	if row, err = decode(parts[2]); err != nil || row.Address() != address {
		return nil, 0
	}
	return row, stamp
}

func decodeAs[R warehouse.Row](document string) (warehouse.Row, error) {
	var row R
	err := json.Unmarshal([]byte(document), &row)
	return row, err
}
