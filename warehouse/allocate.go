package warehouse

import (
	"cmp"
	"slices"
)

// Strategy says how an order may be split among warehouses.
type Strategy string

// The strategies.
const (
	// PreferSingle takes the first warehouse that can fill the whole order, and otherwise acts as ByPriority.
	PreferSingle Strategy = "PREFER_SINGLE"
	// ByPriority fills each line from the warehouses in rank order.
	ByPriority Strategy = "PRIORITY"
	// Single never splits.
	Single Strategy = "SINGLE"
)

// Routing is what decides where an order's units come from.
type Routing struct {
	Channel   Name     `json:"channel"`
	Warehouse Name     `json:"warehouse"`
	Country   string   `json:"country"`
	Strategy  Strategy `json:"strategy"`
}

// checked returns a caller's routing with its defaults and stored spellings.
func (r Routing) checked(tx *Tx) (_ Routing, err error) {
	r.Strategy = cmp.Or(r.Strategy, PreferSingle)
	r.Country, err = letterCode("country", r.Country, "US")
	if err := cmp.Or(err, checkOneOf("strategy", r.Strategy, PreferSingle, ByPriority, Single)); err != nil {
		return r, err
	}
	channel, err := tx.optionalChannel(r.Channel)
	if r.Channel = channel.ID; err != nil || r.Warehouse == "" {
		return r, err
	}
	pinned, err := tx.warehouse("warehouse", r.Warehouse)
	if r.Warehouse = pinned.ID; err == nil && !channel.sellsFrom(pinned.ID) {
		err = Refuse(Invalid, "channel %q does not sell from warehouse %q: leave one of them out", channel.ID, pinned.ID)
	}
	return r, err
}

// supply is where one line could come from.
type supply struct {
	Line
	// sellable is the most that the line may take from all its sources together.
	sellable int64
	// sources are in rank order.
	sources []LevelStock
}

func (s supply) at(warehouse Name) int64 {
	for _, source := range s.sources {
		if source.Warehouse == warehouse {
			return min(source.Sellable, s.sellable)
		}
	}
	return 0
}

// supplies looks up what the order may take of each line.
func (o *order) supplies(wanted []Line, channel Channel) []supply {
	var used []Name
	for _, allocation := range o.Allocations {
		if allocation.Open() > 0 && !slices.Contains(used, allocation.Warehouse) {
			used = append(used, allocation.Warehouse)
		}
	}
	pinned := o.Warehouse
	if o.Strategy == Single && len(used) > 0 {
		pinned = used[0]
	}
	// An order that grows keeps to the warehouses that it has, where it prefers a single one.
	distance := func(source LevelStock) int {
		if o.Strategy == PreferSingle && slices.Contains(used, source.Warehouse) {
			return 0
		}
		return 1
	}
	supplies := make([]supply, len(wanted))
	for i, line := range wanted {
		sku, _ := get(o.tx, SKU{Code: line.SKU})
		stock := o.tx.stock(sku, channel, o.Sale)
		found := supply{line, stock.Sellable, stock.Levels}
		if pinned != "" {
			found.sellable = found.at(pinned)
			found.sources = slices.DeleteFunc(found.sources, func(l LevelStock) bool { return l.Warehouse != pinned })
		}
		slices.SortFunc(found.sources, func(a, b LevelStock) int {
			return cmp.Or(distance(a)-distance(b), rank(a.home, b.home, o.Country))
		})
		supplies[i] = found
	}
	return supplies
}

// shortages lists the lines that want more than have says that they can get.
func shortages(supplies []supply, have func(supply) int64) (short []Shortage) {
	for _, line := range supplies {
		if have := have(line); have < line.Quantity {
			short = append(short, Shortage{line.SKU, line.Quantity, have})
		}
	}
	return short
}

func unitsLacking(shortages []Shortage) (units int64) {
	for _, short := range shortages {
		units += short.Wanted - short.Have
	}
	return units
}

// bestSingle returns the first warehouse that can fill every line or else the nearest miss, with what it lacks.
func bestSingle(supplies []supply) (best Name, lacking []Shortage) {
	lacking = shortages(supplies, func(supply) int64 { return 0 })
	for _, candidate := range supplies[0].sources {
		short := shortages(supplies, func(s supply) int64 { return s.at(candidate.Warehouse) })
		if best == "" || unitsLacking(short) < unitsLacking(lacking) {
			best, lacking = candidate.Warehouse, short
		}
		if len(lacking) == 0 {
			break
		}
	}
	return best, lacking
}

// take allocates units to the order. With oversell, what is missing becomes a shortfall in the first-ranked warehouse.
func (o *order) take(wanted []Line, oversell bool) error {
	if len(wanted) == 0 {
		return nil
	}
	channel, err := o.tx.optionalChannel(o.Channel)
	if err != nil {
		return err
	}
	supplies := o.supplies(wanted, channel)
	short := shortages(supplies, func(s supply) int64 { return s.sellable })
	if len(short) > 0 && !oversell {
		return refuseShortages(short, "sellable", adviseOnShortage(supplies))
	}

	var single, fallback Name
	if o.Strategy != ByPriority {
		best, lacking := bestSingle(supplies)
		if len(lacking) == 0 {
			single = best
		} else if o.Strategy == Single && !oversell {
			return refuseShortages(lacking, "sellable in "+string(best), "no one warehouse can fill the order, so use a strategy that splits")
		}
	}
	if single == "" && oversell {
		if fallback = o.firstRanked(channel); fallback == "" {
			return Refuse(WrongState, "there is no warehouse to book the order against: create one first")
		}
		if o.Strategy == Single {
			single = fallback
		}
	}

	for _, line := range supplies {
		give := func(warehouse Name, units int64) {
			if units > 0 {
				line.Quantity, line.sellable = line.Quantity-units, line.sellable-units
				o.shift(o.allocationAt(Place{line.SKU, warehouse}), Available, o.waiting(), units, why{cause: CauseReserve})
			}
		}
		if single != "" {
			give(single, line.Quantity)
		}
		for _, source := range line.sources {
			give(source.Warehouse, min(line.Quantity, line.sellable, source.Sellable))
		}
		give(fallback, line.Quantity)
	}
	return nil
}

// firstRanked returns the best warehouse that the order may use, with or without stock, or "" if there is none.
func (o *order) firstRanked(channel Channel) Name {
	if o.Warehouse != "" {
		return o.Warehouse
	}
	var best Warehouse
	for _, id := range o.tx.shop().Warehouses {
		candidate, _ := get(o.tx, Warehouse{ID: id})
		if channel.sellsFrom(id) && (best.ID == "" || rank(candidate, best, o.Country) < 0) {
			best = candidate
		}
	}
	return best.ID
}
