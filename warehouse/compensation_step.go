package warehouse

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

const (
	// StepTimeout is how long the shop has to answer a step.
	StepTimeout = 10 * time.Second
	// A step whose node has died is taken up again after this long.
	stepClaim = StepTimeout + 2*time.Second
	// With pauses that double from a second, these tries span about half an hour.
	maxStepTries = 12
)

// StepName names a step of a compensation. Those that begin with "order." are sent to the shop.
type StepName string

// The steps, in the order in which they run.
const (
	StepCancel  StepName = "order.cancel"
	StepRefund  StepName = "order.refund"
	StepRelease StepName = "stock.release"
	StepNotify  StepName = "order.notify"
)

// CompensationStep is one step and how it has gone.
type CompensationStep struct {
	Name     StepName `json:"name"`
	Tries    int64    `json:"tries,omitempty"`
	Error    string   `json:"error,omitempty"`
	DoneTime Time     `json:"done_time,omitempty"`
}

func stepsFor(paid bool) []CompensationStep {
	if paid {
		return []CompensationStep{{Name: StepCancel}, {Name: StepRefund}, {Name: StepRelease}, {Name: StepNotify}}
	}
	return []CompensationStep{{Name: StepCancel}, {Name: StepRelease}, {Name: StepNotify}}
}

// step returns the first step that is not done, or nil.
func (c Compensation) step() *CompensationStep {
	for i := range c.Steps {
		if c.Steps[i].DoneTime == 0 {
			return &c.Steps[i]
		}
	}
	return nil
}

// Errand is a step to send to the shop. Its Step is empty if there is none.
type Errand struct {
	Compensation
	Step StepName
}

// Advance takes a compensation as far as it can go without the shop, and claims its next step for the caller.
// It first records how the caller's last errand went, if Sent names one.
type Advance struct {
	ID     ID
	Policy Policy
	Sent   StepName
	// Failure says why the shop did not take it, and Refused that the shop will not.
	Failure string
	Refused bool
}

// Decide implements Command.
func (a Advance) Decide(tx *Tx) error {
	c, err := GetCompensation{a.ID}.Answer(tx)
	order, _ := get(tx, Reservation{ID: a.ID})
	if err != nil {
		// It has been dropped meanwhile.
		return nil
	}
	recorded := a.record(tx, &c)
	if c.NextTime == 0 || c.NextTime > tx.now {
		if recorded {
			tx.put(c)
		}
		return nil
	}
	if !c.Begun {
		if order.Waiting(c.Place) == 0 || tx.level(c.Place).Shortfall() == 0 {
			tx.remove(c)
			return nil
		}
		if doubt := tx.plan(&c, order, a.Policy); doubt != "" {
			tx.enter(&c, CompensationInReview, "begin", doubt)
			tx.put(c)
			return nil
		}
		c.Begun, err = true, tx.fence(a.ID, true)
	}
	err = cmp.Or(err, a.proceed(tx, &c))
	tx.put(c)
	return err
}

// record notes the outcome of the step that was sent, unless another node has got further meanwhile.
func (a Advance) record(tx *Tx, c *Compensation) bool {
	step := c.step()
	if step == nil || step.Name != a.Sent {
		return false
	}
	// A shipment or a person may have stopped it while the step was on its way. It then stays stopped.
	running, action := c.State == CompensationProcessing, string(step.Name)
	switch {
	case a.Failure == "" && running:
		step.DoneTime, step.Error = tx.now, ""
		tx.enter(c, CompensationPending, action, "the shop accepted it")
	case a.Failure == "":
		reason := c.Reason
		step.DoneTime, step.Error = tx.now, ""
		tx.enter(c, c.State, action, "the shop accepted it")
		c.Reason = reason
	case !running:
		return false
	case a.Refused:
		step.Error = a.Failure
		tx.enter(c, CompensationInReview, action, a.Failure)
	case step.Tries >= maxStepTries:
		step.Error = a.Failure
		tx.enter(c, CompensationFailed, action, fmt.Sprintf("%s, and that was the last of %d tries", a.Failure, maxStepTries))
	default:
		step.Error = a.Failure
		tx.enter(c, CompensationPending, action, a.Failure)
		c.NextTime = tx.now.Add(time.Second << max(0, step.Tries-1))
	}
	return true
}

func (a Advance) proceed(tx *Tx, c *Compensation) error {
	for step := c.step(); step != nil; step = c.step() {
		note := "left to the person who approved it, since no shop is set"
		if step.Tries++; step.Name == StepRelease {
			freed, err := tx.releaseWaiting(c.Reservation)
			if err != nil {
				return err
			}
			note = fmt.Sprintf("%d units went back to available", freed)
		} else if a.Policy.HasShop {
			tx.enter(c, CompensationProcessing, string(step.Name), fmt.Sprintf("try %d", step.Tries))
			return nil
		} else if !c.approved() {
			tx.enter(c, CompensationInReview, string(step.Name), "no shop is set to send the steps to")
			return nil
		}
		step.DoneTime = tx.now
		tx.enter(c, CompensationPending, string(step.Name), note)
	}
	tx.enter(c, CompensationSuccess, "finish", "")
	return tx.fence(c.Reservation, false)
}

// approved says whether a person has looked at it.
func (c Compensation) approved() bool {
	return slices.ContainsFunc(c.Audit, func(entry AuditEntry) bool { return entry.Action == string(Approve) })
}

// releaseWaiting releases all of an order but what is in picking.
func (tx *Tx) releaseWaiting(id ID) (freed int64, err error) {
	err = GetReservation{id}.change(tx, func(o *order) error {
		for _, allocation := range o.Allocations {
			freed += allocation.Reserved + allocation.Committed
		}
		return o.release(o.totals(func(a Allocation) int64 { return a.releasable() - a.Picking }))
	})
	return freed, err
}

// Answer returns the step that this very command claimed, if it did.
func (a Advance) Answer(tx *Tx) (Errand, error) {
	c, _ := get(tx, Compensation{Reservation: a.ID})
	if c.State != CompensationProcessing || c.NextTime != tx.now.Add(stepClaim) {
		return Errand{Compensation: c}, nil
	}
	return Errand{c, c.step().Name}, nil
}
