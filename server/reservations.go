package server

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/expiry"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const expiryInterval = 250 * time.Millisecond

type reservationService struct {
	pb.UnimplementedReservationServiceServer
	*Server
}

func (s *Server) addReservations(context.Context) error {
	register(s, &pb.ReservationService_ServiceDesc, reservationService{Server: s}, pb.NewReservationServiceClient, pb.RegisterReservationServiceHandlerClient, map[string]rights{
		"GetReservation": everyKey, "ListReservations": reader | storefront,
		"CreateReservation": storefront, "CommitReservation": storefront, "ReleaseReservation": storefront,
		"AmendReservation": storefront, "ExtendReservation": storefront,
		"PickReservation": scanner, "UnpickReservation": scanner, "ShipReservation": scanner, "ReturnReservation": scanner,
	})
	s.every("free expired holds", expiryInterval, func(ctx context.Context) error { return expiry.Sweep(ctx, s.store, s.committer) })
	return nil
}

type identified interface{ GetId() string }

func reservationOf(r identified) warehouse.GetReservation {
	return warehouse.GetReservation{ID: warehouse.ID(r.GetId())}
}

func reserveOf(r *pb.CreateReservationRequest) warehouse.Reserve {
	return warehouse.Reserve{
		GetReservation: reservationOf(r), Lines: linesOf(r.GetLines()),
		Routing: warehouse.Routing{
			Channel: warehouse.Name(r.GetChannel()), Warehouse: warehouse.Name(r.GetWarehouse()),
			Country: r.GetCountry(), Strategy: word[warehouse.Strategy](r.GetStrategy()),
		},
		Buyer: warehouse.ID(r.GetBuyer()), Amount: warehouse.Money(r.GetAmount()), Sale: warehouse.Name(r.GetSale()),
		TTL: r.GetTtl().AsDuration(), Commit: r.GetCommit(), AllowOversell: r.GetAllowOversell(),
	}
}

func (s reservationService) CreateReservation(ctx context.Context, r *pb.CreateReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, reserveOf(r), showReservation)
}

func (s reservationService) GetReservation(ctx context.Context, r *pb.GetReservationRequest) (*pb.Reservation, error) {
	return read(ctx, s.Server, reservationOf(r), showReservation)
}

func (s reservationService) ListReservations(ctx context.Context, r *pb.ListReservationsRequest) (*pb.ListReservationsResponse, error) {
	given := s.filters(ctx)
	rows, next, err := filtered(ctx, r, given, s.store.Reservations, store.ReservationFilter{
		State: word[warehouse.ReservationState](r.GetState()), Buyer: given.id("buyer", r.GetBuyer()),
		Channel: given.channel(r.GetChannel()), Sale: given.sale(r.GetSale()), SKU: given.sku(r.GetSku()),
	})
	return &pb.ListReservationsResponse{Reservations: each(rows, showReservation), NextPageToken: next}, err
}

func (s reservationService) CommitReservation(ctx context.Context, r *pb.CommitReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Commit{GetReservation: reservationOf(r)}, showReservation)
}

func (s reservationService) ReleaseReservation(ctx context.Context, r *pb.ReleaseReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Release{GetReservation: reservationOf(r), Lines: linesOf(r.GetLines())}, showReservation)
}

type handlingRequest interface {
	identified
	GetWarehouse() string
	GetLines() []*pb.Line
	GetOccurTime() *timestamppb.Timestamp
}

func handlingOf(r handlingRequest) warehouse.Handling {
	return warehouse.Handling{
		GetReservation: reservationOf(r), Warehouse: warehouse.Name(r.GetWarehouse()),
		Lines: linesOf(r.GetLines()), OccurTime: timeOf(r.GetOccurTime()),
	}
}

func (s reservationService) PickReservation(ctx context.Context, r *pb.PickReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Pick{Handling: handlingOf(r), SupplierOrder: warehouse.ID(r.GetSupplierOrder())}, showReservation)
}

func (s reservationService) UnpickReservation(ctx context.Context, r *pb.UnpickReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Unpick{Handling: handlingOf(r), Missing: r.GetMissing()}, showReservation)
}

func (s reservationService) ShipReservation(ctx context.Context, r *pb.ShipReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Ship{Handling: handlingOf(r)}, showReservation)
}

func (s reservationService) ReturnReservation(ctx context.Context, r *pb.ReturnReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Return{
		GetReservation: reservationOf(r), Warehouse: warehouse.Name(r.GetWarehouse()),
		Lines: receiptOf(r.GetLines()), OccurTime: timeOf(r.GetOccurTime()),
	}, showReservation)
}

func (s reservationService) AmendReservation(ctx context.Context, r *pb.AmendReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Amend{GetReservation: reservationOf(r), Lines: linesOf(r.GetLines()), Amount: warehouse.Money(r.GetAmount())}, showReservation)
}

func (s reservationService) ExtendReservation(ctx context.Context, r *pb.ExtendReservationRequest) (*pb.Reservation, error) {
	return submit(ctx, s.Server, r, warehouse.Extend{GetReservation: reservationOf(r), TTL: r.GetTtl().AsDuration()}, showReservation)
}

func showReservation(r warehouse.Reservation) *pb.Reservation {
	return &pb.Reservation{
		Id: string(r.ID), State: enum[pb.Reservation_State](pb.Reservation_State_value, r.State),
		Lines: each(r.Lines, func(line warehouse.OrderLine) *pb.OrderLine {
			return &pb.OrderLine{Sku: string(line.SKU), Quantity: units(line.Quantity), Components: each(line.Components, showLine)}
		}),
		Allocations: each(r.Allocations, func(a warehouse.Allocation) *pb.Allocation {
			return &pb.Allocation{
				Sku: string(a.SKU), Warehouse: string(a.Warehouse), Reserved: units(a.Reserved), Committed: units(a.Committed),
				Picking: units(a.Picking), Shipped: units(a.Shipped), Released: units(a.Released + a.Expired),
				Returned: units(a.Returned), SupplierOrder: string(a.SupplierOrder),
			}
		}),
		Buyer: string(r.Buyer), Channel: string(r.Channel), Warehouse: string(r.Warehouse), Country: r.Country,
		Strategy: enum[pb.Reservation_Strategy](pb.Reservation_Strategy_value, r.Strategy), Amount: string(r.Amount), Sale: string(r.Sale),
		ExpireTime: showTime(r.ExpireTime), CreateTime: showTime(r.CreateTime), UpdateTime: showTime(r.UpdateTime),
	}
}
