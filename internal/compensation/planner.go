// Package compensation works off shortfalls: it finds the orders that they fall on, and takes the shop through the
// cancellation of those that cannot be moved. Every decision is the rules' own, and is made again under the lock.
package compensation

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	cursorName = "shortfalls"
	// Orders enter the queue in slices, so that new ones get in between.
	ordersAtOnce = 50
	// A level with very many orders is slow to search, so it rests this many times as long as the search took.
	restFactor = 10
	maxRest    = time.Minute
)

var envelope = warehouse.Envelope{Caller: warehouse.Caller{Name: "compensation"}}

// Store is what compensations need of the database, beside the committer.
type Store interface {
	Head(context.Context) (warehouse.Head, error)
	Cursor(ctx context.Context, follower string) (cursor warehouse.Head, found bool, err error)
	SaveCursor(ctx context.Context, follower string, cursor warehouse.Head) error
	Overdrawn(ctx context.Context, after, through int64) ([]warehouse.Place, error)
	Shortfalls(context.Context, struct{}, store.Page) (store.Listing[warehouse.Shortfall], error)
	Compensations(context.Context, store.CompensationFilter, store.Page) (store.Listing[warehouse.Compensation], error)
	DueCompensations(ctx context.Context, now warehouse.Time, limit int) ([]warehouse.ID, error)
	ReservationsByID(context.Context, []warehouse.ID) ([]warehouse.Reservation, error)
	Snapshot(context.Context, func(*store.Reader) error) error
}

// Planner decides which orders are moved and which are cancelled.
type Planner struct {
	Store     Store
	Committer *committer.Committer
	Policy    warehouse.Policy

	restUntil map[warehouse.Place]time.Time
}

// Plan takes one turn at every shortfall.
func (p *Planner) Plan(ctx context.Context) error {
	if err := p.notice(ctx); err != nil {
		return err
	}
	places, err := p.places(ctx)
	if err != nil {
		return err
	}
	resting := map[warehouse.Place]time.Time{}
	// Two levels may want the same spare units, and which of them gets those must not be left to chance.
	for _, place := range slices.SortedFunc(maps.Keys(places), func(a, b warehouse.Place) int { return cmp.Compare(a.Key(), b.Key()) }) {
		start := time.Now()
		if resting[place] = p.restUntil[place]; start.After(resting[place]) {
			err = errors.Join(err, p.workOff(ctx, place, places[place]))
			resting[place] = time.Now().Add(min(restFactor*time.Since(start), maxRest))
		}
	}
	p.restUntil = resting
	return err
}

// notice starts the clock on shortfalls that the latest movements have opened.
func (p *Planner) notice(ctx context.Context) error {
	cursor, _, err := p.Store.Cursor(ctx, cursorName)
	if err != nil {
		return err
	}
	head, err := p.Store.Head(ctx)
	if err != nil || head.Sequence == cursor.Sequence {
		return err
	}
	overdrawn, err := p.Store.Overdrawn(ctx, cursor.Sequence, head.Sequence)
	if err != nil {
		return err
	}
	for _, place := range overdrawn {
		if _, err := committer.Submit(ctx, p.Committer, envelope, warehouse.WorkOff{Place: place, Policy: p.Policy}); err != nil {
			return err
		}
	}
	return p.Store.SaveCursor(ctx, cursorName, head)
}

// places returns the levels that are short or have compensations, each with its orders that are being cancelled.
func (p *Planner) places(ctx context.Context) (map[warehouse.Place][]warehouse.ID, error) {
	places := map[warehouse.Place][]warehouse.ID{}
	for shortfall, err := range store.All(ctx, p.Store.Shortfalls, struct{}{}) {
		if err != nil {
			return nil, err
		}
		places[shortfall.Place] = nil
	}
	var unfinished []warehouse.ID
	causes := map[warehouse.ID]warehouse.Place{}
	for c, err := range store.All(ctx, p.Store.Compensations, store.CompensationFilter{Unfinished: true}) {
		if err != nil {
			return nil, err
		}
		unfinished, causes[c.Reservation], places[c.Place] = append(unfinished, c.Reservation), c.Place, nil
	}
	slices.Reverse(unfinished)
	for some := range slices.Chunk(unfinished, ordersAtOnce) {
		orders, err := p.Store.ReservationsByID(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, order := range orders {
			cause := causes[order.ID]
			places[cause] = append(places[cause], order.ID)
			// An order that is cancelled for one level frees its units in others too.
			for _, allocation := range order.Allocations {
				if _, short := places[allocation.Place]; short && allocation.Place != cause {
					places[allocation.Place] = append(places[allocation.Place], order.ID)
				}
			}
		}
	}
	return places, nil
}

func (p *Planner) workOff(ctx context.Context, place warehouse.Place, cancelling []warehouse.ID) error {
	progress := warehouse.Progress{Cancelling: cancelling}
	offer := func(move, cancel []warehouse.ID) (err error) {
		progress, err = committer.Submit(ctx, p.Committer, envelope, warehouse.WorkOff{
			Place: place, Policy: p.Policy, Cancelling: progress.Cancelling, Move: move, Cancel: cancel,
		})
		return err
	}
	if err := offer(nil, nil); err != nil || progress.Movable+progress.Uncovered == 0 {
		return err
	}
	claims, err := p.claims(ctx, place)
	for _, some := range inSlices(claims, warehouse.MoveOrder) {
		if err == nil && progress.Movable > 0 {
			err = offer(some, nil)
		}
	}
	for _, some := range inSlices(claims, warehouse.CancelOrder) {
		if err == nil && progress.Uncovered > 0 {
			err = offer(nil, some)
		}
	}
	return err
}

func inSlices(claims []warehouse.Claim, order func(a, b warehouse.Claim) int) [][]warehouse.ID {
	slices.SortFunc(claims, order)
	ids := make([]warehouse.ID, len(claims))
	for i, claim := range claims {
		ids[i] = claim.ID
	}
	return slices.Collect(slices.Chunk(ids, ordersAtOnce))
}

// claims returns the orders that wait for a level's units. No index leads from a level to its orders, since every
// sale would pay for it, so the level's movements are read backwards until all its units are accounted for.
func (p *Planner) claims(ctx context.Context, place warehouse.Place) (claims []warehouse.Claim, err error) {
	err = p.Store.Snapshot(ctx, func(reader *store.Reader) error {
		address := warehouse.Level{Place: place}.Address()
		rows, err := reader.Load(ctx, []warehouse.Address{address})
		if err != nil {
			return err
		}
		level, _ := rows[address].(warehouse.Level)
		unaccounted, seen := level.Reserved+level.Committed, map[warehouse.ID]bool{}
		for page := (store.Page{Size: 10 * ordersAtOnce}); unaccounted > 0; {
			movements, err := reader.Movements(ctx, store.MovementFilter{Place: place, NewestFirst: true}, page)
			if err != nil {
				return err
			}
			var ids []warehouse.ID
			for _, m := range movements.Rows {
				if (m.To == warehouse.Reserved || m.To == warehouse.Committed) && !seen[m.Reference] {
					seen[m.Reference], ids = true, append(ids, m.Reference)
				}
			}
			orders, err := reader.ReservationsByID(ctx, ids)
			for _, order := range orders {
				if units := order.Waiting(place); units > 0 {
					unaccounted -= units
					claims = append(claims, warehouse.Claim{ID: order.ID, Paid: order.Paid, CreateTime: order.CreateTime})
				}
			}
			if page.After = movements.Next; err != nil || page.After == "" {
				return err
			}
		}
		return nil
	})
	return claims, err
}
