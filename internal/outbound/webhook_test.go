package outbound

import (
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
)

func send(t *testing.T, address string) Reply {
	t.Helper()
	reply, err := Send(t.Context(), NewClient(Options{AllowPrivate: true}), Webhook{URL: address, Secret: NewSecret(), ID: "1"})
	require.NoError(t, err)
	return reply
}

func TestAReceiverVerifiesWhatIsSent(t *testing.T) {
	secret := NewSecret()
	require.Regexp(t, `^whsec_[A-Za-z0-9+/]{43}=$`, secret)
	receiver, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	address := serve(t, func(writer http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil || receiver.Verify(body, request.Header) != nil {
			writer.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.WriteString(writer, request.Header.Get("webhook-id")+" "+request.Header.Get("Content-Type")+" "+string(body))
	})
	client := NewClient(Options{AllowPrivate: true})
	webhook := Webhook{URL: address, Secret: secret, ID: "event-7", Body: []byte(`{"sku":"MUG"}`)}

	reply, err := Send(t.Context(), client, webhook)
	require.NoError(t, err)
	require.True(t, reply.Delivered())
	require.Equal(t, `event-7 application/json {"sku":"MUG"}`, string(reply.Body))

	webhook.Secret = NewSecret()
	reply, err = Send(t.Context(), client, webhook)
	require.NoError(t, err)
	require.Equal(t, http.StatusUnauthorized, reply.Status)

	_, err = Send(t.Context(), NewClient(Options{}), webhook)
	require.ErrorIs(t, err, ErrPrivateAddress)
}

// The vector is from the tests of the standard's own library.
func TestTheStandardsVector(t *testing.T) {
	webhook := Webhook{
		URL: "https://shop.example/hooks", Secret: "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
		ID: "msg_p5jXN8AQM9LWM0D4loKWxJek", Body: []byte(`{"test": 2432232314}`),
	}
	request, err := webhook.request(t.Context(), time.Unix(1614265330, 0))
	require.NoError(t, err)
	require.Equal(t, webhook.ID, request.Header.Get("webhook-id"))
	require.Equal(t, "1614265330", request.Header.Get("webhook-timestamp"))
	require.Equal(t, "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=", request.Header.Get("webhook-signature"))
}

func TestARedirectIsAFailure(t *testing.T) {
	var calls atomic.Int32
	target := serve(t, func(http.ResponseWriter, *http.Request) { calls.Add(1) })
	reply := send(t, serve(t, http.RedirectHandler(target, http.StatusTemporaryRedirect).ServeHTTP))
	require.Equal(t, http.StatusTemporaryRedirect, reply.Status)
	require.False(t, reply.Delivered())
	require.Zero(t, calls.Load())
}

func TestAnEndlessReplyIsCut(t *testing.T) {
	reply := send(t, serve(t, func(writer http.ResponseWriter, _ *http.Request) {
		writer.Header().Set("Retry-After", "120")
		writer.WriteHeader(http.StatusTooManyRequests)
		for err := error(nil); err == nil; {
			_, err = writer.Write(make([]byte, 1024))
		}
	}))
	require.Equal(t, Reply{Status: 429, RetryAfter: 2 * time.Minute, Body: make([]byte, maxReplyBytes)}, reply)
}

func TestRetryAfter(t *testing.T) {
	now := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	for header, want := range map[string]time.Duration{
		"": 0, "soon": 0, "-5": 0, "7": 7 * time.Second, "99999999999999999999": 24 * time.Hour,
		"Sun, 01 Mar 2026 12:05:00 GMT": 5 * time.Minute, "Sun, 01 Mar 2026 11:00:00 GMT": 0,
	} {
		require.Equal(t, want, retryAfter(header, now), header)
	}
}

func TestABadWebhookIsNotSent(t *testing.T) {
	address := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the webhook was sent") })
	for _, test := range []struct{ id, secret, cause string }{
		{"", NewSecret(), "id"}, {"a.b", NewSecret(), "dot"}, {"1", "", "secret"}, {"1", "whsec_", "secret"}, {"1", "not base64", "secret"},
	} {
		_, err := Send(t.Context(), NewClient(Options{AllowPrivate: true}), Webhook{URL: address, Secret: test.secret, ID: test.id})
		require.ErrorContains(t, err, test.cause)
	}
}
