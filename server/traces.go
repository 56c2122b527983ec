package server

import (
	"context"
	"fmt"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/grpc"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/telemetry"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const lastExportTimeout = 3 * time.Second

// addTraces adds nothing at all without an endpoint.
func (s *Server) addTraces(ctx context.Context) error {
	if s.config.OTLPEndpoint == "" {
		return nil
	}
	if err := outbound.CheckURL(s.config.OTLPEndpoint); err != nil {
		return fmt.Errorf("--otlp-endpoint must be a URL such as http://localhost:4317: %w", err)
	}
	if share := s.config.TraceShare; share < 0 || share > 1 {
		return fmt.Errorf("--trace-share is %v: use a number from 0 to 1", share)
	}
	provider, err := telemetry.NewTracerProvider(ctx, s.config.OTLPEndpoint, s.config.TraceShare, s.log)
	if err != nil {
		return fmt.Errorf("cannot start tracing: %w", err)
	}
	s.onClose(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), lastExportTimeout)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			s.log.Warn("the last spans were not exported", "error", err)
		}
		return nil
	})
	tracer := provider.Tracer("github.com/entrepot-inventory/entrepot/server")
	s.middleware = append(s.middleware, traceCalls(tracer))
	// A batch serves many calls, so it is a trace of its own.
	s.committer.OnCommit(func(commit committer.Commit) {
		_, span := tracer.Start(context.Background(), "commit", trace.WithTimestamp(time.Now().Add(-commit.Duration)), trace.WithAttributes(
			attribute.Int64("entrepot.position", commit.Entry.Position),
			attribute.Int("entrepot.commands", commit.Commands), attribute.Int("entrepot.movements", len(commit.Movements)),
		))
		span.End()
	})
	return nil
}

// traceCalls is middleware, not a gRPC stats handler, because REST calls pass through no gRPC transport.
func traceCalls(tracer trace.Tracer) middleware {
	return func(ctx context.Context, method string, request any, next grpc.UnaryHandler) (any, error) {
		parent := propagation.MapCarrier{"traceparent": incoming(ctx, "traceparent"), "tracestate": incoming(ctx, "tracestate")}
		ctx, span := tracer.Start(propagation.TraceContext{}.Extract(ctx, parent), method[1:], trace.WithSpanKind(trace.SpanKindServer))
		defer span.End()
		answer, err := next(ctx, request)
		if span.IsRecording() {
			outcome := outcomeOfCall(err)
			span.SetAttributes(attribute.String("entrepot.reason", outcome), attribute.String("entrepot.key_id", string(callerOf(ctx).ID)))
			// A refusal such as SOLD_OUT is the service at work, not an error of its own.
			if outcome == callFaulted || outcome == string(warehouse.Unavailable) {
				span.SetStatus(codes.Error, outcome)
			}
		}
		return answer, err
	}
}
