package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

func init() {
	for name, kind := range map[string]testservers.Kind{"reserve-postgres": testservers.Postgres, "reserve-mysql": testservers.MySQL} {
		scenarios[name] = besideDatabase(kind, func(ctx context.Context, b *bench, database freshDatabase) error {
			found, err := b.compare(ctx,
				b.reservingPerOrder("transaction per order, one SKU", database, 1, b.Callers),
				b.reserving("Entrepot, one SKU", database, 1, b.Callers),
				b.reservingPerOrder("transaction per order, 10,000 SKUs", database, manySKUs, b.Callers),
				b.reserving("Entrepot, 10,000 SKUs", database, manySKUs, b.Callers),
			)
			if err == nil {
				ratio("the rate of a transaction per order, one SKU", found[1].rate, found[0].rate)
				ratio("the rate of a transaction per order, 10,000 SKUs", found[3].rate, found[2].rate)
			}
			return err
		})
	}
	scenarios["reserve-redis"] = besideDatabase(testservers.Postgres, func(ctx context.Context, b *bench, database freshDatabase) error {
		found, err := b.compare(ctx,
			b.deductingInRedis("Redis Lua, no persistence, no ledger", "--appendonly", "no"),
			b.deductingInRedis("Redis Lua, appendfsync always, no ledger", "--appendonly", "yes", "--appendfsync", "always"),
			b.reserving("Entrepot on PostgreSQL", database, 1, b.Callers),
		)
		if err == nil {
			ratio("the rate of Redis Lua with appendfsync always", found[2].rate, found[1].rate)
			ratio("the rate of Redis Lua with no persistence", found[2].rate, found[0].rate)
		}
		return err
	})
	scenarios["reserve-nodes"] = besideDatabase(testservers.Postgres, func(ctx context.Context, b *bench, database freshDatabase) error {
		found, err := b.compare(ctx,
			b.reservingOnNodes("one node", database, 1, 0),
			b.reservingOnNodes("three nodes", database, 3, 0),
			b.reservingOnNodes("one node, 1 ms from the database", database, 1, time.Millisecond),
			b.reservingOnNodes("three nodes, 1 ms from the database", database, 3, time.Millisecond),
		)
		if err == nil {
			ratio("one node's rate, on three", found[1].rate, found[0].rate)
			ratio("one node's rate, on three, with 1 ms added to each round trip", found[3].rate, found[2].rate)
		}
		return err
	})
}

// besideDatabase runs a scenario with a database server of its own, at that server's durable defaults.
func besideDatabase(kind testservers.Kind, scenario func(context.Context, *bench, freshDatabase) error) func(context.Context, *bench) error {
	return func(ctx context.Context, b *bench) error {
		server, err := testservers.Start(ctx, kind)
		if err == nil {
			err = errors.Join(scenario(ctx, b, server.NewDatabase), server.Close())
		}
		if errors.Is(err, testservers.ErrNotInstalled) {
			fmt.Println("not measured:", err)
			return nil
		}
		return err
	}
}

// reservingOnNodes spreads the callers over several nodes that sell the same SKU.
func (b *bench) reservingOnNodes(name string, database freshDatabase, count int, latency time.Duration) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		db, err := database(ctx)
		if err != nil {
			return sample{}, err
		}
		if latency > 0 {
			relay, err := testservers.NewRelay(db, latency)
			if err != nil {
				return sample{}, err
			}
			defer relay.Close()
			db = relay.URL
		}
		var (
			last  *node
			conns []*grpc.ClientConn
		)
		for range count {
			if last, err = b.startNode(ctx, db); err != nil {
				return sample{}, err
			}
			defer last.close()
			conns = append(conns, last.conn)
		}
		skus := skuNames(1)
		if err := last.buy(ctx, skus, ample, "12.50"); err != nil {
			return sample{}, err
		}
		measured, err := b.placeOrders(ctx, last.storefrontKey, skus, b.Callers, conns...)
		if measured.memory = last.peakMemory(); err != nil {
			return measured, err
		}
		return measured, last.check(ctx, measured.calls)
	}}
}
