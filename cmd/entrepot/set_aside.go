package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// explainSetAside says why less of a SKU is sellable than its levels offer, if that is so.
func (c reading) explainSetAside(ctx context.Context, t terminal, stock *pb.Stock) error {
	kept := int64(stock.GetSetAside())
	// A bundle has no levels to tell by, and a caller without a key is shown none and may not ask.
	if kept == 0 && len(stock.GetLevels()) > 0 || strings.TrimSpace(c.Key) == "" {
		return nil
	}
	sales, err := c.exclusiveSales(ctx, stock.GetSku())
	if err != nil || kept == 0 && len(sales) == 0 {
		return err
	}
	var text strings.Builder
	var named int64
	for _, sale := range sales {
		named += int64(sale.GetRemaining())
		fmt.Fprintf(&text, "%s: the exclusive sale %q keeps %d from ordinary orders until %s.\n",
			printable(stock.GetSku()), sale.GetId(), sale.GetRemaining(), sale.GetEndTime().AsTime().Local().Format(time.DateTime))
	}
	if kept > named {
		fmt.Fprintf(&text, "%s: exclusive sales of it, or of bundles that contain it, keep %d in all from ordinary orders.\n", printable(stock.GetSku()), kept)
	}
	_, err = fmt.Fprint(t.out, "\n", text.String())
	return err
}

// exclusiveSales returns those of a SKU that still keep units, or none to a key that may not list sales.
func (c reading) exclusiveSales(ctx context.Context, sku string) (sales []*pb.Sale, _ error) {
	for row, err := range c.rows(ctx, "/v1/sales", &pb.ListSalesRequest{Sku: sku, HideEnded: true}, &pb.ListSalesResponse{}, maxPageSize) {
		if refused, is := errors.AsType[*refusal](err); is && refused.Reason == "FORBIDDEN" {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		if sale, is := row.Interface().(*pb.Sale); is && sale.GetExclusive() && sale.GetRemaining() > 0 {
			sales = append(sales, sale)
		}
	}
	return sales, nil
}
