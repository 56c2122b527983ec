package console_test

import (
	"context"
	"errors"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/gateway/console"
	"github.com/entrepot-inventory/entrepot/internal/demo"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// client is a browser without scripts.
type client struct {
	t    *testing.T
	base string
	http *http.Client
}

func newClient(t *testing.T, node *servertest.Node) client {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	return client{t, node.URL(), &http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}}
}

func signIn(t *testing.T, node *servertest.Node, key string) client {
	c := newClient(t, node)
	require.Equal(t, http.StatusOK, c.post("/console/sign-in", url.Values{"key": {key}}).Status)
	return c
}

func (c client) send(method, path, body string, headers ...string) servertest.Reply {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.base+path, strings.NewReader(body))
	require.NoError(c.t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.http.Do(request)
	require.NoError(c.t, err)
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return servertest.Reply{Status: response.StatusCode, Header: response.Header, Body: string(text)}
}

func (c client) get(path string, headers ...string) servertest.Reply {
	return c.send(http.MethodGet, path, "", headers...)
}

func (c client) post(path string, form url.Values, headers ...string) servertest.Reply {
	return c.send(http.MethodPost, path, form.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded", "HX-Request", "true")...)
}

func (c client) isSignedIn() bool { return strings.Contains(c.get("/").Body, "Sign out") }

var (
	formPattern    = regexp.MustCompile(`(?s)<form class="form" method="post" action="([^"]+)".*?</form>`)
	inputPattern   = regexp.MustCompile(`<input (?:type="hidden" )?name="([^"]+)" value="([^"]*)"|<input type="checkbox" name="([^"]+)" value="([^"]*)" checked|<select name="([^"]+)"[^>]*>(?:<option value="[^"]*">[^<]*</option>)*<option value="([^"]*)" selected`)
	problemPattern = regexp.MustCompile(`(?s)<div class="problem".*?</div>`)
	linkPattern    = regexp.MustCompile(`<a [^>]*href="(/[^"]*)"`)
)

// form returns the first form on a page whose address ends in a call's name and which holds some text, with its inputs as they stand.
func (c client) form(page, call, holding string) (path string, inputs url.Values) {
	c.t.Helper()
	for _, found := range formPattern.FindAllStringSubmatch(c.get(page).Body, -1) {
		if strings.HasSuffix(found[1], call) && strings.Contains(found[0], holding) {
			inputs = url.Values{}
			for _, m := range inputPattern.FindAllStringSubmatch(found[0], -1) {
				inputs.Add(m[1]+m[3]+m[5], html.UnescapeString(m[2]+m[4]+m[6]))
			}
			return found[1], inputs
		}
	}
	require.FailNow(c.t, "no such form", "%s on %s", call, page)
	return "", nil
}

// submit fills a form in, with names and values in turn.
func (c client) submit(page, call string, typed ...string) servertest.Reply {
	c.t.Helper()
	path, inputs := c.form(page, call, "")
	for i := 0; i < len(typed); i += 2 {
		inputs.Set(typed[i], typed[i+1])
	}
	return c.post(path, inputs)
}

func TestTheCookieCarriesTheKeysRightsOnAnyNodeUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 5)
	key := servertest.Call(t, node.Keys.CreateKey, &pb.CreateKeyRequest{Name: "auditor", Role: pb.Key_READER})
	c := newClient(t, node)
	require.Contains(t, c.post("/console/sign-in", url.Values{"key": {"钥匙"}}).Body, "This key is not known")
	entered := c.post("/console/sign-in", url.Values{"key": {key.GetSecret()}, "next": {"//elsewhere.example"}})
	require.Equal(t, "/", entered.Header.Get("HX-Redirect"))
	require.Regexp(t, `HttpOnly; SameSite=Lax`, entered.Header.Get("Set-Cookie"))

	page := c.get("/console/sku?id=MUG")
	require.Contains(t, page.Header.Get("Content-Security-Policy"), "default-src 'none'")
	require.NotContains(t, page.Body, "AdjustStock")
	adjustment := url.Values{"request_id": {"r"}, "warehouse": {"sz"}, "sku": {"MUG"}, "delta": {"1"}}
	require.Equal(t, http.StatusForbidden, c.post("/console/call"+pb.StockService_AdjustStock_FullMethodName, adjustment).Status)
	require.Equal(t, "UNAUTHENTICATED", c.get("/v1/stock/MUG").Reason())

	onOther := c
	onOther.base = servertest.Start(t, servertest.On(node.Config.DB)).URL()
	require.True(t, onOther.isSignedIn())
	servertest.Call(t, node.Keys.RevokeKey, &pb.RevokeKeyRequest{Id: key.GetId()})
	require.False(t, c.isSignedIn())
	servertest.Eventually(t, "the other node has signed it out", func() bool { return !onOther.isSignedIn() })
}

