package gateway

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/entrepot-inventory/entrepot/internal/wire"
)

// MaxRequestBytes limits a request's body, and a gRPC message.
const MaxRequestBytes = 4 << 20

// transferTimeout is how long a peer may take to send a body, or to accept one piece of an answer.
const transferTimeout = 30 * time.Second

// readBody refuses a body past the limit without reading the rest of it.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	tooLarge := func() error {
		return refusal(codes.InvalidArgument, "TOO_LARGE", "the body is larger than %d bytes: split the call, or upload a file", MaxRequestBytes)
	}
	if r.ContentLength > MaxRequestBytes {
		return nil, tooLarge()
	}
	control := http.NewResponseController(w)
	_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
	body, err := readAll(w, r)
	if _, past := errors.AsType[*http.MaxBytesError](err); past {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, refusal(codes.InvalidArgument, "INVALID", "the body did not arrive whole within %v: send it again", transferTimeout)
	}
	// Left in place, the deadline would cancel a long call.
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
}

// A body is given room for its declared length up to this size. Past it, memory grows only as bytes arrive.
const smallBodyBytes = 4 << 10

func readAll(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength < 0 || r.ContentLength > smallBodyBytes {
		return io.ReadAll(http.MaxBytesReader(w, r.Body, MaxRequestBytes))
	}
	body := make([]byte, r.ContentLength)
	_, err := io.ReadFull(r.Body, body)
	return body, err
}

// withBody reads the body first, since the generated routes would report one that is too large as malformed.
func withBody(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			body, err := readBody(w, r)
			if err != nil {
				writeError(w, err)
				return
			}
			r.Body = io.NopCloser(bytes.NewReader(body))
		}
		next.ServeHTTP(w, r)
	})
}

// withoutStrayQuery refuses parameters that the generated routes would drop, such as ?dry_run=true on a POST.
func withoutStrayQuery(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" && (r.Method == http.MethodPost || r.Method == http.MethodPut) {
			writeError(w, refusal(codes.InvalidArgument, "INVALID", "a %s takes no query parameters: put %.100q in the JSON body", r.Method, r.URL.RawQuery))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// strictQuery refuses unknown query parameters by name, and reads an empty one as absent.
type strictQuery struct{}

func (strictQuery) Parse(message proto.Message, values url.Values, filter *utilities.DoubleArray) error {
	fields := message.ProtoReflect().Descriptor().Fields()
	for name, given := range values {
		field := cmp.Or(fields.ByName(protoreflect.Name(name)), fields.ByJSONName(name))
		switch {
		case field == nil:
			return fmt.Errorf("unknown query parameter %.100q: check its spelling against /docs", name)
		case slices.ContainsFunc(given, func(value string) bool { return !utf8.ValidString(value) }):
			return fmt.Errorf("query parameter %q is not UTF-8: percent-encode its UTF-8 bytes", name)
		case len(given) > 1 && !field.IsList():
			return fmt.Errorf("query parameter %q is given %d times: give it once", name, len(given))
		case len(given) == 1 && given[0] == "" && name != "skus":
		case new(runtime.DefaultQueryParser).Parse(message, url.Values{name: given}, filter) != nil:
			return fmt.Errorf("query parameter %q is %.100q: %s", name, strings.Join(given, ","), strings.ReplaceAll(wire.Advice(field), "+", "%2B"))
		}
	}
	return nil
}

// jsonCodec reads a body whole, so that nothing after the message goes unnoticed, whatever its content type.
type jsonCodec struct{}

func (jsonCodec) ContentType(any) string { return "application/json" }

func (jsonCodec) Marshal(value any) ([]byte, error) {
	message, ok := value.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("cannot write a %T", value)
	}
	return wire.Marshal(message)
}

func (jsonCodec) Unmarshal(text []byte, into any) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	return wire.Unmarshal(text, into.(proto.Message))
}

func (c jsonCodec) NewDecoder(r io.Reader) runtime.Decoder {
	return runtime.DecoderFunc(func(into any) error {
		text, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		return c.Unmarshal(text, into)
	})
}

func (c jsonCodec) NewEncoder(w io.Writer) runtime.Encoder {
	return runtime.EncoderFunc(func(value any) error {
		text, err := c.Marshal(value)
		if err == nil {
			_, err = w.Write(text)
		}
		return err
	})
}
