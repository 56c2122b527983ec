package server_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/entrepot-inventory/entrepot/api"
	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/backdate"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/server"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func costsMonth() string { return time.Now().UTC().Format("2006-01") }

func costsPost(t *testing.T, node *servertest.Node, path, body string) {
	t.Helper()
	reply := node.HTTP(http.MethodPost, path, body)
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
}

func TestTheWorkedExampleOfCostsRuns(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	page, err := os.ReadFile("../docs/costs.md")
	require.NoError(t, err)
	for row := range strings.Lines(string(page)) {
		if cells := strings.Split(strings.Trim(strings.ReplaceAll(row, "`", ""), "| \n"), " | "); len(cells) == 7 && strings.HasPrefix(cells[1], "/v1/") {
			costsPost(t, node, cells[1], cells[2])
			total := servertest.Call(t, pb.NewStatementServiceClient(node.GRPC).GetStatement, &pb.GetStatementRequest{Month: costsMonth()}).GetTotal()
			require.Equal(t, cells[3:], []string{total.GetPurchasedValue(), total.GetCostOfSales(), total.GetAdjustedValue(), total.GetClosingValue()}, cells[0])
		}
	}
	node.Verify()

	costs := pb.NewCostServiceClient(node.GRPC)
	order := servertest.Call(t, costs.GetReservationCost, &pb.GetReservationCostRequest{Id: "o1"})
	require.Equal(t, "81.00", order.GetTotalCost())
	require.Equal(t, "PO-1", order.GetSources()[0].GetInbound())
	require.Equal(t, []string{"T-1"}, order.GetSources()[0].GetTransfers())
	movements := servertest.Call(t, node.Ledger.ListMovements, &pb.ListMovementsRequest{Reference: "o1", NewestFirst: true}).GetMovements()
	for i, want := range []string{"27.00", "108.00"} {
		require.Equal(t, want, servertest.Call(t, costs.GetMovementCost, &pb.GetMovementCostRequest{Sequence: movements[i].GetSequence()}).GetTotalCost())
	}
	require.Len(t, servertest.Call(t, costs.ListCosts, &pb.ListCostsRequest{Inbound: "T-1"}).GetCosts(), 1)
}

func TestAPastMonthNeverChanges(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "books.db")
	require.NoError(t, backdate.Write(t.Context(), db, func(ledger *backdate.Ledger) error {
		purchase := warehouse.GetInbound{ID: "PO-1"}
		ledger.SetClock(time.Date(2020, time.January, 31, 15, 59, 0, 0, time.UTC))
		costsSubmit(t, ledger, warehouse.OpenShop{TimeZone: "Asia/Shanghai"})
		costsSubmit(t, ledger, warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}})
		costsSubmit(t, ledger, warehouse.CreateInbound{GetInbound: purchase, Warehouse: "sz", Lines: []warehouse.PurchaseLine{
			{Line: warehouse.Line{SKU: "MUG", Quantity: 10}, UnitCost: "5"}, {Line: warehouse.Line{SKU: "MUG XL", Quantity: 10}, UnitCost: "1"},
		}})
		// It is February in Shanghai.
		ledger.SetClock(time.Date(2020, time.January, 31, 16, 1, 0, 0, time.UTC))
		costsSubmit(t, ledger, warehouse.Receive{GetInbound: purchase})
		costsSubmit(t, ledger, warehouse.AddCost{GetCost: warehouse.GetCost{ID: "F-1"}, CostTerms: warehouse.CostTerms{Kind: warehouse.Freight, Inbound: "PO-1", Amount: "4"}})
		return nil
	}))
	node := servertest.Start(t, servertest.On(db), func(c *server.Config) { c.TimeZone = "Asia/Shanghai" })
	statements := pb.NewStatementServiceClient(node.GRPC)
	closings := map[string]string{"2019-12": "0.00", "2020-01": "60.00", "2020-02": "64.00", "2020-07": "64.00"}
	before := map[string]*pb.Statement{}
	for month, closing := range closings {
		before[month] = servertest.Call(t, statements.GetStatement, &pb.GetStatementRequest{Month: month})
		require.Equal(t, closing, before[month].GetTotal().GetClosingValue(), month)
		require.True(t, before[month].GetClosed())
	}
	require.Equal(t, "60.00", before["2020-01"].GetTotal().GetInTransitValue())

	costsPost(t, node, "/v1/costs", `{"id":"F-2","kind":"DUTY","inbound":"PO-1","amount":"6"}`)
	for month := range closings {
		require.True(t, proto.Equal(before[month], servertest.Call(t, statements.GetStatement, &pb.GetStatementRequest{Month: month})), month)
	}
	require.Equal(t, "70.00", servertest.Call(t, statements.GetValuation, &pb.GetValuationRequest{}).GetTotal().GetValue())
	midnight := timestamppb.New(time.Date(2020, time.January, 31, 16, 0, 30, 0, time.UTC))
	require.Equal(t, "60.00", servertest.Call(t, statements.GetValuation, &pb.GetValuationRequest{AsOf: midnight}).GetTotal().GetInTransitValue())

	first := servertest.Call(t, statements.GetStatement, &pb.GetStatementRequest{Month: "2020-02", PageSize: 1})
	second := servertest.Call(t, statements.GetStatement, &pb.GetStatementRequest{Month: "2020-02", PageToken: first.GetNextPageToken()})
	require.Equal(t, "64.00", first.GetTotal().GetClosingValue())
	require.Len(t, second.GetLines(), 1)
	require.Equal(t, "MUG XL", second.GetLines()[0].GetSku())
	require.Len(t, servertest.Call(t, statements.ListBookEntries, &pb.ListBookEntriesRequest{Month: "2020-02", Sku: "mug"}).GetEntries(), 2)
	servertest.Refused(t, "INVALID", statements.GetStatement, &pb.GetStatementRequest{Month: "2999-01"})
	node.Verify()

	file, err := sql.Open("sqlite", store.SQLiteWriterDSN(db))
	require.NoError(t, err)
	_, err = file.ExecContext(t.Context(), `UPDATE periods SET figures = CAST(replace(CAST(figures AS TEXT), '"50"', '"51"') AS BLOB);
		UPDATE lots SET price = '9.00' WHERE sku = 'MUG XL'`)
	require.NoError(t, errors.Join(err, file.Close()))
	findings := fmt.Sprint(servertest.Call(t, node.Ledger.VerifyLedger, &pb.VerifyLedgerRequest{}).GetFindings())
	require.Contains(t, findings, "the statement for 2020-01")
	require.Contains(t, findings, "a layer takes inbound")
}

