package server_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

func TestANodeWhoseClockIsBehindFreesHoldsOnTime(t *testing.T) {
	t.Parallel()
	db := testservers.Database(t, testservers.Postgres)
	conn, err := pgx.Connect(t.Context(), db)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), `
		CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql AS 'SELECT pg_catalog.clock_timestamp() + make_interval(hours => 1)';
		ALTER DATABASE `+pgx.Identifier{conn.Config().Database}.Sanitize()+` SET search_path = public, pg_catalog`)
	require.NoError(t, err)
	require.NoError(t, conn.Close(t.Context()))

	n := servertest.Start(t, servertest.On(db)).Warehouses()
	n.Adjust("sz", "MUG", 1)
	order := servertest.Order("o1", "MUG", 1)
	order.Ttl = durationpb.New(time.Millisecond)
	servertest.Call(t, n.Reservations.CreateReservation, order)
	servertest.Eventually(t, "the hold is freed", func() bool { return n.Sellable("MUG") == 1 })
	require.InDelta(t, -3600, scrapeMetrics(t, n)["entrepot_clock_lead_seconds"], 60)
}
