package main

import (
	"context"
	"errors"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// quiet is many times the 250 ms by which a node may lag.
const quiet = 2 * time.Second

// takeStock records how things stand once the faults and the calls are over.
func (h *history) takeStock(ctx context.Context, l *load, feeds []*feedReader) error {
	n := l.nodes[0]
	if err := eventually(ctx, "wait for the pushes to apply", n.nonePending); err != nil {
		return err
	}
	sleep(ctx, quiet)
	for i := range l.nodes {
		for _, sku := range homeSKUs {
			if _, err := l.settle(ctx, call{Verb: lastRead, SKU: sku}, i); err != nil {
				return err
			}
		}
	}
	if err := eventually(ctx, "read the ledger", func(ctx context.Context) (err error) {
		if h.Ledger, err = n.movements(ctx); err == nil {
			h.Findings, err = n.findings(ctx)
		}
		return err
	}); err != nil {
		return err
	}
	h.Feeds = make([][]*pb.Movement, len(feeds))
	for i, feed := range feeds {
		// A feed that stays short is for the checks to report.
		_ = eventually(ctx, "wait for the feed", func(context.Context) error {
			var final bool
			if h.Feeds[i], final = feed.upTo(len(h.Ledger)); !final {
				return errors.New("it is behind")
			}
			return nil
		})
	}
	return ctx.Err()
}

func (n *node) nonePending(ctx context.Context) error {
	pending, err := pb.NewCallbackServiceClient(n.conn).ListCallbacks(ctx, &pb.ListCallbacksRequest{Outcome: pb.Callback_PENDING})
	if len(pending.GetCallbacks()) > 0 {
		return errors.New("some are pending")
	}
	return err
}

func (n *node) movements(ctx context.Context) (all []*pb.Movement, _ error) {
	for request := (&pb.ListMovementsRequest{PageSize: 1000}); ; {
		page, err := pb.NewLedgerServiceClient(n.conn).ListMovements(ctx, request)
		all = append(all, page.GetMovements()...)
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			return all, err
		}
	}
}

// findings includes mismatches that were raised during the run and have been resolved since.
func (n *node) findings(ctx context.Context) (all []string, _ error) {
	verdict, err := pb.NewLedgerServiceClient(n.conn).VerifyLedger(ctx, &pb.VerifyLedgerRequest{})
	if err != nil {
		return nil, err
	}
	if !verdict.GetOk() {
		all = append(all, "ledger:verify is not ok")
	}
	for _, finding := range verdict.GetFindings() {
		all = append(all, finding.GetSummary())
	}
	mismatches, err := pb.NewIncidentServiceClient(n.conn).ListIncidents(ctx, &pb.ListIncidentsRequest{Kind: pb.Incident_LEDGER_MISMATCH})
	for _, incident := range mismatches.GetIncidents() {
		all = append(all, "incident: "+incident.GetSummary())
	}
	return all, err
}
