package server

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const scrapeTimeout = 2 * time.Second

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
	clockLeadMetric    = prometheus.NewDesc("entrepot_clock_lead_seconds", "How far the node's clock is ahead of the database's.", nil, nil)
)

// ledgerCollector reads its figures from the database at each scrape, so they cost nothing in between.
type ledgerCollector struct{ *Server }

// Describe implements prometheus.Collector.
func (ledgerCollector) Describe(into chan<- *prometheus.Desc) {
	for _, metric := range []*prometheus.Desc{sequenceMetric, lagMovementsMetric, lagSecondsMetric, syncLagMetric, clockLeadMetric, incidentsMetric, compensationsMetric} {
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
	now, err := c.store.Now(ctx)
	if err != nil {
		return err
	}
	gauge(clockLeadMetric, time.Since(now.Time()).Seconds())
	now = max(now, head.Time)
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
	return c.collectRecovery(ctx, gauge)
}
