package server_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// sellTwoInASale leaves one order shipped, one held and one released.
func (n reconciled) sellTwoInASale() {
	saleOpen(n.t, n.Node, 5)
	for _, buyer := range []string{"ann", "bo", "cy"} {
		servertest.Call(n.t, n.Reservations.CreateReservation, saleOrder(buyer, buyer))
	}
	servertest.Call(n.t, n.Reservations.ShipReservation, &pb.ShipReservationRequest{Id: "ann"})
	servertest.Call(n.t, n.Reservations.ReleaseReservation, &pb.ReleaseReservationRequest{Id: "cy"})
	n.Verify()
}

func TestASaleCounterChangedBySQLIsReported(t *testing.T) {
	reconciledOnEachDatabase(t, func(t *testing.T, n reconciled) {
		n.sellTwoInASale()
		requireFinding := func(summary string) {
			t.Helper()
			findings := servertest.Call(t, n.Ledger.VerifyLedger, &pb.VerifyLedgerRequest{}).GetFindings()
			require.Len(t, findings, 1)
			require.Equal(t, summary, findings[0].GetSummary())
		}
		n.settle()
		require.Empty(t, n.list(&pb.ListIncidentsRequest{Kind: pb.Incident_LEDGER_MISMATCH}))

		n.sql("UPDATE sales SET sold = 0")
		requireFinding(`sale "noon" has sold 0, but its reservations come to 2`)
		incident := n.await(pb.Incident_LEDGER_MISMATCH)
		require.Equal(t, "MUG, sale noon, 2", fmt.Sprint(incident.GetSku(), ", ", incident.GetReference(), ", ", incident.GetGap()))
		n.sql("UPDATE sales SET sold = 2")
		n.awaitResolved(incident)
		require.EqualValues(t, 2, servertest.Call(t, n.incidents.GetIncident, &pb.GetIncidentRequest{Id: incident.GetId()}).GetGap(), "it keeps its last gap")
		n.Verify()

		n.sql("DELETE FROM sale_buyers WHERE buyer = 'bo'")
		requireFinding(`the buyers of sale "noon" hold 1, but its reservations come to 2`)
		n.sql("DELETE FROM sales")
		requireFinding(`sale "noon" is missing, and its reservations come to 2`)
	})
}

func TestRedisIsNotBlamedForASaleCounterChangedBySQL(t *testing.T) {
	t.Parallel()
	redis := redisMini(t)
	seller := startReconciled(t, func(c *server.Config) { c.NoReconciler = true })
	seller.sellTwoInASale()
	require.NoError(t, seller.Close())

	// The gate is built after the last order, so no write to it is on its way.
	n := startReconciled(t, servertest.On(seller.Config.DB), redis.configure, func(c *server.Config) { c.RedisTimeout = servertest.Patience })
	awaitGate := func(remaining string) {
		servertest.Eventually(t, "the gate has "+remaining+" left", func() bool {
			gates := redis.Keys(t.Context(), "*:gate").Val()
			return len(gates) == 1 && redis.HGet(t.Context(), gates[0], "ready").Val() != "" && redis.HGet(t.Context(), gates[0], "remaining").Val() == remaining
		})
	}
	awaitGate("3")
	n.sql("UPDATE sales SET sold = 0")
	awaitGate("5")
	n.await(pb.Incident_LEDGER_MISMATCH)
	n.settle()
	require.Empty(t, n.list(&pb.ListIncidentsRequest{Kind: pb.Incident_GATE_DRIFT, Reference: "noon"}))
}
