package gateway

import (
	"bytes"
	"net/http"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

// directRoutes serves the two calls that come in crowds, orders and reads of one SKU, ahead of the generated routes.
// Those try each pattern in turn and build several contexts, which costs more than refusing a sale's loser does.
// The calls pass the same checks, and any form of them but the plain one is left to the generated routes.
type directRoutes struct {
	reservations pb.ReservationServiceClient
	stock        pb.StockServiceClient
	rendered     renderedStock
	others       http.Handler
}

func withDirectRoutes(conn grpc.ClientConnInterface, others http.Handler) http.Handler {
	return &directRoutes{pb.NewReservationServiceClient(conn), pb.NewStockServiceClient(conn), newRenderedStock(), others}
}

func (d *directRoutes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	sku, readsStock := strings.CutPrefix(r.URL.Path, "/v1/stock/")
	switch plain := r.URL.RawQuery == "" && r.URL.RawPath == "" && r.Header["Grpc-Timeout"] == nil; {
	case plain && r.Method == http.MethodPost && r.URL.Path == "/v1/reservations":
		d.createReservation(w, r)
	case plain && r.Method == http.MethodGet && r.ContentLength == 0 && readsStock && isOneSegment(sku):
		d.getStock(w, r, sku)
	default:
		d.others.ServeHTTP(w, r)
	}
}

func isOneSegment(path string) bool {
	return strings.Trim(path, ".") != "" && !strings.ContainsAny(path, "/:")
}

func (d *directRoutes) createReservation(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	if err != nil {
		writeError(w, err)
		return
	}
	order, err := wire.UnmarshalOrder(body)
	// An empty body is an empty order, as on every other route.
	if err != nil && len(bytes.TrimSpace(body)) > 0 {
		writeError(w, refusal(codes.InvalidArgument, "INVALID", "%v", err))
		return
	}
	reservation, err := d.reservations.CreateReservation(callContext(r), order)
	if err != nil {
		writeError(w, err)
		return
	}
	writeMessage(w, reservation)
}

func (d *directRoutes) getStock(w http.ResponseWriter, r *http.Request, sku string) {
	stock, err := d.stock.GetStock(callContext(r), &pb.GetStockRequest{Sku: sku})
	var shown *rendering
	if err == nil {
		shown, err = d.rendered.of(stock)
	}
	switch {
	case err != nil:
		writeError(w, err)
	case setTag(w, shown.tag, r.Header["If-None-Match"]):
		limitWrite(w)
		w.WriteHeader(http.StatusNotModified)
	default:
		writeJSON(w, http.StatusOK, shown.text)
	}
}
