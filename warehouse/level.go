package warehouse

import (
	"cmp"
	"slices"
	"strings"
)

// State is where a unit is.
type State string

// The states of a level's units. Outside is everywhere else.
const (
	Outside   State = "OUTSIDE"
	InTransit State = "IN_TRANSIT"
	Available State = "AVAILABLE"
	Reserved  State = "RESERVED"
	Committed State = "COMMITTED"
	Picking   State = "PICKING"
	Damaged   State = "DAMAGED"
)

// Quantities counts units by state.
type Quantities struct {
	InTransit int64 `json:"in_transit"`
	Available int64 `json:"available"`
	Reserved  int64 `json:"reserved"`
	Committed int64 `json:"committed"`
	Picking   int64 `json:"picking"`
	Damaged   int64 `json:"damaged"`
}

// Apply moves units from one state to another.
func (q *Quantities) Apply(from, to State, quantity int64) {
	*q.in(from) -= quantity
	*q.in(to) += quantity
}

func (q *Quantities) in(state State) *int64 {
	switch state {
	case InTransit:
		return &q.InTransit
	case Available:
		return &q.Available
	case Reserved:
		return &q.Reserved
	case Committed:
		return &q.Committed
	case Picking:
		return &q.Picking
	case Damaged:
		return &q.Damaged
	default:
		return new(int64)
	}
}

// Promised is what open reservations hold.
func (q Quantities) Promised() int64 { return q.Reserved + q.Committed + q.Picking }

// OnHand is the good units in the building, promised or not.
func (q Quantities) OnHand() int64 { return q.Available + q.Promised() }

// Shortfall is the promised units that are not there.
func (q Quantities) Shortfall() int64 { return min(max(0, -q.Available), q.Promised()) }

// Place is one SKU in one warehouse.
type Place struct {
	SKU       Name `json:"sku"`
	Warehouse Name `json:"warehouse"`
}

// Key returns the key of the place's level.
func (p Place) Key() string { return pairKey(p.SKU, p.Warehouse) }

// PlaceOf returns the place that a level's key stands for, with its names folded.
func PlaceOf(key string) Place {
	sku, warehouse, _ := strings.Cut(key, keySeparator)
	return Place{Name(sku), Name(warehouse)}
}

var levels = watchedTable("levels")

// Level is the stock of one place. Its quantities are the sum of its movements.
type Level struct {
	Place
	Quantities
	SafetyStock  int64 `json:"safety_stock"`
	ReorderPoint int64 `json:"reorder_point"`
	// UnitCost is this supplier's price.
	UnitCost Money `json:"unit_cost"`
	// BookCost is what the next unit to leave is worth. It is kept here so that reserving reads no layers.
	BookCost Money `json:"book_cost"`
	// Frozen keeps the level from selling until a person has looked at it.
	Frozen bool `json:"frozen"`
	// Arrivals holds the dated part of InTransit, soonest first.
	Arrivals   []Arrival `json:"arrivals"`
	ReportTime Time      `json:"report_time"`
	Basis      Basis     `json:"basis"`
	// Found is what reports have turned up while units were in transit: probably those very units.
	Found int64 `json:"found"`
	// ShelfTime is when the latest movement occurred that a count could see.
	ShelfTime Time  `json:"shelf_time"`
	Version   int64 `json:"version"`
}

// Arrival is the units that are expected at one time.
type Arrival struct {
	Time  Time  `json:"time"`
	Units int64 `json:"units"`
}

// Address implements Row.
func (l Level) Address() Address { return Address{levels, l.Key()} }

// level returns the place's level, or the one that it would start with.
func (tx *Tx) level(place Place) Level {
	level, found := get(tx, Level{Place: place})
	if !found {
		// A complete report that did not list the SKU counted none of it.
		home, _ := get(tx, Warehouse{ID: place.Warehouse})
		level.ReportTime, level.Basis = home.CompleteTime, home.CompleteBasis
	}
	return level
}

func (tx *Tx) putLevel(level Level) {
	if level.Version == 0 {
		sku, _ := get(tx, SKU{Code: level.SKU})
		sku.Warehouses = append(slices.Clip(sku.Warehouses), level.Warehouse)
		tx.put(sku)
		if home, _ := get(tx, Warehouse{ID: level.Warehouse}); !home.Used {
			home.Used = true
			tx.put(home)
		}
	}
	level.Found = min(level.Found, level.InTransit)
	level.Version++
	tx.put(level)
}

// why is what a movement records besides its units.
type why struct {
	cause     Cause
	reason    string
	reference ID
	// occurred is zero for now.
	occurred Time
	unitCost Money
}

// move is the one way in which a quantity changes. It never refuses: its callers decide what may happen.
func (tx *Tx) move(place Place, from, to State, quantity int64, why why) {
	if quantity == 0 {
		return
	}
	level := tx.level(place)
	before := level.counted(level.Basis)
	tx.record(&level, from, to, quantity, why)
	tx.offsetCounted(&level, level.counted(level.Basis)-before, why)
	tx.putLevel(level)
}

// record applies a movement to a level that the caller will put.
func (tx *Tx) record(level *Level, from, to State, quantity int64, why why) {
	before := level.Quantities
	level.Apply(from, to, quantity)
	movement := Movement{
		Sequence: tx.sequence() + 1, Place: level.Place, From: from, To: to, Quantity: quantity,
		AvailableAfter: level.Available, Cause: why.cause, Reason: why.reason, Reference: why.reference,
		Actor: tx.envelope.Caller.Name, UnitCost: why.unitCost,
		OccurTime: cmp.Or(why.occurred, tx.now), CreateTime: tx.now,
	}
	// A movement that is booked gets the cost of its layers once its command has been decided.
	if movement.UnitCost == "" && !tx.isBooked(&movement) {
		movement.UnitCost = tx.unitCost(level)
	}
	if level.OnHand() != before.OnHand() || level.Picking != before.Picking {
		movement.Shelf = level.Key()
		level.ShelfTime = max(level.ShelfTime, movement.OccurTime)
	}
	tx.movements = append(tx.movements, movement)
}

func (tx *Tx) unitCost(level *Level) Money {
	if cost := cmp.Or(level.BookCost, level.UnitCost); cost != "" {
		return cost
	}
	sku, _ := get(tx, SKU{Code: level.SKU})
	return sku.UnitCost
}

// signedMove returns the movement that changes what is available by delta.
func signedMove(delta int64) (from, to State, quantity int64) {
	if delta < 0 {
		return Available, Outside, -delta
	}
	return Outside, Available, delta
}

// expect changes the units that are due to arrive at a time.
func (tx *Tx) expect(place Place, at Time, delta int64) {
	if at == 0 || delta == 0 {
		return
	}
	level := tx.level(place)
	arrivals := slices.Clone(level.Arrivals)
	i, found := slices.BinarySearchFunc(arrivals, at, func(a Arrival, t Time) int { return cmp.Compare(a.Time, t) })
	if !found {
		arrivals = slices.Insert(arrivals, i, Arrival{Time: at})
	}
	arrivals[i].Units += delta
	level.Arrivals = slices.DeleteFunc(arrivals, func(a Arrival) bool { return a.Units <= 0 })
	tx.putLevel(level)
}