func TestASignInLinkWorksOnce(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	require.True(t, node.FirstStart())
	require.False(t, servertest.Start(t, servertest.On(node.Config.DB)).FirstStart())
	first, second := newClient(t, node), newClient(t, node)
	second.get("/console/enter")
	link := strings.TrimPrefix(node.SignInLink(), node.URL())
	second.get(link + "X")
	first.get(link)
	require.Contains(t, second.get(link).Body, "has been used")
	require.True(t, first.isSignedIn())
	require.False(t, second.isSignedIn())
}

func TestAFormAppliesOnceAndOnlyFromItsOwnSite(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.CORSOrigins = []string{"*"} }).Warehouses()
	node.Adjust("sz", "MUG", 5)
	c := signIn(t, node, servertest.AdminKey)
	path, inputs := c.form("/console/sku?id=MUG", "AdjustStock", "")
	inputs.Set("delta", "1.5")
	require.Contains(t, c.post(path, inputs).Body, `data-field="delta"`)
	inputs.Set("delta", "2")
	require.Equal(t, http.StatusForbidden, c.post(path, inputs, "Sec-Fetch-Site", "cross-site").Status)
	require.Empty(t, c.get("/", "Origin", "https://elsewhere.example").Header.Get("Access-Control-Allow-Origin"))
	require.Equal(t, 5, node.Sellable("MUG"))
	for range 2 {
		require.Equal(t, http.StatusOK, c.post(path, inputs).Status)
		require.Equal(t, 7, node.Sellable("MUG"))
	}
	c.submit("/console/sku?id=MUG", "AdjustStock", "delta", "2")
	require.Equal(t, 9, node.Sellable("MUG"), "a new copy of the form is a new request")
}

func TestSavingOrAddingLosesNothing(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	before := servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{
		Id: "us", Name: `"West" & Co`, Kind: pb.Warehouse_OVERSEAS, Priority: 3, Country: "US", Paused: true, MaxSellable: 9,
		StaleAfter: durationpb.New(100 * time.Second), OversoldGrace: durationpb.New(time.Hour), WebhookSecret: new(servertest.WebhookSecret),
	})
	sku := servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{
		Sku: "..", Name: "杯", UnitCost: "1.25", Aliases: []*pb.Alias{{Code: "box", Units: 6, Warehouse: "us"}, {Code: "690"}},
	})
	c := signIn(t, node, servertest.AdminKey)
	for _, holding := range []string{"webhook_secret", "sync.url"} {
		saved := c.post(c.form("/console/warehouses", "PutWarehouse", holding))
		require.Equal(t, http.StatusOK, saved.Status, saved.Body)
	}
	require.Equal(t, http.StatusOK, c.submit("/console/sku?id=..", "PutSku").Status)
	require.Contains(t, c.submit("/console/warehouses", "PutWarehouse", "id", "US").Body, "exists already")
	require.Contains(t, c.submit("/console/stock", "PutSku", "sku", "..").Body, "exists already")

	after := servertest.Call(t, node.Catalog.GetWarehouse, &pb.GetWarehouseRequest{Id: "us"})
	after.SyncLag = before.GetSyncLag()
	require.Equal(t, before.String(), after.String())
	require.Equal(t, sku.String(), servertest.Call(t, node.Catalog.GetSku, &pb.GetSkuRequest{Sku: ".."}).String())
}

