package warehouse

import "slices"

// ReservationState sums up a reservation's allocations.
type ReservationState string

// The states of a reservation.
const (
	ReservationHeld      ReservationState = "HELD"
	ReservationCommitted ReservationState = "COMMITTED"
	ReservationShipped   ReservationState = "SHIPPED"
	ReservationReleased  ReservationState = "RELEASED"
	ReservationExpired   ReservationState = "EXPIRED"
)

var reservations = &Table{Name: "reservations"}

// Reservation is one order's claim on stock.
type Reservation struct {
	ID          ID               `json:"id"`
	State       ReservationState `json:"state"`
	Lines       []OrderLine      `json:"lines"`
	Allocations []Allocation     `json:"allocations"`
	Routing
	Buyer  ID    `json:"buyer"`
	Amount Money `json:"amount"`
	Paid   bool  `json:"paid"`
	// SaleUnits is what the reservation counts against the caps of its Sale.
	Sale      Name  `json:"sale"`
	SaleUnits int64 `json:"sale_units"`
	// Fenced is set while a compensation is cancelling the order.
	Fenced     bool `json:"fenced"`
	ExpireTime Time `json:"expire_time"`
	// DueTime is ExpireTime while the reservation is held and zero otherwise, so that only holds are indexed by it.
	DueTime    Time  `json:"due_time"`
	CreateTime Time  `json:"create_time"`
	UpdateTime Time  `json:"update_time"`
	Digest     int64 `json:"digest"`
}

// Address implements Row.
func (r Reservation) Address() Address { return Address{reservations, r.ID.Key()} }

// OrderLine is a line as it was ordered. A bundle keeps the recipe that it had then.
type OrderLine struct {
	Line
	Components []Line `json:"components,omitempty"`
}

func (l OrderLine) recipe() []Line { return SKU{Code: l.SKU, Components: l.Components}.recipe() }

// Allocation is what one level has given to a reservation, by what has become of it.
type Allocation struct {
	Place
	Reserved  int64 `json:"reserved,omitempty"`
	Committed int64 `json:"committed,omitempty"`
	Picking   int64 `json:"picking,omitempty"`
	Shipped   int64 `json:"shipped,omitempty"`
	Released  int64 `json:"released,omitempty"`
	// Expired units went back like released ones, but a late payment takes them again.
	Expired int64 `json:"expired,omitempty"`
	// Returned units stay counted as Shipped too.
	Returned int64 `json:"returned,omitempty"`
	// SupplierOrder is the latest that units were picked under.
	SupplierOrder ID `json:"supplier_order,omitempty"`
	// Consignments are those of the Picking units that have a supplier order, oldest first.
	Consignments []Consignment `json:"consignments,omitempty"`
}

// Open is the units that the level still owes.
func (a Allocation) Open() int64 { return a.Reserved + a.Committed + a.Picking }

func (a *Allocation) in(state State) *int64 {
	switch state {
	case Reserved:
		return &a.Reserved
	case Committed:
		return &a.Committed
	case Picking:
		return &a.Picking
	case Outside:
		return &a.Shipped
	default:
		// Whether units that are available again count as released is for the step to say.
		return new(int64)
	}
}

// GetReservation is the query for one reservation.
type GetReservation struct{ ID ID }

// Answer implements Query.
func (q GetReservation) Answer(tx *Tx) (Reservation, error) {
	reservation, err := q.find(tx)
	if caller := tx.envelope.Caller; caller.Outsider {
		reservation.Buyer, reservation.Amount, reservation.Lines = "", "", nil
		reservation.Allocations = slices.DeleteFunc(slices.Clone(reservation.Allocations),
			func(a Allocation) bool { return a.Warehouse != caller.Warehouse })
	}
	return reservation, err
}

func (q GetReservation) find(tx *Tx) (Reservation, error) {
	if err := q.ID.Check("id"); err != nil {
		return Reservation{}, err
	}
	reservation, found := get(tx, Reservation{ID: q.ID})
	if !found {
		return Reservation{}, refuseUnknown("reservation", q.ID)
	}
	own := tx.envelope.Caller.Warehouse
	if own != "" && !slices.ContainsFunc(reservation.Allocations, func(a Allocation) bool { return a.Warehouse == own }) {
		return Reservation{}, tx.refuseForeign("reservation", q.ID)
	}
	return reservation, nil
}

// change opens the reservation for a step, and saves what the step did to it.
func (q GetReservation) change(tx *Tx, step func(*order) error) error {
	stored, err := q.find(tx)
	if err != nil {
		return err
	}
	o := &order{Reservation: stored, tx: tx}
	o.Allocations = slices.Clone(stored.Allocations)
	if err := step(o); err != nil {
		return err
	}
	if o.differsFrom(stored) {
		o.noteChange(stored)
		o.save()
	}
	return nil
}
