// Package demo fills an empty database with a small cross-border shop, through the public API.
package demo

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type shop struct {
	ctx  context.Context
	conn grpc.ClientConnInterface
	err  error
}

// do makes a call unless an earlier one has failed.
func do[Q, A any](s *shop, call func(context.Context, Q, ...grpc.CallOption) (A, error), request Q) (answer A) {
	if s.err == nil {
		answer, s.err = call(s.ctx, request)
	}
	return answer
}

// Load fills the database if it has no warehouses. It returns the path of a read that shows something either way.
func Load(ctx context.Context, conn grpc.ClientConnInterface, adminKey string) (example string, err error) {
	const anyStock = "/v1/stock"
	if adminKey == "" {
		// Not the first start, and loading needs a key like any caller.
		return anyStock, nil
	}
	s := &shop{ctx: metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+adminKey), conn: conn}
	existing := do(s, pb.NewCatalogServiceClient(conn).ListWarehouses, &pb.ListWarehousesRequest{PageSize: 1})
	if len(existing.GetWarehouses()) > 0 {
		return anyStock, nil
	}
	s.catalog()
	s.stock()
	s.orders()
	s.invoices()
	s.flashSale()
	s.supplierSellsOut()
	if s.err != nil {
		return anyStock, s.err
	}
	return "/v1/stock/MUG-BLUE", nil
}

var products = []struct {
	sku, name, cost, barcode string
	bought, abroad, supplier int32
}{
	{"MUG-BLUE", "Blue enamel mug 蓝色搪瓷杯", "8.50", "6901234567892", 420, 120, 5000},
	{"MUG-WHITE", "White enamel mug 白色搪瓷杯", "8.20", "", 260, 80, 5000},
	{"TEAPOT", "Glass teapot 玻璃茶壶", "23.00", "", 90, 30, 800},
	{"TEA-JASMINE", "Jasmine tea 茉莉花茶 100 g", "12.60", "", 300, 0, 0},
	{"TRAY-BAMBOO", "Bamboo tray 竹茶盘", "31.00", "", 14, 6, 0},
	{"LANTERN", "Paper lantern 纸灯笼", "4.80", "", 0, 0, 2000},
}

func line(sku string, quantity int32) *pb.Line { return &pb.Line{Sku: sku, Quantity: quantity} }

func (s *shop) catalog() {
	catalog := pb.NewCatalogServiceClient(s.conn)
	for _, warehouse := range []*pb.PutWarehouseRequest{
		{Id: "shenzhen", Name: "Shenzhen 深圳仓", Kind: pb.Warehouse_SELF_RUN, Priority: 1, Country: "CN"},
		{Id: "yiwu", Name: "Yiwu supplier 义乌供应商", Kind: pb.Warehouse_SUPPLIER, Priority: 2, Country: "CN", MaxSellable: 200, OversoldGrace: durationpb.New(2 * time.Second)},
		{Id: "los-angeles", Name: "Los Angeles 3PL 洛杉矶海外仓", Kind: pb.Warehouse_OVERSEAS, Priority: 3, Country: "US"},
	} {
		do(s, catalog.PutWarehouse, warehouse)
	}
	do(s, catalog.PutChannel, &pb.PutChannelRequest{Id: "world", Warehouses: []string{"shenzhen", "yiwu", "los-angeles"}})
	do(s, catalog.PutChannel, &pb.PutChannelRequest{Id: "us-express", Warehouses: []string{"los-angeles"}})
	for _, product := range products {
		sku := &pb.PutSkuRequest{Sku: product.sku, Name: product.name, UnitCost: product.cost}
		if product.barcode != "" {
			sku.Aliases = []*pb.Alias{{Code: product.barcode}}
		}
		do(s, catalog.PutSku, sku)
	}
	do(s, catalog.PutSku, &pb.PutSkuRequest{
		Sku: "TEA-SET", Name: "Tea set for two 双人茶具套装",
		Components: []*pb.Line{line("TEAPOT", 1), line("MUG-BLUE", 2), line("TEA-JASMINE", 1)},
	})
}

