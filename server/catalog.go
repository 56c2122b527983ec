package server

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type catalogService struct {
	pb.UnimplementedCatalogServiceServer
	*Server
}

func (s *Server) addCatalog(context.Context) error {
	register(s, &pb.CatalogService_ServiceDesc, catalogService{Server: s}, pb.NewCatalogServiceClient, pb.RegisterCatalogServiceHandlerClient, map[string]rights{
		"GetShop":      everyKey,
		"PutWarehouse": admin, "DeleteWarehouse": admin, "GetWarehouse": reader, "ListWarehouses": reader,
		"PutSku": admin, "DeleteSku": admin, "GetSku": reader, "ListSkus": reader,
		"PutChannel": admin, "DeleteChannel": admin, "GetChannel": reader, "ListChannels": reader,
	})
	return nil
}

func (s catalogService) GetShop(ctx context.Context, _ *pb.GetShopRequest) (*pb.Shop, error) {
	return &pb.Shop{Ledger: s.shop.Ledger, Currency: s.shop.Currency, TimeZone: s.shop.TimeZone, Caller: showKey(callerOf(ctx).Key)}, nil
}

func (s catalogService) PutWarehouse(ctx context.Context, r *pb.PutWarehouseRequest) (*pb.Warehouse, error) {
	settings, source := fileSettingsOf(r.GetFileSettings()), syncSourceOf(r.GetSync())
	if err := cmp.Or(checkFileSettings(settings), s.checkSyncSource(source)); err != nil {
		return nil, err
	}
	return submit(ctx, s.Server, r, warehouse.PutWarehouse{
		GetWarehouse: warehouse.GetWarehouse{ID: warehouse.Name(r.GetId())},
		WarehouseSettings: warehouse.WarehouseSettings{
			Name: r.GetName(), Kind: word[warehouse.Kind](r.GetKind()), Priority: int64(r.GetPriority()), Country: r.GetCountry(),
			Paused: r.GetPaused(), StaleAfter: r.GetStaleAfter().AsDuration(), MaxSellable: int64(r.GetMaxSellable()),
			OversoldGrace: r.GetOversoldGrace().AsDuration(),
		},
		WebhookSecret: r.WebhookSecret, FileSettings: settings, Sync: source,
	}, showWarehouse)
}

func (s catalogService) GetWarehouse(ctx context.Context, r *pb.GetWarehouseRequest) (*pb.Warehouse, error) {
	return read(ctx, s.Server, warehouse.GetWarehouse{ID: warehouse.Name(r.GetId())}, showWarehouse)
}

func (s catalogService) ListWarehouses(ctx context.Context, r *pb.ListWarehousesRequest) (*pb.ListWarehousesResponse, error) {
	rows, next, err := list(r, func(page store.Page) (store.Listing[warehouse.Warehouse], error) {
		return s.store.Warehouses(ctx, word[warehouse.Kind](r.GetKind()), page)
	})
	return &pb.ListWarehousesResponse{Warehouses: each(rows, showWarehouse), NextPageToken: next}, err
}

func (s catalogService) DeleteWarehouse(ctx context.Context, r *pb.DeleteWarehouseRequest) (*emptypb.Empty, error) {
	command := warehouse.DeleteWarehouse{ID: warehouse.Name(r.GetId())}
	// One that is not there is left to the command, which knows a repeat.
	home, err := ask(ctx, s.Server, warehouse.GetWarehouse{ID: command.ID})
	if err == nil {
		command.Dependants, err = s.store.Dependants(ctx, home.ID)
	}
	if err != nil && warehouse.ReasonOf(err) != warehouse.NotFound {
		return nil, err
	}
	return submit(ctx, s.Server, r, command, showNothing)
}

