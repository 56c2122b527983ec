package main

import (
	"context"
	"net/http"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type reserveCommand struct {
	changing
	ID            string                  `arg:"" help:"The order's id. The same order again takes nothing more."`
	Lines         lines                   `arg:"" name:"sku=quantity" help:"What is ordered. A SKU alone is one unit."`
	Buyer         string                  `placeholder:"ID" help:"The buyer."`
	Channel       string                  `placeholder:"ID" help:"Take only from this channel's warehouses."`
	Warehouse     string                  `short:"w" placeholder:"ID" help:"Take only from this warehouse."`
	Country       string                  `placeholder:"CODE" help:"The two letters of where it is bound."`
	Strategy      pb.Reservation_Strategy `help:"How it may be split."`
	TTL           span                    `name:"ttl" placeholder:"DURATION" help:"How long it is held unpaid: 15m by default."`
	Commit        bool                    `help:"It is already paid."`
	Amount        string                  `placeholder:"AMOUNT" help:"Its value in the books' currency."`
	Sale          string                  `placeholder:"ID" help:"The flash sale to buy from."`
	AllowOversell bool                    `help:"A marketplace has accepted it already, so what is missing becomes a shortfall."`
}

func (c reserveCommand) Run(ctx context.Context, t terminal) error {
	return c.change(ctx, t, http.MethodPost, "/v1/reservations", &pb.CreateReservationRequest{
		Id: c.ID, Lines: c.Lines.messages(), Buyer: c.Buyer, Channel: c.Channel, Warehouse: c.Warehouse, Country: c.Country,
		Strategy: c.Strategy, Ttl: c.TTL.duration, Commit: c.Commit, Amount: c.Amount, Sale: c.Sale, AllowOversell: c.AllowOversell,
	}, &pb.Reservation{})
}

type reservationCommands struct {
	List    listReservations   `cmd:"" default:"withargs" help:"List orders, newest first." example:"reservations list --state held --limit 20"`
	Show    showReservation    `cmd:"" help:"Show an order, and where its units come from." example:"reservations show SO-1"`
	Extend  extendReservation  `cmd:"" help:"Give a hold more time." example:"reservations extend SO-1 --ttl 2h"`
	Amend   amendReservation   `cmd:"" help:"Replace an order's lines or its amount." example:"reservations amend SO-1 MUG-BLUE=3 TEAPOT"`
	Commit  commitReservation  `cmd:"" help:"Record that an order is paid." example:"reservations commit SO-1"`
	Pick    pickReservation    `cmd:"" help:"Record that a warehouse has taken units on." example:"reservations pick SO-1"`
	Unpick  unpickReservation  `cmd:"" help:"Record that it has handed them back." example:"reservations unpick SO-1 TEAPOT"`
	Ship    shipReservation    `cmd:"" help:"Record that units have left." example:"reservations ship SO-1 MUG-BLUE=3"`
	Return  returnReservation  `cmd:"" help:"Take shipped units back." example:"reservations return SO-1 MUG-BLUE=1 --damaged MUG-BLUE=1"`
	Release releaseReservation `cmd:"" help:"Give reserved and committed units back." example:"reservations release SO-1"`
}

type reservationID struct {
	ID string `arg:"" help:"The order."`
}

func (r reservationID) path() string { return "/v1/reservations/" + segment(r.ID) }

type listReservations struct {
	listing
	State   pb.Reservation_State `help:"Only those in this state."`
	Buyer   string               `placeholder:"ID" help:"Only this buyer's."`
	Channel string               `placeholder:"ID" help:"Only this channel's."`
	Sale    string               `placeholder:"ID" help:"Only this flash sale's."`
	SKU     string               `name:"sku" placeholder:"SKU" help:"Only those that took this SKU."`
}

func (c listReservations) Run(ctx context.Context, t terminal) error {
	request := &pb.ListReservationsRequest{State: c.State, Buyer: c.Buyer, Channel: c.Channel, Sale: c.Sale, Sku: c.SKU}
	return c.list(ctx, t, "/v1/reservations", request, &pb.ListReservationsResponse{})
}

type showReservation struct {
	reading
	reservationID
}

func (c showReservation) Run(ctx context.Context, t terminal) error {
	return c.show(ctx, t, c.path(), &pb.Reservation{})
}

type reservationStep struct {
	changing
	reservationID
}

func (c reservationStep) take(ctx context.Context, t terminal, verb string, request changeRequest) error {
	return c.change(ctx, t, http.MethodPost, c.path()+":"+verb, request, &pb.Reservation{})
}

type partialStep struct {
	reservationStep
	Lines lines `arg:"" optional:"" name:"sku=quantity" help:"The units. A SKU alone is one. Without any, all that the step applies to."`
}

type warehouseStep struct {
	partialStep
	Warehouse string `short:"w" placeholder:"ID" help:"Only this warehouse's part."`
	occurrence
}

type extendReservation struct {
	reservationStep
	TTL span `name:"ttl" placeholder:"DURATION" help:"From now: 15m by default."`
}

func (c extendReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "extend", &pb.ExtendReservationRequest{Ttl: c.TTL.duration})
}

type amendReservation struct {
	reservationStep
	Lines  lines  `arg:"" optional:"" name:"sku=quantity" help:"All of the order's new totals, shipped units included."`
	Amount string `placeholder:"AMOUNT" help:"Its new value."`
}

func (c amendReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "amend", &pb.AmendReservationRequest{Lines: c.Lines.messages(), Amount: c.Amount})
}

type commitReservation struct{ reservationStep }

func (c commitReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "commit", &pb.CommitReservationRequest{})
}

type pickReservation struct {
	warehouseStep
	SupplierOrder string `placeholder:"ID" help:"The supplier's number for the order."`
}

func (c pickReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "pick", &pb.PickReservationRequest{Warehouse: c.Warehouse, Lines: c.Lines.messages(), OccurTime: c.At.stamp, SupplierOrder: c.SupplierOrder})
}

type unpickReservation struct {
	warehouseStep
	Missing bool `help:"The units are not there, and are booked as lost."`
}

func (c unpickReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "unpick", &pb.UnpickReservationRequest{Warehouse: c.Warehouse, Lines: c.Lines.messages(), OccurTime: c.At.stamp, Missing: c.Missing})
}

type shipReservation struct{ warehouseStep }

func (c shipReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "ship", &pb.ShipReservationRequest{Warehouse: c.Warehouse, Lines: c.Lines.messages(), OccurTime: c.At.stamp})
}

type returnReservation struct {
	reservationStep
	receipt
	Warehouse string `short:"w" placeholder:"ID" help:"Where they came back to. By default, where they left from."`
	occurrence
}

func (c returnReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "return", &pb.ReturnReservationRequest{Warehouse: c.Warehouse, Lines: c.messages(), OccurTime: c.At.stamp})
}

type releaseReservation struct{ partialStep }

func (c releaseReservation) Run(ctx context.Context, t terminal) error {
	return c.take(ctx, t, "release", &pb.ReleaseReservationRequest{Lines: c.Lines.messages()})
}
