package main

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

var curlLine = regexp.MustCompile(`curl -H "Authorization: Bearer (\S+)" (http://[^/]+)(\S+)`)

// serveUntilGreeted runs "entrepot serve" and returns its greeting, with a function that stops it.
func serveUntilGreeted(t *testing.T, db string, flags ...string) (greeting string, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	output, writer := io.Pipe()
	status := make(chan int)
	go func() {
		code := run(ctx, append([]string{"serve", "--db", db, "--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0"}, flags...), terminal{nil, writer, t.Output()})
		_ = writer.Close()
		status <- code
	}()
	for lines := bufio.NewScanner(output); !curlLine.MatchString(greeting) && lines.Scan(); {
		greeting += lines.Text() + "\n"
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return greeting, func() {
		cancel()
		require.Zero(t, <-status)
	}
}

func fetchWithKey(t *testing.T, key, url string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+key)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, response.StatusCode, string(body))
	return string(body)
}

func TestTheDemoStartsWithACurlLineThatWorks(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "entrepot.db")
	greeting, stop := serveUntilGreeted(t, db, "--demo")
	require.Contains(t, greeting, "CNY, Asia/Shanghai")
	curl := curlLine.FindStringSubmatch(greeting)
	key, base := curl[1], curl[2]
	require.Contains(t, fetchWithKey(t, key, base+curl[3]), "los-angeles")
	servertest.Eventually(t, "the sold-out supplier leads to an incident and a compensation", func() bool {
		return strings.Contains(fetchWithKey(t, key, base+"/v1/compensations"), "MANUAL_REVIEW") &&
			strings.Contains(fetchWithKey(t, key, base+"/v1/incidents"), "OVERSOLD")
	})
	stop()

	greeting, stop = serveUntilGreeted(t, db, "--demo")
	defer stop()
	require.NotContains(t, greeting, key, "the key is shown once")
	require.Contains(t, fetchWithKey(t, key, curlLine.FindStringSubmatch(greeting)[2]+"/v1/stock"), "MUG-BLUE")
}

func TestAFailedStartGetsOnePlainSentence(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = busy.Close() }()
	folder := t.TempDir()
	db := filepath.Join(folder, "entrepot.db")
	_, stop := serveUntilGreeted(t, db)
	stop()
	csv := filepath.Join(folder, "stock.csv")
	require.NoError(t, os.WriteFile(csv, []byte("sku,quantity\nMUG,1\n"), 0o600))

	for flag, said := range map[string]string{
		"--grpc-addr=" + busy.Addr().String():        "is in use",
		"--http-addr=8080":                           "--http-addr",
		"--dmeo":                                     "unknown flag",
		"--admin-key=short":                          "--admin-key",
		"--time-zone=Mars/Olympus":                   "Mars/Olympus",
		"--currency=USD":                             "fixed at the first start",
		"--tls-cert=absent.pem":                      "--tls-key",
		"--shop-url=https://shop.example":            "--shop-secret",
		"--db=" + filepath.Join(folder, "no", "way"): "cannot open the database",
		"--db=" + csv:                                "is not a SQLite database",
		"--kafka=kafka://127.0.0.1:1":                "no scheme",
	} {
		var complaint strings.Builder
		arguments := []string{"serve", "--db", db, "--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0", flag}
		require.NotZero(t, run(t.Context(), arguments, terminal{nil, io.Discard, &complaint}), flag)
		require.Contains(t, complaint.String(), said)
		require.Equal(t, 1, strings.Count(complaint.String(), "\n"), complaint.String())
	}
}
