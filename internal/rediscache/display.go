package rediscache

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// lifetime bounds how stale a figure can be when a write was lost, or when stock changed without a commit.
	lifetime = 10 * time.Second
	// A repair examines this many SKUs, those written last.
	maxExamined = 1000
	maxReads    = 100_000
)

// Display keeps each SKU's figures where a shop's pages can read them.
type Display struct {
	link   *Link
	ledger *store.Store
	cache  *cache.Cache
	// changed holds the addresses of rows, stamped with the position that the cache must reach to show the change.
	changed outbox[warehouse.Address, struct{}]
	doubts  doubts

	mutex sync.Mutex
	// read holds the SKUs that have been read since readSince, and so need no further write for now.
	read      map[warehouse.Name]struct{}
	readSince time.Time
}

// NewDisplay returns a display whose figures come from a node's cache.
func NewDisplay(link *Link, ledger *store.Store, cache *cache.Cache) *Display {
	return &Display{link: link, ledger: ledger, cache: cache}
}

func (d *Display) key(sku warehouse.Name) string { return d.link.prefix + "stock:" + sku.Key() }
func (d *Display) indexKey() string              { return d.link.prefix + "shown" }

// Committed notes the stock that a batch has changed, for the next flush.
func (d *Display) Committed(effects warehouse.Effects) {
	for _, write := range effects.Writes {
		if isStock(write.Address) {
			d.changed.put(write.Address, struct{}{}, effects.Entry.Position)
		}
	}
}

// Read notes that a SKU was asked for, perhaps by a page that did not find it in Redis.
func (d *Display) Read(sku warehouse.Name) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if time.Since(d.readSince) > lifetime/2 {
		d.read, d.readSince = map[warehouse.Name]struct{}{}, time.Now()
	}
	if _, noted := d.read[sku]; !noted && len(d.read) < maxReads {
		d.read[sku] = struct{}{}
		d.changed.put(warehouse.SKU{Code: sku}.Address(), struct{}{}, 0)
	}
}

// Flush writes the figures of the SKUs that have changed or been read.
func (d *Display) Flush(ctx context.Context) error {
	return d.changed.flush(d.link, func(changed map[warehouse.Address]stamped[struct{}]) (failure error) {
		position, due := d.cache.Head().Position, make([]warehouse.Address, 0, len(changed))
		for address, change := range changed {
			// Figures are stamped with the cache's position, so they wait until it has passed the change.
			if change.stamp > position {
				d.changed.put(address, change.value, change.stamp)
			} else {
				due = append(due, address)
			}
		}
		for some := range slices.Chunk(due, warehouse.MaxSKUsInRead) {
			ripple, err := cache.Ask(ctx, d.cache, d.ledger, warehouse.Caller{}, warehouse.Affected{Changed: some})
			if err != nil {
				return err
			}
			for skus := range slices.Chunk(ripple.SKUs, warehouse.MaxSKUsInRead) {
				list, err := cache.Ask(ctx, d.cache, d.ledger, warehouse.Caller{}, warehouse.ListStock{SKUs: skus})
				failure = cmp.Or(d.write(ctx, position, list.Stock), err, failure)
			}
		}
		return failure
	})
}

// write shows figures that are no older than a position.
func (d *Display) write(ctx context.Context, position int64, stocks []warehouse.Stock) error {
	if len(stocks) == 0 {
		return nil
	}
	calls, index := make([]call, len(stocks)), make([]redis.Z, len(stocks))
	for i, stock := range stocks {
		calls[i] = call{showScript, []string{d.key(stock.SKU)}, []any{position, stock.Version, stock.Sellable, stock.InTransit, lifetime.Milliseconds()}}
		index[i] = redis.Z{Score: float64(time.Now().UnixMilli()), Member: string(stock.SKU)}
	}
	return cmp.Or(d.link.write(ctx, calls), d.link.inBackground(ctx, func(ctx context.Context) error {
		pipe := d.link.client.Pipeline()
		pipe.ZAdd(ctx, d.indexKey(), index...)
		pipe.ZRemRangeByRank(ctx, d.indexKey(), 0, -maxExamined-1)
		pipe.PExpire(ctx, d.indexKey(), lifetime)
		_, err := pipe.Exec(ctx)
		return err
	}))
}
