package rediscache

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// A write that is merely on its way arrives well within maxLag.
	maxLag = 3 * time.Second
	// The buyers of a larger sale are not compared one by one.
	maxComparedBuyers = 10_000
	examinedRows      = 10 * maxExamined
)

// Drift is a figure in Redis that differed from SQL, and has been repaired.
type Drift struct {
	SKU warehouse.Name
	// Sale is empty for a figure of the display cache.
	Sale    warehouse.Name
	Summary string
}

// doubts tells drift from lag: a difference is drift once Redis has stayed the same, and wrong, for maxLag.
type doubts struct {
	mutex           sync.Mutex
	earlier, latest map[string]time.Time
}

// begin starts a round, in which the doubts of the last one lapse unless they are raised again.
func (d *doubts) begin() (end func()) {
	d.mutex.Lock()
	d.earlier, d.latest = d.latest, map[string]time.Time{}
	return d.mutex.Unlock
}

func (d *doubts) lasts(difference ...string) bool {
	key := strings.Join(difference, "\n")
	since, raised := d.earlier[key]
	if !raised {
		since = time.Now()
	}
	d.latest[key] = since
	return time.Since(since) >= maxLag
}

// judge describes what is wrong with a hash that was read before SQL was, or returns "".
func (d *doubts) judge(key string, held map[string]string, figure string, version int64) string {
	if found, noted := held["found"]; noted {
		return fmt.Sprintf("had %s changed from %.20q to %.20q by something else", figure, held["expected"], found)
	}
	if held[figure] != held["written"] {
		return fmt.Sprintf("had %s changed from %.20q to %.20q by something else", figure, held["written"], held[figure])
	}
	if held["version"] != decimal(version) && d.lasts(key, held["version"]) {
		return fmt.Sprintf("stayed at version %.20q with %s %.20q, while SQL is at version %d", held["version"], figure, held[figure], version)
	}
	return ""
}

func decimal(number int64) string { return strconv.FormatInt(number, 10) }

// Repair compares the gates with SQL, and builds again those that have drifted. A missing gate is left to Warm.
func (g *Gates) Repair(ctx context.Context) (drifts []Drift, _ error) {
	defer g.doubts.begin()()
	sales, held, err := g.live(ctx)
	if err != nil {
		return nil, unlessDown(err)
	}
	for i, listed := range sales {
		if held[i]["ready"] == "" {
			continue
		}
		fault, err := g.examine(ctx, listed.ID, held[i])
		if err == nil && fault != "" {
			if err = g.link.remove(ctx, g.keys(listed.ID)[:2]...); err == nil {
				drifts = append(drifts, Drift{listed.SKU, listed.ID, fmt.Sprintf("the Redis gate of sale %q %s; it is rebuilt from SQL", listed.ID, fault)})
				err = g.build(ctx, listed.ID)
			}
		}
		if err != nil {
			return drifts, unlessDown(err)
		}
	}
	return drifts, nil
}

func (g *Gates) examine(ctx context.Context, id warehouse.Name, held map[string]string) (fault string, _ error) {
	sale, err := g.readSale(ctx, id)
	if err != nil {
		return "", err
	}
	keys := g.keys(id)
	if fault = g.doubts.judge(keys[0], held, "remaining", sale.Version); fault != "" || held["version"] != decimal(sale.Version) {
		return fault, nil
	}
	if held["remaining"] != decimal(sale.Remaining()) || held["per_buyer"] != decimal(sale.PerBuyer) {
		return fmt.Sprintf("had %.20q remaining at %.20q a buyer, and SQL has %d at %d", held["remaining"], held["per_buyer"], sale.Remaining(), sale.PerBuyer), nil
	}
	if sale.Sold > maxComparedBuyers {
		return "", nil
	}
	buyers, err := g.ledger.SaleBuyers(ctx, id, store.Page{Size: maxComparedBuyers})
	if err != nil || buyers.Next != "" {
		return "", err
	}
	counted, err := g.link.hashes(ctx, keys[1:2])
	if err != nil {
		return "", err
	}
	wrong := wrongBuyers(buyers.Rows, counted[0])
	if wrong > 0 && g.doubts.lasts(keys[1], held["version"]) {
		return fmt.Sprintf("had the wrong units for %d of its buyers", wrong), nil
	}
	return "", nil
}

func wrongBuyers(buyers []warehouse.SaleBuyer, counted map[string]string) (wrong int) {
	for _, buyer := range buyers {
		if units, _, _ := strings.Cut(counted[buyer.Buyer.Key()], " "); units != decimal(buyer.Units) {
			wrong++
		}
		delete(counted, buyer.Buyer.Key())
	}
	return wrong + len(counted)
}

// Repair compares the figures that were written last with SQL, and writes again those that differ.
func (d *Display) Repair(ctx context.Context) (drifts []Drift, _ error) {
	defer d.doubts.begin()()
	held, skus, err := d.shown(ctx)
	if err != nil || len(skus) == 0 {
		return nil, unlessDown(err)
	}
	head, err := d.ledger.Head(ctx)
	if err != nil {
		return nil, err
	}
	// A cache of its own makes the figures those of SQL, and not what this node remembers.
	list, err := cache.Ask(ctx, cache.New(examinedRows, head), d.ledger, warehouse.Caller{}, warehouse.ListStock{SKUs: skus})
	if err != nil {
		return nil, err
	}
	var outdated []warehouse.Stock
	for _, stock := range list.Stock {
		key := d.key(stock.SKU)
		figures := held[key]
		if fault := d.doubts.judge(key, figures, "sellable", stock.Version); fault != "" {
			if err := d.link.remove(ctx, key); err != nil {
				return drifts, unlessDown(err)
			}
			drifts = append(drifts, Drift{SKU: stock.SKU, Summary: fmt.Sprintf("the Redis figures of %q %s; they are written again from SQL", stock.SKU, fault)})
			outdated = append(outdated, stock)
		} else if figures["version"] == decimal(stock.Version) && (figures["sellable"] != decimal(stock.Sellable) || figures["in_transit"] != decimal(stock.InTransit)) {
			// No level has changed: a warehouse was paused or went stale, or a sale ended. That is no drift.
			outdated = append(outdated, stock)
		}
	}
	return drifts, unlessDown(d.write(ctx, head.Position, outdated))
}

// shown returns the SKUs that were written last and have not expired, with their hashes by key.
func (d *Display) shown(ctx context.Context) (held map[string]map[string]string, skus []warehouse.Name, err error) {
	var listed []string
	if err := d.link.inBackground(ctx, func(ctx context.Context) (err error) {
		listed, err = d.link.client.ZRange(ctx, d.indexKey(), -maxExamined, -1).Result()
		return err
	}); err != nil || len(listed) == 0 {
		return nil, nil, err
	}
	keys := make([]string, len(listed))
	for i, sku := range listed {
		keys[i] = d.key(warehouse.Name(sku))
	}
	hashes, err := d.link.hashes(ctx, keys)
	held = map[string]map[string]string{}
	for i, hash := range hashes {
		if len(hash) > 0 {
			held[keys[i]], skus = hash, append(skus, warehouse.Name(listed[i]))
		}
	}
	return held, skus, err
}
