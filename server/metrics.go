package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"google.golang.org/grpc/metadata"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	metricsPath      = "/metrics"
	maxScrapesAtOnce = 4
)

// latencyBuckets run from 0.1 ms, a read from memory, to 13 s.
var latencyBuckets = prometheus.ExponentialBuckets(0.0001, 2, 18)

func (s *Server) addMetrics() {
	registry := prometheus.NewRegistry()
	s.metrics = promauto.With(registry)
	s.cursors = map[string]func(context.Context) (warehouse.Head, error){}
	s.measureLag("cache", func(context.Context) (warehouse.Head, error) { return s.cache.Head(), nil })
	s.measureCommits()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), ledgerCollector{s})

	if s.rights[metricsPath] = reader; s.config.PublicMetrics {
		s.rights[metricsPath] = anyone
	}
	// What is in memory matters most when the database is down, so its errors do not fail the scrape.
	scrape := promhttp.HandlerFor(registry, promhttp.HandlerOpts{
		ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn), MaxRequestsInFlight: maxScrapesAtOnce,
	})
	s.routes["GET "+metricsPath] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx := metadata.NewIncomingContext(r.Context(), metadata.Pairs("authorization", r.Header.Get("Authorization")))
		switch _, err := s.admit(ctx, metricsPath, nil); {
		case err == nil:
			scrape.ServeHTTP(w, r)
		case warehouse.ReasonOf(err) == warehouse.Unauthenticated:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, err.Error(), http.StatusUnauthorized)
		case warehouse.ReasonOf(err) == warehouse.Forbidden:
			http.Error(w, err.Error(), http.StatusForbidden)
		default:
			http.Error(w, "the key cannot be checked, because the database does not answer", http.StatusServiceUnavailable)
		}
	})
}

// batchFailures names the kinds of failed attempt. Any other is "other".
var batchFailures = map[string]error{
	"conflict": store.ErrConflict, "rejected": store.ErrRejected, "full": store.ErrFull, "unknown_outcome": store.ErrUnknownOutcome,
	"lost_bet": committer.ErrLostBet,
}

func (s *Server) measureCommits() {
	sizes := s.metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "entrepot_batch_commands", Help: "Commands in each committed batch.", Buckets: prometheus.ExponentialBuckets(1, 2, 11),
	})
	durations := s.metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "entrepot_commit_seconds", Help: "Time from asking for the ledger's lock until a batch is durable.", Buckets: latencyBuckets,
	})
	s.committer.OnCommit(func(commit committer.Commit) {
		sizes.Observe(float64(commit.Commands))
		durations.Observe(commit.Duration.Seconds())
	})
	s.metrics.NewGaugeFunc(prometheus.GaugeOpts{Name: "entrepot_queue_depth", Help: "Commands that wait for a batch."},
		func() float64 { return float64(s.committer.Waiting()) })

	failures := s.metrics.NewCounterVec(prometheus.CounterOpts{
		Name: "entrepot_batch_failures_total", Help: "Failed attempts at a batch, by kind. A conflict, such as a deadlock or lock timeout, is retried.",
	}, []string{"kind"})
	// A series that starts at zero lets rate() see its first failure.
	other := failures.WithLabelValues("other")
	for kind := range batchFailures {
		failures.WithLabelValues(kind)
	}
	s.committer.OnFailure(func(err error) {
		for kind, cause := range batchFailures {
			if errors.Is(err, cause) {
				failures.WithLabelValues(kind).Inc()
				return
			}
		}
		other.Inc()
	})
}
