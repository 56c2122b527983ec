package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

const (
	saleUnits, saleBuyers         = 100, 100_000
	saleThreads, saleConnections  = 10, 1000
	saleRedisPool                 = 64
	saleWonAnswer, saleLostAnswer = `{"state":"HELD"}`, `{"error":{"reason":"SOLD_OUT"}}`
)

//go:embed sale.lua
var saleCrowd []byte

// saleScript is the usual design of a flash sale: the set of winners lives in Redis alone.
var saleScript = redis.NewScript(`
if redis.call('SISMEMBER', KEYS[1], ARGV[1]) == 1 then return 1 end
if redis.call('SCARD', KEYS[1]) >= tonumber(ARGV[2]) then return 0 end
return redis.call('SADD', KEYS[1], ARGV[1])`)

func init() {
	roles["sale-nothing"] = func(ctx context.Context, _ []string, ready func(addresses)) error {
		return serveHTTP(ctx, ready, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { answerSale(w, false) }))
	}
	roles["sale-lua"] = func(ctx context.Context, arguments []string, ready func(addresses)) error {
		client := redis.NewClient(&redis.Options{Addr: arguments[0], PoolSize: saleRedisPool})
		return errors.Join(serveHTTP(ctx, ready, sellByLua(client, arguments[1])), client.Close())
	}
	scenarios["sale"] = flashSale
}

func answerSale(w http.ResponseWriter, won bool) {
	w.Header().Set("Content-Type", "application/json")
	if won {
		_, _ = io.WriteString(w, saleWonAnswer)
		return
	}
	w.WriteHeader(http.StatusConflict)
	_, _ = io.WriteString(w, saleLostAnswer)
}

func sellByLua(client *redis.Client, winners string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var order struct{ Buyer string }
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+adminKey)) != 1 || json.NewDecoder(r.Body).Decode(&order) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		won, err := saleScript.Run(r.Context(), client, []string{winners}, order.Buyer, saleUnits).Bool()
		if err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		answerSale(w, won)
	}
}

// flashSale sends 100,000 buyers after 100 units. With --duration=30s, a turn is "wrk -t10 -c1000 -d30s".
func flashSale(ctx context.Context, b *bench) (failure error) {
	if _, err := exec.LookPath("wrk"); err != nil {
		fmt.Println("skipped: wrk is not installed")
		return nil
	}
	store, err := testservers.Start(ctx, testservers.Redis)
	if errors.Is(err, testservers.ErrNotInstalled) {
		fmt.Println("skipped:", err)
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { failure = errors.Join(failure, store.Close()) }()

	found, err := b.compare(ctx,
		contender{"handler that does nothing", func(ctx context.Context) (sample, error) { return b.crowdBaseline(ctx, "sale-nothing") }},
		contender{"Lua script per request", func(ctx context.Context) (sample, error) { return b.crowdLua(ctx, store.Address()) }},
		contender{"Entrepot", func(ctx context.Context) (sample, error) { return b.crowdEntrepot(ctx) }},
		contender{"Entrepot with Redis", func(ctx context.Context) (sample, error) { return b.crowdEntrepot(ctx, "--redis", store.URL()) }},
	)
	if err == nil {
		ratio("the Lua handler's rate, by Entrepot", found[2].rate, found[1].rate)
		ratio("the Lua handler's rate, by Entrepot with Redis", found[3].rate, found[1].rate)
		ratio("the Lua handler's rate, by doing nothing: the ceiling", found[0].rate, found[1].rate)
	}
	return err
}

func (b *bench) crowdBaseline(ctx context.Context, role string, arguments ...string) (sample, error) {
	server, err := b.spawn(ctx, role, arguments...)
	if err != nil {
		return sample{}, err
	}
	measured, err := b.crowd(ctx, server, adminKey)
	return measured, errors.Join(err, server.stop())
}

func (b *bench) crowdLua(ctx context.Context, address string) (sample, error) {
	winners := "winners:" + rand.Text()
	measured, err := b.crowdBaseline(ctx, "sale-lua", address, winners)
	client := redis.NewClient(&redis.Options{Addr: address})
	count, countErr := client.SCard(ctx, winners).Result()
	return measured, cmp.Or(err, countErr, client.Close(), checkWinners(int(count), int(count)))
}

func (b *bench) crowdEntrepot(ctx context.Context, flags ...string) (sample, error) {
	n, err := b.startNode(ctx, "", flags...)
	if err != nil {
		return sample{}, err
	}
	defer n.close()
	if err := n.buy(ctx, []string{"MUG"}, 10*saleUnits, "12.50"); err != nil {
		return sample{}, err
	}
	if _, err := pb.NewSaleServiceClient(n.conn).PutSale(asAdmin(ctx), &pb.PutSaleRequest{
		Id: "noon", Sku: "MUG", Quantity: saleUnits, StartTime: timestamppb.Now(), EndTime: timestamppb.New(time.Now().Add(time.Hour + b.Duration)),
	}); err != nil {
		return sample{}, err
	}
	measured, err := b.crowd(ctx, n.process, n.storefrontKey)
	if err != nil {
		return sample{}, err
	}
	orders, err := pb.NewReservationServiceClient(n.conn).ListReservations(asAdmin(ctx), &pb.ListReservationsRequest{Sale: "noon", PageSize: 10 * saleUnits})
	buyers := map[string]bool{}
	for _, order := range orders.GetReservations() {
		buyers[order.GetBuyer()] = true
	}
	return measured, cmp.Or(err, checkWinners(len(orders.GetReservations()), len(buyers)), n.check(ctx, saleUnits))
}

func checkWinners(orders, buyers int) error {
	if orders != saleUnits || buyers != saleUnits {
		return fmt.Errorf("%d units were offered, but %d buyers won %d orders", saleUnits, buyers, orders)
	}
	return nil
}

// crowd runs wrk against a server. Any answer but 200 or 409, and any broken connection, fails the turn.
func (b *bench) crowd(ctx context.Context, server *process, key string) (sample, error) {
	script := filepath.Join(b.Dir, "sale.lua")
	if err := os.WriteFile(script, saleCrowd, 0o600); err != nil {
		return sample{}, err
	}
	threads, seconds := strconv.Itoa(saleThreads), strconv.Itoa(max(1, int(b.Duration.Seconds())))+"s"
	output, err := exec.CommandContext(ctx, "wrk", "-t", threads, "-c", strconv.Itoa(saleConnections), "-d", seconds, "--timeout", seconds,
		"-s", script, server.URL, "--", key, strconv.Itoa(max(b.scaled(saleBuyers), 2*saleUnits)), threads).CombinedOutput()
	var requests, elapsed, p50, p99, failed int64
	if err == nil {
		_, result, _ := strings.Cut(string(output), "result ")
		_, err = fmt.Sscan(result, &requests, &elapsed, &p50, &p99, &failed)
	}
	if err != nil {
		return sample{}, fmt.Errorf("wrk: %w: %s", err, output)
	}
	if failed > 0 {
		return sample{}, fmt.Errorf("%d of %d requests failed, or were answered with neither 200 nor 409", failed, requests)
	}
	return sample{
		calls: requests, rate: float64(requests) / (time.Duration(elapsed) * time.Microsecond).Seconds(),
		p50: time.Duration(p50) * time.Microsecond, p99: time.Duration(p99) * time.Microsecond, memory: server.peakMemory(),
	}, nil
}
