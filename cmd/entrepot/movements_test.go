package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

// follower runs "movements --follow" at one address, behind which the node can be replaced.
type follower struct {
	t      *testing.T
	node   atomic.Value
	lines  *bufio.Scanner
	stop   context.CancelFunc
	result chan outcome
}

func follow(t *testing.T, node *servertest.Node, flags ...string) *follower {
	ctx, stop := context.WithTimeout(t.Context(), servertest.Patience)
	output, writer := io.Pipe()
	f := &follower{t: t, lines: bufio.NewScanner(output), stop: stop, result: make(chan outcome, 1)}
	f.node.Store(proxyTo(t, node))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.node.Load().(http.Handler).ServeHTTP(w, r) }))
	t.Cleanup(front.Close)
	go func() {
		var complaints strings.Builder
		status := run(ctx, append([]string{"movements", "--follow", "--server", front.URL, "--key", servertest.AdminKey}, flags...), terminal{nil, writer, &complaints})
		_ = writer.Close()
		f.result <- outcome{status: status, err: complaints.String()}
	}()
	return f
}

func (f *follower) requireNext(pattern string) {
	f.t.Helper()
	require.True(f.t, f.lines.Scan())
	require.Regexp(f.t, pattern, f.lines.Text())
}

func TestFollowingMissesAndRepeatsNothingOverARestart(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 1)
	node.Adjust("sz", "MUG", 2)
	f := follow(t, node, "--sku", "mug", "--last", "1", "--json")
	f.requireNext(`^\{"sequence":"2"`)
	node.Adjust("sz", "CUP", 3)
	node.Adjust("sz", "MUG", 4)
	f.requireNext(`^\{"sequence":"4"`)

	require.NoError(t, node.Close())
	node = servertest.Start(t, servertest.On(node.Config.DB))
	node.Adjust("sz", "MUG", 5)
	f.node.Store(proxyTo(t, node))
	f.requireNext(`^\{"sequence":"5"`)
	f.stop()
	require.False(t, f.lines.Scan())
	result := <-f.result
	require.Zero(t, result.status)
	require.Contains(t, result.err, "trying again")
}

func TestFollowingEndsWhenTheLedgerIsAnother(t *testing.T) {
	t.Parallel()
	node, other := servertest.Start(t).Warehouses(), servertest.Start(t).Warehouses()
	other.Adjust("sz", "CUP", 1)
	other.Adjust("sz", "CUP", 1)
	node.Adjust("sz", "MUG", 1)
	f := follow(t, node)
	f.requireNext("^SEQUENCE")
	f.requireNext("^ +1 .* MUG")
	f.node.Store(proxyTo(t, other))
	require.NoError(t, node.Close())
	require.False(t, f.lines.Scan(), f.lines.Text())
	require.Equal(t, 1, (<-f.result).status)
}
