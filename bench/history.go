package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const (
	largeShopLevels = 1_000_000
	// A level is counted once, and then this many times ordered, paid and cancelled: ten movements in all.
	pastOrdersPerLevel = 3
	linesInPastOrder   = 500
)

var pastWarehouses = []string{"sz", "us", "de", "jp"}

func init() { scenarios["history"] = growWithHistory }

// growWithHistory restarts a large shop and one of a tenth its size, and has each take orders.
func growWithHistory(ctx context.Context, b *bench) error {
	var (
		contenders []contender
		starts     [2][]time.Duration
	)
	for i, levels := range []int{b.scaled(largeShopLevels / 10), b.scaled(largeShopLevels)} {
		db, remove, err := b.newSQLite()
		if err != nil {
			return err
		}
		defer remove()
		skus := skuNames(max(1, levels/len(pastWarehouses)))
		movements, err := b.writeHistory(ctx, db, skus)
		if err != nil {
			return err
		}
		var turn int
		contenders = append(contenders, contender{fmt.Sprintf("%d movements, %d levels", movements, len(skus)*len(pastWarehouses)), func(ctx context.Context) (sample, error) {
			began := time.Now()
			n, err := b.startNode(ctx, db)
			if err != nil {
				return sample{}, err
			}
			defer n.close()
			starts[i], turn = append(starts[i], time.Since(began)), turn+1
			measured, err := b.placeNumberedOrders(ctx, fmt.Sprintf("SO%d", turn), n.storefrontKey, evenlyAmong(skus, manySKUs), b.Callers, n.conn)
			measured.memory = n.peakMemory()
			return measured, err
		}})
	}
	found, err := b.compare(ctx, contenders...)
	if err == nil {
		small, large := sampleOf(starts[0], time.Second).p50, sampleOf(starts[1], time.Second).p50
		ratio("the rate of the small shop", found[1].rate, found[0].rate)
		ratio(fmt.Sprintf("its time from launch to the first writes (%s and %s)", milliseconds(large), milliseconds(small)), large, small)
	}
	return err
}

// evenlyAmong picks the SKUs that sell from all over the catalogue.
func evenlyAmong(skus []string, count int) (picked []string) {
	for i := range min(count, len(skus)) {
		picked = append(picked, skus[i*len(skus)/min(count, len(skus))])
	}
	return picked
}

// writeHistory fills a shop through the API, and returns how many movements it has.
func (b *bench) writeHistory(ctx context.Context, db string, skus []string) (int64, error) {
	n, err := b.startNode(ctx, db)
	if err != nil {
		return 0, err
	}
	defer n.close()
	ctx = asAdmin(ctx)
	for _, id := range pastWarehouses {
		if _, err := pb.NewCatalogServiceClient(n.conn).PutWarehouse(ctx, &pb.PutWarehouseRequest{Id: id}); err != nil {
			return 0, err
		}
	}
	group, work := errgroup.WithContext(ctx)
	group.SetLimit(2)
	for some := range slices.Chunk(skus, linesInPastOrder) {
		group.Go(func() (err error) {
			for _, id := range pastWarehouses {
				if err == nil {
					err = n.countAndOrder(work, id, some)
				}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	written := n.peakMemory()
	verdict, err := pb.NewLedgerServiceClient(n.conn).VerifyLedger(ctx, &pb.VerifyLedgerRequest{})
	if err == nil && !verdict.GetOk() {
		err = fmt.Errorf("the ledger does not add up: %v", verdict.GetFindings()[0].GetSummary())
	}
	fmt.Printf("%d movements: a peak of %d MiB while they were written, and %d MiB once they were verified\n", verdict.GetSequence(), written>>20, n.peakMemory()>>20)
	return verdict.GetSequence(), err
}

func (n *node) countAndOrder(ctx context.Context, warehouse string, skus []string) error {
	report := &pb.ReportStockRequest{Id: warehouse, AsOf: timestamppb.Now(), CreateSkus: true}
	order := &pb.CreateReservationRequest{Warehouse: warehouse}
	for _, sku := range skus {
		report.Lines = append(report.Lines, &pb.ReportLine{Sku: sku, Quantity: new(int32(ample)), UnitCost: "12.50"})
		order.Lines = append(order.Lines, &pb.Line{Sku: sku, Quantity: 1})
	}
	_, err := pb.NewReportServiceClient(n.conn).ReportStock(ctx, report)
	orders := pb.NewReservationServiceClient(n.conn)
	for i := 0; i < pastOrdersPerLevel && err == nil; i++ {
		order.Id = fmt.Sprintf("PAST-%s-%s-%d", skus[0], warehouse, i)
		if _, err = orders.CreateReservation(ctx, order); err == nil {
			_, err = orders.CommitReservation(ctx, &pb.CommitReservationRequest{Id: order.GetId()})
		}
		if err == nil {
			_, err = orders.ReleaseReservation(ctx, &pb.ReleaseReservationRequest{Id: order.GetId()})
		}
	}
	return err
}
