package server

import (
	"cmp"
	"context"
	"strings"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// retention is how long request ids, callbacks and log entries are kept. Callers are promised 30 days.
const retention = 35 * 24 * time.Hour

type ledgerService struct {
	pb.UnimplementedLedgerServiceServer
	*Server
	// verifying admits one replay at a time, since each holds every level in memory.
	verifying chan struct{}
}

func (s *Server) addLedger(context.Context) error {
	service := ledgerService{Server: s, verifying: make(chan struct{}, 1)}
	register(s, &pb.LedgerService_ServiceDesc, service, pb.NewLedgerServiceClient, pb.RegisterLedgerServiceHandlerClient, map[string]rights{
		"ListMovements": reader, "GetMovement": reader, "VerifyLedger": reader,
	})
	s.onLeader("prune", time.Hour, func(ctx context.Context) error {
		// By the ledger's time, so that a node with a wrong clock cannot forget ids early.
		head, err := s.store.Head(ctx)
		if err != nil {
			return err
		}
		return s.store.Prune(ctx, head.Time.Add(-retention))
	})
	return nil
}

func (s ledgerService) ListMovements(ctx context.Context, r *pb.ListMovementsRequest) (*pb.ListMovementsResponse, error) {
	given := s.filters(ctx)
	rows, next, err := filtered(ctx, r, given, s.store.Movements, store.MovementFilter{
		Place:     warehouse.Place{SKU: given.sku(r.GetSku()), Warehouse: given.warehouse(r.GetWarehouse())},
		Reference: given.id("reference", r.GetReference()), After: r.GetAfterSequence(), NewestFirst: r.GetNewestFirst(),
	})
	return &pb.ListMovementsResponse{Movements: each(rows, showMovement), NextPageToken: next}, err
}

func (s ledgerService) GetMovement(ctx context.Context, r *pb.GetMovementRequest) (*pb.Movement, error) {
	movement, err := s.movement(ctx, r.GetSequence())
	if err != nil {
		return nil, err
	}
	return showMovement(movement), nil
}

func (s *Server) movement(ctx context.Context, sequence int64) (warehouse.Movement, error) {
	found, err := s.store.Movements(ctx, store.MovementFilter{After: sequence - 1}, store.Page{Size: 1})
	if err != nil {
		return warehouse.Movement{}, err
	}
	if len(found.Rows) == 0 || found.Rows[0].Sequence != sequence {
		return warehouse.Movement{}, warehouse.Refuse(warehouse.NotFound, "there is no movement %d", sequence)
	}
	return found.Rows[0], nil
}

func (s ledgerService) VerifyLedger(ctx context.Context, _ *pb.VerifyLedgerRequest) (*pb.VerifyLedgerResponse, error) {
	select {
	case s.verifying <- struct{}{}:
		defer func() { <-s.verifying }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	verdict, err := audit.Ledger(ctx, s.store)
	return &pb.VerifyLedgerResponse{
		Ok: len(verdict.Findings) == 0, Sequence: verdict.Head.Sequence, Hash: string(verdict.Head.MovementHash), Levels: verdict.Levels,
		Findings: each(verdict.Findings, func(f audit.Finding) *pb.Finding {
			return &pb.Finding{Summary: f.Summary, Sku: string(f.SKU), Warehouse: string(f.Warehouse), Sequence: f.Sequence}
		}),
	}, err
}

func showMovement(m warehouse.Movement) *pb.Movement {
	return &pb.Movement{
		Sequence: m.Sequence, Sku: string(m.SKU), Warehouse: string(m.Warehouse),
		From: enum[pb.Level_State](pb.Level_State_value, m.From), To: enum[pb.Level_State](pb.Level_State_value, m.To),
		Quantity: units(m.Quantity), AvailableAfter: units(m.AvailableAfter),
		Cause: enum[pb.Movement_Cause](pb.Movement_Cause_value, m.Cause), Reason: cmp.Or(m.Reason, strings.ToLower(string(m.Cause))),
		Reference: string(m.Reference), Actor: m.Actor, UnitCost: string(m.UnitCost),
		OccurTime: showTime(m.OccurTime), CreateTime: showTime(m.CreateTime), Hash: string(m.Hash),
	}
}
