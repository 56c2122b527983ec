package console_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/browsertest"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

const hostile = `<script>alert(1)</script>`

type operator struct {
	*browsertest.Browser
	t    *testing.T
	node *servertest.Node
}

func TestAnOperatorsFirstDay(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	o := operator{browsertest.Start(t), t, node}
	o.addsAWarehouse()
	o.importsAFile()
	o.makesAKey()
	o.searchesAndWatches()
	o.adjusts()
	o.mistypesALine()
	o.scans()
	o.approves()
	o.comparesWithFinance()
	o.changesLanguageAndLeaves()
	node.Verify()
}

func (o operator) chooses(name, content string) (path string) {
	path = filepath.Join(o.t.TempDir(), name)
	require.NoError(o.t, os.WriteFile(path, []byte(content), 0o600))
	o.See("[type=file]", "")
	o.Do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
	return path
}

func (o operator) addsAWarehouse() {
	o.Open(o.node.SignInLink())
	o.Keys("\t")
	o.See(":focus", "Skip to the content")
	o.Press("button", "Add a warehouse")
	o.Type("dialog[open] [name=id]", "sz")
	o.Type("dialog[open] [name=country]", "China\r")
	o.See("dialog[open] .problem", "use a code of 2 letters")
	o.Until(`document.activeElement.matches("[name=country][aria-invalid]") && document.activeElement.form.elements.id.value === "sz"`)
	o.Do(chromedp.SetValue(chromedp.CSS("dialog[open] [name=country]"), "CN"))
	o.Press("dialog[open] button", "Save")
	o.See(".steps .done", "Add a warehouse")
}

func (o operator) importsAFile() {
	o.Press("a", "Import a file")
	path := o.chooses("shelf.csv", "thing,heap\n")
	o.See(".outcome .problem", "with “Column of SKUs” and “Column of quantities”")
	require.NoError(o.t, os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour)))
	o.Press("button", "Preview")
	o.See(".problem", "The file has changed since you chose it")
	o.chooses("shelf.csv", "thing,heap\nMUG,12\n"+hostile+",5\n")
	o.See(".outcome .problem", "")
	o.Type(`[name="settings.sku_column"]`, "t")
	o.Until(`document.querySelector("[name='settings.sku_column'] [selected]").value === "thing" && !document.querySelector(".htmx-request")`)
	o.Type(`[name="settings.quantity_column"]`, "h")
	o.See(".outcome tr", "MUG 0 12 +12")
	servertest.Refused(o.t, "NOT_FOUND", o.node.Stock.GetStock, &pb.GetStockRequest{Sku: "MUG"})
	o.Press("button", "Apply these changes")
	o.See(".outcome h2", "Imported")
	require.NotContains(o.t, o.Text("main"), "No reports yet")
	require.Equal(o.t, 12, o.node.Sellable("MUG"))
}

func (o operator) makesAKey() {
	o.Press(".menu a", "Overview")
	o.Press("button", "Make a key")
	o.Type("dialog[open] [name=name]", "shop\r")
	o.See(".secret code", "ek_")
	shop := servertest.Call(o.t, o.node.As(o.Text(".secret code")).Catalog.GetShop, &pb.GetShopRequest{})
	require.Equal(o.t, pb.Key_STOREFRONT, shop.GetCaller().GetRole())
	o.Until(`document.activeElement.matches(".secret code")`)
	o.Keys(kb.Escape)
	o.Until(`document.querySelector("canvas") && !document.querySelector(".steps")`)
}

func (o operator) searchesAndWatches() {
	o.Press(".menu a", "Stock")
	o.See("td", hostile)
	o.Type("[name=search]", "mu")
	o.Until(`document.querySelectorAll("tbody tr").length === 1 && location.search.includes("search=mu")`)
	o.node.Adjust("sz", "MUG", 8)
	o.See("tbody tr", "MUG 20")
	o.Until(`document.querySelectorAll("tbody tr").length === 1`)
}

