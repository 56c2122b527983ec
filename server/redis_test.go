package server_test

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	miniserver "github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
)

// redisUnderTest is a Redis that can be made to fail. Each fault returns its cure.
type redisUnderTest struct {
	*redis.Client
	faults map[string]func() (cure func())
}

func redisAt(t *testing.T, address string, kill, stall func() func()) redisUnderTest {
	client := redis.NewClient(&redis.Options{Addr: address})
	t.Cleanup(func() { _ = client.Close() })
	flush := func() func() {
		assert.NoError(t, client.FlushAll(t.Context()).Err())
		assert.NoError(t, client.ScriptFlush(t.Context()).Err())
		return func() {}
	}
	return redisUnderTest{client, map[string]func() func(){"kill": kill, "flush": flush, "stall": stall}}
}

func redisMini(t *testing.T) redisUnderTest {
	mini := miniredis.RunT(t)
	return redisAt(t, mini.Addr(),
		func() func() {
			mini.Close()
			return func() { mini.FlushAll(); require.NoError(t, mini.Restart()) }
		},
		func() func() {
			thawed := make(chan struct{})
			mini.Server().SetPreHook(func(*miniserver.Peer, string, ...string) bool { <-thawed; return false })
			thaw := sync.OnceFunc(func() { close(thawed) })
			t.Cleanup(thaw)
			return thaw
		})
}

func redisReal(t *testing.T) redisUnderTest {
	process := testservers.New(t, testservers.Redis)
	return redisAt(t, process.Address(),
		func() func() {
			assert.NoError(t, process.Kill())
			return func() { require.NoError(t, process.Restart(t.Context())) }
		},
		func() func() {
			assert.NoError(t, process.Freeze())
			return func() { require.NoError(t, process.Thaw()) }
		})
}

func (r redisUnderTest) configure(c *server.Config) {
	c.Redis, c.RedisTimeout = "redis://"+r.Options().Addr, time.Second
}

func (r redisUnderTest) await(t *testing.T, key, field, want string) {
	t.Helper()
	servertest.Eventually(t, key+" has "+field+" "+want, func() bool { return r.HGet(t.Context(), key, field).Val() == want })
}

func TestSaleOutlivesRedisFaults(t *testing.T) {
	t.Parallel()
	for name, setting := range map[string]struct {
		redis    func(*testing.T) redisUnderTest
		database testservers.Kind
	}{
		"miniredis": {redis: redisMini}, "redis": {redis: redisReal},
		"redis and postgres": {redisReal, testservers.Postgres}, "redis and mysql": {redisReal, testservers.MySQL},
	} {
		for _, fault := range []string{"kill", "flush", "stall"} {
			t.Run(name+"/"+fault, func(t *testing.T) {
				t.Parallel()
				r := setting.redis(t)
				first := servertest.Start(t, r.configure, func(c *server.Config) {
					if setting.database != "" {
						c.DB = testservers.Database(t, setting.database)
					}
				})
				saleOpen(t, first, 100)
				second := servertest.Start(t, r.configure, servertest.On(first.Config.DB))
				sale, stock := first.RedisPrefix()+"sale:{noon}:", first.RedisPrefix()+"stock:mug"
				r.await(t, sale+"gate", "ready", "1")

				var cure func()
				saleRush(t, []*servertest.Node{first, second}, func() { cure = r.faults[fault]() })
				cure()
				r.await(t, sale+"gate", "ready", "1")
				r.await(t, sale+"gate", "remaining", "0")
				servertest.Eventually(t, "the gate knows every winner", func() bool { return r.HLen(t.Context(), sale+"buyers").Val() == 100 })
				r.await(t, stock, "sellable", "900")
			})
		}
	}
}

func TestSaleGateGivesTokensBackAndNeverRefusesAlone(t *testing.T) {
	t.Parallel()
	r, ctx := redisMini(t), t.Context()
	n := servertest.Start(t, r.configure)
	saleOpen(t, n, 3)
	sale := n.RedisPrefix() + "sale:{noon}:"
	r.await(t, sale+"gate", "ready", "1")
	require.InDelta(t, 70, r.TTL(ctx, sale+"gate").Val().Minutes(), 3)

	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("o1", "ann"))
	r.await(t, sale+"gate", "remaining", "2")
	_ = servertest.Refused(t, "BUYER_LIMIT", n.Reservations.CreateReservation, saleOrder("o2", "ann"))
	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("o1", "ann"))
	unstocked := saleOrder("o3", "bo")
	unstocked.Warehouse = "us"
	_ = servertest.Refused(t, "INSUFFICIENT_STOCK", n.Reservations.CreateReservation, unstocked)
	servertest.Call(t, n.Reservations.ReleaseReservation, &pb.ReleaseReservationRequest{Id: "o1"})
	r.await(t, sale+"gate", "remaining", "3")
	r.await(t, sale+"tokens", "all", "")

	require.NoError(t, r.HSet(ctx, sale+"tokens", "all", 3).Err())
	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("o4", "ann"))
	r.await(t, sale+"gate", "remaining", "2")
	require.NoError(t, r.HSet(ctx, sale+"gate", "remaining", 0).Err())
	servertest.Call(t, n.Reservations.CreateReservation, saleOrder("o5", "bo"))
}

