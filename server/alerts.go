package server

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/telemetry"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const alertInterval = time.Second

// alerts tells the operator of the incidents and failed compensations that this node commits.
type alerts struct {
	raised *prometheus.CounterVec
	// Each has its own room, so that a storm of notices hides nothing worse.
	notices, urgent, failures *telemetry.Digest
}

func (s *Server) addAlerts(context.Context) error {
	a := alerts{
		raised: s.metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "entrepot_incidents_raised_total", Help: "Incidents that this node opened, or raised to P0.",
		}, []string{"kind", "severity"}),
		notices:  telemetry.NewDigest(s.log, slog.LevelWarn, "an incident was opened"),
		urgent:   telemetry.NewDigest(s.log, slog.LevelError, "an incident is a P0"),
		failures: telemetry.NewDigest(s.log, slog.LevelError, "a compensation failed, and waits for a person"),
	}
	// A series that starts at zero lets increase() see its first incident.
	for _, kind := range warehouse.IncidentKinds {
		for _, severity := range severities {
			a.raised.WithLabelValues(string(kind), string(severity))
		}
	}
	s.committer.OnCommit(a.committed)
	s.every("log alerts", alertInterval, a.flush)
	s.onClose(func() error { return a.flush(context.Background()) })
	return nil
}

func (a alerts) committed(commit committer.Commit) {
	for _, write := range commit.Writes {
		switch row := write.After.(type) {
		case warehouse.Incident:
			if before, _ := write.Before.(warehouse.Incident); before.Severity != row.Severity {
				a.incidentRaised(row)
			}
		case warehouse.Compensation:
			if before, _ := write.Before.(warehouse.Compensation); before.State != row.State && row.State == warehouse.CompensationFailed && !row.Rejected {
				a.compensationFailed(row)
			}
		}
	}
}

func (a alerts) incidentRaised(i warehouse.Incident) {
	a.raised.WithLabelValues(string(i.Kind), string(i.Severity)).Inc()
	digest := a.notices
	if i.Severity == warehouse.P0 {
		digest = a.urgent
	}
	digest.Add(
		slog.String("incident", string(i.ID)), slog.String("kind", string(i.Kind)), slog.String("sku", string(i.SKU)),
		slog.String("warehouse", string(i.Warehouse)), slog.String("reference", string(i.Reference)), slog.String("summary", i.Summary),
	)
}

// compensationFailed leaves out the step's error, whose text comes from outside.
func (a alerts) compensationFailed(c warehouse.Compensation) {
	var step warehouse.StepName
	if i := slices.IndexFunc(c.Steps, func(s warehouse.CompensationStep) bool { return s.DoneTime == 0 }); i >= 0 {
		step = c.Steps[i].Name
	}
	a.failures.Add(
		slog.String("compensation", string(c.Reservation)), slog.String("step", string(step)),
		slog.String("sku", string(c.SKU)), slog.String("warehouse", string(c.Warehouse)),
	)
}

func (a alerts) flush(ctx context.Context) error {
	for _, digest := range []*telemetry.Digest{a.urgent, a.failures, a.notices} {
		digest.Flush(ctx)
	}
	return nil
}
