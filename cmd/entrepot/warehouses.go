package main

import (
	"cmp"
	"context"
	"fmt"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type warehouseCommands struct {
	List   listWarehouses  `cmd:"" default:"withargs" help:"List warehouses by id." example:"warehouses list --kind supplier"`
	Show   showWarehouse   `cmd:"" help:"Show a warehouse." example:"warehouses show shenzhen"`
	Set    setWarehouse    `cmd:"" help:"Create a warehouse, or change the settings that are given." example:"warehouses set hamburg --kind overseas --country DE --priority 4; warehouses set yiwu --paused"`
	Delete deleteWarehouse `cmd:"" help:"Delete a warehouse that has never held stock." example:"warehouses delete hamburg"`
}

type warehouseID struct {
	ID string `arg:"" help:"The warehouse."`
}

func (w warehouseID) path() string { return "/v1/warehouses/" + segment(w.ID) }

type listWarehouses struct {
	listing
	Kind pb.Warehouse_Kind `help:"Only those of this kind."`
}

func (c listWarehouses) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, "/v1/warehouses", &pb.ListWarehousesRequest{Kind: c.Kind}, &pb.ListWarehousesResponse{})
}

type showWarehouse struct {
	reading
	warehouseID
}

func (c showWarehouse) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Warehouse{})
}

type setWarehouse struct {
	changing
	warehouseID
	Name          *string           `placeholder:"TEXT" help:"A name for people."`
	Kind          pb.Warehouse_Kind `help:"Who runs it."`
	Priority      *int32            `placeholder:"N" help:"Orders go to the lowest first."`
	Country       *string           `placeholder:"CODE" help:"Two letters. It ranks first for orders bound there."`
	Paused        *bool             `negatable:"" help:"Sell nothing from it."`
	StaleAfter    span              `placeholder:"DURATION" help:"Sell nothing from it while its latest report is older than this. 0 means never."`
	MaxSellable   *int32            `placeholder:"N" help:"The most that one of its levels offers. 0 means no cap."`
	OversoldGrace span              `placeholder:"DURATION" help:"How long a shortfall may last before orders are cancelled. 0 means the server's default."`
	WebhookSecret *string           `placeholder:"SECRET" help:"What its callbacks are signed with. Empty removes it."`
}

func (c setWarehouse) Run(ctx context.Context, t terminal) error {
	warehouse := &pb.Warehouse{}
	missing, err := c.readPresent(ctx, c.path(), warehouse)
	if err != nil {
		return err
	}
	return c.put(ctx, t, c.path(), &pb.PutWarehouseRequest{
		Name:          given(c.Name, warehouse.GetName()),
		Kind:          c.Kind,
		Priority:      given(c.Priority, warehouse.GetPriority()),
		Country:       given(c.Country, warehouse.GetCountry()),
		Paused:        given(c.Paused, warehouse.GetPaused()),
		StaleAfter:    cmp.Or(c.StaleAfter.duration, warehouse.GetStaleAfter()),
		MaxSellable:   given(c.MaxSellable, warehouse.GetMaxSellable()),
		OversoldGrace: cmp.Or(c.OversoldGrace.duration, warehouse.GetOversoldGrace()),
		WebhookSecret: c.WebhookSecret,
	}, warehouse, missing, fmt.Sprintf("warehouse %q", c.ID))
}

type deleteWarehouse struct {
	changing
	warehouseID
}

func (c deleteWarehouse) Run(ctx context.Context, t terminal) error {
	return c.remove(ctx, t, c.path(), &pb.DeleteWarehouseRequest{}, "Deleted "+c.ID+".")
}
