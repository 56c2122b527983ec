package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type saleCommands struct {
	List   listSales        `cmd:"" default:"withargs" help:"List sales by id." example:"sales list --hide-ended"`
	Set    setSale          `cmd:"" help:"Create a sale, or change the terms that are given." example:"sales set 1111 --sku TEAPOT --quantity 50 --start 2027-11-11 --end 2027-11-12"`
	Show   showSale         `cmd:"" help:"Show a sale." example:"sales show 1111"`
	Buyers listSaleBuyers   `cmd:"" help:"List the buyers with the most refused orders and abandoned holds." example:"sales buyers 1111 --limit 10"`
	Bar    barBuyer         `cmd:"" help:"Bar a buyer from every sale." example:"sales bar buyer-7 --reason scalper"`
	Barred listBarredBuyers `cmd:"" help:"List barred buyers." example:"sales barred"`
	Unbar  unbarBuyer       `cmd:"" help:"Lift a bar." example:"sales unbar buyer-7"`
}

type saleID struct {
	ID string `arg:"" help:"The sale."`
}

func (s saleID) path() string { return "/v1/sales/" + segment(s.ID) }

type listSales struct {
	listing
	SKU       string `name:"sku" placeholder:"SKU" help:"Only those of this SKU."`
	HideEnded bool   `help:"Leave out those that have ended."`
}

func (c listSales) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, "/v1/sales", &pb.ListSalesRequest{Sku: c.SKU, HideEnded: c.HideEnded}, &pb.ListSalesResponse{})
}

type setSale struct {
	changing
	saleID
	SKU       *string `name:"sku" placeholder:"SKU" help:"What it offers."`
	Quantity  *int32  `placeholder:"N" help:"How many units it offers in all."`
	PerBuyer  *int32  `placeholder:"N" help:"How many one buyer may have: 1 at first."`
	Start     moment  `placeholder:"TIME" help:"When it opens."`
	End       moment  `placeholder:"TIME" help:"When it closes."`
	Exclusive *bool   `negatable:"" help:"Keep what remains from ordinary orders until it closes."`
}

func (c setSale) Run(ctx context.Context, t terminal) error {
	sale := &pb.Sale{}
	missing, err := c.readPresent(ctx, c.path(), sale)
	if err != nil {
		return err
	}
	return c.put(ctx, t, c.path(), &pb.PutSaleRequest{
		Sku:      given(c.SKU, sale.GetSku()),
		Quantity: given(c.Quantity, sale.GetQuantity()),
		// The default is spelt out, or a repeat that reads it back would differ.
		PerBuyer:  given(c.PerBuyer, cmp.Or(sale.GetPerBuyer(), 1)),
		StartTime: cmp.Or(c.Start.stamp, sale.GetStartTime()),
		EndTime:   cmp.Or(c.End.stamp, sale.GetEndTime()),
		Exclusive: given(c.Exclusive, sale.GetExclusive()),
	}, sale, missing, fmt.Sprintf("sale %q", c.ID))
}

type showSale struct {
	reading
	saleID
}

func (c showSale) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Sale{})
}

type listSaleBuyers struct {
	listing
	saleID
}

func (c listSaleBuyers) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, c.path()+"/buyers", &pb.ListSaleBuyersRequest{}, &pb.ListSaleBuyersResponse{})
}

type buyerID struct {
	Buyer string `arg:"" help:"The buyer."`
}

func (b buyerID) path() string { return "/v1/barred-buyers/" + segment(b.Buyer) }

type barBuyer struct {
	changing
	buyerID
	Reason string `placeholder:"TEXT" help:"Why. The buyer is not told."`
}

func (c barBuyer) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPut, c.path(), &pb.BarBuyerRequest{Reason: c.Reason}, &pb.BarredBuyer{})
}

type listBarredBuyers struct{ listing }

func (c listBarredBuyers) Run(ctx context.Context, t terminal) error {
	return c.list(ctx, t, "/v1/barred-buyers", &pb.ListBarredBuyersRequest{}, &pb.ListBarredBuyersResponse{})
}

type unbarBuyer struct {
	changing
	buyerID
}

func (c unbarBuyer) Run(ctx context.Context, t terminal) error {
	return c.remove(ctx, t, c.path(), &pb.UnbarBuyerRequest{}, c.Buyer+" is not barred.")
}
