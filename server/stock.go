package server

import (
	"context"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type stockService struct {
	pb.UnimplementedStockServiceServer
	*Server
}

func (s *Server) addStock(context.Context) error {
	register(s, &pb.StockService_ServiceDesc, stockService{Server: s}, pb.NewStockServiceClient, pb.RegisterStockServiceHandlerClient, map[string]rights{
		"GetStock": everyKey | public, "ListStock": everyKey | public, "WatchStock": everyKey | public,
		"AdjustStock": scanner, "MoveStock": scanner,
		"PutLevel": admin, "GetLevel": everyKey, "ListLevels": everyKey,
	})
	return nil
}

func (s stockService) GetStock(ctx context.Context, r *pb.GetStockRequest) (*pb.Stock, error) {
	return read(ctx, s.Server, warehouse.GetStock{SKU: warehouse.Name(r.GetSku()), Channel: warehouse.Name(r.GetChannel())}, callerOf(ctx).showStock)
}

func (s stockService) ListStock(ctx context.Context, r *pb.ListStockRequest) (*pb.ListStockResponse, error) {
	query, answer := warehouse.ListStock{SKUs: texts[warehouse.Name](r.GetSkus()), Channel: warehouse.Name(r.GetChannel())}, &pb.ListStockResponse{}
	if len(query.SKUs) == 0 {
		if r.GetSearch() != "" && callerOf(ctx).anonymous() {
			return nil, errNoKey
		}
		rows, next, err := s.searchSKUs(ctx, r, r.GetSearch())
		if err != nil {
			return nil, err
		}
		query.SKUs, answer.NextPageToken = each(rows, func(sku warehouse.SKU) warehouse.Name { return sku.Code }), next
	}
	found, err := ask(ctx, s.Server, query)
	answer.Stock, answer.Unknown = each(found.Stock, callerOf(ctx).showStock), texts[string](found.Unknown)
	return answer, err
}

// showStock tells a caller without a key what is sellable, and nothing else.
func (c caller) showStock(stock warehouse.Stock) *pb.Stock {
	shown := &pb.Stock{Sku: string(stock.SKU), Sellable: units(stock.Sellable)}
	if !c.anonymous() {
		shown.Name, shown.InTransit, shown.NextArrivalTime = stock.Name, units(stock.InTransit), showTime(stock.NextArrival)
		shown.Version, shown.Levels, shown.SetAside = stock.Version, each(stock.Levels, showLevel), units(stock.SetAside)
	}
	return shown
}

type atLevel interface {
	GetWarehouse() string
	GetSku() string
}

func levelOf(r atLevel) warehouse.GetLevel {
	return warehouse.GetLevel{Warehouse: warehouse.Name(r.GetWarehouse()), SKU: warehouse.Name(r.GetSku())}
}

func (s stockService) AdjustStock(ctx context.Context, r *pb.AdjustStockRequest) (*pb.Level, error) {
	return submit(ctx, s.Server, r, warehouse.Adjust{
		GetLevel: levelOf(r), Delta: int64(r.GetDelta()), Reason: r.GetReason(),
		UnitCost: warehouse.Money(r.GetUnitCost()), Version: r.Version, OccurTime: timeOf(r.GetOccurTime()),
	}, showLevel)
}

func (s stockService) MoveStock(ctx context.Context, r *pb.MoveStockRequest) (*pb.Level, error) {
	return submit(ctx, s.Server, r, warehouse.Move{
		GetLevel: levelOf(r), Quantity: int64(r.GetQuantity()), Reason: r.GetReason(),
		From: word[warehouse.State](r.GetFrom()), To: word[warehouse.State](r.GetTo()),
	}, showLevel)
}

func (s stockService) PutLevel(ctx context.Context, r *pb.PutLevelRequest) (*pb.Level, error) {
	return submit(ctx, s.Server, r, warehouse.PutLevel{
		GetLevel: levelOf(r), SafetyStock: int64(r.GetSafetyStock()), ReorderPoint: int64(r.GetReorderPoint()), UnitCost: warehouse.Money(r.GetUnitCost()),
	}, showLevel)
}

func (s stockService) GetLevel(ctx context.Context, r *pb.GetLevelRequest) (*pb.Level, error) {
	return read(ctx, s.Server, levelOf(r), showLevel)
}

func (s stockService) ListLevels(ctx context.Context, r *pb.ListLevelsRequest) (*pb.ListLevelsResponse, error) {
	given := s.filters(ctx)
	filter := store.LevelFilter{Warehouse: given.warehouse(r.GetWarehouse()), Low: r.GetLow(), Short: r.GetShort()}
	rows, next, err := filtered(ctx, r, given, s.store.Levels, filter)
	if err != nil {
		return nil, err
	}
	levels, err := ask(ctx, s.Server, warehouse.ListLevels{Places: each(rows, func(l warehouse.Level) warehouse.Place { return l.Place })})
	return &pb.ListLevelsResponse{Levels: each(levels, showLevel), NextPageToken: next}, err
}

func showLevel(l warehouse.LevelStock) *pb.Level {
	return &pb.Level{
		Warehouse: string(l.Warehouse), Sku: string(l.SKU), InTransit: units(l.InTransit), Available: units(l.Available),
		Reserved: units(l.Reserved), Committed: units(l.Committed), Picking: units(l.Picking), Damaged: units(l.Damaged),
		OnHand: units(l.OnHand()), Shortfall: units(l.Shortfall()), SafetyStock: units(l.SafetyStock), ReorderPoint: units(l.ReorderPoint),
		Sellable: units(l.Sellable), Stale: l.Stale, Frozen: l.Frozen, ReportTime: showTime(l.ReportTime),
		UnitCost: string(l.UnitCost), Version: l.Version,
	}
}
