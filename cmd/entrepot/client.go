package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

const maxErrorBytes = 1 << 20

// httpClient follows no redirect, which would turn a change into a read and report its success.
var httpClient = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// client is the flags of a command that calls a running service over REST.
type client struct {
	Server string `group:"Service" default:"http://127.0.0.1:8080" placeholder:"URL" help:"The service's HTTP base URL: ${default} by default."`
	Key    string `group:"Service" placeholder:"KEY" help:"The key to call it with."`
	JSON   bool   `group:"Service" name:"json" help:"Print the answer as JSON."`
}

// refusal is the service's own account of why it refused a call.
type refusal struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message + " (" + r.Reason + ")" }

// interruption is a failure that may pass, and after which a change may or may not have been made.
type interruption struct{ error }

func (i interruption) Unwrap() error { return i.error }

// unreachable is a failure to connect, so nothing was sent.
type unreachable struct{ error }

// send makes a request, and returns the response only if it is a success. Names in path must be escaped already.
func (c client) send(ctx context.Context, method, path string, query url.Values, body io.Reader) (*http.Response, error) {
	address := strings.TrimRight(c.Server, "/") + path
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }})
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil || request.URL.Host == "" {
		return nil, fmt.Errorf("--server is %q: give a URL such as http://127.0.0.1:8080", c.Server)
	}
	key := strings.TrimSpace(c.Key)
	if key != printable(key) {
		return nil, errors.New("the key has a line break or another control character in it: check ENTREPOT_KEY or --key")
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := httpClient.Do(request)
	switch host := request.URL.Host; {
	case err != nil && connected.Load():
		return nil, interruption{fmt.Errorf("no answer from %s: %w", host, errors.Unwrap(err))}
	case err != nil:
		return nil, unreachable{fmt.Errorf("no answer from %s; check --server, and that `entrepot serve` is running: %w", host, errors.Unwrap(err))}
	case response.StatusCode == http.StatusOK:
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	switch err := refusalIn(response); {
	case response.StatusCode == http.StatusUnauthorized && key == "":
		return nil, errors.New("this command needs a key: set ENTREPOT_KEY, or pass --key")
	case response.StatusCode >= http.StatusInternalServerError:
		return nil, interruption{err}
	default:
		return nil, err
	}
}

func refusalIn(response *http.Response) error {
	var answer struct{ Error *refusal }
	if json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&answer) != nil || answer.Error == nil {
		return fmt.Errorf("%s answered %s, which is not Entrepot's way: check --server", response.Request.URL.Host, response.Status)
	}
	return answer.Error
}

// call sends a message, which may be nil, and reads the answer into another.
func (c client) call(ctx context.Context, method, path string, query url.Values, request, answer proto.Message) error {
	var body []byte
	if request != nil {
		var err error
		if body, err = protojson.Marshal(request); err != nil {
			return err
		}
	}
	response, err := c.send(ctx, method, path, query, bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return interruption{fmt.Errorf("the answer did not arrive whole: %w", err)}
	}
	if err := decode(text, answer); err != nil {
		return interruption{fmt.Errorf("the answer of %s cannot be read; check --server: %w", response.Request.URL.Host, err)}
	}
	return nil
}

// decode lets an older command line read a newer service's answers.
func decode(text []byte, answer proto.Message) error {
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(text, answer)
}

// segment escapes a name for a path, where a colon would begin a verb and dots alone would climb.
func segment(name string) string {
	return strings.NewReplacer(":", "%3A", ".", "%2E").Replace(url.PathEscape(name))
}
