package console

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const pageSize = 50

// visit is one request of one operator.
type visit struct {
	*Console
	language
	w http.ResponseWriter
	r *http.Request
	// ctx carries the operator's key.
	ctx  context.Context
	shop *pb.Shop
	// err is the first call that failed. The page then shows it in place of its content.
	err error
}

// open serves a route that needs no key.
func (c *Console) open(handle func(*visit)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		v := &visit{Console: c, language: languageOf(r), w: w, r: r, ctx: r.Context()}
		if r.Method == http.MethodPost && !strings.HasPrefix(r.Header.Get("Content-Type"), "multipart/") {
			control := http.NewResponseController(w)
			_ = control.SetReadDeadline(time.Now().Add(transferTimeout))
			if r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes); r.ParseForm() != nil {
				v.refuse(v.invalid("The form is too large, or did not arrive whole."))
				return
			}
			_ = control.SetReadDeadline(time.Time{})
		}
		handle(v)
	}
}

// get makes a call unless an earlier one has failed. The getters of the nil that it then returns give zeros.
func get[Q, A any](v *visit, call func(context.Context, Q, ...grpc.CallOption) (A, error), request Q) (answer A) {
	if v.err == nil {
		answer, v.err = call(v.ctx, request)
	}
	return answer
}

// getIfAllowed is get for a part of a page that a key with fewer rights goes without.
func getIfAllowed[Q, A any](v *visit, call func(context.Context, Q, ...grpc.CallOption) (A, error), request Q) (answer A) {
	if v.err == nil {
		if answer = get(v, call, request); status.Code(v.err) == codes.PermissionDenied {
			v.err = nil
		}
	}
	return answer
}

// unknownIsEmpty lets a filter that names nothing, as one does while it is being typed, give an empty list.
func (v *visit) unknownIsEmpty() {
	if status.Code(v.err) == codes.NotFound {
		v.err = nil
	}
}

// roles are those besides ADMIN that something is offered to. They only tidy the page: the API decides.
type roles []pb.Key_Role

var (
	readers     = roles{pb.Key_READER}
	scanners    = roles{pb.Key_SCANNER}
	storefronts = roles{pb.Key_STOREFRONT}
)

func (v *visit) among(offered roles) bool {
	role := v.shop.GetCaller().GetRole()
	return role == pb.Key_ADMIN || slices.Contains(offered, role)
}

func (v *visit) query(name string) string { return strings.TrimSpace(v.r.URL.Query().Get(name)) }

// here is this page's address with some of its query replaced, back at the first page of its list.
func (v *visit) here(pairs ...string) string {
	return withQuery(v.r.URL.Path, v.r.URL.Query(), append([]string{"page", ""}, pairs...))
}

// chosen reads an enum from the query.
func chosen[E ~int32](v *visit, name string, values map[string]int32) E {
	return E(values[v.query(name)])
}

func (v *visit) catalog() pb.CatalogServiceClient      { return pb.NewCatalogServiceClient(v.conn) }
func (v *visit) stock() pb.StockServiceClient          { return pb.NewStockServiceClient(v.conn) }
func (v *visit) orders() pb.ReservationServiceClient   { return pb.NewReservationServiceClient(v.conn) }
func (v *visit) inbounds() pb.InboundServiceClient     { return pb.NewInboundServiceClient(v.conn) }
func (v *visit) ledger() pb.LedgerServiceClient        { return pb.NewLedgerServiceClient(v.conn) }
func (v *visit) callbacks() pb.CallbackServiceClient   { return pb.NewCallbackServiceClient(v.conn) }
func (v *visit) feed() pb.FeedServiceClient            { return pb.NewFeedServiceClient(v.conn) }
func (v *visit) keys() pb.KeyServiceClient             { return pb.NewKeyServiceClient(v.conn) }
func (v *visit) scans() pb.ScanServiceClient           { return pb.NewScanServiceClient(v.conn) }
func (v *visit) sales() pb.SaleServiceClient           { return pb.NewSaleServiceClient(v.conn) }
func (v *visit) costs() pb.CostServiceClient           { return pb.NewCostServiceClient(v.conn) }
func (v *visit) statements() pb.StatementServiceClient { return pb.NewStatementServiceClient(v.conn) }
func (v *visit) incidents() pb.IncidentServiceClient   { return pb.NewIncidentServiceClient(v.conn) }

func (v *visit) compensations() pb.CompensationServiceClient {
	return pb.NewCompensationServiceClient(v.conn)
}

// warehouses returns those that the key may see, by priority.
func (v *visit) warehouses() []*pb.Warehouse {
	if own := v.shop.GetCaller().GetWarehouse(); own != "" {
		return []*pb.Warehouse{{Id: own}}
	}
	var all []*pb.Warehouse
	for token, more := "", true; more; more = token != "" {
		found := getIfAllowed(v, v.catalog().ListWarehouses, &pb.ListWarehousesRequest{PageSize: 1000, PageToken: token})
		all, token = append(all, found.GetWarehouses()...), found.GetNextPageToken()
	}
	slices.SortStableFunc(all, func(a, b *pb.Warehouse) int { return int(a.GetPriority()) - int(b.GetPriority()) })
	return all
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
