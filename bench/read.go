package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
)

func init() {
	// It answers every request with the same bytes, as many as Entrepot's answer has.
	roles["bare-http"] = func(ctx context.Context, arguments []string, ready func(addresses)) error {
		answer := []byte(arguments[0])
		return serveHTTP(ctx, ready, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(answer)
		}))
	}
	scenarios["read"] = readStock
}

func readStock(ctx context.Context, b *bench) error {
	skus := skuNames(1000)
	n, err := b.startNode(ctx, "")
	if err != nil {
		return err
	}
	defer n.close()
	if err := n.buy(ctx, skus, 500, "12.50"); err != nil {
		return err
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: b.Callers}}
	defer client.CloseIdleConnections()
	var example strings.Builder
	if err := get(ctx, client, n.URL+"/v1/stock/"+skus[0], n.storefrontKey, &example); err != nil {
		return err
	}
	bare, err := b.spawn(ctx, "bare-http", example.String())
	if err != nil {
		return err
	}
	defer func() { _ = bare.stop() }()

	reading := func(name string, server *process) contender {
		return contender{name, func(ctx context.Context) (sample, error) {
			measured, err := b.load(ctx, b.Callers, func(ctx context.Context, _ int, _ int64) error {
				return get(ctx, client, server.URL+"/v1/stock/"+skus[rand.IntN(len(skus))], n.storefrontKey, io.Discard)
			})
			measured.memory = server.peakMemory()
			return measured, err
		}}
	}
	found, err := b.compare(ctx, reading("bare net/http handler", bare), reading("Entrepot, GET /v1/stock/{sku}", n.process))
	if err == nil {
		ratio("the rate of the bare handler", found[1].rate, found[0].rate)
	}
	return err
}

// get copies the answer of a request that must succeed.
func get(ctx context.Context, client *http.Client, url, key string, answer io.Writer) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("GET %s: %s", url, response.Status)
	}
	_, err = io.Copy(answer, response.Body)
	return err
}
