package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/importer"
	"github.com/entrepot-inventory/entrepot/internal/reporter"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/stockfile"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	progressInterval = 100 * time.Millisecond
	// An error's metadata travels in a header, which clients keep small.
	maxShownHeaderBytes = 4 << 10
)

type fileService struct {
	pb.UnimplementedFileServiceServer
	*Server
	imports, exports *turnstile
}

func (s *Server) addFiles(imports *turnstile) {
	// Its HTTP routes carry files, not JSON, so the gateway has them by hand.
	noRoutes := func(context.Context, *runtime.ServeMux, pb.FileServiceClient) error { return nil }
	register(s, &pb.FileService_ServiceDesc, fileService{Server: s, imports: imports, exports: newTurnstile()}, pb.NewFileServiceClient, noRoutes, map[string]rights{
		"ImportFile": admin, "ExportFile": reader,
	})
}

func (s *Server) importer() importer.Importer {
	return importer.Importer{Reporter: s.reporter(), TimeZone: s.shop.TimeZone, Currency: s.shop.Currency}
}

func (s fileService) ImportFile(stream pb.FileService_ImportFileServer) error {
	ctx, arrived := stream.Context(), time.Now()
	first, err := receivePart(ctx, stream.Recv)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	options := first.GetOptions()
	if options == nil {
		return warehouse.Refuse(warehouse.Invalid, "options is required in the first message")
	}
	leave, err := s.imports.enter(ctx)
	if err != nil {
		return err
	}
	defer leave()
	request := importer.Request{
		Envelope: envelopeOf(ctx, options), Content: &upload{stream, first.GetContent()}, Name: options.GetName(),
		Warehouse: options.GetWarehouse(), AsOf: options.GetAsOf(), Now: arrived, Remember: options.GetRemember(),
		Complete: options.GetComplete(), CreateSKUs: !options.GetSkipUnknown(), Force: options.GetForce(), Notify: progressTo(stream),
	}
	request.Envelope.DryRun = options.GetDryRun()
	if settings := fileSettingsOf(options.GetSettings()); settings != nil {
		request.Settings = *settings
	}
	take := s.importer().Stock
	if options.GetCatalogue() {
		take = s.importer().Catalogue
	}
	result, err := take(ctx, request)
	if err != nil {
		return refusalOfFile(err)
	}
	return stream.Send(&pb.ImportFileResponse{News: &pb.ImportFileResponse_Result{Result: showImport(result, options.GetDryRun())}})
}

// progressTo tells a client how far its import has come, but not too often. A short import says nothing.
func progressTo(stream pb.FileService_ImportFileServer) func(reporter.Progress) {
	told := time.Now()
	return func(progress reporter.Progress) {
		if time.Since(told) < progressInterval {
			return
		}
		shown := &pb.ImportProgress{Stage: pb.ImportProgress_CHECKING, Done: int32(progress.Done), Total: int32(progress.Total)}
		if progress.Applying {
			shown.Stage = pb.ImportProgress_APPLYING
		}
		// A stream that has broken ends the import through its context.
		_ = stream.Send(&pb.ImportFileResponse{News: &pb.ImportFileResponse_Progress{Progress: shown}})
		told = time.Now()
	}
}

// refusalOfFile turns a file's fault into a refusal, and leaves any other error as it is.
func refusalOfFile(err error) error {
	if unrecognised, is := errors.AsType[*sheet.HeaderError](err); is {
		refusal := &warehouse.Refusal{Reason: warehouse.Invalid, Message: err.Error()}
		if cells, err := json.Marshal(unrecognised.Header.Cells); err == nil && len(cells) <= maxShownHeaderBytes {
			refusal.Metadata = map[string]string{"header": string(cells)}
		}
		return refusal
	}
	switch {
	case errors.Is(err, sheet.ErrInvalid):
		return warehouse.Refuse(warehouse.Invalid, "%v", err)
	case errors.Is(err, sheet.ErrTooLarge):
		return warehouse.Refuse(warehouse.TooLarge, "%v", err)
	}
	return err
}

func showImport(result importer.Result, dryRun bool) *pb.ImportResult {
	shown := &pb.ImportResult{DryRun: dryRun, Reports: each(result.Reports, showReportResult), Reading: &pb.FileReading{
		Format: string(result.Format), Separator: result.Separator, Sheet: result.Sheet, Layout: result.Layout,
		HeaderRow: int32(result.HeaderRow), Header: result.Header, Rows: int32(result.Rows),
		BlankSkus: int32(result.Skipped.BlankSKU), BlankQuantities: int32(result.Skipped.BlankQuantity), Totals: int32(result.Skipped.Totals),
		Warnings: result.Warnings, MoreWarnings: int32(result.MoreWarnings),
		Columns: each(result.Columns, func(column stockfile.Column) *pb.FileColumn {
			return &pb.FileColumn{Field: string(column.Field), Header: column.Header, Number: int32(column.Number)}
		}),
	}}
	if skus := result.Catalogue; skus != nil {
		shown.Catalogue = &pb.CatalogueResult{Created: int32(skus.Created), Changed: int32(skus.Changed), Unchanged: int32(skus.Unchanged)}
	}
	return shown
}
