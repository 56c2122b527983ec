package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/backdate"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// lateCosts is how many are timed in a turn. A line takes only so many.
	lateCosts     = 100
	fewLayers     = 10
	manyLayers    = 10_000
	lateCostPause = 250 * time.Millisecond
)

func init() {
	// Costs cannot be turned off, but a supplier's stock is on no books: it has no layers, lots or entries.
	scenarios["cost-reserve"] = func(ctx context.Context, b *bench) error {
		layers := b.scaled(manyLayers)
		found, err := b.compare(ctx,
			b.reservingOffTheBooks(),
			b.reservingOnLayers(fmt.Sprintf("%d cost layers", layers), layers, false),
			b.reservingOnLayers(fmt.Sprintf("%d cost layers, a late cost every %v", fewLayers, lateCostPause), fewLayers, true),
		)
		if err == nil {
			ratio("the rate of reservations of stock that is on no books, with many layers", found[1].rate, found[0].rate)
			ratio("the same, while late costs are booked", found[2].rate, found[0].rate)
		}
		return err
	}
	scenarios["cost-ship"] = func(ctx context.Context, b *bench) error {
		found, err := b.compare(ctx, b.shippingFromLayers(fewLayers), b.shippingFromLayers(b.scaled(manyLayers)))
		if err == nil {
			ratio(fmt.Sprintf("the rate of shipments from %d layers", fewLayers), found[1].rate, found[0].rate)
		}
		return err
	}
	scenarios["cost-late"] = func(ctx context.Context, b *bench) error {
		found, err := b.compare(ctx, b.addingLateCosts(10), b.addingLateCosts(b.scaled(100_000)))
		if err == nil {
			ratio("the median time of a late cost on a layer with 10 shipments", found[1].p50, found[0].p50)
		}
		return err
	}
	scenarios["cost-statement"] = func(ctx context.Context, b *bench) error {
		found, err := b.compare(ctx, b.readingStatements(6), b.readingStatements(60))
		if err == nil {
			ratio("the median time of a statement with a tenth of the earlier history", found[1].p50, found[0].p50)
		}
		return err
	}
}

// onOneSKU is a turn on a new node, whose ledger must add up afterwards.
func (b *bench) onOneSKU(name string, turn func(ctx context.Context, n *node, sku string) (sample, error)) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		n, err := b.startNode(ctx, "")
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		measured, err := turn(asAdmin(ctx), n, skuNames(1)[0])
		return measured, errors.Join(err, n.verify(ctx))
	}}
}

// repeat makes calls with the numbers below count, as many at once as there are callers.
func (b *bench) repeat(ctx context.Context, count int, call func(ctx context.Context, id string) error) error {
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(b.Callers)
	for i := range count {
		calls.Go(func() error { return call(ctx, fmt.Sprint(i)) })
	}
	return calls.Wait()
}

// buyInLayers receives some units in so many equal purchases, whose ids are numbers from 0.
func (b *bench) buyInLayers(ctx context.Context, n *node, sku string, units, layers int) error {
	inbounds := pb.NewInboundServiceClient(n.conn)
	return b.repeat(ctx, layers, func(ctx context.Context, id string) error {
		_, err := inbounds.CreateInbound(ctx, &pb.CreateInboundRequest{
			Id: id, Warehouse: "sz", Lines: []*pb.PurchaseLine{{Sku: sku, Quantity: int32(units / layers), UnitCost: "12.50"}},
		})
		if err == nil {
			_, err = inbounds.ReceiveInbound(ctx, &pb.ReceiveInboundRequest{Id: id})
		}
		return err
	})
}

func (n *node) sellOne(ctx context.Context, id, sku string) error {
	orders := pb.NewReservationServiceClient(n.conn)
	_, err := orders.CreateReservation(ctx, &pb.CreateReservationRequest{Id: id, Lines: []*pb.Line{{Sku: sku, Quantity: 1}}})
	if err == nil {
		_, err = orders.ShipReservation(ctx, &pb.ShipReservationRequest{Id: id})
	}
	return err
}

func (n *node) addFreight(ctx context.Context, id, inbound int) (*pb.Cost, error) {
	return pb.NewCostServiceClient(n.conn).CreateCost(ctx, &pb.CreateCostRequest{Id: fmt.Sprint(id), Kind: pb.Cost_FREIGHT, Inbound: fmt.Sprint(inbound), Amount: "100"})
}

func (b *bench) reservingOffTheBooks() contender {
	return b.onOneSKU("stock that is on no books", func(ctx context.Context, n *node, sku string) (sample, error) {
		_, err := pb.NewCatalogServiceClient(n.conn).PutWarehouse(ctx, &pb.PutWarehouseRequest{Id: "supplier", Kind: pb.Warehouse_SUPPLIER})
		if err == nil {
			_, err = pb.NewStockServiceClient(n.conn).AdjustStock(ctx, &pb.AdjustStockRequest{RequestId: "listed", Warehouse: "supplier", Sku: sku, Delta: ample})
		}
		if err != nil {
			return sample{}, err
		}
		return b.placeOrders(ctx, n.storefrontKey, []string{sku}, b.Callers, n.conn)
	})
}

