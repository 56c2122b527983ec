package rediscache

import (
	"context"
	"errors"
	"strings"
	"sync"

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

func ping(ctx context.Context, client redis.UniversalClient) error {
	if cluster, ok := client.(*redis.ClusterClient); ok {
		return pingCluster(ctx, cluster)
	}
	return client.Ping(ctx).Err()
}

// pingCluster asks every master, since any may hold a key. That also reads again which nodes are the masters,
// where the library would go on dialling a dead one for a minute after its failover.
func pingCluster(ctx context.Context, cluster *redis.ClusterClient) error {
	var (
		mutex    sync.Mutex
		answered int
		owners   = map[string]bool{}
	)
	err := cluster.ForEachMaster(ctx, func(ctx context.Context, master *redis.Client) error {
		ranges, err := master.ClusterSlots(ctx).Result() //nolint:staticcheck // Its successor needs Redis 7.
		if err != nil {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		answered++
		for _, slots := range ranges {
			owners[slots.Nodes[0].Addr] = true
		}
		return nil
	})
	// A dead master that has been replaced is still listed, but owns no slots.
	if answered > 0 && answered >= len(owners) {
		return nil
	}
	return err
}
