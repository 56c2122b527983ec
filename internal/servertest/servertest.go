// Package servertest starts real nodes for tests, and calls them as a client would.
package servertest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/server"
)

const (
	// AdminKey is every test node's admin key.
	AdminKey = "a-test-admin-key-0123456789"
	// WebhookSecret signs the callbacks of the warehouses that Warehouses creates.
	WebhookSecret = "whsec_dGhpcnR5LXR3by1ieXRlcy1mb3ItdGVzdHMtb25seSE="
	// Patience is how long a test waits for something that must happen. It is only ever used up by a failure.
	Patience = 60 * time.Second
)

// Node is a running server with gRPC clients that hold the admin key.
type Node struct {
	*server.Server
	Clients
	Config server.Config
	t      testing.TB
}

// Clients call a node over TCP with one key.
type Clients struct {
	GRPC         *grpc.ClientConn
	Catalog      pb.CatalogServiceClient
	Stock        pb.StockServiceClient
	Reservations pb.ReservationServiceClient
	Inbounds     pb.InboundServiceClient
	Ledger       pb.LedgerServiceClient
	Keys         pb.KeyServiceClient
}

// Start starts a node with the flags' defaults on free ports and, unless configure names another, a new SQLite file.
func Start(t testing.TB, configure ...func(*server.Config)) *Node {
	t.Helper()
	var config server.Config
	require.NoError(t, kong.ApplyDefaults(&config))
	config.DB, config.HTTPAddr, config.GRPCAddr = filepath.Join(t.TempDir(), "entrepot.db"), "127.0.0.1:0", "127.0.0.1:0"
	config.AdminKey, config.TimeZone, config.Log = AdminKey, "UTC", slog.New(slog.NewTextHandler(t.Output(), nil))
	for _, change := range configure {
		change(&config)
	}
	running, err := server.Start(t.Context(), config)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, running.Close()) })
	node := &Node{Server: running, Config: config, t: t}
	node.Clients = node.As(AdminKey)
	return node
}

// On configures a node to use a database.
func On(db string) func(*server.Config) { return func(c *server.Config) { c.DB = db } }

type bearer string

func (b bearer) RequireTransportSecurity() bool { return false }

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	if b == "" {
		return map[string]string{}, nil
	}
	return map[string]string{"authorization": "Bearer " + string(b)}, nil
}

// As returns clients that hold another key, or none.
func (n *Node) As(key string, options ...grpc.DialOption) Clients {
	options = append([]grpc.DialOption{grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithPerRPCCredentials(bearer(key))}, options...)
	conn, err := grpc.NewClient(n.GRPCAddr(), options...)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { _ = conn.Close() })
	return Clients{
		conn, pb.NewCatalogServiceClient(conn), pb.NewStockServiceClient(conn), pb.NewReservationServiceClient(conn),
		pb.NewInboundServiceClient(conn), pb.NewLedgerServiceClient(conn), pb.NewKeyServiceClient(conn),
	}
}

// Call makes a call that must succeed.
func Call[Q, A any](t testing.TB, call func(context.Context, Q, ...grpc.CallOption) (A, error), request Q) A {
	t.Helper()
	answer, err := call(t.Context(), request)
	require.NoError(t, err)
	return answer
}

// Refused makes a call that must be refused for a reason, and returns the error.
func Refused[Q, A any](t testing.TB, reason string, call func(context.Context, Q, ...grpc.CallOption) (A, error), request Q) error {
	t.Helper()
	_, err := call(t.Context(), request)
	require.Equal(t, reason, pb.ErrorInfo(err).GetReason(), "the error is %v", err)
	return err
}

// Warehouses creates sz (our own), ali (a supplier) and us (overseas), ranked in that order.
func (n *Node) Warehouses() *Node {
	n.t.Helper()
	for _, request := range []*pb.PutWarehouseRequest{
		{Id: "sz", Kind: pb.Warehouse_SELF_RUN, Priority: 1, Country: "CN"},
		{Id: "ali", Kind: pb.Warehouse_SUPPLIER, Priority: 2, Country: "CN", WebhookSecret: new(WebhookSecret)},
		{Id: "us", Kind: pb.Warehouse_OVERSEAS, Priority: 3, Country: "US", WebhookSecret: new(WebhookSecret)},
	} {
		Call(n.t, n.Catalog.PutWarehouse, request)
	}
	return n
}

// NewKey makes a key and returns its secret.
func (n *Node) NewKey(role pb.Key_Role, warehouse string) string {
	n.t.Helper()
	return Call(n.t, n.Keys.CreateKey, &pb.CreateKeyRequest{Name: "test", Role: role, Warehouse: warehouse}).GetSecret()
}

// Adjust finds or loses units.
func (n *Node) Adjust(warehouse, sku string, delta int32) *pb.Level {
	n.t.Helper()
	return Call(n.t, n.Stock.AdjustStock, &pb.AdjustStockRequest{RequestId: rand.Text(), Warehouse: warehouse, Sku: sku, Delta: delta})
}

// Level returns one level.
func (n *Node) Level(warehouse, sku string) *pb.Level {
	n.t.Helper()
	return Call(n.t, n.Stock.GetLevel, &pb.GetLevelRequest{Warehouse: warehouse, Sku: sku})
}

// Sellable returns what can be sold of a SKU.
func (n *Node) Sellable(sku string) int {
	n.t.Helper()
	return int(Call(n.t, n.Stock.GetStock, &pb.GetStockRequest{Sku: sku}).GetSellable())
}

// Order is the request for an order of one line.
func Order(id, sku string, quantity int32) *pb.CreateReservationRequest {
	return &pb.CreateReservationRequest{Id: id, Lines: []*pb.Line{{Sku: sku, Quantity: quantity}}}
}

// Verify fails the test unless the ledger adds up.
func (n *Node) Verify() {
	n.t.Helper()
	require.Empty(n.t, Call(n.t, n.Ledger.VerifyLedger, &pb.VerifyLedgerRequest{}).GetFindings())
}

// Reply is an HTTP response that has been read whole.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Reason is that of a refusal, or empty.
func (r Reply) Reason() string {
	var answer struct{ Error struct{ Reason string } }
	_ = json.Unmarshal([]byte(r.Body), &answer)
	return answer.Error.Reason
}

// HTTP makes a request with the admin key. headers are names and values in turn, and may replace the key.
func (n *Node) HTTP(method, path, body string, headers ...string) Reply {
	n.t.Helper()
	request, err := http.NewRequestWithContext(n.t.Context(), method, n.URL()+path, strings.NewReader(body))
	require.NoError(n.t, err)
	request.Header.Set("Authorization", "Bearer "+AdminKey)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	// A connection that was opened and never used would hold up the node's shutdown for seconds.
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(n.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(n.t, err)
	return Reply{response.StatusCode, response.Header, string(text)}
}

// Eventually waits until a condition holds, for effects that no signal announces.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		require.False(t, time.Now().After(deadline), "gave up waiting until %s", what)
	}
}
