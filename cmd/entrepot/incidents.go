package main

import (
	"context"
	"net/http"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type incidentCommands struct {
	List        listIncidents       `cmd:"" default:"withargs" help:"List incidents, newest first." example:"incidents list --state open"`
	Show        showIncident        `cmd:"" help:"Show an incident, and how things stood when it was raised." example:"incidents show ID"`
	Acknowledge acknowledgeIncident `cmd:"" help:"Record that a person has seen an incident." example:"incidents acknowledge ID --note 'asked the supplier'"`
}

type incidentID struct {
	ID string `arg:"" help:"The incident."`
}

func (i incidentID) path() string { return "/v1/incidents/" + segment(i.ID) }

type listIncidents struct {
	listing
	State     pb.Incident_State    `help:"Only those in this state."`
	Kind      pb.Incident_Kind     `help:"Only those of this kind."`
	Severity  pb.Incident_Severity `help:"Only those of this severity."`
	SKU       string               `name:"sku" placeholder:"SKU" help:"Only this SKU's."`
	Warehouse string               `short:"w" placeholder:"ID" help:"Only this warehouse's."`
	Reference string               `placeholder:"ID" help:"Only those about this order, inbound or sale."`
}

func (c listIncidents) Run(ctx context.Context, t terminal) error {
	request := &pb.ListIncidentsRequest{State: c.State, Kind: c.Kind, Severity: c.Severity, Sku: c.SKU, Warehouse: c.Warehouse, Reference: c.Reference}
	return c.list(ctx, t, "/v1/incidents", request, &pb.ListIncidentsResponse{})
}

type showIncident struct {
	reading
	incidentID
}

func (c showIncident) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Incident{})
}

type acknowledgeIncident struct {
	changing
	incidentID
	Note string `placeholder:"TEXT" help:"For whoever looks next."`
}

func (c acknowledgeIncident) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPost, c.path()+":acknowledge", &pb.AcknowledgeIncidentRequest{Note: c.Note}, &pb.Incident{})
}
