package console

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const retrySeconds = 5

// page is all that differs from one page to the next.
type page struct {
	// Section names the entry of the menu that the page belongs to.
	Section         string
	Title, Subtitle string
	Badges          []cell
	Links           []cell
	Actions         []form
	Tabs            []tab
	Filters         []field
	// Blocks are fetched again when a filter changes, when the stream at Watch says so, or every Poll seconds.
	Blocks []block
	Watch  string
	Poll   int
	// Instead is another page to go to.
	Instead string
}

// block is a card. It shows whichever of its parts are set.
type block struct {
	Title phrase
	Note  string
	More  cell
	// Width is "half", "wide" for two thirds, "side" for one third, "narrow" for a phone's, or empty for the whole.
	Width   string
	Tone    tone
	Steps   []step
	Figures []fact
	Facts   []fact
	Chart   *chart
	Table   *table
	Code    string
	Form    *form
	Scanner *form
}

type fact struct {
	Label phrase
	Value cell
}

// step is one of the first run's.
type step struct {
	Title, Text phrase
	Done        bool
	Action      cell
}

type tab struct {
	Label   phrase
	Link    string
	Current bool
}

type section struct {
	Name  string
	Label phrase
	For   roles
}

var menu = []section{
	{"overview", "Overview", readers},
	{"stock", "Stock", slices.Concat(readers, scanners, storefronts)},
	{"orders", "Orders", slices.Concat(readers, storefronts)},
	{"inbounds", "Inbounds", slices.Concat(readers, scanners)},
	{"movements", "Movements", readers},
	{"import", "Import", nil},
	{"scan", "Scan", scanners},
	{"sales", "Flash sales", readers},
	{"incidents", "Incidents", readers},
	{"compensations", "Compensations", readers},
	{"month-end", "Month end", readers},
	{"warehouses", "Settings", readers},
}

func (s section) Link() string {
	if s.Name == "overview" {
		return "/"
	}
	return address(s.Name)
}

// tabs offers the values of one parameter of the query.
func (v *visit) tabs(name string, options []option) []tab {
	return each(options, func(o option) tab { return tab{o.Label, v.here(name, o.Value), v.query(name) == o.Value} })
}

// siblings offers pages of their own as tabs.
func siblings(current string, options []option) []tab {
	return each(options, func(o option) tab { return tab{o.Label, address(o.Value), o.Value == current} })
}

func (v *visit) stateTabs(state protoreflect.Enum) []tab {
	return v.tabs("state", append([]option{{Label: "All"}}, optionsOf(state)...))
}

// facts leaves out those without a value.
func facts(all ...fact) []fact {
	return slices.DeleteFunc(all, func(f fact) bool { return f.Value.Text == "" && f.Value.Label == "" })
}

func missingPage(v *visit) page {
	v.err = v.refusal(codes.NotFound, "There is no such page.")
	return page{Title: v.say("Not found")}
}

func show(build func(*visit) page) func(*visit) {
	return func(v *visit) {
		if p := build(v); p.Instead != "" && v.err == nil {
			v.goTo(p.Instead)
		} else {
			v.render(p)
		}
	}
}

// frame is a page with what surrounds it.
type frame struct {
	page
	Language, Theme, Path, Address, Zone string
	Caller                               *pb.Key
	Role                                 phrase
	Menu                                 []section
	Problem                              *problem
	// Done says that a form has just led here.
	Done bool
}

func (v *visit) render(p page) {
	f, code := frame{
		page: p, Language: v.tag, Theme: cookie(v.r, themeCookie), Path: v.r.URL.Path, Address: v.r.URL.RequestURI(), Zone: v.zone.String(),
		Caller: v.shop.GetCaller(), Role: wordFor(v.shop.GetCaller().GetRole().String()),
		Menu: slices.DeleteFunc(slices.Clone(menu), func(s section) bool { return !v.among(s.For) }),
	}, http.StatusOK
	f.Actions = v.offered(p.Actions...)
	if v.err != nil {
		f.Problem, f.Blocks, f.Actions, f.Links, f.Badges = v.problemOf(v.err), nil, nil, nil, nil
		f.Title, f.Watch, code = cmp.Or(p.Title, v.query("id"), v.translate(f.Problem.Headline)), "", f.Problem.status
	}
	if code >= http.StatusTooManyRequests {
		// A page that is left open comes back when the service does.
		f.Poll = retrySeconds
	}
	if f.Done = cookie(v.r, doneCookie) != "" && v.r.Header.Get("HX-Request") == ""; f.Done {
		v.setCookie(doneCookie, "", -time.Second)
	}
	write(v, code, "page", f)
}

func write[D any](v *visit, code int, name string, data D) {
	var html bytes.Buffer
	if err := v.templates.ExecuteTemplate(&html, name, data); err != nil {
		http.Error(v.w, err.Error(), http.StatusInternalServerError)
		return
	}
	_ = http.NewResponseController(v.w).SetWriteDeadline(time.Now().Add(transferTimeout))
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	if code != http.StatusOK {
		v.w.WriteHeader(code)
	}
	_, _ = html.WriteTo(v.w)
}
