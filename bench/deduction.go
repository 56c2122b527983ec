package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/redis/go-redis/v9"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

// deduction is the usual Redis design: check and deduct a counter, and remember the order so that a repeat is harmless.
var deduction = redis.NewScript(`
if redis.call('EXISTS', KEYS[2]) == 1 then return 1 end
if tonumber(redis.call('GET', KEYS[1])) < tonumber(ARGV[1]) then return 0 end
redis.call('DECRBY', KEYS[1], ARGV[1])
redis.call('SET', KEYS[2], ARGV[1], 'EX', 900)
return 1`)

func init() {
	roles["redis-deduction"] = func(ctx context.Context, arguments []string, ready func(addresses)) error {
		// Each caller has a connection, so that as many orders share a sync of the disk as can.
		client := redis.NewClient(&redis.Options{Addr: arguments[0], PoolSize: 256})
		defer func() { _ = client.Close() }()
		return serveOrders(ctx, ready, orderTaker{take: func(ctx context.Context, order *pb.CreateReservationRequest) error {
			line := order.GetLines()[0]
			taken, err := deduction.Run(ctx, client, []string{line.GetSku(), order.GetId()}, line.GetQuantity()).Bool()
			if err == nil && !taken {
				return errors.New("not enough stock")
			}
			return err
		}})
	}
}

// deductingInRedis is a script per request taking the same orders as Entrepot, on a Redis with the given settings.
func (b *bench) deductingInRedis(name string, settings ...string) contender {
	return contender{name, func(ctx context.Context) (_ sample, err error) {
		server, err := testservers.Start(ctx, testservers.Redis, settings...)
		if err != nil {
			return sample{}, err
		}
		client := redis.NewClient(&redis.Options{Addr: server.Address()})
		defer func() { err = errors.Join(err, client.Close(), server.Close()) }()
		skus := skuNames(1)
		if err := client.Set(ctx, skus[0], ample, 0).Err(); err != nil {
			return sample{}, err
		}
		measured, err := b.orderFrom(ctx, "redis-deduction", skus, b.Callers, server.Address())
		if err != nil {
			return measured, err
		}
		left, err := client.Get(ctx, skus[0]).Int64()
		if err == nil && ample-left != measured.calls {
			err = fmt.Errorf("%d units were acknowledged, but %d were deducted", measured.calls, ample-left)
		}
		return measured, err
	}}
}
