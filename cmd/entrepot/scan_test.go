package main

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// scanDesk runs the command with one queue.
type scanDesk struct{ address, key, queue string }

func newScanDesk(t *testing.T) (*servertest.Node, scanDesk) {
	node := servertest.Start(t).Warehouses()
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Aliases: []*pb.Alias{{Code: "16901234567899", Units: 12}}})
	return node, scanDesk{node.GRPCAddr(), node.NewKey(pb.Key_SCANNER, "sz"), filepath.Join(t.TempDir(), "scans.db")}
}

func (d scanDesk) run(ctx context.Context, t terminal, arguments ...string) int {
	return run(ctx, append([]string{"scan", "--grpc-addr", d.address, "--key", d.key, "--queue", d.queue, "--wait", servertest.Patience.String()}, arguments...), t)
}

func (d scanDesk) scan(t *testing.T, typed string, arguments ...string) (status int, printed, complaints string) {
	var out, err strings.Builder
	status = d.run(t.Context(), terminal{strings.NewReader(typed), &out, &err}, arguments...)
	return status, out.String(), err.String()
}

func TestScanBooksWhatIsTyped(t *testing.T) {
	t.Parallel()
	node, desk := newScanDesk(t)
	status, printed, complaints := desk.scan(t, "16901234567899\r\n!3\tmug\rCUP\n\n!Count c 1\n!0\nMUG\nMUG\n!otu\nMUG\n\xff", "in")
	require.Equal(t, `IN 12 × MUG: 12 on hand, 12 available
IN 3 × MUG: 15 on hand, 15 available
COUNT 0 × MUG: 0 counted
COUNT 1 × MUG: 1 counted
LOOKUP 1 × MUG: 15 on hand, 15 available
`, printed)
	require.Equal(t, 1, status)
	for _, complaint := range []string{`"CUP" is no SKU or alias`, `"otu" is no action`, "not UTF-8"} {
		require.Contains(t, complaints, complaint)
	}
	refused, err := os.ReadFile(desk.queue + ".refused")
	require.NoError(t, err)
	require.Regexp(t, `^\{"scan":.*"CUP".*"NOT_FOUND".*\}\n$`, string(refused))
	require.Equal(t, 15, node.Sellable("MUG"))

	_, _, complaints = desk.scan(t, "", "receive")
	require.Contains(t, complaints, "needs a reference")
}

func TestScanningOutMoreThanIsOnHandAppliesAndRings(t *testing.T) {
	t.Parallel()
	node, desk := newScanDesk(t)
	node.Adjust("sz", "MUG", 1)
	_, _, complaints := desk.scan(t, "MUG\n", "out")
	require.Empty(t, complaints)
	status, printed, complaints := desk.scan(t, "!100\nMUG\n!lookup\nMUG\n", "out")
	require.Zero(t, status, "a script must not take it for a scan to repeat")
	require.Contains(t, printed, "OUT 100 × MUG: -100 on hand")
	require.Regexp(t, `^\awarning: booked 100 × MUG out, which leaves -100 on hand.*\n$`, complaints)
	require.NoFileExists(t, desk.queue+".refused")
}

func TestScansMadeOfflineApplyOnceWithTheirOwnTimes(t *testing.T) {
	t.Parallel()
	node, desk := newScanDesk(t)
	revoked := desk
	revoked.key = "not-a-key"
	status, _, complaints := revoked.scan(t, "MUG\n", "in")
	require.Equal(t, 1, status)
	require.Contains(t, complaints, "the key is not known")

	// The node does not speak TLS, which puts it out of reach.
	status, _, complaints = desk.scan(t, "16901234567899\n", "in", "--tls", "--wait", "50ms")
	require.Equal(t, 1, status)
	require.Contains(t, complaints, "still holds 2 of the scans")
	require.Zero(t, node.Sellable("MUG"))

	// Sending a copy of the queue is what happens when the answers are lost.
	backOnline, copied := time.Now(), desk
	copied.queue += ".copy"
	saved, err := os.ReadFile(desk.queue)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(copied.queue, saved, 0o600))
	for _, d := range []scanDesk{desk, copied} {
		status, printed, complaints := d.scan(t, "")
		require.Zero(t, status, complaints)
		require.Equal(t, 2, strings.Count(printed, "IN "))
	}
	movements := servertest.Call(t, node.Ledger.ListMovements, &pb.ListMovementsRequest{}).GetMovements()
	require.Len(t, movements, 2)
	for i, quantity := range []int32{1, 12} {
		require.Equal(t, quantity, movements[i].GetQuantity())
		require.True(t, movements[i].GetOccurTime().AsTime().Before(backOnline))
	}
}

// scanScreen passes on each line that is printed.
type scanScreen chan string

func (s scanScreen) Write(line []byte) (int, error) {
	s <- string(line)
	return len(line), nil
}

func TestScanGoesOnWhenTheServiceComesBack(t *testing.T) {
	t.Parallel()
	node, desk := newScanDesk(t)
	input, keyboard := io.Pipe()
	screen, status := make(scanScreen, 16), make(chan int)
	go func() { status <- desk.run(t.Context(), terminal{input, screen, screen}, "in") }()
	scan := func() string {
		_, err := io.WriteString(keyboard, "MUG\r")
		require.NoError(t, err)
		return <-screen
	}
	require.Contains(t, scan(), "1 on hand")
	require.NoError(t, node.Close())
	require.Contains(t, scan(), "offline")
	servertest.Start(t, servertest.On(node.Config.DB), func(c *server.Config) { c.GRPCAddr = desk.address })
	require.Contains(t, <-screen, "2 on hand")
	require.NoError(t, keyboard.Close())
	require.Zero(t, <-status)
}

func TestScanOverTLS(t *testing.T) {
	t.Parallel()
	plain, desk := newScanDesk(t)
	// The standard library's test server has a certificate for the loopback address.
	lender := httptest.NewTLSServer(nil)
	lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "node.pem")
	require.NoError(t, os.WriteFile(file, append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), 0o600))
	require.NoError(t, plain.Close())
	desk.address = servertest.Start(t, servertest.On(plain.Config.DB), func(c *server.Config) { c.TLSCert, c.TLSKey = file, file }).GRPCAddr()

	status, printed, complaints := desk.scan(t, "16901234567899", "--tls-ca", file, "--json")
	require.Zero(t, status, complaints)
	require.Regexp(t, `"units": ?12`, printed)
}
