package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/reconciler"
	"github.com/entrepot-inventory/entrepot/internal/rediscache"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	defaultWindow  = 5 * time.Second
	shortestWindow = 10 * time.Millisecond
	longestWindow  = time.Minute
)

// reconcilerConfig says how the ledger is checked, and where the shop's events come from.
type reconcilerConfig struct {
	ReconcileWindow time.Duration `default:"5s" help:"The length of the reconciler's windows, and how late a shop's event may be."`
	NoReconciler    bool          `help:"Check nothing and raise no incidents. Give it to every node or to none."`
	EventsTopic     string        `placeholder:"TOPIC" help:"A Kafka topic, on the brokers of --kafka, that holds the shop's events as JSON."`
}

type incidentService struct {
	pb.UnimplementedIncidentServiceServer
	*Server
	reconciler *reconciler.Reconciler
}

func (s *Server) addIncidents(context.Context) error {
	window := cmp.Or(s.config.ReconcileWindow, defaultWindow)
	if window < shortestWindow || window > longestWindow {
		return fmt.Errorf("--reconcile-window is %v: use from %v to %v", window, shortestWindow, longestWindow)
	}
	if s.config.EventsTopic != "" && len(s.config.Kafka) == 0 {
		return errors.New("--events-topic needs brokers: name them with --kafka")
	}
	service := incidentService{Server: s, reconciler: reconciler.New(reconciler.Config{
		Store: s.store, Committer: s.committer, Cache: s.cache, Log: s.log,
		Window: window, OversoldGrace: s.config.OversoldGrace, Retention: retention, RepairGate: s.repairGate,
	})}
	register(s, &pb.IncidentService_ServiceDesc, service, pb.NewIncidentServiceClient, pb.RegisterIncidentServiceHandlerClient, map[string]rights{
		"ListIncidents": reader, "GetIncident": reader, "AcknowledgeIncident": admin,
		"FreezeLevel": admin, "RebuildLevel": admin, "RecordShopEvents": admin,
	})
	s.onLeader("prune the shop's events", time.Hour, service.reconciler.Prune)
	if s.config.EventsTopic != "" {
		s.every("read the shop's events", time.Second, service.consumeShopEvents)
	}
	if !s.config.NoReconciler {
		s.onLeader("reconcile", 0, service.reconciler.NextWindow)
		s.measureLag("reconciler", s.storedCursor(reconciler.Name))
		s.onLeader("sweep the levels", window, service.reconciler.Sweep)
		s.followers = append(s.followers, reconciler.Witness{Reconciler: service.reconciler})
		s.every("watch for a rewound ledger", window, service.reconciler.NoticeRewind)
	}
	return nil
}

func (s *Server) repairGate(ctx context.Context) ([]warehouse.Sighting, error) {
	drifts, err := s.repairRedis(ctx)
	return each(drifts, func(drift rediscache.Drift) warehouse.Sighting {
		fault := warehouse.Fault{Kind: warehouse.GateDrift, Place: warehouse.Place{SKU: drift.SKU}, Reference: warehouse.ID(drift.Sale)}
		return warehouse.Sighting{Fault: fault, Summary: drift.Summary}
	}), err
}

func (s incidentService) ListIncidents(ctx context.Context, r *pb.ListIncidentsRequest) (*pb.ListIncidentsResponse, error) {
	given := s.filters(ctx)
	rows, next, err := filtered(ctx, r, given, s.store.Incidents, store.IncidentFilter{
		State: word[warehouse.IncidentState](r.GetState()), Severity: word[warehouse.Severity](r.GetSeverity()),
		Fault: warehouse.Fault{
			Kind: word[warehouse.IncidentKind](r.GetKind()), Reference: given.id("reference", r.GetReference()),
			Place: warehouse.Place{SKU: given.sku(r.GetSku()), Warehouse: given.warehouse(r.GetWarehouse())},
		},
	})
	return &pb.ListIncidentsResponse{Incidents: each(rows, showIncident), NextPageToken: next}, err
}

