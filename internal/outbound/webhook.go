package outbound

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const (
	secretBytes   = 32
	maxReplyBytes = 4 << 10
	maxRetryAfter = 24 * time.Hour
)

// Webhook is one message for one endpoint, in the Standard Webhooks format.
type Webhook struct {
	URL    string
	Secret string
	// ID stays the same on every attempt, so that the receiver can drop repeats. It has no dot.
	ID   string
	Body []byte
	// ContentType is application/json if empty.
	ContentType string
}

// Reply is an endpoint's answer.
type Reply struct {
	Status int
	// RetryAfter is how long the endpoint asked to be left alone: 0 if it didn't, a day at most.
	RetryAfter time.Duration
	// Body is the first 4 KiB of the answer, or as much of that as arrived.
	Body []byte
}

// Delivered reports whether the endpoint accepted the message.
func (reply Reply) Delivered() bool { return reply.Status/100 == 2 }

// NewSecret returns a new random signing secret.
func NewSecret() string {
	key := make([]byte, secretBytes)
	_, _ = rand.Read(key) // It never fails.
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// Send signs a webhook and posts it once, following no redirect. Any answer is a [Reply]; an
// error means that there was none.
func Send(ctx context.Context, client *http.Client, webhook Webhook) (Reply, error) {
	request, err := webhook.request(ctx, time.Now())
	if err != nil {
		return Reply{}, err
	}
	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := Do(&direct, request)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	// The status alone decides, so a body that breaks off is no reason to send again.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	return Reply{Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"), time.Now()), Body: body}, nil
}

func (webhook Webhook) request(ctx context.Context, now time.Time) (*http.Request, error) {
	if webhook.ID == "" || strings.Contains(webhook.ID, ".") {
		return nil, fmt.Errorf("a webhook id must not be empty or contain a dot, unlike %q", webhook.ID)
	}
	signer, err := standardwebhooks.NewWebhook(webhook.Secret)
	if err != nil {
		return nil, errors.New("a webhook secret must be whsec_ followed by a key in base64")
	}
	signature, err := signer.Sign(webhook.ID, now, webhook.Body)
	if err != nil {
		return nil, fmt.Errorf("sign the webhook: %w", err)
	}
	request, err := NewRequest(ctx, http.MethodPost, webhook.URL, bytes.NewReader(webhook.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", cmp.Or(webhook.ContentType, "application/json"))
	request.Header.Set(standardwebhooks.HeaderWebhookID, webhook.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

// retryAfter reads a number of seconds or an HTTP date.
func retryAfter(header string, now time.Time) time.Duration {
	var wait time.Duration
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		wait = date.Sub(now)
	}
	return min(max(wait, 0), maxRetryAfter)
}
