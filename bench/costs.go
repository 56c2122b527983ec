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

// lateCosts is how many are timed in a turn. A line takes only so many.
const lateCosts = 100

func init() {
	scenarios["cost-reserve"] = func(ctx context.Context, b *bench) error {
		found, err := b.compare(ctx, b.reservingAtCost("stock without a cost", ""), b.reservingAtCost("stock with a cost", "12.50"))
		if err == nil {
			ratio("the rate of reservations of stock without a cost", found[1].rate, found[0].rate)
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

func (b *bench) reservingAtCost(name, unitCost string) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		n, err := b.startNode(ctx, "")
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		skus := skuNames(b.scaled(manySKUs))
		if err := n.buy(ctx, skus, ample, unitCost); err != nil {
			return sample{}, err
		}
		measured, err := b.placeOrders(ctx, n.storefrontKey, skus, b.Callers, n.conn)
		return measured, errors.Join(err, n.check(ctx, measured.calls))
	}}
}

func (b *bench) addingLateCosts(shipments int) contender {
	return contender{fmt.Sprintf("%d shipments", shipments), func(ctx context.Context) (sample, error) {
		n, err := b.startNode(ctx, "")
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		skus := skuNames(1)
		if err := n.buy(ctx, skus, int32(2*shipments), "12.50"); err != nil {
			return sample{}, err
		}
		orders := pb.NewReservationServiceClient(n.conn)
		selling, sellingCtx := errgroup.WithContext(asAdmin(ctx))
		selling.SetLimit(b.Callers)
		for i := range shipments {
			selling.Go(func() error {
				order, err := orders.CreateReservation(sellingCtx, &pb.CreateReservationRequest{Id: fmt.Sprint(i), Lines: []*pb.Line{{Sku: skus[0], Quantity: 1}}})
				if err == nil {
					_, err = orders.ShipReservation(sellingCtx, &pb.ShipReservationRequest{Id: order.GetId()})
				}
				return err
			})
		}
		if err := selling.Wait(); err != nil {
			return sample{}, err
		}
		latencies, began := make([]time.Duration, lateCosts), time.Now()
		for i := range latencies {
			start := time.Now()
			cost, err := pb.NewCostServiceClient(n.conn).CreateCost(asAdmin(ctx), &pb.CreateCostRequest{Id: fmt.Sprint(i), Kind: pb.Cost_FREIGHT, Inbound: "PO-" + skus[0], Amount: "100"})
			if latencies[i] = time.Since(start); err != nil {
				return sample{}, err
			}
			if sold := cost.GetEntries()[0].GetCostOfSales(); sold != "50.00" {
				return sample{}, fmt.Errorf("half the units are sold, but they bear %s of 100", sold)
			}
		}
		return sampleOf(latencies, time.Since(began)), n.verify(ctx)
	}}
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