func (o operator) adjusts() {
	o.Open(o.node.URL() + "/console/sku?id=mug")
	o.Type(".actions > .primary", "\r")
	o.Until(`document.activeElement.name === "delta"`)
	o.Keys("-200\tdropped " + hostile + "\r")
	o.See("dialog[open] .problem", "MUG: 200 wanted, 20 to be had")
	o.Do(chromedp.SetValue(chromedp.CSS("dialog[open] [name=delta]"), "-2"))
	o.Keys("\r\r")
	o.See("td", "dropped "+hostile)
	o.Until(`document.querySelector("canvas")`)
	require.Equal(o.t, 18, o.node.Sellable("MUG"))
}

func (o operator) mistypesALine() {
	o.Press(".menu a", "Inbounds")
	o.Press("button", "New inbound")
	o.Press("dialog[open] button", "Add a line")
	o.Keys("MUG\t5\t3,5\r")
	o.Until(`document.activeElement.matches(".row + .row [name='lines.unit_cost'][aria-invalid]")`)
}

func (o operator) scans() {
	o.Do(chromedp.EmulateViewport(390, 600))
	o.Open(o.node.URL() + "/console/scan?action=SHIP")
	o.Type("[name=action]", kb.ArrowDown)
	// The focus is still in the list of actions, and no scan waits for the answer to the one before.
	o.Keys(strings.Repeat("MUG\r", 3) + "NO-SUCH-CODE\r")
	o.See(".verdict.bad:first-child", "NO-SUCH-CODE")
	o.See(".verdict.good:nth-child(2)", "21 available")
	o.See(".verdict.good strong", "✓ 1 unit")
	o.Until(`document.querySelector(".verdict").getBoundingClientRect().bottom <= innerHeight + 1 && location.search.includes("action=IN")`)
	require.Equal(o.t, 21, o.node.Sellable("MUG"))
	o.Do(chromedp.EmulateViewport(1280, 900))
}

func (o operator) approves() {
	servertest.Call(o.t, o.node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "sz", OversoldGrace: durationpb.New(time.Millisecond)})
	order := servertest.Order("SO-1", "MUG", 21)
	order.Commit = true
	servertest.Call(o.t, o.node.Reservations.CreateReservation, order)
	o.node.Adjust("sz", "MUG", -1)
	compensations, incidents := pb.NewCompensationServiceClient(o.node.GRPC), pb.NewIncidentServiceClient(o.node.GRPC)
	servertest.Eventually(o.t, "the order waits for a decision", func() bool {
		found, _ := compensations.GetCompensation(o.t.Context(), &pb.GetCompensationRequest{Id: "SO-1"})
		raised := servertest.Call(o.t, incidents.ListIncidents, &pb.ListIncidentsRequest{Kind: pb.Incident_OVERSOLD})
		return found.GetState() == pb.Compensation_MANUAL_REVIEW && len(raised.GetIncidents()) > 0
	})
	o.Press(".menu a", "Overview")
	o.See("td", "Oversold · MUG · sz")
	require.NotContains(o.t, o.Text("table"), "is short by", "the incident has said so")
	o.Press("a", "Decide on the cancellation of order SO-1")
	o.Press("button", "Approve")
	o.Type("dialog[open] [name=note]", "refunded by hand\r")
	o.See("td", "Approve refunded by hand")
	o.See(".facts", "Success")
	require.Equal(o.t, 20, o.node.Sellable("MUG"))
}

func (o operator) comparesWithFinance() {
	o.Press(".menu a", "Month end")
	o.See("h1", "Month end")
	o.chooses("finance.csv", "sku,closing_quantity\nMUG,23\n")
	o.Press("button", "Compare")
	o.See(".outcome tr", "MUG Closing units 20 23 -3")
}

func (o operator) changesLanguageAndLeaves() {
	o.Type(".filters [name=warehouse]", "s")
	o.Until(`location.search.includes("warehouse=sz")`)
	o.Press("footer button", "简体中文")
	o.See("h1", "月结")
	o.Until(`document.querySelector(".filters [name=warehouse]").value === "sz"`)
	o.Press("footer button", "退出")
	o.Type("[name=key]", servertest.AdminKey+"\r")
	o.See("h1", "概览")
}
