package warehouse_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

var refundPolicy = warehouse.Policy{Grace: time.Hour, HasShop: true, RefundLimit: "500", RefundsPerHour: 2}

type workOff struct{ warehouse.WorkOff }

func (c *workOff) Decide(tx *warehouse.Tx) error {
	c.Policy = refundPolicy
	return c.WorkOff.Decide(tx)
}

type advance struct{ warehouse.Advance }

func (c *advance) Decide(tx *warehouse.Tx) error {
	c.Policy = refundPolicy
	return c.Advance.Decide(tx)
}

func init() {
	command("work-off", &workOff{}, func(p warehouse.Progress) string {
		return fmt.Sprintf("cancelling %v, %d overdue units uncovered", p.Cancelling, p.Uncovered)
	})
	command("advance", &advance{}, func(e warehouse.Errand) string {
		return strings.TrimSpace(tellCompensation(e.Compensation) + " " + figures("send", e.Step))
	})
	command("judge", warehouse.Judge{}, tellCompensation)
	query("compensation", warehouse.GetCompensation{}, tellCompensation)
}

func tellCompensation(c warehouse.Compensation) string {
	var done []warehouse.StepName
	for _, step := range c.Steps {
		if step.DoneTime != 0 {
			done = append(done, step.Name)
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%s is %s %s", c.Reservation, c.State, figures("done", done, "reason", c.Reason)))
}

func TestAStepFailsAfterBoundedTriesAndCanBeRetried(t *testing.T) {
	ledger, place := newShop(t), warehouse.Place{SKU: "MUG", Warehouse: "sz"}
	must := func(_ any, err error) { require.NoError(t, err) }
	none := warehouse.Envelope{}
	must(warehousetest.Run(ledger, none, warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: "MUG"}}))
	must(warehousetest.Run(ledger, none, warehouse.Reserve{
		GetReservation: warehouse.GetReservation{ID: "o1"}, Lines: []warehouse.Line{{SKU: "MUG", Quantity: 1}}, Commit: true, Amount: "1", AllowOversell: true,
	}))
	must(warehousetest.Run(ledger, none, warehouse.WorkOff{Place: place, Policy: refundPolicy}))
	ledger.Now = ledger.Now.Add(time.Hour)
	must(warehousetest.Run(ledger, none, warehouse.WorkOff{Place: place, Policy: refundPolicy, Cancel: []warehouse.ID{"o1"}}))

	var (
		errand warehouse.Errand
		err    error
		pauses []time.Duration
	)
	for errand.State != warehouse.CompensationFailed && len(pauses) < 100 {
		must(warehousetest.Run(ledger, none, warehouse.Advance{ID: "o1", Policy: refundPolicy}))
		errand, err = warehousetest.Run(ledger, none, warehouse.Advance{ID: "o1", Policy: refundPolicy, Sent: warehouse.StepCancel, Failure: "down"})
		require.NoError(t, err)
		if errand.NextTime != 0 {
			pauses, ledger.Now = append(pauses, errand.NextTime.Sub(ledger.Now)), errand.NextTime
		}
	}
	require.Len(t, pauses, 11)
	require.Equal(t, []time.Duration{time.Second, 2 * time.Second, 4 * time.Second}, pauses[:3])

	must(warehousetest.Run(ledger, none, warehouse.Judge{GetCompensation: warehouse.GetCompensation{ID: "o1"}, Verdict: warehouse.Retry}))
	errand, err = warehousetest.Run(ledger, none, warehouse.Advance{ID: "o1", Policy: refundPolicy})
	require.NoError(t, err)
	require.Equal(t, warehouse.StepCancel, errand.Step)
}
