package gateway

import (
	"bytes"
	"context"
	"fmt"
	"hash/fnv"
	"net/http"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

const (
	maxRenderings     = 20_000
	maxRenderingBytes = 4 << 10
)

// Header values that are shared between answers, and so never changed in place.
var noCache, byAuthorization = []string{"no-cache"}, []string{"Authorization"}

// fingerprint hashes an answer's binary form, because the JSON's whitespace differs between builds.
func fingerprint(answer proto.Message) (content []byte, sum uint64, err error) {
	if content, err = proto.Marshal(answer); err != nil {
		return nil, 0, fmt.Errorf("tag the answer: %w", err)
	}
	hash := fnv.New64a()
	_, _ = hash.Write(content)
	return content, hash.Sum64(), nil
}

func tagOf(sum uint64) []string { return []string{`W/"` + strconv.FormatUint(sum, 36) + `"`} }

// setTag gives an answer its ETag, and says whether the caller holds the same figures already.
func setTag(w http.ResponseWriter, tag, held []string) (unchanged bool) {
	header := w.Header()
	header["Etag"], header["Cache-Control"] = tag, noCache
	if vary := header["Vary"]; vary != nil {
		header["Vary"] = append(vary, byAuthorization...)
	} else {
		header["Vary"] = byAuthorization
	}
	return len(held) > 0 && (held[0] == "*" || strings.Contains(held[0], strings.TrimPrefix(tag[0], "W/")))
}

// tagStock gives the generated routes' stock reads an ETag, and answers 304 to a caller that holds it.
func tagStock(ctx context.Context, w http.ResponseWriter, answer proto.Message) error {
	limitWrite(w)
	switch answer.(type) {
	case *pb.Stock, *pb.ListStockResponse:
	default:
		return nil
	}
	_, sum, err := fingerprint(answer)
	sent, _ := metadata.FromOutgoingContext(ctx)
	if err == nil && setTag(w, tagOf(sum), sent["if-none-match"]) {
		w.WriteHeader(http.StatusNotModified)
	}
	return err
}

// renderedStock remembers the JSON of recent answers, which takes longer to write than the answer does to find.
// It is looked up by the answer's whole content, so it can never be stale or show one caller another's figures.
type renderedStock struct {
	recent *lru.Cache[uint64, *rendering]
}

type rendering struct {
	content, text []byte
	tag           []string
}

func newRenderedStock() renderedStock {
	recent, err := lru.New[uint64, *rendering](maxRenderings)
	if err != nil {
		panic(err)
	}
	return renderedStock{recent}
}

func (r renderedStock) of(stock *pb.Stock) (*rendering, error) {
	content, sum, err := fingerprint(stock)
	if err != nil {
		return nil, err
	}
	if known, found := r.recent.Get(sum); found && bytes.Equal(known.content, content) {
		return known, nil
	}
	text, err := wire.Marshal(stock)
	made := &rendering{content, text, tagOf(sum)}
	if err == nil && len(text) <= maxRenderingBytes {
		r.recent.Add(sum, made)
	}
	return made, err
}
