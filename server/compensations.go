package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/compensation"
	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	planInterval = time.Second
	stepInterval = 250 * time.Millisecond
)

// compensationConfig says when oversold orders are cancelled, and who is told.
type compensationConfig struct {
	ShopURL            string        `name:"shop-url" placeholder:"URL" help:"Where the steps of a compensation are sent. Without it, every compensation waits for a person."`
	ShopSecret         string        `placeholder:"whsec_…" help:"The Standard Webhooks secret that signs those steps."`
	OversoldGrace      time.Duration `default:"2h" help:"How long a shortfall may last before orders are moved or cancelled, unless its warehouse says otherwise."`
	AutoRefundLimit    string        `default:"0" help:"A paid order above this amount waits for a person."`
	AutoRefundsPerHour int64         `default:"500" help:"Past this many refunds in an hour, paid orders wait for a person."`
}

func (c compensationConfig) policy() (warehouse.Policy, error) {
	limit, err := warehouse.Money(c.AutoRefundLimit).Checked("--auto-refund-limit")
	if c.OversoldGrace < 0 || c.AutoRefundsPerHour < 0 {
		err = errors.New("--oversold-grace and --auto-refunds-per-hour cannot be negative")
	}
	if err == nil && c.ShopURL != "" {
		if err = outbound.CheckURL(c.ShopURL); err != nil {
			err = fmt.Errorf("--shop-url: %w", err)
		} else {
			err = warehouse.CheckWebhookSecret("--shop-secret", c.ShopSecret)
		}
	}
	return warehouse.Policy{Grace: c.OversoldGrace, HasShop: c.ShopURL != "", RefundLimit: limit, RefundsPerHour: c.AutoRefundsPerHour}, err
}

type compensationService struct {
	pb.UnimplementedCompensationServiceServer
	*Server
}

func (s *Server) addCompensations(context.Context) error {
	policy, err := s.config.policy()
	if err != nil {
		return err
	}
	register(s, &pb.CompensationService_ServiceDesc, compensationService{Server: s}, pb.NewCompensationServiceClient, pb.RegisterCompensationServiceHandlerClient, map[string]rights{
		"GetCompensation": reader, "ListCompensations": reader,
		"ApproveCompensation": admin, "RejectCompensation": admin, "RetryCompensation": admin,
	})
	planner := &compensation.Planner{Store: s.store, Committer: s.committer, Policy: policy}
	shop := compensation.NewShop(s.config.ShopURL, s.config.ShopSecret, s.shop.Currency)
	runner := &compensation.Runner{Store: s.store, Committer: s.committer, Policy: policy, Send: shop.Send}
	s.onLeader("work off shortfalls", planInterval, planner.Plan)
	s.onLeader("run compensations", stepInterval, runner.Run)
	return nil
}

func (s compensationService) GetCompensation(ctx context.Context, r *pb.GetCompensationRequest) (*pb.Compensation, error) {
	return read(ctx, s.Server, warehouse.GetCompensation{ID: warehouse.ID(r.GetId())}, showCompensation)
}

func (s compensationService) ListCompensations(ctx context.Context, r *pb.ListCompensationsRequest) (*pb.ListCompensationsResponse, error) {
	given := s.filters(ctx)
	rows, next, err := filtered(ctx, r, given, s.store.Compensations, store.CompensationFilter{
		State: word[warehouse.CompensationState](r.GetState()), SKU: given.sku(r.GetSku()),
	})
	return &pb.ListCompensationsResponse{Compensations: each(rows, showCompensation), NextPageToken: next}, err
}

type verdictRequest interface {
	change
	identified
	GetNote() string
}

func (s compensationService) judge(ctx context.Context, r verdictRequest, verdict warehouse.Verdict) (*pb.Compensation, error) {
	return submit(ctx, s.Server, r, warehouse.Judge{
		GetCompensation: warehouse.GetCompensation{ID: warehouse.ID(r.GetId())}, Verdict: verdict, Note: r.GetNote(),
	}, showCompensation)
}

func (s compensationService) ApproveCompensation(ctx context.Context, r *pb.ApproveCompensationRequest) (*pb.Compensation, error) {
	return s.judge(ctx, r, warehouse.Approve)
}

func (s compensationService) RejectCompensation(ctx context.Context, r *pb.RejectCompensationRequest) (*pb.Compensation, error) {
	return s.judge(ctx, r, warehouse.Reject)
}

func (s compensationService) RetryCompensation(ctx context.Context, r *pb.RetryCompensationRequest) (*pb.Compensation, error) {
	return s.judge(ctx, r, warehouse.Retry)
}

func showCompensation(c warehouse.Compensation) *pb.Compensation {
	state := func(name warehouse.CompensationState) pb.Compensation_State {
		return enum[pb.Compensation_State](pb.Compensation_State_value, name)
	}
	return &pb.Compensation{
		Id: string(c.Reservation), Reservation: string(c.Reservation), State: state(c.State), Reason: c.Reason, Rejected: c.Rejected,
		Sku: string(c.SKU), Warehouse: string(c.Warehouse), Buyer: string(c.Buyer), Amount: string(c.Amount), Paid: c.Paid,
		Steps: each(c.Steps, func(step warehouse.CompensationStep) *pb.CompensationStep {
			return &pb.CompensationStep{Name: string(step.Name), Tries: units(step.Tries), Error: step.Error, DoneTime: showTime(step.DoneTime)}
		}),
		Audit: each(c.Audit, func(entry warehouse.AuditEntry) *pb.AuditEntry {
			return &pb.AuditEntry{
				Time: showTime(entry.Time), Actor: entry.Actor, Action: entry.Action, Before: state(entry.Before), After: state(entry.After), Note: entry.Note,
			}
		}),
		NextTime: showTime(c.NextTime), CreateTime: showTime(c.CreateTime),
	}
}