func TestFormsTakeStockFromPurchaseToReturn(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.TimeZone = "Asia/Shanghai" }).Warehouses()
	c := signIn(t, node, servertest.AdminKey)
	const sku, purchase, order = "/console/sku?id=MUG", "/console/inbound?id=PO", "/console/order?id=SO"
	for _, step := range [][]string{
		{"/console/inbounds", "CreateInbound", "id", "PO", "warehouse", "sz", "lines.sku", "MUG", "lines.quantity", "20", "lines.unit_cost", "2", "arrival_time", "2031-01-01T08:00"},
		{purchase, "ReceiveInbound", "lines.quantity", "18"}, {purchase, "CloseInbound"},
		{purchase, "CreateCost", "id", "F-1", "kind", "FREIGHT", "amount", "9"}, {purchase, "SendBack", "lines.sku", "MUG", "lines.quantity", "1"},
		{sku, "MoveStock", "quantity", "1"}, {sku, "PutLevel", "safety_stock", "2"}, {sku, "CreateInbound", "warehouse", "us", "lines.quantity", "3"},
		{"/console/orders", "CreateReservation", "id", "SO", "lines.sku", "MUG", "lines.quantity", "2"},
		{order, "ExtendReservation", "ttl", "90"}, {order, "AmendReservation", "lines.quantity", "4"}, {order, "CommitReservation"},
		{order, "ReleaseReservation", "lines.sku", "MUG", "lines.quantity", "1"}, {order, "PickReservation"}, {order, "UnpickReservation"},
		{order, "ShipReservation"}, {order, "ReturnReservation", "lines.sku", "MUG", "lines.quantity", "1"},
		{sku, "ReportStock", "id", "ali", "lines.quantity", "7"},
		{"/console/sales", "PutSale", "id", "S", "sku", "MUG", "quantity", "2", "start_time", "2031-01-01T08:00", "end_time", "2031-01-02T08:00"},
		{"/console/sale?id=S", "PutSale", "quantity", "3"},
	} {
		reply := c.submit(step[0], step[1], step[2:]...)
		require.Equal(t, http.StatusOK, reply.Status, "%s: %s", step[1], reply.Body)
	}
	require.Equal(t, 18-1-1-2-3-3+1+7, node.Sellable("MUG"))
	arrival := servertest.Call(t, node.Inbounds.GetInbound, &pb.GetInboundRequest{Id: "PO"}).GetArrivalTime().AsTime()
	require.Equal(t, time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC), arrival)
	refused := c.submit("/console/orders", "CreateReservation", "lines.sku", "MUG", "lines.quantity", "99")
	require.Contains(t, refused.Body, "MUG: 99 wanted, 16 to be had")
}

func TestACountShowsWhatItWouldChangeBeforeItDoes(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 50)
	c := signIn(t, node, node.NewKey(pb.Key_SCANNER, "sz"))
	scan := url.Values{"request_id": {"1"}, "action": {"COUNT"}, "reference": {"aisle"}, "code": {"MUG"}, "quantity": {"43"}}
	require.Contains(t, c.post("/console/scan", scan).Body, "43 counted so far")
	const count = "/console/count?id=aisle"
	require.Contains(t, c.get(count).Body, ">-7<")
	require.Equal(t, http.StatusOK, signIn(t, node, node.NewKey(pb.Key_READER, "")).get(count).Status)
	require.Equal(t, 50, node.Sellable("MUG"))
	c.submit(count, "SubmitCount")
	require.Equal(t, 43, node.Sellable("MUG"))

	c.post("/console/sign-out", nil)
	scan.Set("request_id", "2")
	require.Regexp(t, `verdict bad.*signed out.*MUG`, c.post("/console/scan", scan).Body)
}

