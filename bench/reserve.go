package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const manySKUs = 10_000

func init() {
	scenarios["reserve-sqlite"] = func(ctx context.Context, b *bench) error {
		found, err := b.compare(ctx,
			b.reservingOnBaseline("gRPC call that does nothing", "nothing", b.Callers),
			b.reservingPerOrder("transaction per order, one SKU", onSQLite, 1, b.Callers),
			b.reserving("Entrepot, one SKU", onSQLite, 1, b.Callers),
			b.reservingPerOrder("transaction per order, 10,000 SKUs", onSQLite, manySKUs, b.Callers),
			b.reserving("Entrepot, 10,000 SKUs", onSQLite, manySKUs, b.Callers),
		)
		if err == nil {
			ratio("the rate of a transaction per order, one SKU", found[2].rate, found[1].rate)
			ratio("the rate of a transaction per order, 10,000 SKUs", found[4].rate, found[3].rate)
			ratio("our own one-SKU rate, over 10,000 SKUs", found[4].rate, found[2].rate)
		}
		return err
	}
	scenarios["reserve-alone"] = func(ctx context.Context, b *bench) error {
		found, err := b.compare(ctx, b.reservingPerOrder("transaction per order", onSQLite, 1, 1), b.reserving("Entrepot", onSQLite, 1, 1))
		if err == nil {
			ratio("the median time of a transaction per order, for a lone caller", found[1].p50, found[0].p50)
		}
		return err
	}
}

// freshDatabase returns the URL of an empty database. The empty URL stands for a new SQLite file.
type freshDatabase func(context.Context) (string, error)

func onSQLite(context.Context) (string, error) { return "", nil }

// placeOrders is the load of every reservation scenario: one unit of a random SKU, under an order number that
// rises as a shop's does. Callers are spread over the connections.
func (b *bench) placeOrders(ctx context.Context, key string, skus []string, callers int, conns ...*grpc.ClientConn) (sample, error) {
	return b.placeNumberedOrders(ctx, "SO", key, skus, callers, conns...)
}

func (b *bench) placeNumberedOrders(ctx context.Context, prefix, key string, skus []string, callers int, conns ...*grpc.ClientConn) (sample, error) {
	return b.load(withKey(ctx, key), callers, func(ctx context.Context, caller int, n int64) error {
		_, err := pb.NewReservationServiceClient(conns[caller%len(conns)]).CreateReservation(ctx, &pb.CreateReservationRequest{
			Id: fmt.Sprintf("%s-%012d", prefix, n), Lines: []*pb.Line{{Sku: skus[rand.IntN(len(skus))], Quantity: 1}},
		})
		return err
	})
}

// reserving is Entrepot taking orders, with everything on unless flags say otherwise.
func (b *bench) reserving(name string, database freshDatabase, skus, callers int, flags ...string) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		db, err := database(ctx)
		if err != nil {
			return sample{}, err
		}
		n, err := b.startNode(ctx, db, flags...)
		if err != nil {
			return sample{}, err
		}
		defer n.close()
		names := skuNames(skus)
		if err := n.buy(ctx, names, ample, "12.50"); err != nil {
			return sample{}, err
		}
		// Checking the purchase of so many SKUs is no part of selling them.
		if skus > 1 && !slices.Contains(flags, noReconciler) {
			if err := n.awaitReconciler(ctx); err != nil {
				return sample{}, err
			}
		}
		measured, err := b.placeOrders(ctx, n.storefrontKey, names, callers, n.conn)
		if measured.memory = n.peakMemory(); err != nil {
			return measured, err
		}
		return measured, n.check(ctx, measured.calls)
	}}
}

// reservingOnBaseline is a role that serves CreateReservation for one SKU taking the same orders.
func (b *bench) reservingOnBaseline(name, role string, callers int, arguments ...string) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		return b.orderFrom(ctx, role, skuNames(1), callers, arguments...)
	}}
}

func (b *bench) orderFrom(ctx context.Context, role string, skus []string, callers int, arguments ...string) (sample, error) {
	return b.withBaseline(ctx, role, arguments, func(conn *grpc.ClientConn) (sample, error) {
		return b.placeOrders(ctx, adminKey, skus, callers, conn)
	})
}

// withBaseline measures some work against a role that serves gRPC.
func (b *bench) withBaseline(ctx context.Context, role string, arguments []string, work func(*grpc.ClientConn) (sample, error)) (sample, error) {
	baseline, err := b.spawn(ctx, role, arguments...)
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = baseline.stop() }()
	conn, err := dial(baseline.GRPC)
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = conn.Close() }()
	measured, err := work(conn)
	measured.memory = baseline.peakMemory()
	return measured, err
}
