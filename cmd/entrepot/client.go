package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/entrepot-inventory/entrepot/internal/wire"
)

const maxErrorBytes = 1 << 20

// client is the flags of a command that calls a running service over REST.
type client struct {
	Server string `default:"http://127.0.0.1:8080" help:"The service's HTTP base URL."`
	Key    string `placeholder:"KEY" help:"The key to call it with."`
	JSON   bool   `name:"json" help:"Print the answer as JSON."`
}

// refusal is the service's own account of why it refused a call.
type refusal struct {
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message + " (" + r.Reason + ")" }

// send makes a request, and returns the response only if it is a success. Names in path must be escaped already.
func (c client) send(ctx context.Context, method, path string, query url.Values, body io.Reader) (*http.Response, error) {
	address := strings.TrimRight(c.Server, "/") + path
	if len(query) > 0 {
		address += "?" + query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, method, address, body)
	if err != nil || request.URL.Host == "" {
		return nil, fmt.Errorf("--server is %q: give a URL such as http://127.0.0.1:8080", c.Server)
	}
	if c.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.Key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, fmt.Errorf("no answer from %s; check --server, and that `entrepot serve` is running: %w", request.URL.Host, errors.Unwrap(err))
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusUnauthorized && c.Key == "" {
		return nil, errors.New("this command needs a key: set ENTREPOT_KEY, or pass --key")
	}
	var answer struct{ Error *refusal }
	if json.NewDecoder(io.LimitReader(response.Body, maxErrorBytes)).Decode(&answer) != nil || answer.Error == nil {
		return nil, fmt.Errorf("%s answered %s, which is not Entrepot's way: check --server", request.URL.Host, response.Status)
	}
	return nil, answer.Error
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
		return err
	}
	return decode(text, answer)
}

// decode lets an older command line read a newer service's answers.
func decode(text []byte, answer proto.Message) error {
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(text, answer)
}

// segment escapes a name for a path, where a colon would begin a verb and dots alone would climb.
func segment(name string) string {
	return strings.NewReplacer(":", "%3A", ".", "%2E").Replace(url.PathEscape(name))
}

func printJSON(w io.Writer, message proto.Message) error {
	text, err := wire.Marshal(message)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(json.RawMessage(text))
}