func TestANegativeNumberIsRefusedWhereItMeansNothing(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 9)
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/inbounds", "CreateInbound", "id", "PO", "warehouse", "sz", "lines.sku", "MUG", "lines.quantity", "2")
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("SO", "MUG", 2))
	const sku, order = "/console/sku?id=MUG", "/console/order?id=SO"
	require.Regexp(t, `(?s)data-field="lines.quantity".*A count cannot be -3`, c.submit(sku, "ReportStock", "lines.quantity", "-3").Body)
	for _, step := range [][]string{
		{sku, "MoveStock", "quantity", "-1"}, {sku, "PutLevel", "safety_stock", "-1"}, {sku, "PutLevel", "reorder_point", "-1"},
		{sku, "CreateInbound", "warehouse", "us", "lines.quantity", "-1"}, {sku, "RevalueStock", "unit_cost", "-1"},
		{sku, "PutSku", "aliases.code", "box", "aliases.units", "-1"}, {"/console/inbound?id=PO", "ReceiveInbound", "lines.damaged", "-1"},
		{order, "AmendReservation", "lines.quantity", "-1"}, {order, "ExtendReservation", "ttl", "-1"},
		{order, "ShipReservation", "lines.sku", "MUG", "lines.quantity", "-1"}, {order, "ReleaseReservation", "lines.sku", "MUG", "lines.quantity", "-1"},
		{"/console/warehouses", "PutWarehouse", "id", "de", "stale_after", "-1"},
		{"/console/sales", "PutSale", "id", "S", "sku", "MUG", "quantity", "2", "per_buyer", "-1", "start_time", "2031-01-01T08:00", "end_time", "2031-01-02T08:00"},
	} {
		require.Equal(t, http.StatusBadRequest, c.submit(step[0], step[1], step[2:]...).Status, step)
	}
	require.Equal(t, 7, node.Sellable("MUG"))
}

func TestAnExclusiveSaleIsNamedWhereItHidesStock(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	for _, sku := range []string{"MUG", "POT", "CUP"} {
		node.Adjust("sz", sku, 5)
	}
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "PAIR", Components: []*pb.Line{{Sku: "POT", Quantity: 2}}})
	c := signIn(t, node, servertest.AdminKey)
	for sku, exclusive := range map[string]string{"MUG": "true", "PAIR": "true", "CUP": ""} {
		c.submit("/console/sales", "PutSale", "id", "S-"+sku, "sku", sku, "quantity", "2", "exclusive", exclusive, "start_time", "2099-01-01T08:00", "end_time", "2099-01-02T08:00")
	}
	for page, says := range map[string]string{
		"sku?id=MUG": `Kept for flash sales</dt><dd><span[^>]*>2<.*sale\?id=S-MUG`, "sku?id=POT": `Kept for flash sales</dt><dd><span[^>]*>4<.*a bundle that contains it`,
		"sku?id=PAIR": `sale\?id=S-PAIR`, "stock?search=mug": "Kept for flash sales", "sales": `S-MUG</a> <span[^>]*>Exclusive<`, "sale?id=S-MUG": ">Exclusive<",
	} {
		require.Regexp(t, "(?s)"+says, c.get("/console/"+page).Body, page)
	}
	for _, page := range []string{"sku?id=CUP", "stock?search=cup", "sale?id=S-CUP"} {
		require.NotRegexp(t, "Exclusive|Kept for", c.get("/console/"+page).Body, page)
	}
	require.Contains(t, signIn(t, node, node.NewKey(pb.Key_SCANNER, "sz")).get("/console/sku?id=MUG").Body, "Kept for flash sales")
}

func TestAWrongItemIsNotCalledAWrongQuantity(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "POT", 1)
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/inbounds", "CreateInbound", "id", "PO", "warehouse", "sz", "lines.sku", "MUG", "lines.quantity", "2")
	for code, headline := range map[string]string{"POT": "This item is not on the inbound.", "MUG": "The quantity is more than is open."} {
		scan := url.Values{"request_id": {code}, "action": {"RECEIVE"}, "warehouse": {"sz"}, "reference": {"PO"}, "code": {code}, "quantity": {"3"}}
		require.Contains(t, c.post("/console/scan", scan).Body, "<b>"+headline+"</b>")
	}
}

// upload sends a file to the import page, with names and values in turn.
func (c client) upload(content string, typed ...string) string {
	return c.uploadTo("/console/import", content, append(typed, "as_of", time.Now().UTC().Format("2006-01-02T15:04"))...)
}

