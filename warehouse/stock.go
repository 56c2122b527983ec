package warehouse

import (
	"math"
	"slices"
)

// MaxSKUsInRead limits how many SKUs one read may name.
const MaxSKUsInRead = 1000

// LevelStock is a level with what can be sold from it.
type LevelStock struct {
	Level
	Sellable int64
	Stale    bool
	home     Warehouse
}

// Stock is what a storefront may promise of one SKU.
type Stock struct {
	SKU      Name
	Name     string
	Sellable int64
	// SetAside is what the levels offer, but exclusive sales keep out of Sellable.
	SetAside    int64
	InTransit   int64
	NextArrival Time
	// Version rises whenever one of the levels behind these figures changes.
	Version int64
	// Levels is empty for a bundle.
	Levels []LevelStock
}

func (tx *Tx) levelStock(place Place) LevelStock {
	home, _ := get(tx, Warehouse{ID: place.Warehouse})
	stock := LevelStock{Level: tx.level(place), Stale: home.Stale(tx.now), home: home}
	if !home.Paused && !stock.Stale && !stock.Frozen {
		stock.Sellable = stock.spare()
	}
	return stock
}

// spare is what the level sells while nothing stops it.
func (l *LevelStock) spare() int64 {
	units := max(0, l.Available-l.SafetyStock)
	if l.home.MaxSellable > 0 {
		return min(units, l.home.MaxSellable)
	}
	return units
}

// stock is the sellable rule, which reading and reserving share. sale names the flash sale that is asking, if any.
func (tx *Tx) stock(sku SKU, channel Channel, sale Name) Stock {
	stock := Stock{SKU: sku.Code, Name: sku.Name, Levels: make([]LevelStock, 0, len(sku.Warehouses))}
	for _, warehouse := range sku.Warehouses {
		if !channel.sellsFrom(warehouse) {
			continue
		}
		level := tx.levelStock(Place{sku.Code, warehouse})
		stock.Levels = append(stock.Levels, level)
		// Earlier buyers come first: what one warehouse is short of may have to come from another.
		stock.Sellable += level.Sellable - level.Shortfall()
		stock.InTransit += level.InTransit
		stock.Version += level.Version
		if len(level.Arrivals) > 0 {
			stock.NextArrival = sooner(stock.NextArrival, level.Arrivals[0].Time)
		}
	}
	offered := max(0, stock.Sellable)
	stock.SetAside = min(offered, tx.setAside(sku, sale))
	stock.Sellable = offered - stock.SetAside
	return stock
}

// bundleStock counts whole sets. Its in-transit figure is the further sets that the awaited units would complete.
func (tx *Tx) bundleStock(bundle SKU, channel Channel) Stock {
	stock := Stock{SKU: bundle.Code, Name: bundle.Name, Sellable: math.MaxInt64}
	afterArrivals := int64(math.MaxInt64)
	for _, line := range bundle.Components {
		sku, _ := get(tx, SKU{Code: line.SKU})
		part := tx.stock(sku, channel, "")
		stock.Sellable = min(stock.Sellable, part.Sellable/line.Quantity)
		afterArrivals = min(afterArrivals, (part.Sellable+part.InTransit)/line.Quantity)
		stock.NextArrival = sooner(stock.NextArrival, part.NextArrival)
		stock.Version += part.Version
	}
	if stock.InTransit = afterArrivals - stock.Sellable; stock.InTransit == 0 {
		stock.NextArrival = 0
	}
	return stock
}

func sooner(a, b Time) Time {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

func (tx *Tx) shownStock(sku SKU, channel Channel) Stock {
	if sku.IsBundle() {
		return tx.bundleStock(sku, channel)
	}
	stock := tx.stock(sku, channel, "")
	slices.SortFunc(stock.Levels, func(a, b LevelStock) int { return rank(a.home, b.home, "") })
	return stock
}

// GetStock is the query for one SKU's stock.
type GetStock struct{ SKU, Channel Name }

// Answer implements Query.
func (q GetStock) Answer(tx *Tx) (Stock, error) {
	channel, err := tx.optionalChannel(q.Channel)
	if err != nil {
		return Stock{}, err
	}
	sku, err := tx.sku(q.SKU)
	if err != nil {
		return Stock{}, err
	}
	return tx.shownStock(sku, channel), nil
}

// ListStock is the query for the stock of several SKUs.
type ListStock struct {
	SKUs    []Name
	Channel Name
}

// StockList answers ListStock, in the order asked.
type StockList struct {
	Stock   []Stock
	Unknown []Name
}

// Answer implements Query.
func (q ListStock) Answer(tx *Tx) (list StockList, err error) {
	if err := checkCount("skus", len(q.SKUs), 0, MaxSKUsInRead); err != nil {
		return list, err
	}
	channel, err := tx.optionalChannel(q.Channel)
	if err != nil {
		return list, err
	}
	for _, code := range q.SKUs {
		if sku, err := tx.sku(code); err == nil {
			list.Stock = append(list.Stock, tx.shownStock(sku, channel))
		} else {
			list.Unknown = append(list.Unknown, code)
		}
	}
	return list, nil
}

// Affected is the query for the SKUs whose stock may differ after some rows have changed.
type Affected struct{ Changed []Address }

// Ripple answers Affected.
type Ripple struct {
	SKUs []Name
	// Wide means that a warehouse or channel changed, which can alter any SKU.
	Wide bool
}

// Answer implements Query.
func (q Affected) Answer(tx *Tx) (ripple Ripple, _ error) {
	var touched tally
	for _, address := range q.Changed {
		switch address.Table {
		case levels, skus:
			if sku, found := get(tx, SKU{Code: PlaceOf(address.Key).SKU}); found {
				for _, code := range append([]Name{sku.Code}, sku.Bundles...) {
					touched.add(code, 0, 0)
				}
			}
		case warehouses, channels:
			ripple.Wide = true
		}
	}
	for _, line := range touched.lines {
		ripple.SKUs = append(ripple.SKUs, line.SKU)
	}
	return ripple, nil
}
