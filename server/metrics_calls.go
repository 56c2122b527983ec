package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/telemetry"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// observeCalls counts, times and logs each call. It records nothing of a request, which may hold a secret.
func (s *Server) observeCalls(orders *telemetry.Tally) middleware {
	s.calls = s.metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "entrepot_calls_total", Help: "Unary calls, and any call that is refused for its key, by method and by OK or the reason of their refusal.",
	}, []string{"method", "reason"})
	s.openStreams = s.metrics.NewGaugeVec(prometheus.GaugeOpts{Name: "entrepot_streams", Help: "Open streams, by method."}, []string{"method"})
	durations := s.metrics.NewHistogramVec(prometheus.HistogramOpts{
		Name: "entrepot_call_seconds", Help: "Time from a call's admission to its answer.", Buckets: latencyBuckets,
	}, []string{"method"})
	return func(ctx context.Context, method string, request any, next grpc.UnaryHandler) (_ any, err error) {
		began := time.Now()
		defer func() {
			name, outcome, took := shortName(method), outcomeOfCall(err), time.Since(began)
			s.calls.WithLabelValues(name, outcome).Inc()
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

// observeTurnedAway counts and logs a call that no middleware will see, since it was refused for its key.
func (s *Server) observeTurnedAway(method string, who caller, reason warehouse.Reason) {
	s.calls.WithLabelValues(shortName(method), string(reason)).Inc()
	s.log.Debug("a call was refused for its key", "method", shortName(method), "reason", reason, "key_id", who.ID)
}

// observeStream counts a stream as open until it has ended.
func (s *Server) observeStream(method string) (ended func()) {
	open := s.openStreams.WithLabelValues(shortName(method))
	open.Inc()
	return open.Dec
}

func shortName(method string) string { return method[strings.LastIndexByte(method, '/')+1:] }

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
