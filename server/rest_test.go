package server_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestBadRequestsAreRefusedByNameAndChangeNothing(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 5)
	order := func(fields string) string {
		return `{"id": "o", "lines": [{"sku": "MUG", "quantity": 1}]` + fields + `}`
	}
	for _, bad := range []struct {
		request, body string
		status        int
		reason, named string
	}{
		{"POST /v1/reservations", "{not json", 400, "INVALID", "JSON"},
		{"POST /v1/reservations", order("") + " trailing", 400, "INVALID", "JSON"},
		{"POST /v1/reservations", order(`, "byer": "x"`), 400, "INVALID", "byer"},
		{"POST /v1/reservations", order(`, "ttl": "15m"`), 400, "INVALID", "900s"},
		{"POST /v1/reservations", order(`, "ttl": 900`), 400, "INVALID", "ttl is 900"},
		{"POST /v1/inbounds", `{"arrival_time": 1700000000}`, 400, "INVALID", "arrival_time is 1700000000"},
		{"POST /v1/reservations", order(`, "amount": 12.5`), 400, "INVALID", "amount"},
		{"POST /v1/reservations", order(`, "strategy": 7`), 400, "INVALID", "strategy"},
		{"POST /v1/reservations", `{"id": "o", "lines": [{"sku": "MUG", "quantity": 1.5}]}`, 400, "INVALID", "quantity"},
		{"POST /v1/reservations", `{"id": "o", "lines": [{"sku": "MUG", "quantity": 1}, {"sku": "MUG"}]}`, 400, "INVALID", "lines[1].quantity"},
		{"POST /v1/reservations", `{"id": "o", "lines": [{"sku": "MUG", "quantity": 6}]}`, 409, "INSUFFICIENT_STOCK", "6 wanted, 5 sellable"},
		{"POST /v1/reservations?commit=true", order(""), 400, "INVALID", "commit"},
		{"POST /v1/stock:adjust", `{"warehouse": "sz", "sku": "MUG", "delta": 1}`, 400, "INVALID", "request_id"},
		{"POST /v1/stock:adjust", `{"request_id": "r", "warehouse": "sz", "sku": "MUG", "delta": 1, "version": 9}`, 409, "VERSION_CONFLICT", "version 1"},
		{"POST /v1/stock:adjust", `{"request_id": "r", "warehouse": "sz", "sku": "MUG", "delta": 1, "occur_time": "1970-01-01T00:00:00Z"}`, 400, "INVALID", "occur_time"},
		{"GET /v1/stock?sku=MUG", "", 400, "INVALID", "sku"},
		{"GET /v1/stock?skus=MUG" + strings.Repeat("&skus=A", 1000), "", 413, "TOO_LARGE", "1000"},
		{"GET /v1/stock/MUG?channel=moon", "", 404, "NOT_FOUND", "moon"},
		{"GET /v1/stock/%FF", "", 400, "INVALID", "sku"},
		{"GET /v1/movements?page_size=-1", "", 400, "INVALID", "page_size"},
		{"GET /v1/movements?page_size=ten", "", 400, "INVALID", `"page_size" is "ten": use a whole number`},
		{"GET /v1/movements?sku=A&sku=B", "", 400, "INVALID", `"sku" is given 2 times`},
		{"GET /v1/incidents?state=open", "", 400, "INVALID", "use one of OPEN"},
		{"GET /v1/valuation?as_of=today", "", 400, "INVALID", "RFC 3339"},
		{"GET /v1/movements?page_token=bm9uc2Vuc2U", "", 400, "INVALID", "page_token"},
		{"GET /v1/movements?reference=%00", "", 400, "INVALID", "reference"},
		{"POST /v1/stock/MUG", "", 404, "NOT_FOUND", "/docs"},
		{"GET /v2/stock", "", 404, "NOT_FOUND", "/docs"},
	} {
		method, path, _ := strings.Cut(bad.request, " ")
		reply := node.HTTP(method, path, bad.body)
		var answer struct {
			Error struct {
				Code            int
				Reason, Message string
				Details         []map[string]any
			}
		}
		require.NoError(t, json.Unmarshal([]byte(reply.Body), &answer), reply.Body)
		require.Equal(t, []any{bad.status, bad.status, bad.reason}, []any{reply.Status, answer.Error.Code, answer.Error.Reason}, "%.80s %s: %s", bad.request, bad.body, reply.Body)
		require.Contains(t, answer.Error.Message, bad.named)
		require.Equal(t, bad.reason, answer.Error.Details[0]["reason"])
	}
	require.Len(t, servertest.Call(t, node.Ledger.ListMovements, &pb.ListMovementsRequest{}).GetMovements(), 1)
}

func TestNamesOfAnyShapeSurviveAPath(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	escape := strings.NewReplacer(":", "%3A", ".", "%2E")
	for _, name := range []string{"杯子/蓝 #2", "A:B?c=%", "x:commit", "a//b", "..", "100%25", "a+b"} {
		segment := escape.Replace(url.PathEscape(name))
		node.Adjust("sz", name, 2)
		servertest.Call(t, node.Reservations.CreateReservation, servertest.Order(name, name, 1))
		var stock struct{ SKU string }
		require.NoError(t, json.Unmarshal([]byte(node.HTTP("GET", "/v1/stock/"+segment, "").Body), &stock))
		require.Equal(t, name, stock.SKU)
		require.Contains(t, node.HTTP("GET", "/v1/reservations/"+segment, "").Body, "HELD", name)
		require.Contains(t, node.HTTP("POST", "/v1/reservations/"+segment+":release", "").Body, "RELEASED", name)
	}
}