func (c client) uploadTo(path, content string, typed ...string) string {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for i := 0; i < len(typed); i += 2 {
		require.NoError(c.t, form.WriteField(typed[i], typed[i+1]))
	}
	file, err := form.CreateFormFile("file", "shelf.csv")
	require.NoError(c.t, err)
	_, err = io.WriteString(file, content)
	require.NoError(c.t, errors.Join(err, form.Close()))
	return html.UnescapeString(c.send(http.MethodPost, path, body.String(), "Content-Type", form.FormDataContentType()).Body)
}

func TestAdviceOnAFileNamesInputsAndCanBeFollowed(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	c := signIn(t, node, servertest.AdminKey)
	require.Contains(t, c.upload("sku,quantity\nMUG,3\n"), "set “Warehouse”")
	const shelves = "sku,warehouse,quantity\nMUG,top --sheet,1\nMUG,bottom --sheet,2\n"
	refused := c.upload(shelves, "warehouse", "sz")
	require.Regexp(t, `(?s)"\w+ --sheet".*set “Column of warehouses” to “None”.*<option value="-">None`, refused)
	c.upload(shelves, "warehouse", "sz", "read", "shelf.csv", "settings.warehouse_column", "-", "apply", "true")
	require.Equal(t, 3, node.Sellable("MUG"))
}

func TestARefusalCallsAnInputByItsLabel(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/inbounds", "CreateInbound", "id", "end_time", "warehouse", "sz", "lines.sku", "MUG", "lines.quantity", "2")
	refused := c.submit("/console/inbound?id=end_time", "ReceiveInbound", "lines.quantity", "5")
	require.Regexp(t, `"end_time".*set “Accept more than is owed”`, html.UnescapeString(refused.Body))
}

func TestAnInboundIsFoundByEitherNumber(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	for _, id := range []string{"1", "2"} {
		servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{
			Id: "PO-" + id, SupplierOrder: "theirs-" + id, Warehouse: "sz", Lines: []*pb.PurchaseLine{{Sku: "MUG", Quantity: 1}},
		})
	}
	c := signIn(t, node, servertest.AdminKey)
	for search, found := range map[string][]string{"PO-1": {"?id=PO-1"}, "theirs-2": {"?id=PO-2"}, "PO-3": nil} {
		page := c.get("/console/inbounds?search=" + search)
		require.Equal(t, http.StatusOK, page.Status)
		require.Equal(t, found, regexp.MustCompile(`\?id=PO-\d`).FindAllString(page.Body, -1), search)
	}
}

func TestAnEmptyListBlamesNoSearchThatWasNotMade(t *testing.T) {
	t.Parallel()
	c := signIn(t, servertest.Start(t), servertest.AdminKey)
	for page, says := range map[string]string{
		"stock?view=low": "Nothing is at or below", "stock?view=short": "Nothing is short", "aliases": "No SKUs yet", "aliases?search=mug": "No SKU matches",
		"scan": "None yet",
	} {
		require.Contains(t, c.get("/console/"+page).Body, says, page)
	}
}

func TestAStatementsAmountsLineUpUnrounded(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{Id: "PO", Warehouse: "sz", Lines: []*pb.PurchaseLine{
		{Sku: "MUG", Quantity: 1, UnitCost: "1.2345"}, {Sku: "POT", Quantity: 2, UnitCost: "600"},
	}})
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/inbound?id=PO", "ReceiveInbound")
	require.Regexp(t, `(?s)>1\.2345</span><small>1 unit<.*>1,200\.0000</span><small>2 units<`, c.get("/console/month-end").Body)
}

func TestHeadlineMoneyIsRoundedToCents(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{Id: "PO", Warehouse: "sz", Lines: []*pb.PurchaseLine{{Sku: "MUG", Quantity: 1, UnitCost: "3814.6667"}}})
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/inbound?id=PO", "ReceiveInbound")
	require.Contains(t, c.get("/console/sku?id=MUG").Body, `title="3,814.6667">3,814.67 CNY<`)
	require.Contains(t, c.get("/console/month-end").Body, `title="3,814.6667">3,814.67<`)
}