func (s *shop) stock() {
	stock, inbounds := pb.NewStockServiceClient(s.conn), pb.NewInboundServiceClient(s.conn)
	purchase := &pb.CreateInboundRequest{Id: "PO-1001", Warehouse: "shenzhen"}
	transfer := &pb.CreateInboundRequest{Id: "TR-2001", Warehouse: "los-angeles", FromWarehouse: "shenzhen"}
	for _, product := range products {
		if product.bought > 0 {
			purchase.Lines = append(purchase.Lines, &pb.PurchaseLine{Sku: product.sku, Quantity: product.bought, UnitCost: product.cost})
		}
		if product.abroad > 0 {
			transfer.Lines = append(transfer.Lines, &pb.PurchaseLine{Sku: product.sku, Quantity: product.abroad})
		}
		if product.supplier > 0 {
			do(s, stock.AdjustStock, &pb.AdjustStockRequest{
				RequestId: "demo-" + product.sku, Warehouse: "yiwu", Sku: product.sku, Delta: product.supplier, Reason: "listed by the supplier",
			})
		}
	}
	for _, inbound := range []*pb.CreateInboundRequest{purchase, transfer} {
		do(s, inbounds.CreateInbound, inbound)
		do(s, inbounds.ReceiveInbound, &pb.ReceiveInboundRequest{Id: inbound.GetId()})
	}
	inDays := func(days int) *timestamppb.Timestamp { return timestamppb.New(time.Now().AddDate(0, 0, days)) }
	do(s, inbounds.CreateInbound, &pb.CreateInboundRequest{
		Id: "TR-2002", Warehouse: "los-angeles", FromWarehouse: "shenzhen", ArrivalTime: inDays(18),
		Lines: []*pb.PurchaseLine{{Sku: "MUG-BLUE", Quantity: 100}},
	})
	do(s, inbounds.CreateInbound, &pb.CreateInboundRequest{
		Id: "PO-1002", Warehouse: "shenzhen", ArrivalTime: inDays(4),
		Lines: []*pb.PurchaseLine{{Sku: "TRAY-BAMBOO", Quantity: 60, UnitCost: "29.50"}},
	})
	do(s, stock.PutLevel, &pb.PutLevelRequest{Warehouse: "los-angeles", Sku: "MUG-BLUE", SafetyStock: 5, ReorderPoint: 40})
	do(s, stock.PutLevel, &pb.PutLevelRequest{Warehouse: "shenzhen", Sku: "TRAY-BAMBOO", ReorderPoint: 10})
}

func (s *shop) orders() {
	orders := pb.NewReservationServiceClient(s.conn)
	for _, order := range []*pb.CreateReservationRequest{
		{Id: "SO-3001", Buyer: "buyer-1", Channel: "us-express", Commit: true, Amount: "168.00", Lines: []*pb.Line{line("MUG-BLUE", 2), line("TEAPOT", 1)}},
		{Id: "SO-3002", Buyer: "buyer-2", Channel: "world", Commit: true, Amount: "239.00", Lines: []*pb.Line{line("TEA-SET", 1)}},
		{Id: "SO-3003", Buyer: "buyer-3", Channel: "world", Country: "US", Commit: true, Amount: "129.00", Lines: []*pb.Line{line("TRAY-BAMBOO", 1)}},
		{Id: "SO-3004", Buyer: "buyer-4", Channel: "world", Ttl: durationpb.New(time.Hour), Amount: "156.00", Lines: []*pb.Line{line("MUG-WHITE", 4)}},
	} {
		do(s, orders.CreateReservation, order)
	}
	do(s, orders.ShipReservation, &pb.ShipReservationRequest{Id: "SO-3001"})
	do(s, orders.PickReservation, &pb.PickReservationRequest{Id: "SO-3002"})
}

// invoices arrive after some of their goods have been sold.
func (s *shop) invoices() {
	for _, cost := range []*pb.CreateCostRequest{
		{Id: "FRT-4001", Kind: pb.Cost_FREIGHT, Inbound: "PO-1001", Amount: "542.00"},
		{Id: "DUTY-4002", Kind: pb.Cost_DUTY, Inbound: "TR-2001", Amount: "248.50", Spread: pb.Cost_BY_VALUE},
		{Id: "POST-4003", Kind: pb.Cost_FREIGHT, Reservation: "SO-3001", Amount: "46.00"},
	} {
		do(s, pb.NewCostServiceClient(s.conn).CreateCost, cost)
	}
}

// flashSale is open for a day, and has its first winners.
func (s *shop) flashSale() {
	const sale, sku = "tea-day", "TEA-JASMINE"
	do(s, pb.NewSaleServiceClient(s.conn).PutSale, &pb.PutSaleRequest{
		Id: sale, Sku: sku, Quantity: 50, PerBuyer: 2,
		StartTime: timestamppb.New(time.Now().Add(-time.Hour)), EndTime: timestamppb.New(time.Now().AddDate(0, 0, 1)),
	})
	for n := 1; n <= 3; n++ {
		do(s, pb.NewReservationServiceClient(s.conn).CreateReservation, &pb.CreateReservationRequest{
			Id: fmt.Sprint("SO-", 5000+n), Buyer: fmt.Sprint("buyer-", n), Channel: "world", Sale: sale, Commit: true, Amount: "38.00", Lines: []*pb.Line{line(sku, 2)},
		})
	}
}

// supplierSellsOut leaves a paid order without stock, so that an incident and a compensation follow in seconds.
func (s *shop) supplierSellsOut() {
	do(s, pb.NewReservationServiceClient(s.conn).CreateReservation, &pb.CreateReservationRequest{
		Id: "SO-3005", Buyer: "buyer-5", Channel: "world", Commit: true, Amount: "218.00", Lines: []*pb.Line{line("LANTERN", 12)},
	})
	do(s, pb.NewReportServiceClient(s.conn).ReportStock, &pb.ReportStockRequest{
		Id: "yiwu", AsOf: timestamppb.Now(), Basis: pb.Report_NET_OF_PICKING, Lines: []*pb.ReportLine{{Sku: "LANTERN", Quantity: new(int32(0))}},
	})
}
