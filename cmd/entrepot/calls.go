package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/emptypb"
)

// reading is the flags of a command whose calls are short.
type reading struct {
	client
	Timeout time.Duration `group:"Service" default:"30s" help:"How long to wait for an answer."`
}

func (c reading) ask(ctx context.Context, method, path string, query url.Values, request, answer proto.Message) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("--timeout %s has passed", c.Timeout))
	defer cancel()
	return c.call(ctx, method, path, query, request, answer)
}

// show prints one resource.
func (c reading) show(ctx context.Context, t terminal, path string, answer proto.Message) error {
	if err := c.ask(ctx, http.MethodGet, path, nil, nil, answer); err != nil {
		return err
	}
	return c.print(t, answer)
}

// readPresent reads the resource that a PUT is about to replace, and leaves present empty if there is none.
func (c reading) readPresent(ctx context.Context, path string, present proto.Message) (missing bool, err error) {
	err = c.ask(ctx, http.MethodGet, path, nil, nil, present)
	if refused, is := errors.AsType[*refusal](err); is && refused.Reason == "NOT_FOUND" {
		return true, nil
	}
	return false, err
}

func (c client) print(t terminal, answer proto.Message) error {
	if c.JSON {
		return printJSON(t.out, answer)
	}
	return printRecord(t.out, answer.ProtoReflect())
}

// changing is the flags of a command that changes something.
type changing struct {
	reading
	RequestID string `group:"Service" name:"request-id" placeholder:"ID" help:"Makes a repeat safe: the same id applies once. By default, a new one."`
}

type changeRequest interface {
	proto.Message
	GetRequestId() string
}

// apply sends a change with a request id, which it reveals if the change may have to be repeated.
func (c changing) apply(ctx context.Context, method, path string, request changeRequest, answer proto.Message) error {
	id, fields := cmp.Or(c.RequestID, rand.Text()), request.ProtoReflect()
	fields.Set(fields.Descriptor().Fields().ByName("request_id"), protoreflect.ValueOfString(id))
	var err error
	if method == http.MethodDelete {
		err = c.ask(ctx, method, path, queryOf(request), nil, answer)
	} else {
		err = c.ask(ctx, method, path, nil, request, answer)
	}
	if _, is := errors.AsType[interruption](err); !is {
		return err
	}
	doubt := "the change may or may not have been made: "
	if refused, is := errors.AsType[*refusal](err); is && statesOutcome.MatchString(refused.Message) {
		doubt = ""
	}
	return fmt.Errorf("%w\n%srun the same command with --request-id %q, and it applies once", err, doubt, id)
}

// statesOutcome finds the service's own word on whether a call applied, for which UNAVAILABLE has no field.
var statesOutcome = regexp.MustCompile(`not applied|did not apply|may not have applied`)

// change applies a change and prints its answer.
func (c changing) change(ctx context.Context, t terminal, method, path string, request changeRequest, answer proto.Message) error {
	if err := c.apply(ctx, method, path, request, answer); err != nil {
		return err
	}
	return c.print(t, answer)
}

// put replaces a resource, and says so if it was missing, since its name may have been mistyped.
func (c changing) put(ctx context.Context, t terminal, path string, request changeRequest, answer proto.Message, missing bool, name string) error {
	err := c.change(ctx, t, http.MethodPut, path, request, answer)
	if err == nil && missing {
		t.tell("created %s, which did not exist", name)
	}
	return err
}

// remove deletes a resource, and says so since the answer is empty.
func (c changing) remove(ctx context.Context, t terminal, path string, request changeRequest, done string) error {
	answer := &emptypb.Empty{}
	if err := c.apply(ctx, http.MethodDelete, path, request, answer); err != nil {
		return err
	}
	if c.JSON {
		return printJSON(t.out, answer)
	}
	_, err := fmt.Fprintln(t.out, printable(done))
	return err
}

// queryOf puts the fields that are set in a request into a query.
func queryOf(request proto.Message) url.Values {
	query := url.Values{}
	for field, value := range request.ProtoReflect().Range {
		if !field.IsList() {
			query.Set(string(field.Name()), value.String())
			continue
		}
		for i := range value.List().Len() {
			query.Add(string(field.Name()), value.List().Get(i).String())
		}
	}
	return query
}
