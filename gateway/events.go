package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/grpc-ecosystem/grpc-gateway/v2/utilities"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

func watchStock(stock pb.StockServiceClient) http.HandlerFunc {
	return serveEvents(stock.WatchStock, (*pb.WatchStockResponse).GetSequence)
}

type message[M any] interface {
	*M
	proto.Message
}

// serveEvents serves a stream as server-sent events. Each event's id is a sequence, which an EventSource sends back
// as Last-Event-ID when it reconnects, and which then stands for the request's after_sequence.
func serveEvents[Q, A any, PQ message[Q], PA message[A]](
	call func(context.Context, PQ, ...grpc.CallOption) (grpc.ServerStreamingClient[A], error), sequence func(PA) int64,
) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request, query := PQ(new(Q)), r.URL.Query()
		if last := r.Header.Get("Last-Event-ID"); last != "" {
			query.Del("afterSequence")
			query.Set("after_sequence", last)
		}
		if err := (strictQuery{}).Parse(request, query, utilities.NewDoubleArray(nil)); err != nil {
			writeError(w, refusal(codes.InvalidArgument, "INVALID", "%v", err))
			return
		}
		stream, err := call(callContext(r), request)
		var next PA
		if err == nil {
			// A stream sends its first message at once, so a refusal can still have its own status.
			next, err = stream.Recv()
		}
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Accel-Buffering", "no")
		for ; err == nil; next, err = stream.Recv() {
			text, err := wire.Marshal(next)
			if err != nil || sendEvent(w, fmt.Sprintf("id: %d", sequence(next)), text) != nil {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			_, _, text := describe(err)
			_ = sendEvent(w, "event: error", text)
		}
	}
}

func sendEvent(w http.ResponseWriter, field string, data []byte) error {
	limitWrite(w)
	if _, err := fmt.Fprintf(w, "%s\ndata: %s\n\n", field, data); err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}