func (s incidentService) GetIncident(ctx context.Context, r *pb.GetIncidentRequest) (*pb.Incident, error) {
	return read(ctx, s.Server, warehouse.GetIncident{ID: warehouse.ID(r.GetId())}, showIncident)
}

func (s incidentService) AcknowledgeIncident(ctx context.Context, r *pb.AcknowledgeIncidentRequest) (*pb.Incident, error) {
	return submit(ctx, s.Server, r, warehouse.Acknowledge{GetIncident: warehouse.GetIncident{ID: warehouse.ID(r.GetId())}, Note: r.GetNote()}, showIncident)
}

func (s incidentService) FreezeLevel(ctx context.Context, r *pb.FreezeLevelRequest) (*pb.Level, error) {
	return submit(ctx, s.Server, r, warehouse.Freeze{GetLevel: levelOf(r)}, showLevel)
}

func (s incidentService) RebuildLevel(ctx context.Context, r *pb.RebuildLevelRequest) (*pb.RebuildLevelResponse, error) {
	level, err := ask(ctx, s.Server, levelOf(r))
	if err != nil {
		return nil, err
	}
	rebuilt, err := s.reconciler.Rebuild(ctx, level.Place, r.GetDryRun())
	return &pb.RebuildLevelResponse{
		Before:   showFigures(warehouse.LevelFigures{Place: level.Place, Quantities: rebuilt.Before}),
		After:    showFigures(warehouse.LevelFigures{Place: level.Place, Quantities: rebuilt.After}),
		Findings: rebuilt.Findings,
	}, err
}

func showIncident(i warehouse.Incident) *pb.Incident {
	return &pb.Incident{
		Id: string(i.ID), Kind: enum[pb.Incident_Kind](pb.Incident_Kind_value, i.Kind),
		Severity: enum[pb.Incident_Severity](pb.Incident_Severity_value, i.Severity), State: enum[pb.Incident_State](pb.Incident_State_value, i.State),
		Sku: string(i.SKU), Warehouse: string(i.Warehouse), Reference: string(i.Reference), Summary: i.Summary, Gap: units(i.Gap),
		Note: i.Note, Acknowledger: i.Acknowledger,
		CreateTime: showTime(i.CreateTime), UpdateTime: showTime(i.UpdateTime), ResolveTime: showTime(i.ResolveTime),
		Context: &pb.IncidentContext{
			Findings: i.Context.Findings, Levels: each(i.Context.Levels, showFigures), Movements: each(i.Context.Movements, showMovement),
			Orders: each(i.Context.Orders, showOrderBrief), Events: each(i.Context.Events, showShopEvent),
		},
	}
}

func showFigures(l warehouse.LevelFigures) *pb.LevelFigures {
	return &pb.LevelFigures{
		Sku: string(l.SKU), Warehouse: string(l.Warehouse), InTransit: units(l.InTransit), Available: units(l.Available),
		Reserved: units(l.Reserved), Committed: units(l.Committed), Picking: units(l.Picking), Damaged: units(l.Damaged),
	}
}

func showOrderBrief(o warehouse.OrderBrief) *pb.IncidentOrder {
	return &pb.IncidentOrder{Id: string(o.ID), State: string(o.State), Buyer: string(o.Buyer), Open: units(o.Open)}
}

func showShopEvent(e warehouse.ShopEvent) *pb.ShopEvent {
	shown := &pb.ShopEvent{
		EventId: string(e.ID), EventType: enum[pb.ShopEvent_Type](pb.ShopEvent_Type_value, e.Type), ProductId: string(e.SKU),
		OrderId: string(e.Reservation), UserId: string(e.Buyer), Quantity: units(e.Quantity), OccurTime: e.OccurTime.Time().UnixMilli(),
	}
	if e.Counter != "" {
		shown.StockAfter = new(units(e.StockAfter))
	}
	return shown
}
