package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

type outcome struct {
	status   int
	out, err string
}

func runAgainst(t *testing.T, server string, arguments ...string) outcome {
	var out, err strings.Builder
	status := run(t.Context(), append(arguments, "--server", server, "--key", servertest.AdminKey), terminal{nil, &out, &err})
	return outcome{status, out.String(), err.String()}
}

func proxyTo(t *testing.T, node *servertest.Node) http.Handler {
	target, err := url.Parse(node.URL())
	require.NoError(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	return proxy
}

func TestAChangeWhoseAnswerIsLostCanBeRepeatedAsAdvised(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]http.HandlerFunc{
		"cut off":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"bad gateway": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"half":        func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") },
		"garbled":     func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>")) },
	} {
		t.Run(name, func(t *testing.T) {
			node := servertest.Start(t).Warehouses()
			proxy := proxyTo(t, node)
			lossy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				proxy.ServeHTTP(httptest.NewRecorder(), r)
				fail(w, r)
			}))
			defer lossy.Close()
			first := runAgainst(t, lossy.URL, "adjust", "MUG", "-w", "sz", "--by", "5")
			require.Equal(t, 1, first.status)
			advice := regexp.MustCompile(`--request-id "(\w+)"`).FindStringSubmatch(first.err)
			require.NotNil(t, advice, first.err)
			require.Equal(t, 5, node.Sellable("MUG"))
			require.Zero(t, runAgainst(t, node.URL(), "adjust", "MUG", "-w", "sz", "--by", "5", "--request-id", advice[1]).status)
			require.Equal(t, 5, node.Sellable("MUG"))
		})
	}
}

func TestTheServicesWordOnAnOutcomeIsNotContradicted(t *testing.T) {
	t.Parallel()
	for message, inDoubt := range map[string]bool{
		"the database failed and the call was not applied": false, "the service is overloaded and did not apply the call": false, "the call was cut short": true,
	} {
		down := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(http.StatusServiceUnavailable)
			_, _ = fmt.Fprintf(w, `{"error": {"reason": "UNAVAILABLE", "message": %q}}`, message)
		}))
		got := runAgainst(t, down.URL, "reserve", "SO-1", "MUG")
		down.Close()
		require.Contains(t, got.err, "--request-id")
		require.Equal(t, inDoubt, strings.Contains(got.err, "may or may not"), got.err)
	}
}

func TestAChangeThatNeverLeftIsNotInDoubt(t *testing.T) {
	t.Parallel()
	got := runAgainst(t, servertest.Start(t).URL(), "adjust", "MUG", "-w", "sz", "--by", "5", "--timeout", "0s")
	require.Equal(t, 1, got.status)
	require.Contains(t, got.err, "--timeout")
	require.NotContains(t, got.err, "--request-id")
}

func TestARedirectedChangeIsNoSuccess(t *testing.T) {
	t.Parallel()
	mux := http.NewServeMux()
	mux.Handle("GET /", proxyTo(t, servertest.Start(t)))
	mux.Handle("POST /", http.RedirectHandler("/v1/reservations", http.StatusMovedPermanently))
	front := httptest.NewServer(mux)
	defer front.Close()
	got := runAgainst(t, front.URL, "reserve", "SO-1", "MUG")
	require.Equal(t, 1, got.status)
	require.Contains(t, got.err, "301")
}

func TestListsPageThrough(t *testing.T) {
	t.Parallel()
	const skus = maxPageSize + 5
	node, purchase := servertest.Start(t).Warehouses(), &pb.CreateInboundRequest{Id: "PO-1", Warehouse: "sz"}
	for i := range skus {
		purchase.Lines = append(purchase.Lines, &pb.PurchaseLine{Sku: fmt.Sprint("S", i), Quantity: 1})
	}
	servertest.Call(t, node.Inbounds.CreateInbound, purchase)
	var pages atomic.Int32
	proxy := proxyTo(t, node)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pages.Add(1)
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()

	for command, want := range map[string]struct{ rows, pages int }{
		"stock": {skus, 2}, "skus --limit 1002": {1002, 2}, "levels --limit 3": {3, 1},
		"movements --after 0": {skus, 2}, "movements --last 1000": {1000, 2}, "movements": {50, 1},
	} {
		pages.Store(0)
		var rows []struct{ Sku string }
		require.NoError(t, json.Unmarshal([]byte(runAgainst(t, front.URL, strings.Fields(command+" --json")...).out), &rows), command)
		distinct := map[string]bool{}
		for _, row := range rows {
			distinct[row.Sku] = true
		}
		require.Len(t, distinct, want.rows, command)
		require.EqualValues(t, want.pages, pages.Load(), command)
		require.Equal(t, 1+want.rows, strings.Count(runAgainst(t, front.URL, strings.Fields(command)...).out, "\n"), command)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	t.Parallel()
	const name, shown = "a\x1b[2J\r\n\t\u009b\x7f\u202ez", `a\x1b[2J\r\n\t\u009b\x7f\u202ez`
	server := servertest.Start(t).URL()
	require.Contains(t, runAgainst(t, server, "skus", "set", "MUG", "--name", name).out, shown)
	require.Contains(t, runAgainst(t, server, "stock").out, shown)
	require.NotContains(t, runAgainst(t, server, "verify", name).err, "\x1b")

	text := runAgainst(t, server, "skus", "show", "MUG", "--json").out
	require.Regexp(t, `^[ -~\n]+$`, text)
	var sku struct{ Name string }
	require.NoError(t, json.Unmarshal([]byte(text), &sku))
	require.Equal(t, name, sku.Name)

	gbk := runAgainst(t, server, "skus", "set", "\xb1\xad\xd7\xd3")
	require.Equal(t, 2, gbk.status)
	require.Contains(t, gbk.err, "argument 3 is not UTF-8")
}
