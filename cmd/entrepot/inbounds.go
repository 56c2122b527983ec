package main

import (
	"context"
	"net/http"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type inboundCommands struct {
	List    listInbounds   `cmd:"" default:"withargs" help:"List inbounds, newest first." example:"inbounds list --state open"`
	Show    showInbound    `cmd:"" help:"Show an inbound." example:"inbounds show PO-1002"`
	Create  createInbound  `cmd:"" help:"Put units in transit: a purchase or, with --from, a transfer." example:"inbounds create PO-1 MUG-BLUE=100@8.50 --warehouse shenzhen; inbounds create TR-1 TEAPOT=20 --from shenzhen -w los-angeles"`
	Receive receiveInbound `cmd:"" help:"Take in what has arrived." example:"inbounds receive PO-1 MUG-BLUE=90 --damaged MUG-BLUE=2"`
	Close   closeInbound   `cmd:"" help:"Give up on what is still owed." example:"inbounds close PO-1"`
}

type inboundID struct {
	ID string `arg:"" help:"The inbound."`
}

func (i inboundID) path() string { return "/v1/inbounds/" + segment(i.ID) }

type listInbounds struct {
	listing
	State         pb.Inbound_State `help:"Only those in this state."`
	Warehouse     string           `short:"w" placeholder:"ID" help:"Only those bound for this warehouse."`
	SKU           string           `name:"sku" placeholder:"SKU" help:"Only those with this SKU."`
	SupplierOrder string           `placeholder:"ID" help:"Only those with this supplier's number."`
}

func (c listInbounds) Run(ctx context.Context, t terminal) error {
	request := &pb.ListInboundsRequest{State: c.State, Warehouse: c.Warehouse, Sku: c.SKU, SupplierOrder: c.SupplierOrder}
	return c.list(ctx, t, "/v1/inbounds", request, &pb.ListInboundsResponse{})
}

type showInbound struct {
	reading
	inboundID
}

func (c showInbound) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Inbound{})
}

type createInbound struct {
	changing
	inboundID
	Lines         []purchaseLine `arg:"" name:"sku=quantity[@cost]" help:"The units, and the price of one. An unknown SKU is created."`
	Warehouse     string         `required:"" short:"w" placeholder:"ID" help:"Where they are bound."`
	From          string         `placeholder:"ID" help:"The warehouse that a transfer takes them from."`
	Currency      string         `placeholder:"CODE" help:"Of the prices. The books' by default."`
	Rate          string         `placeholder:"RATE" help:"The books' currency per unit of --currency."`
	Arrival       moment         `placeholder:"TIME" help:"When they are expected."`
	SupplierOrder string         `placeholder:"ID" help:"The supplier's number for it."`
	occurrence
}

func (c createInbound) Run(ctx context.Context, t terminal) error {
	request := &pb.CreateInboundRequest{
		Id: c.ID, Warehouse: c.Warehouse, FromWarehouse: c.From, Currency: c.Currency, Rate: c.Rate,
		ArrivalTime: c.Arrival.stamp, SupplierOrder: c.SupplierOrder, OccurTime: c.At.stamp,
	}
	for _, l := range c.Lines {
		request.Lines = append(request.Lines, &pb.PurchaseLine{Sku: l.sku, Quantity: l.quantity, UnitCost: l.unitCost})
	}
	return c.change(ctx, t, http.MethodPost, "/v1/inbounds", request, &pb.Inbound{})
}

type inboundStep struct {
	changing
	inboundID
	IfVersion *int64 `placeholder:"N" help:"Only if the inbound is still at this version."`
	occurrence
}

type receiveInbound struct {
	inboundStep
	receipt
	AllowExcess bool `help:"Accept more than is owed."`
}

func (c receiveInbound) Run(ctx context.Context, t terminal) error {
	request := &pb.ReceiveInboundRequest{Version: c.IfVersion, Lines: c.messages(), AllowExcess: c.AllowExcess, OccurTime: c.At.stamp}
	return c.change(ctx, t, http.MethodPost, c.path()+":receive", request, &pb.Inbound{})
}

type closeInbound struct {
	inboundStep
	ReturnToSource bool `help:"What a transfer still owes is available at its source again, instead of lost."`
}

func (c closeInbound) Run(ctx context.Context, t terminal) error {
	request := &pb.CloseInboundRequest{Version: c.IfVersion, ReturnToSource: c.ReturnToSource, OccurTime: c.At.stamp}
	return c.change(ctx, t, http.MethodPost, c.path()+":close", request, &pb.Inbound{})
}
