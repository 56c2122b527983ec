package server

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/telemetry"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// telemetryConfig says who may see what a node records about itself.
type telemetryConfig struct {
	PublicMetrics bool    `help:"Serve /metrics without a key."`
	OTLPEndpoint  string  `name:"otlp-endpoint" placeholder:"URL" help:"An OpenTelemetry collector's gRPC address, such as http://localhost:4317. Without it, nothing is traced."`
	TraceShare    float64 `default:"0.01" help:"The share of calls that are traced, from 0 to 1. A caller's traceparent overrides it."`
}

type telemetryParts struct {
	// metrics registers a feature's metrics with this node alone.
	metrics     promauto.Factory
	calls       *prometheus.CounterVec
	openStreams *prometheus.GaugeVec
	// cursors tell how far each follower has come, by the name that its lag is shown under.
	cursors map[string]func(context.Context) (warehouse.Head, error)
}

type operationsService struct {
	pb.UnimplementedOperationsServiceServer
	orders *telemetry.Tally
}

// addOperations comes before the other features, so that its middleware sees what theirs refuses.
func (s *Server) addOperations(ctx context.Context) error {
	s.addMetrics()
	if err := s.addTraces(ctx); err != nil {
		return err
	}
	service := operationsService{orders: telemetry.NewTally(time.Now())}
	s.middleware = append(s.middleware, s.observeCalls(service.orders))
	register(s, &pb.OperationsService_ServiceDesc, service, pb.NewOperationsServiceClient, pb.RegisterOperationsServiceHandlerClient, map[string]rights{
		"ListOrderCounts": reader,
	})
	return nil
}

func (s operationsService) ListOrderCounts(_ context.Context, r *pb.ListOrderCountsRequest) (*pb.ListOrderCountsResponse, error) {
	minutes := cmp.Or(int(r.GetMinutes()), telemetry.MinutesKept)
	if minutes < 0 || minutes > telemetry.MinutesKept {
		return nil, warehouse.Refuse(warehouse.Invalid, "minutes is %d: use a number up to %d, or leave it out", minutes, telemetry.MinutesKept)
	}
	return &pb.ListOrderCountsResponse{Counts: each(s.orders.Last(time.Now(), minutes), func(minute telemetry.Minute) *pb.OrderCount {
		return &pb.OrderCount{StartTime: timestamppb.New(minute.Start), Accepted: units(minute.Accepted), Refused: units(minute.Refused)}
	})}, nil
}