func showWarehouse(w warehouse.Warehouse) *pb.Warehouse {
	now := warehouse.TimeOf(time.Now())
	return &pb.Warehouse{
		Id: string(w.ID), Name: w.Name, Kind: enum[pb.Warehouse_Kind](pb.Warehouse_Kind_value, w.Kind), Priority: units(w.Priority),
		Country: w.Country, Paused: w.Paused, StaleAfter: showDuration(w.StaleAfter), MaxSellable: units(w.MaxSellable),
		OversoldGrace: showDuration(w.OversoldGrace), HasWebhookSecret: w.WebhookSecret != "", ReportTime: showTime(w.ReportTime),
		SyncLag: durationpb.New(w.Lag(now).Truncate(time.Second)), Stale: w.Stale(now), CreateTime: showTime(w.CreateTime),
		FileSettings: showFileSettings(w.FileSettings), Sync: showSyncSource(w.Sync), SyncStatus: showSyncStatus(w.Sync),
	}
}

func (s catalogService) PutSku(ctx context.Context, r *pb.PutSkuRequest) (*pb.Sku, error) {
	return submit(ctx, s.Server, r, warehouse.PutSKU{
		GetSKU: warehouse.GetSKU{Code: warehouse.Name(r.GetSku())},
		Name:   r.GetName(), UnitCost: warehouse.Money(r.GetUnitCost()), Components: linesOf(r.GetComponents()),
		Aliases: each(r.GetAliases(), func(a *pb.Alias) warehouse.Alias {
			return warehouse.Alias{Code: warehouse.Name(a.GetCode()), Warehouse: warehouse.Name(a.GetWarehouse()), Units: int64(a.GetUnits())}
		}),
	}, showSKU)
}

func (s catalogService) GetSku(ctx context.Context, r *pb.GetSkuRequest) (*pb.Sku, error) {
	return read(ctx, s.Server, warehouse.GetSKU{Code: warehouse.Name(r.GetSku())}, showSKU)
}

func (s catalogService) ListSkus(ctx context.Context, r *pb.ListSkusRequest) (*pb.ListSkusResponse, error) {
	rows, next, err := s.searchSKUs(ctx, r, r.GetSearch())
	return &pb.ListSkusResponse{Skus: each(rows, showSKU), NextPageToken: next}, err
}

func (s catalogService) DeleteSku(ctx context.Context, r *pb.DeleteSkuRequest) (*emptypb.Empty, error) {
	return submit(ctx, s.Server, r, warehouse.DeleteSKU{Code: warehouse.Name(r.GetSku())}, showNothing)
}

func showSKU(sku warehouse.SKU) *pb.Sku {
	return &pb.Sku{
		Sku: string(sku.Code), Name: sku.Name, UnitCost: string(sku.UnitCost), Components: each(sku.Components, showLine),
		Aliases: each(sku.Aliases, func(a warehouse.Alias) *pb.Alias {
			return &pb.Alias{Code: string(a.Code), Warehouse: string(a.Warehouse), Units: units(a.Units)}
		}),
	}
}

func (s catalogService) PutChannel(ctx context.Context, r *pb.PutChannelRequest) (*pb.Channel, error) {
	return submit(ctx, s.Server, r, warehouse.PutChannel{
		GetChannel: warehouse.GetChannel{ID: warehouse.Name(r.GetId())}, Warehouses: texts[warehouse.Name](r.GetWarehouses()),
	}, showChannel)
}

func (s catalogService) GetChannel(ctx context.Context, r *pb.GetChannelRequest) (*pb.Channel, error) {
	return read(ctx, s.Server, warehouse.GetChannel{ID: warehouse.Name(r.GetId())}, showChannel)
}

func (s catalogService) ListChannels(ctx context.Context, r *pb.ListChannelsRequest) (*pb.ListChannelsResponse, error) {
	rows, next, err := list(r, func(page store.Page) (store.Listing[warehouse.Channel], error) { return s.store.Channels(ctx, page) })
	return &pb.ListChannelsResponse{Channels: each(rows, showChannel), NextPageToken: next}, err
}

func (s catalogService) DeleteChannel(ctx context.Context, r *pb.DeleteChannelRequest) (*emptypb.Empty, error) {
	return submit(ctx, s.Server, r, warehouse.DeleteChannel{ID: warehouse.Name(r.GetId())}, showNothing)
}

func showChannel(channel warehouse.Channel) *pb.Channel {
	return &pb.Channel{Id: string(channel.ID), Warehouses: texts[string](channel.Warehouses)}
}
