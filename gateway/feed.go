package gateway

import (
	"net/http"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func mountFeed(mux *http.ServeMux, conn grpc.ClientConnInterface) {
	watch := serveEvents(pb.NewFeedServiceClient(conn).WatchMovements, (*pb.WatchMovementsResponse).GetSequence)
	mux.HandleFunc("GET /v1/movements:watch", func(w http.ResponseWriter, r *http.Request) {
		// An EventSource reconnects with its first URL, whose hash belongs to the sequence that it has since left behind.
		if r.Header.Get("Last-Event-ID") != "" {
			query := r.URL.Query()
			query.Del("after_hash")
			query.Del("afterHash")
			r.URL.RawQuery = query.Encode()
		}
		watch(w, r)
	})
}