func TestTheIdempotencyKeyHeaderIsARequestID(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	adjust := func(delta int, key string) servertest.Reply {
		return node.HTTP("POST", "/v1/stock:adjust", fmt.Sprintf(`{"warehouse": "sz", "sku": "MUG", "delta": %d}`, delta), "Idempotency-Key", key)
	}
	for _, key := range []string{"盘点-1", `"盘点-1"`} {
		require.Equal(t, http.StatusOK, adjust(5, key).Status)
	}
	require.Equal(t, http.StatusUnprocessableEntity, adjust(6, "盘点-1").Status)
	require.Equal(t, 5, node.Sellable("MUG"))
}

func TestAStockReadCarriesAnETag(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 5)
	for i, path := range []string{"/v1/stock/MUG", "/v1/stock?skus=MUG"} {
		tag := node.HTTP("GET", path, "").Header.Get("ETag")
		unchanged := node.HTTP("GET", path, "", "If-None-Match", tag)
		require.Equal(t, http.StatusNotModified, unchanged.Status)
		require.Empty(t, unchanged.Body)
		// A pause moves no stock and changes no level's version, but it does change the answer.
		servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "sz", Paused: i == 0})
		require.Equal(t, http.StatusOK, node.HTTP("GET", path, "", "If-None-Match", tag).Status)
	}
}

func TestCORSAllowsOnlyTheNamedOrigins(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.CORSOrigins = []string{"https://shop.example"} })
	for origin, allowed := range map[string]string{"https://shop.example": "https://shop.example", "https://other.example": ""} {
		reply := node.HTTP("OPTIONS", "/v1/reservations", "", "Origin", origin, "Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization")
		require.Equal(t, allowed, reply.Header.Get("Access-Control-Allow-Origin"))
	}
}

func TestTheAPIDescribesItself(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	require.Contains(t, node.HTTP("GET", "/docs", "", "Authorization", "").Body, "/openapi.json")
	var document struct{ Paths map[string]any }
	require.NoError(t, json.Unmarshal([]byte(node.HTTP("GET", "/openapi.json", "", "Authorization", "").Body), &document))
	require.Contains(t, document.Paths, "/v1/reservations/{id}:commit")
}

func TestListsPageAndFilter(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	for _, sku := range []string{"b", "A", "c"} {
		node.Adjust("sz", sku, 5)
		order := servertest.Order("order-"+sku, sku, 1)
		order.Buyer, order.Commit = "buyer-"+sku, sku == "c"
		servertest.Call(t, node.Reservations.CreateReservation, order)
		servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{Id: "PO-" + sku, Warehouse: "us", Lines: []*pb.PurchaseLine{{Sku: sku, Quantity: 1}}})
	}
	servertest.Call(t, node.Inbounds.ReceiveInbound, &pb.ReceiveInboundRequest{Id: "PO-b"})
	servertest.Call(t, node.Stock.PutLevel, &pb.PutLevelRequest{Warehouse: "sz", Sku: "c", ReorderPoint: 4})

	for _, list := range []struct{ path, field, wanted string }{
		{"/v1/warehouses?", "id", "ali sz us"},
		{"/v1/warehouses?kind=SUPPLIER", "id", "ali"},
		{"/v1/skus?", "sku", "A b c"},
		{"/v1/stock?", "sku", "A b c"},
		{"/v1/levels?warehouse=US", "sku", "A b c"},
		{"/v1/levels?low=true", "sku", "c"},
		{"/v1/reservations?", "id", "order-c order-A order-b"},
		{"/v1/reservations?state=HELD", "id", "order-A order-b"},
		{"/v1/reservations?sku=a", "id", "order-A"},
		{"/v1/reservations?buyer=buyer-b", "id", "order-b"},
		{"/v1/inbounds?state=OPEN", "id", "PO-c PO-A"},
		{"/v1/inbounds?sku=B&warehouse=us", "id", "PO-b"},
		{"/v1/movements?sku=B", "sequence", "1 2 3 10"},
		{"/v1/movements?sku=B&newest_first=true&after_sequence=1", "sequence", "10 3 2"},
		{"/v1/movements?reference=PO-b", "sequence", "3 10"},
		{"/v1/keys?role=ADMIN", "id", "admin"},
	} {
		var found []string
		for token := ""; ; {
			var page map[string]any
			reply := node.HTTP("GET", list.path+"&page_size=2&page_token="+token, "")
			require.Equal(t, http.StatusOK, reply.Status, reply.Body)
			require.NoError(t, json.Unmarshal([]byte(reply.Body), &page))
			rows, _, _ := strings.Cut(strings.TrimPrefix(list.path, "/v1/"), "?")
			for _, row := range page[rows].([]any) {
				found = append(found, row.(map[string]any)[list.field].(string))
			}
			if token = page["next_page_token"].(string); token == "" {
				break
			}
		}
		require.Equal(t, list.wanted, strings.Join(found, " "), list.path)
	}
}
