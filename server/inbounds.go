package server

import (
	"context"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type inboundService struct {
	pb.UnimplementedInboundServiceServer
	*Server
}

func (s *Server) addInbounds(context.Context) error {
	register(s, &pb.InboundService_ServiceDesc, inboundService{Server: s}, pb.NewInboundServiceClient, pb.RegisterInboundServiceHandlerClient, map[string]rights{
		"GetInbound": reader | scanner, "ListInbounds": reader | scanner,
		"CreateInbound": admin, "CloseInbound": admin, "ReceiveInbound": scanner,
	})
	return nil
}

func inboundOf(r identified) warehouse.GetInbound {
	return warehouse.GetInbound{ID: warehouse.ID(r.GetId())}
}

func purchaseOf(lines []*pb.PurchaseLine) []warehouse.PurchaseLine {
	return each(lines, func(line *pb.PurchaseLine) warehouse.PurchaseLine {
		return warehouse.PurchaseLine{
			Line:     warehouse.Line{SKU: warehouse.Name(line.GetSku()), Quantity: int64(line.GetQuantity())},
			UnitCost: warehouse.Money(line.GetUnitCost()),
		}
	})
}

func (s inboundService) CreateInbound(ctx context.Context, r *pb.CreateInboundRequest) (*pb.Inbound, error) {
	return submit(ctx, s.Server, r, warehouse.CreateInbound{
		GetInbound: inboundOf(r), Warehouse: warehouse.Name(r.GetWarehouse()), FromWarehouse: warehouse.Name(r.GetFromWarehouse()),
		Lines: purchaseOf(r.GetLines()), Currency: r.GetCurrency(), Rate: warehouse.Money(r.GetRate()),
		ArrivalTime: timeOf(r.GetArrivalTime()), OccurTime: timeOf(r.GetOccurTime()), SupplierOrder: warehouse.ID(r.GetSupplierOrder()),
	}, showInbound)
}

func (s inboundService) GetInbound(ctx context.Context, r *pb.GetInboundRequest) (*pb.Inbound, error) {
	return read(ctx, s.Server, inboundOf(r), showInbound)
}

func (s inboundService) ListInbounds(ctx context.Context, r *pb.ListInboundsRequest) (*pb.ListInboundsResponse, error) {
	given := s.filters(ctx)
	rows, next, err := filtered(ctx, r, given, s.store.Inbounds, store.InboundFilter{
		State: word[warehouse.InboundState](r.GetState()), Warehouse: given.workplace(r.GetWarehouse()),
		SKU: given.sku(r.GetSku()), SupplierOrder: given.id("supplier_order", r.GetSupplierOrder()),
	})
	return &pb.ListInboundsResponse{Inbounds: each(rows, showInbound), NextPageToken: next}, err
}

func (s inboundService) ReceiveInbound(ctx context.Context, r *pb.ReceiveInboundRequest) (*pb.Inbound, error) {
	return submit(ctx, s.Server, r, warehouse.Receive{
		GetInbound: inboundOf(r), Version: r.Version, Lines: receiptOf(r.GetLines()), AllowExcess: r.GetAllowExcess(), OccurTime: timeOf(r.GetOccurTime()),
	}, showInbound)
}

func (s inboundService) CloseInbound(ctx context.Context, r *pb.CloseInboundRequest) (*pb.Inbound, error) {
	return submit(ctx, s.Server, r, warehouse.CloseInbound{
		GetInbound: inboundOf(r), Version: r.Version, ReturnToSource: r.GetReturnToSource(), OccurTime: timeOf(r.GetOccurTime()),
	}, showInbound)
}

func showInbound(i warehouse.Inbound) *pb.Inbound {
	return &pb.Inbound{
		Id: string(i.ID), State: enum[pb.Inbound_State](pb.Inbound_State_value, i.State), Version: i.Version,
		Lines: each(i.Lines, func(line warehouse.InboundLine) *pb.InboundLine {
			return &pb.InboundLine{
				Sku: string(line.SKU), Quantity: units(line.Quantity), Received: units(line.Received),
				Damaged: units(line.Damaged), UnitCost: string(line.UnitCost),
			}
		}),
		Warehouse: string(i.Warehouse), FromWarehouse: string(i.FromWarehouse), Currency: i.Currency, Rate: string(i.Rate),
		ArrivalTime: showTime(i.ArrivalTime), SupplierOrder: string(i.SupplierOrder),
		CreateTime: showTime(i.CreateTime), UpdateTime: showTime(i.UpdateTime),
	}
}