func (b *bench) reservingOnLayers(name string, layers int, withLateCosts bool) contender {
	return b.onOneSKU(name, func(ctx context.Context, n *node, sku string) (sample, error) {
		if err := b.buyInLayers(ctx, n, sku, ample, layers); err != nil {
			return sample{}, err
		}
		var invoicing errgroup.Group
		done := make(chan struct{})
		invoicing.Go(func() (err error) {
			for i := 0; withLateCosts && err == nil; i++ {
				select {
				case <-done:
					return nil
				case <-time.After(lateCostPause):
					_, err = n.addFreight(ctx, i, i%layers)
				}
			}
			return err
		})
		measured, err := b.placeOrders(ctx, n.storefrontKey, []string{sku}, b.Callers, n.conn)
		close(done)
		return measured, errors.Join(err, invoicing.Wait())
	})
}

func (b *bench) shippingFromLayers(layers int) contender {
	return b.onOneSKU(fmt.Sprintf("%d layers", layers), func(ctx context.Context, n *node, sku string) (sample, error) {
		if err := b.buyInLayers(ctx, n, sku, ample, layers); err != nil {
			return sample{}, err
		}
		return b.load(ctx, b.Callers, func(ctx context.Context, _ int, order int64) error { return n.sellOne(ctx, fmt.Sprint(order), sku) })
	})
}

func (b *bench) addingLateCosts(shipments int) contender {
	return b.onOneSKU(fmt.Sprintf("%d shipments", shipments), func(ctx context.Context, n *node, sku string) (sample, error) {
		if err := b.buyInLayers(ctx, n, sku, 2*shipments, 1); err != nil {
			return sample{}, err
		}
		if err := b.repeat(ctx, shipments, func(ctx context.Context, id string) error { return n.sellOne(ctx, id, sku) }); err != nil {
			return sample{}, err
		}
		latencies, began := make([]time.Duration, lateCosts), time.Now()
		for i := range latencies {
			start := time.Now()
			cost, err := n.addFreight(ctx, i, 0)
			if latencies[i] = time.Since(start); err != nil {
				return sample{}, err
			}
			if sold := cost.GetEntries()[0].GetCostOfSales(); sold != "50.00" {
				return sample{}, fmt.Errorf("half the units are sold, but they bear %s of 100", sold)
			}
		}
		return sampleOf(latencies, time.Since(began)), nil
	})
}

// readingStatements reads a past month that follows so many others. In each, every SKU is bought, and half is sold.
func (b *bench) readingStatements(earlierMonths int) contender {
	month := time.Date(2020, time.June, 15, 0, 0, 0, 0, time.UTC)
	skus := skuNames(min(b.scaled(1000), 5000))
	history := func(ctx context.Context, ledger *backdate.Ledger) (err error) {
		ledger.SetClock(month.AddDate(0, -earlierMonths, 0))
		submitDated(ctx, ledger, &err, warehouse.OpenShop{})
		submitDated(ctx, ledger, &err, warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}})
		for i := -earlierMonths; i <= 1; i++ {
			ledger.SetClock(month.AddDate(0, i, 0))
			id := warehouse.ID(fmt.Sprint(i))
			purchase := warehouse.CreateInbound{GetInbound: warehouse.GetInbound{ID: id}, Warehouse: "sz"}
			order := warehouse.Reserve{GetReservation: warehouse.GetReservation{ID: id}}
			for _, sku := range skus {
				purchase.Lines = append(purchase.Lines, warehouse.PurchaseLine{Line: warehouse.Line{SKU: warehouse.Name(sku), Quantity: 10}, UnitCost: "12.50"})
				order.Lines = append(order.Lines, warehouse.Line{SKU: warehouse.Name(sku), Quantity: 5})
			}
			submitDated(ctx, ledger, &err, purchase)
			submitDated(ctx, ledger, &err, warehouse.Receive{GetInbound: purchase.GetInbound})
			submitDated(ctx, ledger, &err, order)
			submitDated(ctx, ledger, &err, warehouse.Ship{Handling: warehouse.Handling{GetReservation: order.GetReservation}})
		}
		return err
	}
	return contender{fmt.Sprintf("%d earlier months", earlierMonths), func(ctx context.Context) (sample, error) {
		db, remove, err := b.newSQLite()
		if err != nil {
			return sample{}, err
		}
		defer remove()
		if err := backdate.Write(ctx, db, func(ledger *backdate.Ledger) error { return history(ctx, ledger) }); err != nil {
			return sample{}, err
		}
		n, err := b.startNode(ctx, db)
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		return b.load(asAdmin(ctx), 1, func(ctx context.Context, _ int, _ int64) error {
			statement, err := pb.NewStatementServiceClient(n.conn).GetStatement(ctx, &pb.GetStatementRequest{Month: month.Format("2006-01")})
			if held := int(statement.GetTotal().GetClosingQuantity()); err == nil && held != 5*(earlierMonths+1)*len(skus) {
				err = fmt.Errorf("the statement closes with %d units, which is not what was left", held)
			}
			return err
		})
	}}
}

// submitDated runs a command unless an earlier one has failed.
func submitDated[A any](ctx context.Context, ledger *backdate.Ledger, failure *error, command warehouse.Command[A]) {
	if *failure == nil {
		_, *failure = committer.Submit(ctx, ledger.Committer, warehouse.Envelope{}, command)
	}
}
