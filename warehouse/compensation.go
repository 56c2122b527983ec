package warehouse

import (
	"fmt"
	"slices"
	"time"
)

const maxAuditEntries = 200

// CompensationState says what a compensation is waiting for.
type CompensationState string

// The states of a compensation.
const (
	CompensationPending    CompensationState = "PENDING"
	CompensationProcessing CompensationState = "PROCESSING"
	CompensationSuccess    CompensationState = "SUCCESS"
	CompensationFailed     CompensationState = "FAILED"
	CompensationInReview   CompensationState = "MANUAL_REVIEW"
)

// Policy says when orders are cancelled without asking a person.
type Policy struct {
	Grace          time.Duration
	HasShop        bool
	RefundLimit    Money
	RefundsPerHour int64
}

var (
	compensations = &Table{Name: "compensations"}
	refundCounts  = &Table{Name: "refund_counts"}
)

// Compensation cancels one oversold order. It is stored under the order's id, so there can be no second one.
type Compensation struct {
	Reservation ID                `json:"id"`
	State       CompensationState `json:"state"`
	// Place is the level whose shortfall it is for.
	Place
	Buyer  ID    `json:"buyer"`
	Amount Money `json:"amount"`
	Paid   bool  `json:"paid"`
	// Begun is set from the first step on, when the shop may know of it and it can no longer be dropped.
	Begun bool `json:"begun"`
	// Cleared means that a person or the policy has allowed its refund.
	Cleared  bool               `json:"cleared"`
	Rejected bool               `json:"rejected"`
	Reason   string             `json:"reason"`
	Steps    []CompensationStep `json:"steps"`
	Audit    []AuditEntry       `json:"audit"`
	// NextTime is when it is next tried, and zero while it is finished or waits for a person.
	NextTime   Time `json:"next_time"`
	CreateTime Time `json:"create_time"`
}

// Address implements Row.
func (c Compensation) Address() Address { return Address{compensations, c.Reservation.Key()} }

// Finished says whether it will free no more units. One that has run out of tries still may.
func (c Compensation) Finished() bool { return c.State == CompensationSuccess || c.Rejected }

// AuditEntry is one thing that was done to a compensation.
type AuditEntry struct {
	Time   Time              `json:"time"`
	Actor  string            `json:"actor"`
	Action string            `json:"action"`
	Before CompensationState `json:"before,omitempty"`
	After  CompensationState `json:"after"`
	Note   string            `json:"note,omitempty"`
}

// enter changes a compensation's state, and writes who did so into its audit trail.
func (tx *Tx) enter(c *Compensation, state CompensationState, action, note string) {
	entry := AuditEntry{tx.now, tx.envelope.Caller.Name, action, c.State, state, note}
	c.Audit = append(slices.Clip(c.Audit[max(0, len(c.Audit)+1-maxAuditEntries):]), entry)
	c.State, c.NextTime, c.Reason = state, 0, ""
	switch state {
	case CompensationPending:
		c.NextTime = tx.now
	case CompensationProcessing:
		c.NextTime = tx.now.Add(stepClaim)
	case CompensationInReview, CompensationFailed:
		c.Reason = note
	}
}

func (tx *Tx) compensate(order Reservation, place Place, policy Policy) {
	// Lists are paged by create_time, so each of a command's compensations needs its own.
	tx.now++
	c := Compensation{Reservation: order.ID, Place: place, CreateTime: tx.now}
	if doubt := tx.plan(&c, order, policy); doubt != "" {
		tx.enter(&c, CompensationInReview, "create", doubt)
	} else {
		tx.enter(&c, CompensationPending, "create", fmt.Sprintf("%q is %d short in %s", place.SKU, tx.level(place).Shortfall(), place.Warehouse))
	}
	tx.put(c)
}

// plan fits a compensation that has not begun to its order as it is now, and returns why a person must look, if so.
func (tx *Tx) plan(c *Compensation, order Reservation, policy Policy) (doubt string) {
	// What was cleared was the order as it stood.
	c.Cleared = c.Cleared && c.Paid == order.Paid && c.Amount == order.Amount
	c.Buyer, c.Amount, c.Paid, c.Steps = order.Buyer, order.Amount, order.Paid, stepsFor(order.Paid)
	switch {
	case c.Cleared:
	case !policy.HasShop:
		return "no shop is set to send the steps to"
	case !order.Paid:
	case order.Amount == "":
		return "the order is paid, and its amount is unknown"
	case order.Amount.Decimal().GreaterThan(policy.RefundLimit.Decimal()):
		return fmt.Sprintf("its amount of %s is above the limit of %s for automatic refunds", order.Amount, policy.RefundLimit)
	case slices.ContainsFunc(order.Allocations, func(a Allocation) bool { return a.Picking+a.Shipped+a.Released > 0 }):
		return "part of the order has been picked, shipped or released, so the refund is not simply its amount"
	case !tx.countRefund(policy.RefundsPerHour):
		return fmt.Sprintf("the last hour has had its %d automatic refunds", policy.RefundsPerHour)
	default:
		c.Cleared = true
	}
	return ""
}

