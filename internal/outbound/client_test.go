package outbound

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func get(t *testing.T, options Options, address string) error {
	t.Helper()
	request, err := NewRequest(t.Context(), http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	response, err := Do(NewClient(options), request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestLoopbackIsRefusedUnlessAllowed(t *testing.T) {
	var calls atomic.Int32
	address := serve(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })

	require.ErrorIs(t, get(t, Options{}, address), ErrPrivateAddress)
	require.ErrorIs(t, get(t, Options{}, strings.Replace(address, "127.0.0.1", "localhost", 1)), ErrPrivateAddress)
	require.Zero(t, calls.Load())

	require.NoError(t, get(t, Options{AllowPrivate: true}, address))
	require.EqualValues(t, 1, calls.Load())
}

func TestAGuardedClientUsesNoProxy(t *testing.T) {
	require.Nil(t, NewClient(Options{}).Transport.(*http.Transport).Proxy)
}

func TestASilentServerTimesOut(t *testing.T) {
	address := serve(t, func(_ http.ResponseWriter, request *http.Request) { <-request.Context().Done() })
	require.ErrorIs(t, get(t, Options{AllowPrivate: true, Timeout: 50 * time.Millisecond}, address), context.DeadlineExceeded)
}

func TestErrorsHoldNoSecrets(t *testing.T) {
	address := serve(t, func(writer http.ResponseWriter, request *http.Request) {
		switch request.URL.Query().Get("then") {
		case "loop":
			writer.Header().Set("Location", request.URL.String())
		case "garble":
			writer.Header().Set("Location", "/%zz?"+request.URL.RawQuery)
		default:
			panic(http.ErrAbortHandler)
		}
		writer.WriteHeader(http.StatusFound)
	})
	address = strings.Replace(address, "//", "//hidden:hidden@", 1) + "/hidden?token=hidden"
	allowed := Options{AllowPrivate: true}
	for cause, err := range map[string]error{
		"are refused":        get(t, Options{}, address),
		"GET 127.0.0.1:":     get(t, allowed, address),
		"5 redirects":        get(t, allowed, address+"&then=loop"),
		"malformed URL":      get(t, allowed, address+"&then=garble"),
		"must have the form": get(t, allowed, address+"\n"),
	} {
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "hidden")
	}
}

func TestARedirectDoesNotPassOnTheQuery(t *testing.T) {
	referrers := make(chan string, 1)
	target := serve(t, func(_ http.ResponseWriter, request *http.Request) { referrers <- request.Referer() })
	address := serve(t, http.RedirectHandler(target, http.StatusFound).ServeHTTP)
	require.NoError(t, get(t, Options{AllowPrivate: true}, address+"?token=hidden"))
	require.Empty(t, <-referrers)
}

func TestCheckURL(t *testing.T) {
	require.NoError(t, CheckURL("HTTPS://user:password@files.example:8443/stock.csv?day=1"))
	for _, text := range []string{"", "files.example/stock.csv", "ftp://files.example", "http://", "http://:80", "http://a b"} {
		require.Error(t, CheckURL(text), text)
	}
}
