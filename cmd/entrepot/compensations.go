package main

import (
	"context"
	"net/http"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type compensationCommands struct {
	List    listCompensations   `cmd:"" default:"withargs" help:"List compensations, newest first." example:"compensations list --state manual-review"`
	Show    showCompensation    `cmd:"" help:"Show a compensation, with its steps and its audit trail." example:"compensations show SO-3005"`
	Approve approveCompensation `cmd:"" help:"Let the order be cancelled and refunded." example:"compensations approve SO-3005 --note 'no stock until May'"`
	Reject  rejectCompensation  `cmd:"" help:"Keep the order. The next one in line is considered." example:"compensations reject SO-3005 --note 'the buyer will wait'"`
	Retry   retryCompensation   `cmd:"" help:"Give the step that failed a new round of tries." example:"compensations retry SO-3005"`
}

type compensationID struct {
	ID string `arg:"" help:"The compensation, which has its order's id."`
}

func (c compensationID) path() string { return "/v1/compensations/" + segment(c.ID) }

type listCompensations struct {
	listing
	State pb.Compensation_State `help:"Only those in this state."`
	SKU   string                `name:"sku" placeholder:"SKU" help:"Only those for a shortfall of this SKU."`
}

func (c listCompensations) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, "/v1/compensations", &pb.ListCompensationsRequest{State: c.State, Sku: c.SKU}, &pb.ListCompensationsResponse{})
}

type showCompensation struct {
	reading
	compensationID
}

func (c showCompensation) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Compensation{})
}

type decision struct {
	changing
	compensationID
	Note string `placeholder:"TEXT" help:"Why, for the audit trail."`
}

type approveCompensation struct{ decision }

func (c approveCompensation) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPost, c.path()+":approve", &pb.ApproveCompensationRequest{Note: c.Note}, &pb.Compensation{})
}

type rejectCompensation struct{ decision }

func (c rejectCompensation) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPost, c.path()+":reject", &pb.RejectCompensationRequest{Note: c.Note}, &pb.Compensation{})
}

type retryCompensation struct{ decision }

func (c retryCompensation) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPost, c.path()+":retry", &pb.RetryCompensationRequest{Note: c.Note}, &pb.Compensation{})
}
