// Package console is the operators' web console. It is a client of the gRPC API and holds no rules: a page is made of
// the answers to some calls, and a form is one call's request.
//
// Each page is a function that returns a [page], which one set of templates renders.
package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"google.golang.org/grpc"
)

// Prefix begins the path of everything that the console serves, apart from the overview at /.
const Prefix = "/console/"

const (
	securityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
	maxFormBytes = 4 << 20
	// transferTimeout is how long a browser may take to send a form, or to accept a page.
	transferTimeout = 30 * time.Second
)

//go:embed assets templates messages.tsv
var files embed.FS

var pages = map[string]func(*visit) page{
	"stock": stockPage, "sku": skuPage, "movements": movementsPage,
	"orders": ordersPage, "order": orderPage, "inbounds": inboundsPage, "inbound": inboundPage,
	"warehouses": warehousesPage, "channels": channelsPage, "aliases": aliasesPage, "keys": keysPage,
	"import": importPage, "scan": scanPage, "counts": countsPage, "count": countPage, "sales": salesPage, "sale": salePage,
	"incidents": incidentsPage, "incident": incidentPage, "compensations": compensationsPage, "compensation": compensationPage,
	"month-end":     statementPage,
	"subscriptions": subscriptionsPage, "subscription": subscriptionPage, "callbacks": callbacksPage, "callback": callbackPage,
}

// Console is the handler of / and of all under [Prefix].
type Console struct {
	conn    grpc.ClientConnInterface
	zone    *time.Location
	handler http.Handler
	links   links
}

// New returns a console that calls the API on conn, and shows and reads times in the zone of the books.
func New(conn grpc.ClientConnInterface, zone *time.Location) *Console {
	c, mux := &Console{conn: conn, zone: zone}, http.NewServeMux()
	mux.Handle("GET /{$}", c.signedIn(show(overviewPage)))
	mux.Handle("GET "+Prefix+"{$}", http.RedirectHandler("/", http.StatusSeeOther))
	mux.Handle("GET "+Prefix, c.signedIn(show(missingPage)))
	for name, build := range pages {
		mux.Handle("GET "+Prefix+name, c.signedIn(show(build)))
	}
	mux.Handle("GET "+Prefix+"live", c.signedIn((*visit).streamChanges))
	mux.Handle("GET "+Prefix+"stock-file", c.signedIn((*visit).downloadStock))
	mux.Handle("GET "+Prefix+"statement-file", c.signedIn((*visit).downloadStatement))
	mux.Handle("POST "+Prefix+"call/{service}/{method}", c.signedIn((*visit).submit))
	mux.Handle("POST "+Prefix+"scan", c.open((*visit).scan))
	mux.Handle("POST "+Prefix+"import", c.signedIn(withFile((*visit).importFile)))
	mux.Handle("POST "+Prefix+"compare", c.signedIn(withFile((*visit).compareStatement)))
	mux.Handle("GET "+Prefix+"enter", c.open((*visit).enterByLink))
	mux.Handle("POST "+Prefix+"sign-in", c.open((*visit).signIn))
	mux.Handle("POST "+Prefix+"sign-out", c.open((*visit).signOut))
	mux.Handle("POST "+Prefix+"prefer", c.open((*visit).prefer))
	mux.HandleFunc("GET "+Prefix+"assets/", serveAsset)
	c.handler = http.NewCrossOriginProtection().Handler(mux)
	return c
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Security-Policy", securityPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cache-Control", "no-store")
	// The origins that may call the REST API have no business reading pages.
	w.Header().Del("Access-Control-Allow-Origin")
	c.handler.ServeHTTP(w, r)
}

// assetTag changes whenever an asset does, so browsers may keep what they fetched under it.
var assetTag = func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "assets/*.*")
	for _, name := range names {
		content, _ := files.ReadFile(name)
		sum.Write(content)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
}()

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(w, r, files, r.URL.Path[len(Prefix):])
}

// address is that of a page. Names go in its query, as pairs, since a path cannot hold a SKU such as "..".
func address(name string, pairs ...string) string { return withQuery(Prefix+name, url.Values{}, pairs) }

func withQuery(path string, query url.Values, pairs []string) string {
	for i := 0; i < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: path, RawQuery: query.Encode()}).String()
}
