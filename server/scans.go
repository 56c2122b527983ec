package server

import (
	"context"
	"errors"
	"io"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/barcode"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type scanService struct {
	pb.UnimplementedScanServiceServer
	*Server
}

func (s *Server) addScans(context.Context) error {
	register(s, &pb.ScanService_ServiceDesc, scanService{Server: s}, pb.NewScanServiceClient, pb.RegisterScanServiceHandlerClient, map[string]rights{
		"Scan": scanner, "StreamScans": scanner, "SubmitCount": scanner, "DiscardCount": scanner,
		"GetCount": reader | scanner, "ListCounts": reader | scanner, "ListCountLines": reader | scanner,
	})
	s.onLeader("prune counts", time.Hour, func(ctx context.Context) error {
		head, err := s.store.Head(ctx)
		if err != nil {
			return err
		}
		return s.store.PruneCounts(ctx, head.Time.Add(-retention))
	})
	return nil
}

func (s scanService) Scan(ctx context.Context, r *pb.ScanRequest) (*pb.ScanResponse, error) {
	code, err := barcode.Parse(r.GetCode())
	scan := warehouse.Scan{
		Warehouse: warehouse.Name(r.GetWarehouse()), Code: warehouse.Name(code.Text), Action: word[warehouse.ScanAction](r.GetAction()),
		Barcode:   warehouse.Barcode{Carton: warehouse.Name(code.SSCC), Spellings: texts[warehouse.Name](code.Spellings), Count: code.Count},
		Reference: warehouse.ID(r.GetReference()), OccurTime: timeOf(r.GetOccurTime()),
	}
	if err != nil {
		scan.Barcode.Fault = err.Error()
	}
	if r.Quantity != nil {
		scan.Quantity = new(int64(r.GetQuantity()))
	}
	show := func(scanned warehouse.Scanned) *pb.ScanResponse {
		shown := &pb.ScanResponse{
			RequestId: r.GetRequestId(), Sku: string(scanned.SKU.Code), Name: scanned.SKU.Name, Units: units(scanned.Units), Counted: units(scanned.Counted),
		}
		if scanned.Level != nil {
			shown.Level = showLevel(*scanned.Level)
		}
		return shown
	}
	if scan.Action == warehouse.ScanLookup {
		return read(ctx, s.Server, scan, show)
	}
	return submit(ctx, s.Server, r, scan, show)
}

// StreamScans passes each scan through the checks, limits and metrics of a single call.
func (s scanService) StreamScans(stream grpc.BidiStreamingServer[pb.ScanRequest, pb.ScanResponse]) error {
	// As every scan's id, one header would make a second scan of the same code pass for a repeat.
	headers, _ := metadata.FromIncomingContext(stream.Context())
	headers.Delete("idempotency-key")
	ctx := metadata.NewIncomingContext(stream.Context(), headers)
	call := &grpc.UnaryServerInfo{Server: s, FullMethod: pb.ScanService_Scan_FullMethodName}
	for {
		request, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		answer, err := s.interceptUnary(ctx, request, call, func(ctx context.Context, _ any) (any, error) { return s.Scan(ctx, request) })
		if err != nil {
			reason := pb.ErrorInfo(err).GetReason()
			switch warehouse.Reason(reason) {
			case "", warehouse.Unavailable, warehouse.RateLimited, warehouse.Unauthenticated:
				// These are no verdict on the scan, and those behind it must not overtake it.
				return err
			}
			answer = &pb.ScanResponse{RequestId: request.GetRequestId(), Refusal: &pb.ScanResponse_Refusal{Reason: reason, Message: status.Convert(err).Message()}}
		}
		if err := stream.SendMsg(answer); err != nil {
			return err
		}
	}
}
