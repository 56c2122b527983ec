package store

import (
	"context"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/incident"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() {
	bind[warehouse.Incident]()
	bind[warehouse.Alarm]()
}

// IncidentFilter narrows a list of incidents.
type IncidentFilter struct {
	warehouse.Fault
	State    warehouse.IncidentState
	Severity warehouse.Severity
}

// Incidents lists incidents, newest first.
func (r *Reader) Incidents(ctx context.Context, filter IncidentFilter, page Page) (Listing[warehouse.Incident], error) {
	query := r.client.Incident.Query().Where(
		equal(incident.FieldState, filter.State), equal(incident.FieldKind, filter.Kind), equal(incident.FieldSeverity, filter.Severity),
		equal(incident.FieldSku, filter.SKU), equal(incident.FieldWarehouse, filter.Warehouse), equal(incident.FieldReference, filter.Reference),
	)
	return newestFirst(ctx, query, page, func(i warehouse.Incident) warehouse.Time { return i.CreateTime })
}

// UnresolvedIncidents returns the open and acknowledged incidents of a kind or of all, without their context and note.
func (r *Reader) UnresolvedIncidents(ctx context.Context, kind warehouse.IncidentKind) (rows []warehouse.Incident, err error) {
	err = r.client.Incident.Query().
		Where(incident.StateIn(string(warehouse.IncidentOpen), string(warehouse.IncidentAcknowledged)), equal(incident.FieldKind, kind)).
		Select(
			incident.FieldID, incident.FieldKind, incident.FieldSku, incident.FieldWarehouse, incident.FieldReference,
			incident.FieldSeverity, incident.FieldState, incident.FieldSummary, incident.FieldGap, incident.FieldCreateTime,
		).Scan(ctx, &rows)
	return rows, err
}

// IncidentClass is what incidents are counted by.
type IncidentClass struct {
	Kind     warehouse.IncidentKind  `json:"kind"`
	Severity warehouse.Severity      `json:"severity"`
	State    warehouse.IncidentState `json:"state"`
}

// CountIncidents counts the open and acknowledged incidents.
func (r *Reader) CountIncidents(ctx context.Context) (map[IncidentClass]int64, error) {
	var rows []struct {
		IncidentClass
		Count int64 `json:"count"`
	}
	err := r.client.Incident.Query().Where(incident.StateIn(string(warehouse.IncidentOpen), string(warehouse.IncidentAcknowledged))).
		GroupBy(incident.FieldKind, incident.FieldSeverity, incident.FieldState).Aggregate(ent.As(ent.Count(), "count")).Scan(ctx, &rows)
	counts := make(map[IncidentClass]int64, len(rows))
	for _, row := range rows {
		counts[row.IncidentClass] = row.Count
	}
	return counts, err
}
