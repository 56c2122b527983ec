package feed

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// A turn starts no further delivery after this long, so that a pause or deletion soon takes effect.
	turnLength       = 2 * time.Second
	deliveriesInTurn = 256
	recordTimeout    = 5 * time.Second
	// An endpoint that fails is left alone for a time that doubles, so a dead one costs one call and one write a minute.
	shortestRest, longestRest = 250 * time.Millisecond, time.Minute
	maxFailureBytes           = 300
)

// Dispatcher sends the deliveries that are due. Each subscription has a goroutine of its own while it has any,
// and gets one at a time.
type Dispatcher struct {
	Store  *store.Store
	Client *http.Client
	Log    *slog.Logger
	// Retries holds the pause before each attempt but the first.
	Retries []time.Duration
	// OnAttempt sees the outcome of each attempt.
	OnAttempt func(delivered bool)
	// OnGone is called when an endpoint answers 410, which asks for no more.
	OnGone func(context.Context, warehouse.ID) error

	endpoints map[warehouse.ID]*endpoint
	turns     sync.WaitGroup
}

// endpoint is locked for the length of a turn.
type endpoint struct {
	sync.Mutex
	rest      time.Duration
	restUntil time.Time
}

func (e *endpoint) ready() bool {
	if !e.TryLock() {
		return false
	}
	defer e.Unlock()
	return time.Now().After(e.restUntil)
}

// Dispatch starts a turn for each subscription that can take one, and waits for none. It is for one goroutine.
func (d *Dispatcher) Dispatch(ctx context.Context) error {
	subscriptions, err := d.Store.AllSubscriptions(ctx)
	if err != nil {
		return err
	}
	var ready []string
	endpoints, byID := map[warehouse.ID]*endpoint{}, map[string]warehouse.Subscription{}
	for _, subscription := range subscriptions {
		// A paused subscription is forgotten, so resuming it also ends its rest.
		if subscription.Paused {
			continue
		}
		known := d.endpoints[subscription.ID]
		if known == nil {
			known = &endpoint{}
		}
		if endpoints[subscription.ID] = known; known.ready() {
			ready, byID[string(subscription.ID)] = append(ready, string(subscription.ID)), subscription
		}
	}
	if d.endpoints = endpoints; len(ready) == 0 {
		return nil
	}
	due, err := d.Store.DueSubscriptions(ctx, ready, warehouse.TimeOf(time.Now()))
	for _, id := range due {
		subscription, target := byID[id], endpoints[warehouse.ID(id)]
		target.Lock()
		d.turns.Go(func() {
			defer target.Unlock()
			if err := d.turn(ctx, subscription, target); err != nil && ctx.Err() == nil {
				target.restUntil = time.Now().Add(recordTimeout)
				d.Log.Error("webhooks could not be read or recorded, and may be sent again", "subscription", id, "error", err)
			}
		})
	}
	return err
}

// Wait returns once the turns have ended, which they do when Dispatch's context has.
func (d *Dispatcher) Wait() { d.turns.Wait() }

// turn sends a subscription's due deliveries in order, until one fails.
func (d *Dispatcher) turn(ctx context.Context, subscription warehouse.Subscription, target *endpoint) error {
	began := time.Now()
	due, err := d.Store.DueDeliveries(ctx, subscription.ID, warehouse.TimeOf(began), deliveriesInTurn)
	if err != nil {
		return err
	}
	delivered := 0
	for _, delivery := range due {
		reply, failure := outbound.Send(ctx, d.Client, outbound.Webhook{
			URL: subscription.URL, Secret: subscription.Secret, ID: delivery.WebhookID, Body: []byte(delivery.Body),
		})
		if failure != nil && ctx.Err() != nil {
			break
		}
		if d.OnAttempt(reply.Delivered()); !reply.Delivered() {
			target.rest = min(max(2*target.rest, shortestRest), longestRest)
			target.restUntil = time.Now().Add(max(target.rest, reply.RetryAfter))
			err = d.fail(ctx, delivery, reply, failure)
			break
		}
		if delivered, target.rest = delivered+1, 0; time.Since(began) > turnLength {
			break
		}
	}
	// What did arrive is recorded even at shutdown, or the next start would send it again.
	recording, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordTimeout)
	defer cancel()
	return errors.Join(err, d.Store.MarkDelivered(recording, due[:delivered]))
}

func (d *Dispatcher) fail(ctx context.Context, delivery store.Delivery, reply outbound.Reply, failure error) error {
	delivery.Failure, delivery.DueTime = fmt.Sprintf("the endpoint answered %d", reply.Status), 0
	if failure != nil {
		text := failure.Error()
		delivery.Failure = strings.ToValidUTF8(text[:min(len(text), maxFailureBytes)], "")
	}
	if int(delivery.Attempts) < len(d.Retries) {
		pause := d.Retries[delivery.Attempts]
		// Up to a tenth more, so that what failed together does not come back together.
		pause += time.Duration(rand.Float64() * float64(pause) / 10)
		delivery.DueTime = warehouse.TimeOf(time.Now().Add(max(pause, reply.RetryAfter)))
	}
	delivery.Attempts++
	d.Log.Warn("a webhook was not delivered", "subscription", delivery.Subscription, "webhook_id", delivery.WebhookID,
		"attempts", delivery.Attempts, "will_retry", delivery.DueTime != 0, "failure", delivery.Failure)
	if err := d.Store.MarkFailure(ctx, delivery); err != nil || reply.Status != http.StatusGone {
		return err
	}
	return d.OnGone(ctx, delivery.Subscription)
}
