package warehouse

import (
	"cmp"
	"slices"
	"time"
)

// Past this many, a shortfall's newest lots are joined, which can only make them wait longer.
const maxShortfallLots = 100

var shortfalls = &Table{Name: "shortfalls"}

// Shortfall remembers how long a level has been short, so that every missing unit gets its whole grace.
type Shortfall struct {
	Place
	Lots []TimedUnits `json:"lots"`
}

// TimedUnits is some units and when they were first counted.
type TimedUnits struct {
	Time  Time  `json:"time"`
	Units int64 `json:"units"`
}

func unitsUpTo(lots []TimedUnits, until Time) (units int64) {
	for _, lot := range lots {
		if lot.Time <= until {
			units += lot.Units
		}
	}
	return units
}

// Address implements Row.
func (s Shortfall) Address() Address { return Address{shortfalls, s.Key()} }

// overdue brings the place's Shortfall up to date, and returns the missing units that have outlasted their grace.
func (tx *Tx) overdue(place Place, defaultGrace time.Duration) int64 {
	record, _ := get(tx, Shortfall{Place: place})
	home, _ := get(tx, Warehouse{ID: place.Warehouse})
	lots, change := slices.Clone(record.Lots), tx.level(place).Shortfall()-unitsUpTo(record.Lots, tx.now)
	if change > 0 {
		if len(lots) == maxShortfallLots {
			change, lots = change+lots[len(lots)-1].Units, lots[:len(lots)-1]
		}
		lots = append(lots, TimedUnits{tx.now, change})
	}
	for change < 0 {
		made := min(-change, lots[0].Units)
		if change, lots[0].Units = change+made, lots[0].Units-made; lots[0].Units == 0 {
			lots = lots[1:]
		}
	}
	if len(lots) == 0 {
		tx.remove(record)
	} else if !slices.Equal(lots, record.Lots) {
		tx.put(Shortfall{place, lots})
	}
	return unitsUpTo(lots, tx.now.Add(-cmp.Or(home.OversoldGrace, defaultGrace)))
}

// Waiting returns the order's units at a place that no warehouse has taken on. Only those may be moved or cancelled.
func (r Reservation) Waiting(place Place) int64 {
	for _, allocation := range r.Allocations {
		if allocation.Place == place {
			return allocation.Reserved + allocation.Committed
		}
	}
	return 0
}

// Claim is what WorkOff needs to know of an order to put it in line.
type Claim struct {
	ID         ID
	Paid       bool
	CreateTime Time
}

// MoveOrder sorts claims for moving to another warehouse: oldest first.
func MoveOrder(a, b Claim) int { return cmp.Compare(a.CreateTime, b.CreateTime) }

// CancelOrder sorts claims for cancelling: unpaid before paid, and newest first.
func CancelOrder(a, b Claim) int {
	switch {
	case a.Paid == b.Paid:
		return MoveOrder(b, a)
	case a.Paid:
		return 1
	}
	return -1
}

// WorkOff takes one turn at a level's shortfall, going as far as is needed and no further.
// A level can have more orders than fit in one command, so they are offered in slices: all of Move, then all of Cancel.
type WorkOff struct {
	Place
	Policy Policy
	// Cancelling names the level's orders that have an unfinished compensation, oldest compensation first.
	Cancelling []ID
	// Move and Cancel name orders in MoveOrder and CancelOrder.
	Move, Cancel []ID
}

// Progress answers WorkOff.
type Progress struct {
	// Movable is how many overdue units other warehouses might supply.
	Movable int64
	// Uncovered is the overdue units that no compensation will free.
	Uncovered int64
	// Cancelling is the command's own list as it now stands.
	Cancelling []ID
}

// cancellation is an order with its compensation, which is the zero one if there is none.
type cancellation struct {
	order Reservation
	Compensation
}

func (c cancellation) underWay() bool { return c.State != "" && !c.Finished() }

func (tx *Tx) cancellations(ids []ID) []cancellation {
	found := make([]cancellation, len(ids))
	for i, id := range ids {
		found[i].order, _ = get(tx, Reservation{ID: id})
		found[i].Compensation, _ = get(tx, Compensation{Reservation: id})
	}
	return found
}