func TestAComparisonNamesATransferOnce(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 5)
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/sku?id=MUG", "CreateInbound", "id", "TR-1", "warehouse", "us", "lines.quantity", "3")
	c.submit("/console/inbound?id=TR-1", "ReceiveInbound")
	_, inputs := c.form("/console/month-end", "compare", "")
	compared := c.uploadTo("/console/compare", "sku,closing_quantity\nMUG,9\n", "month", inputs.Get("month"))
	require.Equal(t, 1, strings.Count(compared, "Transfer TR-1"), compared)
}

func TestRevokingOnesOwnKeyComesWithAWarning(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	c := signIn(t, node, node.NewKey(pb.Key_ADMIN, ""))
	require.Equal(t, http.StatusOK, c.post(c.form("/console/keys", "RevokeKey", "You are signed in with this key")).Status)
	require.False(t, c.isSignedIn())
}

func TestTheAPIsDailySentencesAreTranslated(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	_, err := demo.Load(t.Context(), node.Conn(), servertest.AdminKey)
	require.NoError(t, err)
	c := signIn(t, node, servertest.AdminKey)
	c.post("/console/prefer", url.Values{"language": {"zh-Hans"}})
	servertest.Eventually(t, "the overview explains the shortfall and the review", func() bool {
		page := c.get("/").Body
		return strings.Contains(page, "（yiwu）：订单占用 12 件，其中 12 件无货") && strings.Contains(page, "未连接店铺，无法自动执行")
	})
	require.Contains(t, c.get("/console/movements").Body, "<small>库存报告</small>")
	require.Contains(t, c.upload("sku,quantity\nMUG,3\n"), "第 2 行没有写明仓库")
	for _, scan := range []struct{ code, inbound, says string }{
		{"100%d", "PO-1002", `条码 "100%d" 在仓库 "shenzhen" 中`},
		{"MUG-BLUE", "TR-2002", `收货仓是 "los-angeles"，不是 "shenzhen"`},
		{"MUG-BLUE", "PO-1002", `中没有 "MUG-BLUE"`},
		{"MUG-BLUE", "PO-0", `入库单 "PO-0" 不存在`},
	} {
		inputs := url.Values{"request_id": {scan.code + scan.inbound}, "action": {"RECEIVE"}, "warehouse": {"shenzhen"}, "reference": {scan.inbound}, "code": {scan.code}}
		require.Contains(t, html.UnescapeString(c.post("/console/scan", inputs).Body), scan.says)
	}
}

func TestTheScanPageOpensAtAnInboundsWarehouseAndAsksForAMissingNumber(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/inbounds", "CreateInbound", "id", "PO", "warehouse", "us", "lines.sku", "MUG", "lines.quantity", "2")
	require.Contains(t, c.get("/console/scan?action=RECEIVE&reference=PO").Body, `value="us" selected`)
	require.Contains(t, c.get("/console/scan?action=RECEIVE&reference=PO&warehouse=sz").Body, `value="sz" selected`)
	require.Equal(t, http.StatusOK, c.get("/console/scan?action=RECEIVE&reference=none").Status)
	refused := c.post("/console/scan", url.Values{"request_id": {"r"}, "action": {"RECEIVE"}, "warehouse": {"us"}, "code": {"MUG"}})
	require.Contains(t, refused.Body, "Enter the number of the order, inbound or count first.")
}

func TestCostsSayTheirCurrencyAndWhichUnitsTheyCover(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{
		Id: "PO", Warehouse: "sz", Currency: "USD", Rate: "7", Lines: []*pb.PurchaseLine{{Sku: "MUG", Quantity: 2, UnitCost: "5"}},
	})
	c := signIn(t, node, servertest.AdminKey)
	c.submit("/console/inbound?id=PO", "ReceiveInbound")
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("SO", "MUG", 1))
	for page, says := range map[string]string{"inbound?id=PO": "70.00 CNY", "sku?id=MUG": "70.00 CNY</span><small>2 units", "order?id=SO": "Goods shipped"} {
		require.Contains(t, c.get("/console/"+page).Body, says, page)
	}
}

