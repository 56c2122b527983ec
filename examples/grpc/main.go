// Command grpc is a small client of Entrepot's gRPC API. It reads a SKU's stock, holds some for an order, and records
// the payment. Running it again with the same order takes nothing more.
//
//	ENTREPOT_KEY=… go run ./examples/grpc -order SO-1 -sku MUG-BLUE -quantity 2
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// UNAVAILABLE leaves a call's outcome unknown. Repeating it is safe, because the order's id makes it apply once.
const retryPolicy = `{"methodConfig": [{"name": [{}], "retryPolicy": {
	"maxAttempts": 5, "initialBackoff": "0.1s", "maxBackoff": "2s", "backoffMultiplier": 2, "retryableStatusCodes": ["UNAVAILABLE"]}}]}`

func main() {
	address := flag.String("address", "127.0.0.1:9090", "the service's gRPC address")
	order := flag.String("order", "SO-1", "the order's id")
	sku := flag.String("sku", "MUG-BLUE", "what to buy")
	quantity := flag.Uint("quantity", 1, "how many")
	flag.Parse()
	line := &pb.Line{Sku: *sku, Quantity: int32(min(*quantity, math.MaxInt32))}
	if err := buy(context.Background(), os.Stdout, *address, os.Getenv("ENTREPOT_KEY"), *order, line); err != nil {
		log.Fatal(err)
	}
}

func buy(ctx context.Context, out io.Writer, address, key, orderID string, line *pb.Line) error {
	// Beyond loopback, use credentials.NewTLS, since the key travels with every call.
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultServiceConfig(retryPolicy))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithTimeout(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key), time.Minute)
	defer cancel()

	stock, err := pb.NewStockServiceClient(conn).GetStock(ctx, &pb.GetStockRequest{Sku: line.GetSku()})
	if err != nil {
		return err
	}
	_, _ = fmt.Fprintf(out, "%s: %d sellable\n", stock.GetSku(), stock.GetSellable())

	orders := pb.NewReservationServiceClient(conn)
	_, err = orders.CreateReservation(ctx, &pb.CreateReservationRequest{Id: orderID, Lines: []*pb.Line{line}})
	// A refusal's reason is stable, and its details say more.
	if pb.ErrorInfo(err).GetReason() == "INSUFFICIENT_STOCK" {
		for _, detail := range status.Convert(err).Details() {
			if shortages, ok := detail.(*pb.Shortages); ok {
				short := shortages.GetLines()[0]
				return fmt.Errorf("only %d of %s can be had", short.GetHave(), short.GetSku())
			}
		}
	}
	if err != nil {
		return err
	}

	// A shop would take the payment here, while the units are held.
	order, err := orders.CommitReservation(ctx, &pb.CommitReservationRequest{Id: orderID})
	if err != nil {
		return err
	}
	for _, allocation := range order.GetAllocations() {
		_, _ = fmt.Fprintf(out, "%s is %s: %d × %s from %s\n", order.GetId(), order.GetState(), allocation.GetCommitted(), allocation.GetSku(), allocation.GetWarehouse())
	}
	return nil
}
