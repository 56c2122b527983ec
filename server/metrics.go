package server

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"time"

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
	scrapeTimeout    = 2 * time.Second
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

// measureLag shows how far a follower is behind the ledger.
func (s *Server) measureLag(follower string, cursor func(context.Context) (warehouse.Head, error)) {
	s.cursors[follower] = cursor
}

func (s *Server) storedCursor(name string) func(context.Context) (warehouse.Head, error) {
	return func(ctx context.Context) (warehouse.Head, error) {
		cursor, _, err := s.store.Cursor(ctx, name)
		return cursor, err
	}
}

var (
	sequenceMetric     = prometheus.NewDesc("entrepot_ledger_sequence", "The ledger's last movement.", nil, nil)
	lagMovementsMetric = prometheus.NewDesc("entrepot_follower_lag_movements", "Movements that a follower has yet to take.", []string{"follower"}, nil)
	lagSecondsMetric   = prometheus.NewDesc("entrepot_follower_lag_seconds", "Age of the oldest movement that a follower has yet to take.", []string{"follower"}, nil)
	syncLagMetric      = prometheus.NewDesc("entrepot_sync_lag_seconds", "Age of the latest report of a warehouse that reports or is expected to.", []string{"warehouse"}, nil)
)

// ledgerCollector reads its figures from the database at each scrape, so they cost nothing in between.
type ledgerCollector struct{ *Server }

// Describe implements prometheus.Collector.
func (ledgerCollector) Describe(into chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{sequenceMetric, lagMovementsMetric, lagSecondsMetric, syncLagMetric} {
		into <- metric
	}
}

// Collect implements prometheus.Collector.
func (c ledgerCollector) Collect(into chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	err := c.collect(ctx, func(metric *prometheus.Desc, value float64, labels ...string) {
		into <- prometheus.MustNewConstMetric(metric, prometheus.GaugeValue, value, labels...)
	})
	if err != nil {
		into <- prometheus.NewInvalidMetric(sequenceMetric, err)
	}
}

func (c ledgerCollector) collect(ctx context.Context, gauge func(*prometheus.Desc, float64, ...string)) error {
	head, err := c.store.Head(ctx)
	if err != nil {
		return err
	}
	gauge(sequenceMetric, float64(head.Sequence))
	now := max(head.Time, warehouse.TimeOf(time.Now()))
	for follower, read := range c.cursors {
		cursor, err := read(ctx)
		if err != nil {
			return err
		}
		var age time.Duration
		if cursor.Sequence < head.Sequence {
			next, err := c.store.Movements(ctx, store.MovementFilter{After: cursor.Sequence}, store.Page{Size: 1})
			if err != nil || len(next.Rows) == 0 {
				return err
			}
			age = now.Sub(next.Rows[0].CreateTime)
		}
		gauge(lagMovementsMetric, float64(max(0, head.Sequence-cursor.Sequence)), follower)
		gauge(lagSecondsMetric, age.Seconds(), follower)
	}
	for home, err := range store.All(ctx, c.store.Warehouses, "") {
		if err != nil {
			return err
		}
		if home.ReportTime != 0 || home.StaleAfter != 0 {
			gauge(syncLagMetric, home.Lag(now).Seconds(), string(home.ID))
		}
	}
	return nil
}