func TestOneShipmentCanTakeAThousandLayers(t *testing.T) {
	t.Parallel()
	const layers = 1000
	node := servertest.Start(t).Warehouses()
	var finding errgroup.Group
	finding.SetLimit(100)
	for n := 1; n <= layers; n++ {
		finding.Go(func() error {
			_, err := node.Stock.AdjustStock(t.Context(), &pb.AdjustStockRequest{RequestId: fmt.Sprint(n), Warehouse: "sz", Sku: "MUG", Delta: 1, UnitCost: fmt.Sprint(n)})
			return err
		})
	}
	require.NoError(t, finding.Wait())
	node.Verify()
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("o1", "MUG", layers))
	servertest.Call(t, node.Reservations.ShipReservation, &pb.ShipReservationRequest{Id: "o1"})
	cost := servertest.Call(t, pb.NewCostServiceClient(node.GRPC).GetReservationCost, &pb.GetReservationCostRequest{Id: "o1"})
	require.Equal(t, "500500.00", cost.GetTotalCost())
	node.Verify()
}

func costsSubmit[A any](t *testing.T, ledger *backdate.Ledger, command warehouse.Command[A]) {
	t.Helper()
	_, err := committer.Submit(t.Context(), ledger.Committer, warehouse.Envelope{}, command)
	require.NoError(t, err)
}

func TestStorefrontAndScannerKeysSeeNoCost(t *testing.T) {
	t.Parallel()
	const price = "4321.987"
	node := servertest.Start(t).Warehouses()
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", UnitCost: price})
	servertest.Call(t, node.Stock.PutLevel, &pb.PutLevelRequest{Sku: "MUG", Warehouse: "sz", UnitCost: price})
	costsPost(t, node, "/v1/inbounds", `{"id":"1","warehouse":"sz","lines":[{"sku":"MUG","quantity":1,"unit_cost":"`+price+`"}]}`)
	costsPost(t, node, "/v1/inbounds/1:receive", "{}")
	costsPost(t, node, "/v1/reservations", `{"id":"1","lines":[{"sku":"MUG","quantity":1}]}`)

	var document struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(t, json.Unmarshal(api.OpenAPI, &document))
	fill := strings.NewReplacer("{sku}", "MUG", "{warehouse}", "sz", "{month}", costsMonth(), "{id}", "1", "{sequence}", "1")
	routes := [][2]string{{http.MethodGet, fill.Replace("/v1/statements/{month}/file")}, {http.MethodGet, "/v1/files:export"}}
	for path, methods := range document.Paths {
		for method := range methods {
			if !strings.HasSuffix(path, ":watch") {
				routes = append(routes, [2]string{strings.ToUpper(method), fill.Replace(path)})
			}
		}
	}
	// Reads come first, before a write takes the units away.
	slices.SortStableFunc(routes, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	showing := func(key string) (paths []string) {
		for _, route := range routes {
			if strings.Contains(node.HTTP(route[0], route[1], "", "Authorization", "Bearer "+key).Body, price) {
				paths = append(paths, route[1])
			}
		}
		return paths
	}
	require.Subset(t, showing(node.NewKey(pb.Key_READER, "")), []string{"/v1/inbounds/1", "/v1/skus/MUG", "/v1/valuation", "/v1/movements"})
	for role, shown := range map[pb.Key_Role]string{pb.Key_READER: price, pb.Key_SCANNER: ""} {
		overGRPC := node.As(node.NewKey(role, map[pb.Key_Role]string{pb.Key_SCANNER: "sz"}[role]))
		require.Equal(t, shown, servertest.Call(t, overGRPC.Inbounds.GetInbound, &pb.GetInboundRequest{Id: "1"}).GetLines()[0].GetUnitCost())
	}
	require.Empty(t, showing(node.NewKey(pb.Key_SCANNER, "sz")))
	require.Empty(t, showing(node.NewKey(pb.Key_STOREFRONT, "")))
}