func TestAGateThatIsBehindIsNotConfirmedByACacheThatIsBehind(t *testing.T) {
	t.Parallel()
	r := redisMini(t)
	// The reconciler would repair the gate.
	unchecked := func(c *server.Config) { c.NoReconciler = true }
	first := servertest.Start(t, r.configure, unchecked)
	saleOpen(t, first, 3)
	servertest.Call(t, first.Reservations.CreateReservation, saleOrder("o1", "ann"))
	r.await(t, first.RedisPrefix()+"sale:{noon}:gate", "ready", "1")
	r.await(t, first.RedisPrefix()+"sale:{noon}:gate", "remaining", "2")
	second := servertest.Start(t, servertest.On(first.Config.DB), r.configure, unchecked)
	servertest.Call(t, salesOf(second).GetSale, &pb.GetSaleRequest{Id: "noon"})

	// To a node that is cut off from the log, another node's change looks like this.
	reconciled{Node: first, t: t}.sql("UPDATE sales SET per_buyer = 2")
	servertest.Call(t, second.Reservations.CreateReservation, saleOrder("o2", "ann"))
}

func TestStalledRedisCostsOneCall(t *testing.T) {
	t.Parallel()
	mini, thawed := miniredis.RunT(t), make(chan struct{})
	t.Cleanup(func() { close(thawed) })
	r := redisAt(t, mini.Addr(), nil, nil)
	n := servertest.Start(t, r.configure, func(c *server.Config) { c.BuyerRateLimit = 1000 })
	saleOpen(t, n, 100)
	r.await(t, n.RedisPrefix()+"sale:{noon}:gate", "ready", "1")
	var stalled atomic.Int32
	mini.Server().SetPreHook(func(_ *miniserver.Peer, _ string, arguments ...string) bool {
		if text := strings.Join(arguments, " "); strings.Contains(text, "limit:") || strings.Contains(text, ":tokens") {
			stalled.Add(1)
		}
		<-thawed
		return false
	})
	for _, buyer := range []string{"ann", "bo", "cy", "di"} {
		servertest.Call(t, n.Reservations.CreateReservation, saleOrder(buyer, buyer))
	}
	require.LessOrEqual(t, stalled.Load(), int32(1))
}

func TestRateLimitsAreSharedThroughRedis(t *testing.T) {
	t.Parallel()
	for name, start := range map[string]func(*testing.T) redisUnderTest{"miniredis": redisMini, "redis": redisReal} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, limit := start(t), func(c *server.Config) { c.BuyerRateLimit, c.RedisTimeout = 0.001, servertest.Patience }
			first := servertest.Start(t, r.configure, limit)
			saleOpen(t, first, 5)
			second := servertest.Start(t, r.configure, limit, servertest.On(first.Config.DB))
			servertest.Call(t, first.Reservations.CreateReservation, saleOrder("o1", "ann"))
			err := servertest.Refused(t, "RATE_LIMITED", second.Reservations.CreateReservation, saleOrder("o2", "ann"))
			require.Regexp(t, `^(1000|9\d\d)$`, pb.ErrorInfo(err).GetMetadata()["retryAfterSeconds"])
		})
	}
}

func TestBadRedisSettingsAreNamedWithoutThePassword(t *testing.T) {
	t.Parallel()
	config := servertest.Start(t).Config
	for address, cause := range map[string]string{
		"127.0.0.1:1":                             "use redis://",
		"redis://:s3cret%zz@127.0.0.1:1":          "percent-encode",
		"redis+sentinel://:s3cret@127.0.0.1:1":    "master_name",
		"redis+cluster://:s3cret@127.0.0.1:1?x=1": "unexpected option",
	} {
		config.Redis = address
		_, err := server.Start(t.Context(), config)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "s3cret")
	}
}

func TestARedisTimeoutOfZeroIsRefused(t *testing.T) {
	t.Parallel()
	config := servertest.Start(t, redisMini(t).configure).Config
	config.RedisTimeout = 0
	_, err := server.Start(t.Context(), config)
	require.ErrorContains(t, err, "--redis-timeout is 0s")
}
