package warehouse

import (
	"cmp"
	"reflect"
	"slices"
)

// order is a reservation while a step works on it.
type order struct {
	Reservation
	tx *Tx
	// bySKU holds positions in Allocations, so that a step on a long order is not quadratic.
	bySKU map[Name][]int
}

// allocationsOf returns the positions of a SKU's allocations, in the order in which they were made.
func (o *order) allocationsOf(sku Name) []int {
	if o.bySKU == nil {
		o.bySKU = make(map[Name][]int, len(o.Allocations))
		for i, allocation := range o.Allocations {
			o.bySKU[allocation.SKU] = append(o.bySKU[allocation.SKU], i)
		}
	}
	return o.bySKU[sku]
}

// allocationAt returns the position of the place's allocation, which it adds if need be.
func (o *order) allocationAt(place Place) int {
	for _, i := range o.allocationsOf(place.SKU) {
		if o.Allocations[i].Warehouse == place.Warehouse {
			return i
		}
	}
	o.bySKU[place.SKU] = append(o.bySKU[place.SKU], len(o.Allocations))
	o.Allocations = append(o.Allocations, Allocation{Place: place})
	return len(o.Allocations) - 1
}

// sum adds up one figure of a SKU's allocations.
func (o *order) sum(sku Name, figure func(Allocation) int64) (total int64) {
	for _, i := range o.allocationsOf(sku) {
		total += figure(o.Allocations[i])
	}
	return total
}

// totals lists one figure of the allocations by SKU, leaving out zeros.
func (o *order) totals(figure func(Allocation) int64) []Line {
	var totals tally
	for _, allocation := range o.Allocations {
		if units := figure(allocation); units > 0 {
			totals.add(allocation.SKU, units, 1)
		}
	}
	return totals.lines
}

// kept is the units that the buyer has or will get.
func (a Allocation) kept() int64 { return a.Open() + a.Shipped }

// waiting is the state of the order's units until a warehouse takes them on.
func (o *order) waiting() State {
	if o.Paid {
		return Committed
	}
	return Reserved
}

// shift moves units on an allocation and its level together.
func (o *order) shift(i int, from, to State, quantity int64, why why) {
	allocation := &o.Allocations[i]
	*allocation.in(from) -= quantity
	*allocation.in(to) += quantity
	why.reference = o.ID
	o.tx.move(allocation.Place, from, to, quantity, why)
}

// reallocate lets another warehouse supply units that no warehouse has taken on yet.
func (o *order) reallocate(i int, to Name, quantity int64) {
	o.shift(i, o.waiting(), Available, quantity, why{cause: CauseReallocate})
	o.shift(o.allocationAt(Place{o.Allocations[i].SKU, to}), Available, o.waiting(), quantity, why{cause: CauseReallocate})
}

// read resolves a caller's lines and sums them. A bundle that the order has already keeps its frozen recipe.
func (o *order) read(lines []Line) ([]OrderLine, error) {
	var (
		wanted  tally
		unknown []Name
		recipes = map[Name][]Line{}
	)
	for _, line := range lines {
		sku, units, found := o.tx.lineSKU(line.SKU)
		if !found {
			// A bundle may have been deleted since it was ordered.
			i := slices.IndexFunc(o.Lines, func(l OrderLine) bool { return l.Components != nil && l.SKU.Key() == line.SKU.Key() })
			if i < 0 {
				unknown = append(unknown, line.SKU)
				continue
			}
			sku.Code, units = o.Lines[i].SKU, 1
		}
		wanted.add(sku.Code, line.Quantity, units)
		if sku.IsBundle() {
			recipes[sku.Code] = sku.Components
		}
	}
	for _, line := range o.Lines {
		if line.Components != nil {
			recipes[line.SKU] = line.Components
		}
	}
	read := make([]OrderLine, len(wanted.lines))
	for i, line := range wanted.lines {
		read[i] = OrderLine{line, recipes[line.SKU]}
	}
	return read, cmp.Or(refuseUnknownSKUs(unknown), wanted.check())
}

// expand replaces bundles by their components.
func expand(lines []OrderLine) (tally, error) {
	var units tally
	for _, line := range lines {
		for _, part := range line.recipe() {
			units.add(part.SKU, line.Quantity, part.Quantity)
		}
	}
	return units, units.check()
}

// named returns the stocked units that a step's lines name.
func (o *order) named(lines []Line) (tally, error) {
	read, err := o.read(lines)
	if err != nil {
		return tally{}, err
	}
	return expand(read)
}

// covered returns the units that a step is about: those that it names or, with no lines, all that figure counts.
func (o *order) covered(lines []Line, figure func(Allocation) int64) ([]Line, error) {
	if len(lines) == 0 {
		return o.totals(figure), nil
	}
	if err := cmp.Or(checkEach("lines", lines, 1, maxLines, Line.check), o.tx.requireRequestID()); err != nil {
		return nil, err
	}
	units, err := o.named(lines)
	return units.lines, err
}

func (o *order) refuseExcess(line Line, have int64, state string) error {
	return Refuse(QuantityExceeded, "lines name %d of %q, but reservation %q has %d %s: name no more than that", line.Quantity, line.SKU, o.ID, have, state)
}

// checkLive refuses a step on an order that holds nothing any more.
func (o *order) checkLive(step string) error {
	switch o.State {
	case ReservationReleased:
		return Refuse(WrongState, "cannot %s reservation %q, which was released: make a new one", step, o.ID)
	case ReservationExpired:
		return Refuse(WrongState, "cannot %s reservation %q, which has expired: commit it to take the stock again, or make a new one", step, o.ID)
	}
	return nil
}

func (o *order) checkUnfenced(step string) error {
	if o.Fenced {
		return Refuse(WrongState, "cannot %s reservation %q, which was oversold and is being cancelled: see its compensation", step, o.ID)
	}
	return nil
}

func (o *order) differsFrom(stored Reservation) bool {
	return o.Paid != stored.Paid || o.Fenced != stored.Fenced || o.Amount != stored.Amount || o.ExpireTime != stored.ExpireTime ||
		!reflect.DeepEqual(o.Allocations, stored.Allocations) ||
		!slices.EqualFunc(o.Lines, stored.Lines, func(a, b OrderLine) bool { return a.Line == b.Line })
}

// save derives the order's state from its allocations, and stores it.
func (o *order) save() {
	o.settleSale()
	var open, shipped, expired int64
	o.Allocations = slices.DeleteFunc(o.Allocations, func(a Allocation) bool {
		open, shipped, expired = open+a.Open(), shipped+a.Shipped, expired+a.Expired
		return a.kept()+a.Released+a.Expired == 0
	})
	o.bySKU, o.DueTime, o.UpdateTime = nil, 0, o.tx.now
	switch {
	case open > 0 && o.Paid:
		o.State = ReservationCommitted
	case open > 0:
		o.State, o.DueTime = ReservationHeld, o.ExpireTime
	case shipped > 0:
		o.State = ReservationShipped
	case expired > 0:
		o.State = ReservationExpired
	default:
		o.State = ReservationReleased
	}
	o.tx.put(o.Reservation)
}