// RefundCount holds the automatic refunds of the last hour, by minute.
type RefundCount struct {
	Lots []TimedUnits `json:"lots"`
}

// Address implements Row.
func (RefundCount) Address() Address { return Address{refundCounts, "refunds"} }

func (tx *Tx) countRefund(perHour int64) bool {
	count, _ := get(tx, RefundCount{})
	count.Lots = slices.DeleteFunc(slices.Clone(count.Lots), func(lot TimedUnits) bool { return tx.now.Sub(lot.Time) >= time.Hour+time.Minute })
	if unitsUpTo(count.Lots, tx.now) >= perHour {
		return false
	}
	if len(count.Lots) == 0 || tx.now.Sub(count.Lots[len(count.Lots)-1].Time) >= time.Minute {
		count.Lots = append(count.Lots, TimedUnits{Time: tx.now})
	}
	count.Lots[len(count.Lots)-1].Units++
	tx.put(count)
	return true
}

// noteChange keeps an order's compensation, if it has one under way, from going on as if nothing had left.
func (o *order) noteChange(stored Reservation) {
	shipped := func(r Reservation) (units int64) {
		for _, allocation := range r.Allocations {
			units += allocation.Shipped
		}
		return units
	}
	if !o.Fenced || shipped(o.Reservation) == shipped(stored) {
		return
	}
	if c, found := get(o.tx, Compensation{Reservation: o.ID}); found {
		o.tx.enter(&c, CompensationInReview, "ship", "units of the order were shipped while it was being cancelled")
		o.tx.put(c)
	}
}

// GetCompensation is the query for one compensation.
type GetCompensation struct{ ID ID }

// Answer implements Query.
func (q GetCompensation) Answer(tx *Tx) (Compensation, error) {
	if err := q.ID.Check("id"); err != nil {
		return Compensation{}, err
	}
	c, found := get(tx, Compensation{Reservation: q.ID})
	if !found {
		return c, Refuse(NotFound, "there is no compensation %q: one that has not begun is dropped when its shortfall goes away", q.ID.Key())
	}
	c.Steps = slices.Clone(c.Steps)
	return c, nil
}

// Verdict is a person's word on a compensation.
type Verdict string

// The verdicts.
const (
	Approve Verdict = "approve"
	Reject  Verdict = "reject"
	Retry   Verdict = "retry"
)

// Judge records a person's verdict. Giving the same one again changes nothing.
type Judge struct {
	GetCompensation
	Verdict Verdict
	Note    string
}

// Decide implements Command.
func (j Judge) Decide(tx *Tx) error {
	c, err := j.Answer(tx)
	if err != nil {
		return err
	}
	if err := checkText("note", j.Note); err != nil {
		return err
	}
	stalled := c.State == CompensationInReview || c.State == CompensationFailed && !c.Rejected
	switch {
	case j.Verdict == Reject && (stalled || c.State == CompensationPending && !c.Begun):
		tx.enter(&c, CompensationFailed, string(Reject), j.Note)
		c.Rejected, c.Reason = true, "a person chose to keep the order"
		err = tx.fence(c.Reservation, false)
	case j.Verdict == Approve && c.State == CompensationInReview, j.Verdict == Retry && c.State == CompensationFailed && !c.Rejected:
		tx.enter(&c, CompensationPending, string(j.Verdict), j.Note)
		c.Cleared = true
		if step := c.step(); step != nil {
			step.Tries = 0
		}
	case !stalled && slices.ContainsFunc(c.Audit, func(e AuditEntry) bool { return e.Action == string(j.Verdict) }) && c.Rejected == (j.Verdict == Reject):
		return nil
	default:
		return Refuse(WrongState, "cannot %s compensation %q, which is %s: approve one in MANUAL_REVIEW, retry one that has run out of tries, and reject either", j.Verdict, c.Reservation, c.State)
	}
	tx.put(c)
	return err
}

func (tx *Tx) fence(id ID, fenced bool) error {
	return GetReservation{id}.change(tx, func(o *order) error {
		o.Fenced = fenced
		return nil
	})
}