// Decide implements Command.
func (c WorkOff) Decide(tx *Tx) (failure error) {
	cancelling, candidates := tx.cancellations(c.Cancelling), tx.cancellations(c.Cancel)
	var leaving int64
	for _, other := range cancelling {
		if other.underWay() && other.Begun {
			leaving += other.order.Waiting(c.Place)
		}
	}
	needed := tx.overdue(c.Place, c.Policy.Grace) - leaving
	for _, candidate := range tx.cancellations(c.Move) {
		if needed > 0 && candidate.order.Waiting(c.Place) > 0 && !candidate.order.Fenced {
			failure = cmp.Or(failure, GetReservation{candidate.order.ID}.change(tx, func(o *order) error {
				needed -= o.moveAway(c.Place, needed)
				return nil
			}))
		}
	}

	covered := c.dropSurplus(tx)
	needed = tx.overdue(c.Place, c.Policy.Grace) - covered
	for _, candidate := range candidates {
		units := candidate.order.Waiting(c.Place)
		switch {
		case needed <= 0 || units == 0 || slices.Contains(c.Cancelling, candidate.order.ID):
		case candidate.State == "":
			tx.compensate(candidate.order, c.Place, c.Policy)
			needed -= units
		case candidate.underWay():
			needed -= units
		}
	}
	return failure
}

// dropSurplus drops the compensations that have not begun and are needed no more, the latest first.
// It returns the units that the others will free.
func (c WorkOff) dropSurplus(tx *Tx) (covered int64) {
	cancelling := slices.DeleteFunc(tx.cancellations(c.Cancelling), func(other cancellation) bool { return !other.underWay() })
	for _, other := range cancelling {
		covered += other.order.Waiting(c.Place)
	}
	// Once one is needed, so are those ahead of it in line.
	short, needed := tx.level(c.Place).Shortfall(), false
	for _, other := range slices.Backward(cancelling) {
		if other.Place != c.Place || other.Begun {
			continue
		}
		units := other.order.Waiting(c.Place)
		if needed = needed || units > 0 && covered-units < short; !needed || units == 0 {
			tx.remove(other.Compensation)
			covered -= units
		}
	}
	return covered
}

// Answer implements Query.
func (c WorkOff) Answer(tx *Tx) (progress Progress, _ error) {
	record, _ := get(tx, Shortfall{Place: c.Place})
	home, _ := get(tx, Warehouse{ID: c.Warehouse})
	sku, _ := get(tx, SKU{Code: c.SKU})
	overdue := unitsUpTo(record.Lots, tx.now.Add(-cmp.Or(home.OversoldGrace, c.Policy.Grace)))
	progress.Uncovered = overdue
	counted := map[ID]bool{}
	for _, other := range tx.cancellations(slices.Concat(c.Cancelling, c.Cancel)) {
		if id := other.Reservation; other.underWay() && !counted[id] {
			counted[id] = true
			progress.Cancelling = append(progress.Cancelling, id)
			progress.Uncovered = max(0, progress.Uncovered-other.order.Waiting(c.Place))
		}
	}
	for _, level := range tx.stock(sku, Channel{}, "").Levels {
		progress.Movable = min(overdue, progress.Movable+level.Sellable)
	}
	return progress, nil
}

// moveAway reallocates up to needed units from a place to warehouses that the order may use, and returns how many.
func (o *order) moveAway(from Place, needed int64) (moved int64) {
	channel, err := o.tx.optionalChannel(o.Channel)
	if err != nil || o.Warehouse != "" {
		return 0
	}
	if o.Strategy == Single {
		return o.moveWhole(from, channel)
	}
	i := o.allocationAt(from)
	for _, source := range o.otherSources(from.SKU, channel) {
		if lot := min(needed-moved, o.Waiting(from), source.Sellable); lot > 0 {
			o.reallocate(i, source.Warehouse, lot)
			moved += lot
		}
	}
	return moved
}

// otherSources returns a SKU's levels in the order's rank. One that is short offers nothing.
func (o *order) otherSources(code Name, channel Channel) []LevelStock {
	sku, _ := get(o.tx, SKU{Code: code})
	sources := o.tx.stock(sku, channel, o.Sale).Levels
	slices.SortFunc(sources, func(a, b LevelStock) int { return rank(a.home, b.home, o.Country) })
	return sources
}

// moveWhole moves an order that may not be split, if one other warehouse can fill all of it.
func (o *order) moveWhole(from Place, channel Channel) int64 {
	if slices.ContainsFunc(o.Allocations, func(a Allocation) bool { return a.Picking+a.Shipped > 0 }) {
		return 0
	}
	var supplies []supply
	for _, line := range o.totals(Allocation.Open) {
		supplies = append(supplies, supply{line, line.Quantity, o.otherSources(line.SKU, channel)})
	}
	best, lacking := bestSingle(supplies)
	if len(lacking) > 0 {
		return 0
	}
	moved := o.Waiting(from)
	for i, allocation := range slices.Clone(o.Allocations) {
		if allocation.Open() > 0 {
			o.reallocate(i, best, allocation.Open())
		}
	}
	return moved
}
