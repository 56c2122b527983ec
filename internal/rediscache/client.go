package rediscache

import (
	"context"
	"errors"
	"strings"

	"github.com/redis/go-redis/v9"
)

// newClient turns retries off: a request has no time for them, and the background has its own.
func newClient(address string) (redis.UniversalClient, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	transport, topology, _ := strings.Cut(scheme, "+")
	if rest == "" || transport != "redis" && transport != "rediss" {
		topology = "unknown"
	}
	switch address = transport + "://" + rest; topology {
	case "":
		options, err := redis.ParseURL(address)
		if err != nil {
			return nil, err
		}
		options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
		return redis.NewClient(options), nil
	case "sentinel":
		options, err := redis.ParseFailoverURL(address)
		if err != nil {
			return nil, err
		}
		if options.MasterName == "" {
			return nil, errors.New("a Sentinel URL needs ?master_name=NAME")
		}
		options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
		return redis.NewFailoverClient(options), nil
	case "cluster":
		options, err := redis.ParseClusterURL(address)
		if err != nil {
			return nil, err
		}
		options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
		return redis.NewClusterClient(options), nil
	}
	return nil, errors.New("use redis://HOST:PORT, redis+sentinel://… or redis+cluster://…, with rediss for TLS")
}

// ping asks every master of a cluster, since any may hold a key. That also reads again which nodes are the masters,
// where the library would go on dialling a dead one for a minute after its failover.
func ping(ctx context.Context, client redis.UniversalClient) error {
	if cluster, ok := client.(*redis.ClusterClient); ok {
		return cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error { return master.Ping(ctx).Err() })
	}
	return client.Ping(ctx).Err()
}
