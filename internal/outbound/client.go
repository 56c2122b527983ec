// Package outbound calls URLs that users supply. It keeps those calls away from private
// networks, bounds their time, and keeps the secrets in a URL out of errors.
package outbound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"code.dny.dev/ssrf"
)

const (
	defaultTimeout = 30 * time.Second
	connectTimeout = 10 * time.Second
	maxRedirects   = 5
	maxHeaderBytes = 256 << 10
)

// ErrPrivateAddress means that a URL leads to an address that is not on the public internet.
var ErrPrivateAddress = errors.New("private, loopback and link-local addresses are refused")

// Options configure a client. The zero value is safe for any URL.
type Options struct {
	// AllowPrivate permits private, loopback and link-local addresses, and a proxy named by the
	// environment.
	AllowPrivate bool
	// Timeout bounds a whole call, with its redirects and the reading of its body. Zero means 30 s.
	Timeout time.Duration
}

// NewClient returns a client for URLs that users supply. Call it through [NewRequest] and [Do],
// because the errors of net/http quote the URL.
func NewClient(options Options) *http.Client {
	dialer := &net.Dialer{Timeout: connectTimeout}
	transport := &http.Transport{
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    connectTimeout,
		MaxIdleConns:           100,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
	if options.AllowPrivate {
		transport.Proxy = http.ProxyFromEnvironment
	} else {
		// Checking the address being dialled covers redirects and names that change their
		// answer. A proxy would dial on our behalf, unchecked.
		dialer.Control = ssrf.New(ssrf.WithAnyPort()).Safe
	}
	return &http.Client{Transport: transport, CheckRedirect: checkRedirect, Timeout: cmp.Or(options.Timeout, defaultTimeout)}
}

func checkRedirect(request *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	request.Header.Del("Referer") // It would hand the previous URL's query to the next host.
	return nil
}

// CheckURL reports whether text is an http or https URL with a host. Its error never quotes text.
func CheckURL(text string) error {
	address, err := url.Parse(text)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Hostname() == "" {
		return errors.New("the URL must have the form http(s)://host/path, with special characters percent-encoded")
	}
	return nil
}

// PlainlyPrivate reports whether a URL's host is a private address or localhost. It looks no name
// up, so it only serves to refuse a URL early: the client checks each address that it dials.
func PlainlyPrivate(address *url.URL) bool {
	ip, err := netip.ParseAddr(address.Hostname())
	return err == nil && ssrf.New().SafeAddr(ip) != nil || strings.EqualFold(address.Hostname(), "localhost")
}

// NewRequest is [http.NewRequestWithContext] for a URL that must pass [CheckURL].
func NewRequest(ctx context.Context, method, address string, body io.Reader) (*http.Request, error) {
	if err := CheckURL(address); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "Entrepot")
	return request, nil
}

// Do sends a request. Its error names only the host, since the user information, the path and the
// query may each hold a secret.
func Do(client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if err == nil {
		return response, nil
	}
	if quoting, ok := errors.AsType[*url.Error](err); ok {
		err = quoting.Err
	}
	switch {
	case errors.Is(err, ssrf.ErrProhibitedIP):
		err = ErrPrivateAddress
	case strings.HasPrefix(err.Error(), "failed to parse Location header"): // It has no type, and quotes the target.
		err = errors.New("redirected to a malformed URL")
	}
	return nil, fmt.Errorf("%s %s: %w", request.Method, request.URL.Host, err)
}
