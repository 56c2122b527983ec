package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/telemetry"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// TelemetryConfig says who may see what a node records about itself.
type TelemetryConfig struct {
	PublicMetrics bool    `help:"Serve /metrics without a key."`
	OTLPEndpoint  string  `name:"otlp-endpoint" placeholder:"URL" help:"An OpenTelemetry collector's gRPC address, such as http://localhost:4317. Without it, nothing is traced."`
	TraceShare    float64 `default:"0.01" help:"The share of calls that are traced, from 0 to 1. A caller's traceparent overrides it."`
}

type telemetryParts struct {
	// metrics registers a feature's metrics with this node alone.
	metrics promauto.Factory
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

// observeCalls counts, times and logs each call. It records nothing of a request, which may hold a secret.
func (s *Server) observeCalls(orders *telemetry.Tally) middleware {
	calls := s.metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "entrepot_calls_total", Help: "Admitted unary calls, over gRPC or REST, by method and by OK or the reason of their refusal.",
	}, []string{"method", "reason"})
	durations := s.metrics.NewHistogramVec(prometheus.HistogramOpts{
		Name: "entrepot_call_seconds", Help: "Time from a call's admission to its answer.", Buckets: latencyBuckets,
	}, []string{"method"})
	return func(ctx context.Context, method string, request any, next grpc.UnaryHandler) (_ any, err error) {
		began := time.Now()
		defer func() {
			name, outcome, took := method[strings.LastIndexByte(method, '/')+1:], outcomeOfCall(err), time.Since(began)
			calls.WithLabelValues(name, outcome).Inc()
			durations.WithLabelValues(name).Observe(took.Seconds())
			if method == pb.ReservationService_CreateReservation_FullMethodName && outcome != callAbandoned {
				orders.Add(began.Add(took), err == nil)
			}
			if s.log.Enabled(ctx, slog.LevelDebug) {
				s.logCall(ctx, name, outcome, took)
			}
		}()
		// A panic becomes an error here, or it would be counted as a success.
		defer recoverInto(&err)
		return next(ctx, request)
	}
}

func (s *Server) logCall(ctx context.Context, method, outcome string, took time.Duration) {
	log := s.log
	if span := trace.SpanContextFromContext(ctx); span.IsSampled() {
		log = log.With("trace_id", span.TraceID().String())
	}
	log.Debug("a call was answered", "method", method, "reason", outcome, "key_id", callerOf(ctx).ID, "duration", took)
}

// The outcomes of a call that are not refusals.
const (
	callSucceeded = "OK"
	callAbandoned = "CANCELED"
	callFaulted   = "FAULT"
)

func outcomeOfCall(err error) string {
	if err == nil {
		return callSucceeded
	}
	if reason := warehouse.ReasonOf(err); reason != "" {
		return string(reason)
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return callAbandoned
	}
	// Middleware may answer with a status that it has built already.
	return cmp.Or(pb.ErrorInfo(err).GetReason(), callFaulted)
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
