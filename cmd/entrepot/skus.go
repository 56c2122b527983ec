package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type skuCommands struct {
	List   listSKUs  `cmd:"" default:"withargs" help:"List SKUs by code." example:"skus list --search mug"`
	Show   showSKU   `cmd:"" help:"Show a SKU." example:"skus show TEA-SET"`
	Set    setSKU    `cmd:"" help:"Create a SKU, or change what is given." example:"skus set CUP --name 茶杯 --unit-cost 4.20 --alias 6901234567809; skus set MUG-PAIR --component MUG-BLUE --component MUG-WHITE"`
	Delete deleteSKU `cmd:"" help:"Delete a SKU that has no levels and is in no bundle." example:"skus delete CUP"`
}

type skuCode struct {
	SKU string `arg:"" name:"sku" help:"The SKU."`
}

func (s skuCode) path() string { return "/v1/skus/" + segment(s.SKU) }

type listSKUs struct {
	listing
	Search string `placeholder:"TEXT" help:"Only those that this finds by code or name."`
}

func (c listSKUs) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, "/v1/skus", &pb.ListSkusRequest{Search: c.Search}, &pb.ListSkusResponse{})
}

type showSKU struct {
	reading
	skuCode
}

func (c showSKU) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Sku{})
}

type setSKU struct {
	changing
	skuCode
	Name           *string  `placeholder:"TEXT" help:"A name for people."`
	UnitCost       *string  `placeholder:"AMOUNT" help:"Its cost, where nothing more exact is known."`
	Alias          lines    `sep:"none" placeholder:"CODE[=UNITS]" help:"Add a barcode or another code. Repeat it for more."`
	DropAlias      []string `sep:"none" placeholder:"CODE" help:"Remove such a code."`
	AliasWarehouse string   `placeholder:"ID" help:"The one warehouse in which those codes hold. By default, everywhere."`
	Component      lines    `sep:"none" placeholder:"SKU=QUANTITY" help:"Make it a bundle of these, in place of any before. Repeat it for each."`
}

func (c setSKU) Run(ctx context.Context, t terminal) error {
	sku := &pb.Sku{}
	missing, err := c.readPresent(ctx, c.path(), sku)
	if err != nil {
		return err
	}
	request := &pb.PutSkuRequest{
		Name: given(c.Name, sku.GetName()), UnitCost: given(c.UnitCost, sku.GetUnitCost()), Aliases: c.aliases(t, sku.GetAliases()), Components: sku.GetComponents(),
	}
	if len(c.Component) > 0 {
		request.Components = c.Component.messages()
	}
	return c.put(ctx, t, c.path(), request, sku, missing, fmt.Sprintf("SKU %q", c.SKU))
}

// aliases gives the same list when it is applied to its own result, so that a repeat has the same content.
func (c setSKU) aliases(t terminal, present []*pb.Alias) []*pb.Alias {
	drop := func(code string) (found bool) {
		before := len(present)
		present = slices.DeleteFunc(present, func(alias *pb.Alias) bool {
			return strings.EqualFold(alias.GetCode(), code) && strings.EqualFold(alias.GetWarehouse(), c.AliasWarehouse)
		})
		return len(present) < before
	}
	for _, code := range c.DropAlias {
		if !drop(code) {
			t.tell("there is no alias %q to drop; one that holds in a single warehouse needs --alias-warehouse", code)
		}
	}
	for _, added := range c.Alias {
		drop(added.sku)
		present = append(present, &pb.Alias{Code: added.sku, Warehouse: c.AliasWarehouse, Units: added.quantity})
	}
	return present
}

type deleteSKU struct {
	changing
	skuCode
}

func (c deleteSKU) Run(ctx context.Context, t terminal) error {
	return c.remove(ctx, t, c.path(), &pb.DeleteSkuRequest{}, "Deleted "+c.SKU+".")
}
