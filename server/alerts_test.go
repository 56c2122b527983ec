package server_test

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
)

// awaitSample scrapes until a sample has a value. One scrape is not enough, since a slow database is left out of it.
func (n reconciled) awaitSample(sample string, want float64) {
	n.t.Helper()
	servertest.Eventually(n.t, sample+" has its value", func() bool {
		value, shown := scrapeMetrics(n.t, n.Node)[sample]
		return shown && value == want
	})
}

func loggingTo(log *bytes.Buffer) func(*server.Config) {
	return func(c *server.Config) { c.Log = slog.New(slog.NewTextHandler(log, nil)) }
}

func TestIncidentsShowInTheLogAndTheMetrics(t *testing.T) {
	t.Parallel()
	testservers.OnEveryDatabase(t, func(t *testing.T, db string) {
		var log bytes.Buffer
		n := startReconciled(t, servertest.On(db), loggingTo(&log))
		const urgent = `entrepot_incidents{kind="OVERSOLD",severity="P0",state="OPEN"}`
		n.awaitSample(urgent, 0)
		// With the SKU's first order the detector has no history, and so cannot make it a P0 at once.
		order := servertest.Order("o1", "MUG", 2)
		order.Commit, order.AllowOversell = true, true
		n.Adjust("sz", "MUG", 1)
		servertest.Call(t, n.Reservations.CreateReservation, order)
		incident := n.await(pb.Incident_OVERSOLD)
		servertest.Call(t, n.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "sz", OversoldGrace: durationpb.New(time.Millisecond)})
		n.awaitSample(urgent, 1)
		n.awaitSample(`entrepot_compensations{state="MANUAL_REVIEW"}`, 1)
		n.Adjust("sz", "MUG", 1)
		n.awaitSample(urgent, 0)
		n.awaitSample(`entrepot_incidents_raised_total{kind="OVERSOLD",severity="P0"}`, 1)
		n.awaitSample(`entrepot_follower_lag_movements{follower="reconciler"}`, 0)

		require.NoError(t, n.Close())
		require.Equal(t, 1, strings.Count(log.String(), `level=ERROR msg="an incident is a P0" incident=`+incident.GetId()), log.String())
		require.Equal(t, 1, strings.Count(log.String(), `level=WARN msg="an incident was opened" incident=`+incident.GetId()), log.String())
	})
}

func TestAFailedCompensationShowsInTheLogAndTheMetrics(t *testing.T) {
	t.Parallel()
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	t.Cleanup(shop.Close)
	var log bytes.Buffer
	n := startReconciled(t, loggingTo(&log), func(c *server.Config) {
		c.ShopURL, c.ShopSecret, c.OversoldGrace = shop.URL+"/?token=hunter2", servertest.WebhookSecret, time.Millisecond
	})
	n.Adjust("sz", "MUG", 1)
	servertest.Call(t, n.Reservations.CreateReservation, servertest.Order("o1", "MUG", 1))
	n.Adjust("sz", "MUG", -1)
	const failed = `entrepot_compensations{state="FAILED"}`
	servertest.Eventually(t, "the compensation has failed", func() bool {
		// Its tries would take half an hour.
		n.sql(`UPDATE compensations SET steps = '[{"name": "order.cancel", "tries": 12}]' WHERE begun`)
		return scrapeMetrics(t, n.Node)[failed] == 1
	})
	require.Equal(t, http.StatusOK, n.HTTP("POST", "/v1/compensations/o1:reject", "{}").Status)
	n.awaitSample(failed, 0)

	require.NoError(t, n.Close())
	require.Equal(t, 1, strings.Count(log.String(), `msg="a compensation failed, and waits for a person" compensation=o1 step=order.cancel`), log.String())
	require.NotContains(t, log.String(), "hunter2")
}
