// Package gateway serves the API over HTTP. It is a client of the gRPC API, and passes the same checks as any other.
package gateway

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/rs/cors"
	"github.com/swaggest/swgui/v5emb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"github.com/entrepot-inventory/entrepot/api"
	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const readyTimeout = 2 * time.Second

// Options says what a gateway serves.
type Options struct {
	// Services each add the REST routes of one gRPC service.
	Services []func(context.Context, *runtime.ServeMux, grpc.ClientConnInterface) error
	// Routes are further handlers, by http.ServeMux pattern.
	Routes      map[string]http.Handler
	CORSOrigins []string
	// Ready decides the answer of /readyz.
	Ready func(context.Context) error
}

// grpc-gateway keeps its query parser in a global, which a second gateway must not write while the first one serves.
var useStrictQueries = sync.OnceFunc(func() { runtime.NewServeMux(runtime.SetQueryParameterParser(strictQuery{})) })

// New returns the handler of every HTTP route.
func New(ctx context.Context, conn grpc.ClientConnInterface, options Options) (http.Handler, error) {
	useStrictQueries()
	rest := runtime.NewServeMux(
		runtime.WithMarshalerOption(runtime.MIMEWildcard, jsonCodec{}),
		// A SKU may hold a slash or a colon.
		runtime.WithUnescapingMode(runtime.UnescapingModeAllExceptReserved),
		runtime.WithDisablePathLengthFallback(),
		runtime.WithIncomingHeaderMatcher(func(string) (string, bool) { return "", false }),
		runtime.WithMetadata(func(_ context.Context, r *http.Request) metadata.MD { return metadata.Pairs(forwardedHeaders(r)...) }),
		runtime.WithForwardResponseOption(tagStock),
		runtime.WithErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, _ *http.Request, err error) {
			writeError(w, err)
		}),
		runtime.WithRoutingErrorHandler(func(_ context.Context, _ *runtime.ServeMux, _ runtime.Marshaler, w http.ResponseWriter, r *http.Request, _ int) {
			noRoute(w, r)
		}),
	)
	for _, addRoutes := range options.Services {
		if err := addRoutes(ctx, rest, conn); err != nil {
			return nil, err
		}
	}

	mux := http.NewServeMux()
	mux.HandleFunc("/", noRoute)
	mux.Handle("/v1/", withBody(withoutStrayQuery(rest)))
	mux.Handle("GET /v1/stock:watch", watchStock(pb.NewStockServiceClient(conn)))
	mountWebhooks(mux, conn)
	mountFiles(mux, conn)
	mountBooks(mux, conn)
	mountFeed(mux, conn)
	docs := v5emb.New("Entrepot", "/openapi.json", "/docs/")
	mux.Handle("GET /docs", docs)
	mux.Handle("GET /docs/", docs)
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, api.OpenAPI) })
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, http.StatusOK, []byte("{}")) })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		if options.Ready(ctx) != nil {
			writeError(w, refusal(codes.Unavailable, "UNAVAILABLE", "the service is shutting down or cannot reach its database"))
			return
		}
		writeJSON(w, http.StatusOK, []byte("{}"))
	})
	for pattern, handler := range options.Routes {
		mux.Handle(pattern, handler)
	}
	handler := draining(withDirectRoutes(conn, mux))
	if len(options.CORSOrigins) == 0 {
		return handler, nil
	}
	return cors.New(cors.Options{
		AllowedOrigins: options.CORSOrigins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete},
		AllowedHeaders: []string{"Authorization", "Content-Type", "Idempotency-Key", "If-None-Match", "Last-Event-ID"},
		ExposedHeaders: []string{"ETag", "Retry-After"},
		MaxAge:         3600,
	}).Handler(handler), nil
}

func noRoute(w http.ResponseWriter, r *http.Request) {
	writeError(w, refusal(codes.NotFound, "NOT_FOUND", "there is no route %s %.200q: see /docs, and percent-encode any / or : in a name", r.Method, r.URL.Path))
}

// forwardedHeaders are those that a call may need besides Authorization, which grpc-gateway forwards by itself.
func forwardedHeaders(r *http.Request) (pairs []string) {
	for _, name := range [...]string{"Idempotency-Key", "If-None-Match", "Traceparent", "Tracestate"} {
		if values := r.Header[name]; len(values) > 0 {
			pairs = append(pairs, name, values[0])
		}
	}
	return pairs
}

// callContext carries a request's key to a call that is made by hand.
func callContext(r *http.Request) context.Context {
	return metadata.AppendToOutgoingContext(r.Context(), append(forwardedHeaders(r), "authorization", r.Header.Get("Authorization"))...)
}
