package server

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

var (
	incidentsMetric     = prometheus.NewDesc("entrepot_incidents", "Incidents that are not resolved.", []string{"kind", "severity", "state"}, nil)
	compensationsMetric = prometheus.NewDesc("entrepot_compensations", "Compensations that are not finished.", []string{"state"}, nil)

	severities = []warehouse.Severity{warehouse.Notice, warehouse.P0}
)

// collectRecovery gives zeros too, so that an alert can tell none from no answer.
func (c ledgerCollector) collectRecovery(ctx context.Context, gauge func(*prometheus.Desc, float64, ...string)) error {
	incidents, err := c.store.CountIncidents(ctx)
	if err != nil {
		return err
	}
	for _, kind := range warehouse.IncidentKinds {
		for _, severity := range severities {
			for _, state := range []warehouse.IncidentState{warehouse.IncidentOpen, warehouse.IncidentAcknowledged} {
				count := incidents[store.IncidentClass{Kind: kind, Severity: severity, State: state}]
				gauge(incidentsMetric, float64(count), string(kind), string(severity), string(state))
			}
		}
	}
	for _, state := range []warehouse.CompensationState{
		warehouse.CompensationPending, warehouse.CompensationProcessing, warehouse.CompensationInReview, warehouse.CompensationFailed,
	} {
		count, err := c.store.CountCompensations(ctx, state)
		if err != nil {
			return err
		}
		gauge(compensationsMetric, float64(count), string(state))
	}
	return nil
}
