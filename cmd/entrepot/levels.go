package main

import (
	"context"
	"fmt"
	"net/http"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type levelCommands struct {
	List    listLevels   `cmd:"" default:"withargs" help:"List levels by SKU." example:"levels list --warehouse shenzhen --low"`
	Show    showLevel    `cmd:"" help:"Show a level, with its settings." example:"levels show MUG-BLUE --warehouse shenzhen"`
	Set     setLevel     `cmd:"" help:"Change the settings that are given, and keep the others." example:"levels set MUG-BLUE --warehouse shenzhen --safety-stock 5"`
	Freeze  freezeLevel  `cmd:"" help:"Stop a level from selling until it is rebuilt." example:"levels freeze MUG-BLUE --warehouse shenzhen"`
	Rebuild rebuildLevel `cmd:"" help:"Set a level to what its movements come to, and let it sell again." example:"levels rebuild MUG-BLUE --warehouse shenzhen --dry-run"`
}

type levelName struct {
	SKU       string `arg:"" name:"sku" help:"The SKU."`
	Warehouse string `required:"" short:"w" placeholder:"ID" help:"The warehouse."`
}

func (n levelName) path() string {
	return "/v1/warehouses/" + segment(n.Warehouse) + "/levels/" + segment(n.SKU)
}

type listLevels struct {
	listing
	Warehouse string `short:"w" placeholder:"ID" help:"Only this warehouse's."`
	Low       bool   `help:"Only those at or below their reorder point."`
	Short     bool   `help:"Only those that hold less than was promised."`
}

func (c listLevels) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, "/v1/levels", &pb.ListLevelsRequest{Warehouse: c.Warehouse, Low: c.Low, Short: c.Short}, &pb.ListLevelsResponse{})
}

type showLevel struct {
	reading
	levelName
}

func (c showLevel) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Level{})
}

type setLevel struct {
	changing
	levelName
	SafetyStock  *int32  `placeholder:"N" help:"Available units to keep from sale."`
	ReorderPoint *int32  `placeholder:"N" help:"It is low at or below this many available."`
	UnitCost     *string `placeholder:"AMOUNT" help:"This supplier's price."`
}

func (c setLevel) Run(ctx context.Context, t terminal) error {
	level := &pb.Level{}
	missing, err := c.readPresent(ctx, c.path(), level)
	if err != nil {
		return err
	}
	// A level that was never stored reads as zeros.
	missing = missing || level.GetVersion() == 0
	return c.put(ctx, t, c.path(), &pb.PutLevelRequest{
		SafetyStock:  given(c.SafetyStock, level.GetSafetyStock()),
		ReorderPoint: given(c.ReorderPoint, level.GetReorderPoint()),
		UnitCost:     given(c.UnitCost, level.GetUnitCost()),
	}, level, missing, fmt.Sprintf("the level of %q in %q", c.SKU, c.Warehouse))
}

type freezeLevel struct {
	changing
	levelName
}

func (c freezeLevel) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPost, c.path()+":freeze", &pb.FreezeLevelRequest{}, &pb.Level{})
}

type rebuildLevel struct {
	reading
	levelName
	DryRun bool `help:"Show what would change, and change nothing."`
}

func (c rebuildLevel) Run(ctx context.Context, t terminal) error {
	answer := &pb.RebuildLevelResponse{}
	if err := c.ask(ctx, http.MethodPost, c.path()+":rebuild", nil, &pb.RebuildLevelRequest{DryRun: c.DryRun}, answer); err != nil {
		return err
	}
	return c.print(t, answer)
}
