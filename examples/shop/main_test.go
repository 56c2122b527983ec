package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestAnOversoldOrderIsCancelledAndRefundedOnce(t *testing.T) {
	signer, err := standardwebhooks.NewWebhook(servertest.WebhookSecret)
	require.NoError(t, err)
	front := httptest.NewUnstartedServer(nil)
	node := servertest.Start(t, func(c *server.Config) {
		c.ShopURL, c.ShopSecret = "http://"+front.Listener.Addr().String()+"/entrepot", servertest.WebhookSecret
		c.OversoldGrace, c.AutoRefundLimit = 0, "100"
	}).Warehouses()
	s := newShop(node.URL(), servertest.AdminKey, signer)
	var steps atomic.Int32
	front.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// The answer to the refund is lost once, so that the shop sees it twice.
		if r.URL.Path == "/entrepot" && steps.Add(1) == 2 {
			w.WriteHeader(http.StatusBadGateway)
		}
		s.routes().ServeHTTP(w, r)
	})
	front.Start()
	defer front.Close()
	buy := func() (int, string) {
		response, err := front.Client().PostForm(front.URL+"/orders", url.Values{"sku": {"MUG"}})
		require.NoError(t, err)
		defer func() { _ = response.Body.Close() }()
		text, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		return response.StatusCode, strings.TrimSpace(string(text))
	}

	node.Adjust("sz", "MUG", 2)
	_, first := buy()
	_, second := buy()
	status, refusal := buy()
	require.Equal(t, http.StatusConflict, status)
	require.Contains(t, refusal, "INSUFFICIENT_STOCK")

	node.Adjust("sz", "MUG", -1)
	servertest.Eventually(t, "the newer order is compensated", func() bool {
		found, _ := pb.NewCompensationServiceClient(node.GRPC).GetCompensation(t.Context(), &pb.GetCompensationRequest{Id: second})
		return found.GetState() == pb.Compensation_SUCCESS
	})
	s.mutex.Lock()
	defer s.mutex.Unlock()
	require.Equal(t, map[string][]string{first: {"paid"}, second: {"paid", "order.cancel", "order.refund", "order.notify"}}, s.orders)
	require.EqualValues(t, 4, steps.Load())
	require.EqualValues(t, 1, node.Level("sz", "MUG").GetCommitted())
	node.Verify()
}
