package server_test

import (
	"crypto/tls"
	"crypto/x509"
	"database/sql"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestACrowdBuysExactlyWhatThereIs(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 60)
	node.Adjust("us", "MUG", 40)
	var (
		crowd sync.WaitGroup
		sold  atomic.Int32
	)
	for n := range 600 {
		crowd.Go(func() {
			// Each order is sent twice at once, as by an impatient retry.
			_, err := node.Reservations.CreateReservation(t.Context(), servertest.Order(fmt.Sprint(n/2), "MUG", 1))
			if err == nil {
				sold.Add(1)
			} else if status.Code(err) != codes.FailedPrecondition || pb.ErrorInfo(err).GetReason() != "INSUFFICIENT_STOCK" {
				t.Error(err)
			}
		})
	}
	crowd.Wait()
	require.EqualValues(t, 200, sold.Load())
	require.Zero(t, node.Sellable("MUG"))
	node.Verify()
}

func TestAShortOrderListsItsLinesForPrograms(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 1)
	err := servertest.Refused(t, "INSUFFICIENT_STOCK", node.Reservations.CreateReservation, servertest.Order("o", "mug", 3))
	short := status.Convert(err).Details()[1].(*pb.Shortages).GetLines()[0]
	require.Equal(t, []any{"MUG", int32(3), int32(1)}, []any{short.GetSku(), short.GetWanted(), short.GetHave()})
}

func TestHoldsExpireAcrossARestart(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	const holds = 450 // More than two slices of the sweep.
	node.Adjust("sz", "MUG", holds+1)
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("patient", "MUG", 1))
	var crowd sync.WaitGroup
	for n := range holds {
		crowd.Go(func() {
			order := servertest.Order(fmt.Sprint(n), "MUG", 1)
			order.Ttl = durationpb.New(time.Second)
			if _, err := node.Reservations.CreateReservation(t.Context(), order); err != nil {
				t.Error(err)
			}
		})
	}
	crowd.Wait()
	require.NoError(t, node.Close())

	node = servertest.Start(t, servertest.On(node.Config.DB))
	servertest.Eventually(t, "the holds are freed", func() bool { return node.Sellable("MUG") == holds })
	require.Equal(t, pb.Reservation_EXPIRED, servertest.Call(t, node.Reservations.GetReservation, &pb.GetReservationRequest{Id: "0"}).GetState())
	node.Verify()
}

func TestShutdownAnswersWhatItTookAndEndsStreams(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 1_000_000)
	stream := servertest.Call(t, node.Stock.WatchStock, &pb.WatchStockRequest{Skus: []string{"NOTHING"}})
	_, err := stream.Recv()
	require.NoError(t, err)
	var (
		buyers       sync.WaitGroup
		acknowledged atomic.Int32
	)
	for buyer := range 32 {
		buyers.Go(func() {
			for n := 0; ; n++ {
				if _, err := node.Reservations.CreateReservation(t.Context(), servertest.Order(fmt.Sprint(buyer, "-", n), "MUG", 1)); err != nil {
					return
				}
				acknowledged.Add(1)
			}
		})
	}
	servertest.Eventually(t, "orders are flowing", func() bool { return acknowledged.Load() > 100 })
	require.NoError(t, node.Close())
	buyers.Wait()
	for err == nil {
		_, err = stream.Recv()
	}
	require.Equal(t, "UNAVAILABLE", pb.ErrorInfo(err).GetReason())

	node = servertest.Start(t, servertest.On(node.Config.DB))
	require.Equal(t, acknowledged.Load(), node.Level("sz", "MUG").GetReserved(), "a drained call is neither lost nor left unanswered")
}

