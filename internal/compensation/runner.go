package compensation

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// In a storm of compensations, these spare the database and the shop.
const (
	compensationsAtOnce = 50
	callsAtOnce         = 8
	roundPause          = 100 * time.Millisecond
)

// Runner takes compensations through their steps. Each step is claimed in the ledger before it is sent and recorded
// after, so a crash at any point only sends one again, under the same id.
type Runner struct {
	Store     Store
	Committer *committer.Committer
	Policy    warehouse.Policy
	// Send delivers a step. It returns the shop's status, or an error if there was no answer.
	Send func(context.Context, warehouse.Errand) (status int, err error)
}

// Run runs compensations until none is due or under way. It takes up those that fall due meanwhile, so a call that
// the shop leaves hanging delays no other order.
func (r *Runner) Run(ctx context.Context) error {
	var underWay atomic.Int64
	// One failure ends the rounds, but not the calls that are on their way.
	group, rounds := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for {
		due, err := r.Store.DueCompensations(ctx, warehouse.TimeOf(time.Now()), compensationsAtOnce)
		if err != nil || len(due) == 0 && underWay.Load() == 0 {
			return errors.Join(err, group.Wait())
		}
		for _, id := range due {
			underWay.Add(1)
			group.Go(func() error {
				defer underWay.Add(-1)
				return r.run(ctx, id)
			})
		}
		select {
		case <-rounds.Done():
			return group.Wait()
		case <-time.After(roundPause):
		}
	}
}

func (r *Runner) run(ctx context.Context, id warehouse.ID) error {
	for advance := (warehouse.Advance{ID: id, Policy: r.Policy}); ; {
		errand, err := committer.Submit(ctx, r.Committer, envelope, advance)
		if err != nil || errand.Step == "" {
			return err
		}
		status, err := r.Send(ctx, errand)
		advance = warehouse.Advance{ID: id, Policy: r.Policy, Sent: errand.Step, Refused: status == http.StatusConflict}
		switch {
		case err != nil:
			advance.Failure = fmt.Sprintf("the shop did not answer: %.300v", err)
		case advance.Refused:
			advance.Failure = "the shop refused"
		case status/100 != 2:
			advance.Failure = fmt.Sprintf("the shop answered %d", status)
		}
	}
}
