package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const (
	home, supplier  = "sz", "ali"
	supplied, offer = "SUPPLIED", "610947572360"
	// A sale has so many units, one for each buyer.
	saleUnits, saleBuyers = 4, 10
	ample, scarce         = 1_000_000, 10
)

var (
	// All but the first are ordered faster than they come in.
	ordinarySKUs = []string{"AMPLE", "SCARCE-1", "SCARCE-2", "SCARCE-3", "SCARCE-4"}
	// Each is in a sale of the same name.
	saleSKUs = []string{"SALE-1", "SALE-2"}
	homeSKUs = slices.Concat(ordinarySKUs, saleSKUs)
)

// openShop makes the catalogue, the sales and the first stock, which is part of the history.
func (l *load) openShop(ctx context.Context) error {
	n := l.nodes[0]
	catalog := pb.NewCatalogServiceClient(n.conn)
	if err := eventually(ctx, "make the catalogue", func(ctx context.Context) error {
		_, homeErr := catalog.PutWarehouse(ctx, &pb.PutWarehouseRequest{Id: home})
		_, supplierErr := catalog.PutWarehouse(ctx, &pb.PutWarehouseRequest{Id: supplier, Kind: pb.Warehouse_SUPPLIER})
		_, err := catalog.PutSku(ctx, &pb.PutSkuRequest{Sku: supplied, Aliases: []*pb.Alias{{Code: offer, Warehouse: supplier}}})
		return errors.Join(homeErr, supplierErr, err)
	}); err != nil {
		return err
	}
	for i, sku := range homeSKUs {
		stock := call{Verb: adjust, SKU: sku, ID: "first " + sku, Units: scarce}
		if i == 0 {
			stock.Units = ample
		}
		if _, err := l.settle(ctx, stock, 0); err != nil {
			return err
		}
	}
	for _, sku := range saleSKUs {
		if _, err := pb.NewSaleServiceClient(n.conn).PutSale(ctx, &pb.PutSaleRequest{
			Id: sku, Sku: sku, Quantity: saleUnits, PerBuyer: 1,
			StartTime: timestamppb.New(time.Now().Add(-time.Hour)), EndTime: timestamppb.New(time.Now().Add(24 * time.Hour)),
		}); err != nil {
			return err
		}
	}
	// Other nodes may lag, and a read of a SKU that is yet to come would prove nothing.
	for _, n := range l.nodes {
		if err := eventually(ctx, "wait for the catalogue", func(ctx context.Context) error {
			_, err := pb.NewSaleServiceClient(n.conn).GetSale(ctx, &pb.GetSaleRequest{Id: saleSKUs[len(saleSKUs)-1]})
			return err
		}); err != nil {
			return err
		}
	}
	return nil
}