func TestHealthAndReflectionNeedNoKey(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	conn := node.As("").GRPC
	health := servertest.Call(t, grpc_health_v1.NewHealthClient(conn).Check, &grpc_health_v1.HealthCheckRequest{Service: "entrepot.v1.StockService"})
	require.Equal(t, grpc_health_v1.HealthCheckResponse_SERVING, health.GetStatus())

	stream, err := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	require.NoError(t, err)
	require.NoError(t, stream.Send(&grpc_reflection_v1.ServerReflectionRequest{MessageRequest: &grpc_reflection_v1.ServerReflectionRequest_ListServices{}}))
	listed, err := stream.Recv()
	require.NoError(t, err)
	require.Contains(t, listed.String(), "entrepot.v1.ReservationService")
	require.Equal(t, http.StatusOK, node.HTTP("GET", "/readyz", "", "Authorization", "").Status)
}

// loopbackCertificate writes out httptest's certificate for the loopback address. The donor's client trusts it.
func loopbackCertificate(t *testing.T) (donor *httptest.Server, certFile, keyFile string) {
	donor = httptest.NewUnstartedServer(nil)
	donor.EnableHTTP2 = true
	donor.StartTLS()
	t.Cleanup(donor.Close)
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	write := func(kind string, content []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		require.NoError(t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600))
		return path
	}
	return donor, write("CERTIFICATE", donor.Certificate().Raw), write("PRIVATE KEY", key)
}

func TestBothListenersServeTLS(t *testing.T) {
	t.Parallel()
	donor, certFile, keyFile := loopbackCertificate(t)
	node := servertest.Start(t, func(c *server.Config) { c.TLSCert, c.TLSKey = certFile, keyFile })

	response, err := donor.Client().Get(node.URL() + "/readyz")
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.NotNil(t, response.TLS)
	trusted := x509.NewCertPool()
	trusted.AddCert(donor.Certificate())
	secure := node.As(servertest.AdminKey, grpc.WithTransportCredentials(credentials.NewTLS(&tls.Config{RootCAs: trusted})))
	servertest.Call(t, secure.Stock.ListStock, &pb.ListStockRequest{})
	_, err = node.Stock.ListStock(t.Context(), &pb.ListStockRequest{})
	require.Equal(t, codes.Unavailable, status.Code(err), "plain text must not be served")
}

func TestVerifyFindsWhatWasChangedBehindOurBack(t *testing.T) {
	t.Parallel()
	for statement, finding := range map[string]string{
		"UPDATE levels SET available = available + 1":       "available is 9, but its movements come to 8",
		"UPDATE movements SET actor = 'other' WHERE id = 1": "movement 1 does not match its hash",
		"DELETE FROM movements WHERE id = 2":                "movement 2 is missing",
		"DELETE FROM movements WHERE id = 3":                "the ledger ends with movement 2",
		"DELETE FROM reservations":                          "reserved is 2, but its open reservations come to 0",
		"UPDATE inbounds SET state = 'CLOSED'":              "in_transit is 7, but its open inbounds come to 0",
		"DELETE FROM holdings":                              "the level has entries in the books, but no layers",
		"DELETE FROM vouchers":                              "but its movements leave us 17 units, 7 of them in transit",
		"UPDATE holdings SET layers = NULL":                 "the layers hold 0 worth 0.00",
		"DELETE FROM levels":                                "the level is missing",
	} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			node := servertest.Start(t).Warehouses()
			node.Adjust("sz", "MUG", 10)
			servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("o", "MUG", 2))
			servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{Id: "PO", Warehouse: "sz", Lines: []*pb.PurchaseLine{{Sku: "MUG", Quantity: 7}}})
			node.Verify()

			db, err := sql.Open("sqlite", store.SQLiteWriterDSN(node.Config.DB))
			require.NoError(t, err)
			defer func() { require.NoError(t, db.Close()) }()
			_, err = db.Exec(statement)
			require.NoError(t, err)
			verdict := servertest.Call(t, node.Ledger.VerifyLedger, &pb.VerifyLedgerRequest{})
			require.False(t, verdict.GetOk())
			var summaries string
			for _, found := range verdict.GetFindings() {
				summaries += found.GetSummary() + "\n"
			}
			require.Contains(t, summaries, finding)
		})
	}
}
