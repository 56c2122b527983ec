package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/ali1688"
)

const benchAppSecret = "the-benchmark-app-secret"

func init() { scenarios["outside"] = bookFromOutside }

// bookFromOutside sets scans and 1688's pushes against the plain adjustment, which books one movement as they do.
func bookFromOutside(ctx context.Context, b *bench) error {
	skus := skuNames(200)
	booking := func(name string, book func(ctx context.Context, n *node, item int, number int64) error) contender {
		return contender{name, func(ctx context.Context) (sample, error) {
			n, err := b.startNode(ctx, "", "--ali1688-secret", benchAppSecret)
			if err != nil {
				return sample{}, err
			}
			defer n.close()
			ctx = asAdmin(ctx)
			for i, sku := range skus {
				aliases := []*pb.Alias{{Code: fmt.Sprintf("%d:1", 600_000_000+i), Warehouse: "sz"}}
				if _, err := pb.NewCatalogServiceClient(n.conn).PutSku(ctx, &pb.PutSkuRequest{Sku: sku, Aliases: aliases}); err != nil {
					return sample{}, err
				}
			}
			start := time.Now()
			measured, err := b.load(ctx, b.Callers, func(ctx context.Context, _ int, number int64) error {
				return book(ctx, n, int(number)%len(skus), number)
			})
			if err == nil {
				err = n.awaitPushes(ctx)
			}
			if err != nil {
				return sample{}, err
			}
			// A push is answered before it applies, so the rate is taken over the time until all have.
			measured.rate, measured.memory = float64(measured.calls)/time.Since(start).Seconds(), n.peakMemory()
			return measured, n.verify(ctx)
		}}
	}
	found, err := b.compare(ctx,
		booking("adjustments", func(ctx context.Context, n *node, item int, number int64) error {
			_, err := pb.NewStockServiceClient(n.conn).AdjustStock(ctx, &pb.AdjustStockRequest{RequestId: strconv.FormatInt(number, 10), Warehouse: "sz", Sku: skus[item], Delta: 1})
			return err
		}),
		booking("scans of an alias", func(ctx context.Context, n *node, item int, number int64) error {
			_, err := pb.NewScanServiceClient(n.conn).Scan(ctx, &pb.ScanRequest{
				RequestId: strconv.FormatInt(number, 10), Warehouse: "sz", Action: pb.ScanRequest_IN, Code: fmt.Sprintf("%d:1", 600_000_000+item),
			})
			return err
		}),
		booking("1688 pushes, until applied", func(ctx context.Context, n *node, item int, number int64) error {
			message := fmt.Sprintf(`{"msgId": %d, "type": "PRODUCT_PRODUCT_INVENTORY_CHANGE", "data": {"OfferInventoryChangeList": [{"offerId": %d, "skuId": 1, "skuOnSale": %[1]d}]}}`, number, 600_000_000+item)
			_, err := pb.NewCallbackServiceClient(n.conn).ReceivePush(ctx, &pb.ReceivePushRequest{Form: []byte(ali1688.Sign(benchAppSecret, message).Encode())})
			return err
		}),
	)
	if err == nil {
		ratio("scans, to the rate of adjustments", found[1].rate, found[0].rate)
		ratio("pushes, to the rate of adjustments", found[2].rate, found[0].rate)
	}
	return err
}

// awaitPushes returns once no push waits, and fails if one was not applied.
func (n *node) awaitPushes(ctx context.Context) error {
	outcomes := []pb.Callback_Outcome{pb.Callback_PENDING, pb.Callback_REFUSED, pb.Callback_UNMATCHED, pb.Callback_IGNORED}
	for len(outcomes) > 0 {
		page, err := pb.NewCallbackServiceClient(n.conn).ListCallbacks(ctx, &pb.ListCallbacksRequest{Outcome: outcomes[0], PageSize: 1})
		switch {
		case err != nil:
			return err
		case len(page.GetCallbacks()) == 0:
			outcomes = outcomes[1:]
		case outcomes[0] == pb.Callback_PENDING:
			time.Sleep(10 * time.Millisecond)
		default:
			return fmt.Errorf("a push was %s: %s", outcomes[0], page.GetCallbacks()[0].GetMessage())
		}
	}
	return nil
}
