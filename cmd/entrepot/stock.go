package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type stockCommand struct {
	listing
	SKUs    []string `arg:"" optional:"" name:"sku" help:"These SKUs, with their levels. By default, all without."`
	Search  string   `placeholder:"TEXT" help:"Only the SKUs that this finds by code or name."`
	Channel string   `placeholder:"ID" help:"Count only this channel's warehouses."`
}

func (c stockCommand) Validate() error {
	if len(c.SKUs) > 0 && (c.Search != "" || c.Limit != 0) {
		return errors.New("--search and --limit cannot be used with named SKUs")
	}
	return nil
}

func (c stockCommand) Run(ctx context.Context, t terminal) error {
	answer := &pb.ListStockResponse{}
	if err := c.list(ctx, t, "/v1/stock", &pb.ListStockRequest{Skus: c.SKUs, Search: c.Search, Channel: c.Channel}, answer); err != nil {
		return err
	}
	// Named SKUs come in one page.
	if len(c.SKUs) > 0 && !c.JSON {
		if err := printLevels(t, answer.GetStock()); err != nil {
			return err
		}
		for _, stock := range answer.GetStock() {
			if err := c.explainSetAside(ctx, t, stock); err != nil {
				return err
			}
		}
	}
	if unknown := answer.GetUnknown(); len(unknown) > 0 {
		return fmt.Errorf("these SKUs do not exist: %q", unknown)
	}
	return nil
}

func printLevels(t terminal, stock []*pb.Stock) error {
	var levels []*pb.Level
	for _, one := range stock {
		levels = append(levels, one.GetLevels()...)
	}
	if len(levels) == 0 {
		return nil
	}
	_, err := fmt.Fprintln(t.out)
	rows := newTable(t.out, levels[0].ProtoReflect().Descriptor())
	for _, level := range levels {
		err = cmp.Or(err, rows.add(level.ProtoReflect()))
	}
	return cmp.Or(err, rows.end())
}

type adjustCommand struct {
	changing
	levelName
	By        int32  `required:"" placeholder:"N" help:"Units found, or lost if negative. Finding some creates an unknown SKU."`
	Reason    string `placeholder:"TEXT" help:"Why, for the ledger."`
	UnitCost  string `placeholder:"AMOUNT" help:"What a found unit cost."`
	IfVersion *int64 `placeholder:"N" help:"Only if the level is still at this version."`
	occurrence
}

func (c adjustCommand) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPost, "/v1/stock:adjust", &pb.AdjustStockRequest{
		Warehouse: c.Warehouse, Sku: c.SKU, Delta: c.By, Reason: c.Reason, UnitCost: c.UnitCost, Version: c.IfVersion, OccurTime: c.At.stamp,
	}, &pb.Level{})
}

type moveCommand struct {
	changing
	Line      line   `arg:"" name:"sku=quantity" help:"The units."`
	Warehouse string `required:"" short:"w" placeholder:"ID" help:"Where they are."`
	From      string `required:"" enum:"available,damaged" placeholder:"STATE" help:"available or damaged."`
	To        string `required:"" enum:"available,damaged,outside" placeholder:"STATE" help:"available, damaged, or outside to write them off."`
	Reason    string `placeholder:"TEXT" help:"Why, for the ledger."`
}

func (c moveCommand) Run(ctx context.Context, t terminal) error {
	state := func(name string) pb.Level_State { return pb.Level_State(pb.Level_State_value[strings.ToUpper(name)]) }
	return c.change(ctx, t, http.MethodPost, "/v1/stock:move", &pb.MoveStockRequest{
		Warehouse: c.Warehouse, Sku: c.Line.sku, Quantity: c.Line.quantity, From: state(c.From), To: state(c.To), Reason: c.Reason,
	}, &pb.Level{})
}
