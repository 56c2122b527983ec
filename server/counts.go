package server

import (
	"context"
	"fmt"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func countOf(r interface{ GetReference() string }) warehouse.GetCount {
	return warehouse.GetCount{Reference: warehouse.ID(r.GetReference())}
}

func (s scanService) GetCount(ctx context.Context, r *pb.GetCountRequest) (*pb.Count, error) {
	return read(ctx, s.Server, countOf(r), showCount)
}

func (s scanService) ListCounts(ctx context.Context, r *pb.ListCountsRequest) (*pb.ListCountsResponse, error) {
	given := s.filters(ctx)
	filter := store.CountFilter{Warehouse: given.workplace(r.GetWarehouse()), State: word[warehouse.CountState](r.GetState())}
	rows, next, err := filtered(ctx, r, given, s.store.Counts, filter)
	return &pb.ListCountsResponse{Counts: each(rows, showCount), NextPageToken: next}, err
}

func (s scanService) ListCountLines(ctx context.Context, r *pb.ListCountLinesRequest) (*pb.ListCountLinesResponse, error) {
	count, err := ask(ctx, s.Server, countOf(r))
	if err != nil {
		return nil, err
	}
	rows, next, err := filtered(ctx, r, s.filters(ctx), s.store.CountLines, count.Reference)
	return &pb.ListCountLinesResponse{NextPageToken: next, Lines: each(rows, func(line warehouse.CountLine) *pb.CountLine {
		return &pb.CountLine{Sku: string(line.SKU), Quantity: units(line.Quantity), FirstTime: showTime(line.FirstTime)}
	})}, err
}

func (s scanService) DiscardCount(ctx context.Context, r *pb.DiscardCountRequest) (*pb.Count, error) {
	return submit(ctx, s.Server, r, warehouse.AdvanceCount{GetCount: countOf(r), To: warehouse.CountDiscarded}, showCount)
}

// SubmitCount tries the report first, so that a refused count stays open. Then it closes the count, so that each
// scan is either in the report or refused. A call that is interrupted after that is finished by the next.
func (s scanService) SubmitCount(ctx context.Context, r *pb.SubmitCountRequest) (*pb.ReportResult, error) {
	count, err := ask(ctx, s.Server, countOf(r))
	if err != nil {
		return nil, err
	}
	caller := callerOf(ctx).forRules()
	if r.GetDryRun() || count.State == warehouse.CountOpen {
		result, err := s.reportCount(ctx, warehouse.Envelope{Caller: caller, DryRun: true}, count, r.GetForce())
		if err != nil || r.GetDryRun() {
			return result, err
		}
	}
	if count, err = committer.Submit(ctx, s.committer, envelopeOf(ctx, r), warehouse.AdvanceCount{GetCount: countOf(r), To: warehouse.CountSubmitting}); err != nil {
		return nil, err
	}
	// The ledger's clock makes the id unique to this count, and the same in every call.
	once := warehouse.Envelope{Caller: caller, RequestID: warehouse.ID(fmt.Sprintf("count begun at %s", count.CreateTime))}
	result, err := s.reportCount(ctx, once, count, true)
	if err == nil {
		_, err = committer.Submit(ctx, s.committer, warehouse.Envelope{Caller: caller}, warehouse.AdvanceCount{GetCount: countOf(r), To: warehouse.CountSubmitted})
	}
	return result, err
}

func (s scanService) reportCount(ctx context.Context, envelope warehouse.Envelope, count warehouse.ShelfCount, force bool) (*pb.ReportResult, error) {
	lines := make([]warehouse.CountLine, 0, count.SKUs)
	for line, err := range store.All(ctx, s.store.CountLines, count.Reference) {
		if err != nil {
			return nil, err
		}
		lines = append(lines, line)
	}
	report, err := count.Report(lines)
	if err != nil {
		return nil, err
	}
	report.Force = force
	return s.applyReport(ctx, envelope, report)
}

func showCount(c warehouse.ShelfCount) *pb.Count {
	return &pb.Count{
		Reference: string(c.Reference), Warehouse: string(c.Warehouse), State: enum[pb.Count_State](pb.Count_State_value, c.State),
		Skus: units(c.SKUs), Units: units(c.Units), Scans: units(c.Scans), CreateTime: showTime(c.CreateTime), UpdateTime: showTime(c.UpdateTime),
	}
}
