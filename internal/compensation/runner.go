package compensation

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// In a storm of compensations, these spare the database and the shop.
const (
	compensationsAtOnce = 50
	callsAtOnce         = 8
)

// Runner takes compensations through their steps. Each step is claimed in the ledger before it is sent and recorded
// after, so a crash at any point only sends one again, under the same id.
type Runner struct {
	Store     *store.Store
	Committer *committer.Committer
	Policy    warehouse.Policy
	// Send delivers a step. It returns the shop's status, or an error if there was no answer.
	Send func(context.Context, warehouse.Errand) (status int, err error)
}

// Run runs every compensation that is due as far as it will go.
func (r *Runner) Run(ctx context.Context) error {
	for {
		due, err := r.Store.DueCompensations(ctx, warehouse.TimeOf(time.Now()), compensationsAtOnce)
		if err != nil {
			return err
		}
		var (
			group errgroup.Group
			sent  atomic.Bool
		)
		group.SetLimit(callsAtOnce)
		for _, id := range due {
			group.Go(func() error { return r.run(ctx, id, &sent) })
		}
		// With nothing sent, this node's clock is ahead of the ledger's, and asking again at once would spin.
		if err := group.Wait(); err != nil || len(due) < compensationsAtOnce || !sent.Load() {
			return err
		}
	}
}

func (r *Runner) run(ctx context.Context, id warehouse.ID, sent *atomic.Bool) error {
	for advance := (warehouse.Advance{ID: id, Policy: r.Policy}); ; {
		errand, err := committer.Submit(ctx, r.Committer, envelope, advance)
		if err != nil || errand.Step == "" {
			return err
		}
		sent.Store(true)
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

// Shop sends steps as Standard Webhooks.
type Shop struct {
	url, secret, currency string
	client                *http.Client
}

// NewShop returns the shop at a URL that the operator chose, and which may therefore be a private one.
func NewShop(url, secret, currency string) Shop {
	return Shop{url, secret, currency, outbound.NewClient(outbound.Options{AllowPrivate: true, Timeout: warehouse.StepTimeout})}
}

// Send implements Runner.Send. Every try of a step has the same id and the same body.
func (s Shop) Send(ctx context.Context, errand warehouse.Errand) (int, error) {
	type order struct {
		Reservation warehouse.ID    `json:"reservation"`
		Buyer       warehouse.ID    `json:"buyer"`
		Amount      warehouse.Money `json:"amount"`
		Currency    string          `json:"currency"`
	}
	body, err := json.Marshal(struct {
		Type      warehouse.StepName `json:"type"`
		Timestamp time.Time          `json:"timestamp"`
		Data      order              `json:"data"`
	}{errand.Step, errand.CreateTime.Time(), order{errand.Reservation, errand.Buyer, errand.Amount, s.currency}})
	if err != nil {
		return 0, err
	}
	// Hashed, because an id may hold no dot and must fit in a header.
	id := sha256.Sum256([]byte(string(errand.Step) + " " + string(errand.Reservation)))
	reply, err := outbound.Send(ctx, s.client, outbound.Webhook{URL: s.url, Secret: s.secret, ID: "step_" + hex.EncodeToString(id[:16]), Body: body})
	return reply.Status, err
}
