package server

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/reporter"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Longer than a request id is kept, because a repeat is answered from its report's record.
const reportRetention = 90 * 24 * time.Hour

type reportService struct {
	pb.UnimplementedReportServiceServer
	*Server
	streams *turnstile
}

func (s *Server) addReports(context.Context) error {
	register(s, &pb.ReportService_ServiceDesc, reportService{Server: s, streams: newTurnstile()}, pb.NewReportServiceClient, pb.RegisterReportServiceHandlerClient, map[string]rights{
		"ReportStock": scanner, "StreamReport": scanner, "ListReports": reader | scanner,
	})
	s.onLeader("prune reports", time.Hour, func(ctx context.Context) error {
		return s.store.PruneReports(ctx, warehouse.TimeOf(time.Now().Add(-reportRetention)))
	})
	imports := newTurnstile()
	s.addFiles(imports)
	return s.addSync(imports)
}

func (s *Server) reporter() reporter.Reporter {
	return reporter.Reporter{Store: s.store, Committer: s.committer}
}

// applyReport checks a report whole and applies it: in one command, unless it has more than reporter.AtomicLevels.
func (s *Server) applyReport(ctx context.Context, envelope warehouse.Envelope, report warehouse.Report) (*pb.ReportResult, error) {
	results, err := s.reporter().Apply(ctx, envelope, []warehouse.Report{report}, nil)
	if err != nil {
		return nil, err
	}
	return showReportResult(results[0]), nil
}

func (s reportService) ReportStock(ctx context.Context, r *pb.ReportStockRequest) (*pb.ReportResult, error) {
	return s.report(ctx, r, reportLinesOf(r.GetLines()))
}

func (s reportService) report(ctx context.Context, r *pb.ReportStockRequest, lines []warehouse.ReportLine) (*pb.ReportResult, error) {
	envelope := envelopeOf(ctx, r)
	envelope.DryRun = r.GetDryRun()
	return s.applyReport(ctx, envelope, warehouse.Report{
		Warehouse: warehouse.Name(r.GetId()), AsOf: timeOf(r.GetAsOf()), Basis: word[warehouse.Basis](r.GetBasis()),
		Complete: r.GetComplete(), CreateSKUs: r.GetCreateSkus(), Force: r.GetForce(), Lines: slices.Values(lines),
	})
}

func (s reportService) StreamReport(stream grpc.ClientStreamingServer[pb.StreamReportRequest, pb.ReportResult]) error {
	leave, err := s.streams.enter(stream.Context())
	if err != nil {
		return err
	}
	defer leave()
	var (
		request *pb.ReportStockRequest
		lines   []warehouse.ReportLine
		size    int
	)
	for {
		part, err := receivePart(stream.Context(), stream.Recv)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if (request == nil) == (part.GetReport() == nil) {
			return warehouse.Refuse(warehouse.Invalid, "report must be in the first message and in no other: send further lines in lines")
		}
		if request == nil {
			request, lines = part.GetReport(), reportLinesOf(part.GetReport().GetLines())
		}
		lines, size = append(lines, reportLinesOf(part.GetLines())...), size+proto.Size(part)
		if len(lines) > sheet.MaxRows || size > sheet.MaxBytes {
			return warehouse.Refuse(warehouse.TooLarge, "the report has more than %d lines or %d MiB: split it", sheet.MaxRows, sheet.MaxBytes>>20)
		}
	}
	result, err := s.report(stream.Context(), request, lines)
	if err != nil {
		return err
	}
	return stream.SendAndClose(result)
}

func (s reportService) ListReports(ctx context.Context, r *pb.ListReportsRequest) (*pb.ListReportsResponse, error) {
	given := s.filters(ctx)
	home := given.workplace(r.GetWarehouse())
	rows, next, err := filtered(ctx, r, given, s.store.Reports, home)
	return &pb.ListReportsResponse{Reports: each(rows, showReport), NextPageToken: next}, err
}

func reportLinesOf(lines []*pb.ReportLine) []warehouse.ReportLine {
	return each(lines, func(line *pb.ReportLine) warehouse.ReportLine {
		return warehouse.ReportLine{
			Code: warehouse.Name(line.GetSku()), Quantity: int64(line.GetQuantity()), Blank: line.Quantity == nil, UnitCost: warehouse.Money(line.GetUnitCost()),
		}
	})
}

func showBasis(basis warehouse.Basis) pb.Report_Basis {
	return enum[pb.Report_Basis](pb.Report_Basis_value, basis)
}

func showReport(r warehouse.ReportRecord) *pb.Report {
	return &pb.Report{
		Id: string(r.ID), Warehouse: string(r.Warehouse), AsOf: showTime(r.AsOf), Basis: showBasis(r.Basis), Complete: r.Complete,
		Source: r.Source, Actor: r.Actor, Changed: units(r.Changed), Unchanged: units(r.Unchanged), Outdated: units(r.Outdated),
		UnknownCount: units(r.UnknownCodes), Finished: r.Finished, CreateTime: showTime(r.CreateTime),
	}
}

func showReportResult(r reporter.Result) *pb.ReportResult {
	return &pb.ReportResult{
		Id: string(r.ID), Warehouse: string(r.Warehouse), AsOf: showTime(r.AsOf), Basis: showBasis(r.Basis), Repeated: r.Repeated,
		Changed: units(r.Changed), Unchanged: units(r.Unchanged), Outdated: units(r.Outdated),
		Unknown: texts[string](r.Unknown), UnknownCount: units(r.UnknownCodes),
		Changes: each(r.Changes, func(change warehouse.Change) *pb.ReportChange {
			return &pb.ReportChange{Sku: string(change.SKU), Before: units(change.Before), After: units(change.After)}
		}),
	}
}
