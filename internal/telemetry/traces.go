package telemetry

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

// NewTracerProvider sends a share of traces to an OTLP collector over gRPC, and all that a caller has chosen to
// trace. Spans wait in a bounded queue and are dropped past it, so a collector that is down delays no call.
func NewTracerProvider(ctx context.Context, endpoint string, share float64, log *slog.Logger) (*sdktrace.TracerProvider, error) {
	exporter, err := otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(endpoint))
	if err != nil {
		return nil, err
	}
	// The environment comes last, so that OTEL_SERVICE_NAME wins.
	node, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "entrepot")), resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, err
	}
	return sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(loggedExporter{exporter, log}), sdktrace.WithResource(node),
		sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(share))),
	), nil
}

// loggedExporter puts failures in the node's log. The library would print them through a global handler.
type loggedExporter struct {
	sdktrace.SpanExporter
	log *slog.Logger
}

func (e loggedExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.log.Warn("spans were not exported", "spans", len(spans), "error", err)
	}
	return nil
}
