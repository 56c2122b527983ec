package server

import (
	"context"

	"github.com/shopspring/decimal"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/statement"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type costService struct {
	pb.UnimplementedCostServiceServer
	*Server
}

func (s *Server) addCosts(context.Context) error {
	register(s, &pb.CostService_ServiceDesc, costService{Server: s}, pb.NewCostServiceClient, pb.RegisterCostServiceHandlerClient, map[string]rights{
		"GetCost": reader, "ListCosts": reader, "GetReservationCost": reader, "GetMovementCost": reader, "GetInboundCost": reader,
		"CreateCost": admin, "SendBack": admin, "RevalueStock": admin,
	})
	s.addStatements()
	return nil
}

func (s costService) CreateCost(ctx context.Context, r *pb.CreateCostRequest) (*pb.Cost, error) {
	return submit(ctx, s.Server, r, warehouse.AddCost{GetCost: warehouse.GetCost{ID: warehouse.ID(r.GetId())}, CostTerms: warehouse.CostTerms{
		Kind: word[warehouse.CostKind](r.GetKind()), Inbound: warehouse.ID(r.GetInbound()), Reservation: warehouse.ID(r.GetReservation()),
		SKU: warehouse.Name(r.GetSku()), Amount: warehouse.Money(r.GetAmount()), Currency: r.GetCurrency(), Rate: warehouse.Money(r.GetRate()),
		Spread: word[warehouse.Spread](r.GetSpread()),
	}}, showBookedCost)
}

func (s costService) GetCost(ctx context.Context, r *pb.GetCostRequest) (*pb.Cost, error) {
	return read(ctx, s.Server, warehouse.GetCost{ID: warehouse.ID(r.GetId())}, showBookedCost)
}

func (s costService) ListCosts(ctx context.Context, r *pb.ListCostsRequest) (*pb.ListCostsResponse, error) {
	given := s.filters(ctx)
	rows, next, err := filtered(ctx, r, given, s.store.Costs, store.CostFilter{
		Inbound: given.id("inbound", r.GetInbound()), Reservation: given.id("reservation", r.GetReservation()),
	})
	return &pb.ListCostsResponse{Costs: each(rows, showCost), NextPageToken: next}, err
}

func (s costService) GetReservationCost(ctx context.Context, r *pb.GetReservationCostRequest) (*pb.WholeCost, error) {
	return read(ctx, s.Server, warehouse.GetOrderCost{ID: warehouse.ID(r.GetId())}, showWholeCost)
}

func (s costService) GetInboundCost(ctx context.Context, r *pb.GetInboundCostRequest) (*pb.WholeCost, error) {
	return read(ctx, s.Server, warehouse.GetInboundCost{ID: warehouse.ID(r.GetId())}, showWholeCost)
}

func (s costService) GetMovementCost(ctx context.Context, r *pb.GetMovementCostRequest) (*pb.WholeCost, error) {
	movement, err := s.movement(ctx, r.GetSequence())
	if err != nil {
		return nil, err
	}
	return read(ctx, s.Server, warehouse.GetMovementCost{Movement: movement}, showWholeCost)
}

func (s costService) SendBack(ctx context.Context, r *pb.SendBackRequest) (*pb.SendBackResponse, error) {
	return submit(ctx, s.Server, r, warehouse.SendBack{
		GetInbound: inboundOf(r), Version: r.Version, Warehouse: warehouse.Name(r.GetWarehouse()), Lines: receiptOf(r.GetLines()),
		Reason: r.GetReason(), OccurTime: timeOf(r.GetOccurTime()),
	}, func(inbound warehouse.Inbound) *pb.SendBackResponse {
		answer := &pb.SendBackResponse{Version: inbound.Version}
		for _, line := range inbound.Lines {
			if line.SentBack > 0 {
				answer.SentBack = append(answer.SentBack, showLine(warehouse.Line{SKU: line.SKU, Quantity: line.SentBack}))
			}
		}
		return answer
	})
}

func (s costService) RevalueStock(ctx context.Context, r *pb.RevalueStockRequest) (*pb.Valuation, error) {
	return submit(ctx, s.Server, r, warehouse.Revalue{
		SKU: warehouse.Name(r.GetSku()), Warehouse: warehouse.Name(r.GetWarehouse()), UnitCost: warehouse.Money(r.GetUnitCost()),
		OnlyUnknown: r.GetOnlyUnknown(), Reason: r.GetReason(),
	}, func(lines []warehouse.StatementLine) *pb.Valuation {
		var total warehouse.StatementLine
		for _, line := range lines {
			total.Figures = total.Figures.Plus(line.Figures)
		}
		return &pb.Valuation{Lines: each(lines, showValuationLine), Total: showValuationLine(total)}
	})
}

func showMoney(amount decimal.Decimal) string { return string(warehouse.MoneyOf(amount)) }

func showCost(c warehouse.Cost) *pb.Cost {
	return &pb.Cost{
		Id: string(c.ID), Kind: enum[pb.Cost_Kind](pb.Cost_Kind_value, c.Kind), Inbound: string(c.Inbound), Reservation: string(c.Reservation),
		Sku: string(c.SKU), Amount: string(c.Amount), Currency: c.Currency, Rate: string(c.Rate),
		Spread: enum[pb.Cost_Spread](pb.Cost_Spread_value, c.Spread), Value: string(c.Value), CreateTime: showTime(c.CreateTime),
	}
}

func showBookedCost(booked warehouse.BookedCost) *pb.Cost {
	cost := showCost(booked.Cost)
	cost.Entries = each(statement.EntriesOf(booked.Voucher), showBookEntry)
	return cost
}

func showCharge(charge warehouse.Charge, inbound warehouse.ID, sku warehouse.Name) *pb.CostCharge {
	return &pb.CostCharge{
		Id: string(charge.Cost), Kind: enum[pb.Cost_Kind](pb.Cost_Kind_value, charge.Kind), Inbound: string(inbound), Sku: string(sku), Value: showMoney(charge.Value),
	}
}

func showWholeCost(whole warehouse.WholeCost) *pb.WholeCost {
	return &pb.WholeCost{
		Sources: each(whole.Sources, func(source warehouse.CostSource) *pb.CostSource {
			return &pb.CostSource{
				Sku: string(source.SKU), Warehouse: string(source.Warehouse), Quantity: units(source.Quantity),
				Inbound: string(source.Purchase), Transfers: texts[string](source.Transfers), PriceValue: string(source.Price),
				Charges: each(source.Charges, func(c warehouse.InboundCharge) *pb.CostCharge { return showCharge(c.Charge, c.Inbound, source.SKU) }),
				Value:   showMoney(source.Value), Estimated: source.Estimated,
			}
		}),
		Charges:    each(whole.Charges, func(c warehouse.OrderCharge) *pb.CostCharge { return showCharge(c.Charge, "", c.SKU) }),
		GoodsValue: showMoney(whole.Goods), DeliveryCost: showMoney(whole.Delivery), TotalCost: showMoney(whole.Goods.Add(whole.Delivery)),
		UncostedQuantity: units(whole.Uncosted),
	}
}
