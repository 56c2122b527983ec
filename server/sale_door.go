package server

import (
	"context"
	"errors"
	"time"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/attempts"
	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/rediscache"
	"github.com/entrepot-inventory/entrepot/internal/soldout"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// An order waits for at most this many reopenings. Between any two, someone else has won.
const maxReopenings = 8

var errKeepsReopening = warehouse.Refuse(warehouse.Unavailable, "the sale keeps selling out and reopening, and the order was not applied: repeat it with the same id")

// saleDoor takes the orders that name a sale, and keeps from the committer those that cannot win.
type saleDoor struct {
	*Server
	soldOut  *soldout.Memory
	attempts attempts.Counter
}

// entrant is an order in a sale.
type entrant struct {
	warehouse.Reserve
	envelope warehouse.Envelope
	// contest is the zero Sale if the order may be refused for something other than the sale's caps.
	contest warehouse.Sale
}

// entrantOf returns nil for any request but an order in a sale.
func (d *saleDoor) entrantOf(ctx context.Context, request any) (e *entrant, err error) {
	order, _ := request.(*pb.CreateReservationRequest)
	if order.GetSale() == "" {
		return nil, nil
	}
	e = &entrant{Reserve: reserveOf(order), envelope: envelopeOf(ctx, order)}
	return e, d.findContest(ctx, e)
}

func (d *saleDoor) findContest(ctx context.Context, e *entrant) (err error) {
	if id := e.envelope.RequestID; id == "" || id.Check("request_id") == nil {
		e.contest, err = cache.Ask(ctx, d.cache, d.store, e.envelope.Caller, warehouse.Contest{Order: &e.Reserve})
	}
	return err
}

// lost returns the refusal of an order that memory alone can refuse.
func (d *saleDoor) lost(e *entrant) error {
	if e.contest.ID == "" {
		return nil
	}
	return d.soldOut.Refusal(e.contest, e.ID, e.envelope.RequestID)
}

// refuseLosers is all that a loser of a sold-out sale meets. It calls neither the database nor Redis.
func (d *saleDoor) refuseLosers(ctx context.Context, _ string, request any, next grpc.UnaryHandler) (any, error) {
	e, err := d.entrantOf(ctx, request)
	if err != nil {
		return nil, err
	}
	if e != nil {
		if err := d.lost(e); err != nil {
			d.attempts.Refused(e.contest.ID, e.Buyer)
			return nil, err
		}
	}
	return next(ctx, request)
}

// enter stands in for CreateReservation when the order names a sale.
func (d *saleDoor) enter(ctx context.Context, _ string, request any, next grpc.UnaryHandler) (any, error) {
	e, err := d.entrantOf(ctx, request)
	if err != nil {
		return nil, err
	}
	if e == nil {
		return next(ctx, request)
	}
	reservation, err := d.passGate(ctx, e)
	switch warehouse.ReasonOf(err) {
	case warehouse.SaleNotOpen, warehouse.SoldOut, warehouse.BuyerLimit:
		if sale, err := cache.Ask(ctx, d.cache, d.store, e.envelope.Caller, warehouse.GetSale{ID: e.Sale}); err == nil {
			d.attempts.Refused(sale.ID, e.Buyer)
		}
	}
	if err != nil {
		return nil, err
	}
	return showReservation(reservation), nil
}

func (d *saleDoor) passGate(ctx context.Context, e *entrant) (none warehouse.Reservation, err error) {
	if d.gates == nil || e.contest.ID == "" {
		return d.reserve(ctx, e)
	}
	switch d.gates.Take(ctx, e.contest.ID, e.ID, e.Buyer, e.Lines[0].Quantity) {
	case rediscache.Taken:
		defer d.gates.Settle(e.contest.ID, e.ID)
	case rediscache.Crowded:
		// The orders that hold the tokens go first. If they win, this one will not need the committer.
		select {
		case <-time.After(soldout.RefreshInterval):
			err = d.lostSince(ctx, e)
		case <-ctx.Done():
			err = ctx.Err()
		}
	case rediscache.OverCap:
		err = d.confirmOverCap(ctx, e)
	}
	if err != nil {
		return none, err
	}
	return d.reserve(ctx, e)
}

// lostSince is lost for an order that has waited.
func (d *saleDoor) lostSince(ctx context.Context, e *entrant) error {
	if err := d.findContest(ctx, e); err != nil {
		return err
	}
	return d.lost(e)
}

// confirmOverCap checks the gate's refusal against committed rows, without the head's lock.
// So a gate that is behind or wrong can cost a read, and can never refuse an order that should win.
func (d *saleDoor) confirmOverCap(ctx context.Context, e *entrant) error {
	// The cache is no witness: it falls behind while the node can't read the log.
	_, refusal := cache.Read(ctx, d.store, d.cache.Head(), e.envelope.Caller, warehouse.CheckCaps{Contest: warehouse.Contest{Order: &e.Reserve}})
	if warehouse.ReasonOf(refusal) == "" {
		return refusal
	}
	// The ids are read after the caps, which may have counted this very order.
	used, err := cache.Ask(ctx, d.cache, d.store, e.envelope.Caller, warehouse.IDsUsed{Reservation: e.ID, Request: e.envelope.RequestID})
	if used || err != nil {
		return err
	}
	return refusal
}

func (d *saleDoor) reserve(ctx context.Context, e *entrant) (warehouse.Reservation, error) {
	command := warehouse.EnterSale{Reserve: e.Reserve, Outwaited: d.soldOut.Outwaited(e.Sale)}
	for range maxReopenings {
		reservation, err := committer.Submit(ctx, d.committer, e.envelope, command)
		reopened, early := errors.AsType[warehouse.ReopenedError](err)
		if !early {
			return reservation, err
		}
		if err := d.soldOut.Outwait(ctx, e.Sale, reopened.Reopenings); err != nil {
			return reservation, err
		}
		command.Outwaited = reopened.Reopenings
	}
	return warehouse.Reservation{}, errKeepsReopening
}