func TestAPageThatFailsForNowAsksAgain(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	down := node.As("", grpc.WithUnaryInterceptor(func(context.Context, string, any, any, *grpc.ClientConn, grpc.UnaryInvoker, ...grpc.CallOption) error {
		return status.Error(codes.Unavailable, "the database is away")
	}))
	other := httptest.NewServer(console.New(down.GRPC, time.UTC))
	t.Cleanup(other.Close)
	c := signIn(t, node, servertest.AdminKey)
	require.Contains(t, c.get("/console/sku?id=none").Body, `data-watch="" data-poll="0"`)
	c.base = other.URL
	require.Regexp(t, `(?s)data-poll="5".*the database is away`, c.get("/console/stock").Body)
}

// crawl follows every link from the overview, and returns the kinds of page that it came to, and all that they said.
func (c client) crawl(language string) (kinds []string, said string) {
	const perKind = 4
	queue, visits := []string{"/"}, map[string]int{}
	for i := 0; i < len(queue); i++ {
		reply := c.get(queue[i], "Accept-Language", language)
		require.Equal(c.t, http.StatusOK, reply.Status, "%s: %s", queue[i], problemPattern.FindString(reply.Body))
		if kinds = append(kinds, strings.Split(queue[i], "?")[0]); reply.Header.Get("Content-Disposition") != "" {
			continue
		}
		said += reply.Body
		require.Contains(c.t, reply.Body, `<html lang="`+language[:2])
		require.NotRegexp(c.t, `<script>|%!|ZgotmplZ`, reply.Body, queue[i])
		for _, found := range linkPattern.FindAllStringSubmatch(reply.Body, -1) {
			link := html.UnescapeString(found[1])
			if kind := strings.Split(link, "?")[0]; visits[kind] < perKind && !slices.Contains(queue, link) {
				queue, visits[kind] = append(queue, link), visits[kind]+1
			}
		}
	}
	return kinds, said
}

func TestEveryLinkLeadsToAPageAndOnlyReadersSeeCosts(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	admin := signIn(t, node, servertest.AdminKey)
	kinds, _ := admin.crawl("zh-CN")
	require.Subset(t, kinds, []string{"/console/month-end", "/console/callbacks"})
	_, err := demo.Load(t.Context(), node.Conn(), servertest.AdminKey)
	require.NoError(t, err)
	node.Adjust("shenzhen", hostile, 1)
	const cost = "731.19"
	servertest.Call(t, node.Inbounds.CreateInbound, &pb.CreateInboundRequest{
		Id: "PO-9", Warehouse: "shenzhen", Lines: []*pb.PurchaseLine{{Sku: hostile, Quantity: 1, UnitCost: cost}},
	})
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: hostile, Name: hostile, UnitCost: cost})
	servertest.Call(t, node.Stock.PutLevel, &pb.PutLevelRequest{Warehouse: "shenzhen", Sku: hostile, UnitCost: cost})
	kinds, _ = admin.crawl("en")
	require.Subset(t, kinds, []string{"/console/sku", "/console/order", "/console/inbound", "/console/stock-file", "/console/statement-file"})
	for role, warehouse := range map[pb.Key_Role]string{pb.Key_READER: "", pb.Key_STOREFRONT: "", pb.Key_SCANNER: "shenzhen"} {
		c := signIn(t, node, node.NewKey(role, warehouse))
		kinds, said := c.crawl("zh-CN")
		require.Contains(t, kinds, "/console/sku", role)
		// These are not in every menu, but anyone can type their addresses.
		for _, page := range []string{"sku?id=" + url.QueryEscape(hostile), "inbound?id=PO-9", "month-end", "statement-file?month=" + time.Now().UTC().Format("2006-01")} {
			said += c.get("/console/" + page).Body
		}
		require.Equal(t, role == pb.Key_READER, strings.Contains(said, cost), "whether %s sees costs", role)
	}
	require.Equal(t, http.StatusNotFound, admin.get("/console/sku?id=none").Status)
	require.Equal(t, http.StatusNotFound, admin.get("/console/none").Status)
}
