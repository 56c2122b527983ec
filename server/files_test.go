package server_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

func uploadFile(t *testing.T, node *servertest.Node, query, content string) *pb.ImportResult {
	t.Helper()
	reply, result := node.HTTP(http.MethodPost, "/v1/files:import?"+query, content), &pb.ImportResult{}
	require.Equal(t, http.StatusOK, reply.Status, reply.Body)
	require.NoError(t, wire.Unmarshal([]byte(reply.Body), result))
	return result
}

func uploadInGB18030(t *testing.T, text string) string {
	encoded, err := simplifiedchinese.GB18030.NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestFilesSavedOtherWaysGiveTheCleanFilesResult(t *testing.T) {
	t.Parallel()
	node, book := servertest.Start(t).Warehouses(), excelize.NewFile()
	for i, row := range [][]any{{"Stock take"}, {}, {"Qty", "SKU"}, {1200, "01234"}, {7, "MUG"}} {
		require.NoError(t, book.SetSheetRow("Sheet1", fmt.Sprint("B", i+1), &row))
	}
	workbook, err := book.WriteToBuffer()
	require.NoError(t, err)
	for name, file := range map[string]struct{ content, query string }{
		"clean":             {"sku,quantity\n01234,1200\nMUG,7\n", ""},
		"semicolons, title": {"\ufeffStock take\r\n\r\n SKU ;QUANTITY\r\n01234;1200\r\n;\r\nMUG;7\r\nTotal;1207\r\n", ""},
		"tabs, bins":        {"Qty\tSku\r1000\t01234\r7\tMUG\r200\t01234", ""},
		"thousands":         {"sku,on hand\n01234,\"1,200\"\nMUG,7.5\n", ""},
		"decimal comma":     {"sku;quantity\n01234;1.200\nMUG;7\n", "&decimal_mark=,"},
		"gb18030":           {uploadInGB18030(t, "商品编码,数量\n01234,1200\nMUG,7\n"), "&encoding=gb18030"},
		"own columns":       {"Ref,Left\n01234,1200\nMUG,7\n", "&sku_column=ref&quantity_column=left"},
		"its own name":      {"warehouse,sku,quantity\nLA-2,01234,1200\nLA-2,MUG,7\n", ""},
		"among others":      {"warehouse,sku,quantity\nUS,01234,1200\nsz,MUG,99\nus,MUG,7\n", ""},
		"locations":         {"location,sku,quantity\nA1,01234,1000\nA2,01234,200\nA3,MUG,7\n", "&warehouse_column=-"},
		"workbook":          {workbook.String(), ""},
	} {
		var changes []string
		for _, change := range uploadFile(t, node, "warehouse=us&as_of=now&dry_run=true"+file.query, file.content).GetReports()[0].GetChanges() {
			changes = append(changes, fmt.Sprint(change.GetSku(), "=", change.GetAfter()))
		}
		require.Equal(t, []string{"01234=1200", "MUG=7"}, changes, name)
	}
	servertest.Refused(t, "NOT_FOUND", node.Stock.GetStock, &pb.GetStockRequest{Sku: "MUG"})
}

func TestARefusedFileNamesItsCauseAndChangesNothing(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	const good = "warehouse,sku,quantity\nsz,A,1\n"
	for _, file := range []struct{ query, content, cause string }{
		{"as_of=now", good + "us,B,lots\n", "row 3"},
		{"as_of=now", good + "mars,B,1\n", "row 3: no warehouse has the id or name"},
		{"as_of=now", good + "us," + strings.Repeat("B", 129) + ",1\n", "row 3: sku has 129 characters"},
		{"as_of=now", good + "us,6.90123E+12,1\n", "digits are lost"},
		{"as_of=now", good + uploadInGB18030(t, "us,杯子,1\n"), "--encoding"},
		{"as_of=now", "sku,quantity\nA,1\n", "--warehouse"},
		{"as_of=now", "Ref,Left\nA,1\n", `"header":"[\"Ref\",\"Left\"]"`},
		{"as_of=now&warehouse=us", good, "none names"},
		{"as_of=now&warehouse=us", "warehouse,sku,quantity\nus,A,1\n,B,2\nsz,A,4\n,B,9\n", "row 3: no warehouse is named"},
		{"as_of=now&complete=true", "warehouse,sku,quantity\n", "name one with --warehouse"},
		{"as_of=03/04/2026", good, "day and time"},
		{"as_of=2999-01-01+08:00", good, "clock"},
		{"as_of=now&dryrun=true", good, "dryrun"},
		{"catalogue=true", "sku,barcode\nA,1\nB,1\n", "row 3: alias"},
		{"catalogue=true", "sku,barcode\nA,B\nB,2\n", "row 2: alias"},
	} {
		reply := node.HTTP(http.MethodPost, "/v1/files:import?"+file.query, file.content)
		require.NotEqual(t, http.StatusOK, reply.Status, file.cause)
		require.Contains(t, strings.ReplaceAll(reply.Body, `": "`, `":"`), file.cause)
	}
	reader := "Bearer " + node.NewKey(pb.Key_READER, "")
	require.Equal(t, "FORBIDDEN", node.HTTP(http.MethodPost, "/v1/files:import?as_of=now", good, "Authorization", reader).Reason())

	// A body that ends before its length must not pass for a shorter file.
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(node.URL(), "http://"))
	require.NoError(t, err)
	defer func() { _ = conn.Close() }()
	long := good + strings.Repeat("sz,A,1\n", 20_000)
	_, err = fmt.Fprintf(conn, "POST /v1/files:import?as_of=now HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", servertest.AdminKey, len(long)+7, long)
	require.NoError(t, err)
	require.NoError(t, conn.(*net.TCPConn).CloseWrite())
	status, err := bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, status, "400")

	require.Empty(t, servertest.Call(t, node.Catalog.ListSkus, &pb.ListSkusRequest{}).GetSkus())
}

func TestACompleteFileEmptiesWhatItLeavesOutButNotWhatItLeavesBlank(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	uploadFile(t, node, "warehouse=us&as_of=now", "sku,quantity\nA,1\nB,2\nC,3\n")
	uploadFile(t, node, "warehouse=us&as_of=now&complete=true", "sku,quantity\nA,5\nB,\n")
	require.Equal(t, []int{5, 2, 0}, []int{node.Sellable("A"), node.Sellable("B"), node.Sellable("C")})
	require.Empty(t, uploadFile(t, node, "warehouse=us&as_of=now", "sku,quantity\n").GetReports())
	require.EqualValues(t, 2, uploadFile(t, node, "warehouse=us&as_of=now&complete=true", "sku,quantity\n").GetReports()[0].GetChanged())
}

func TestAStockThatListingsShareIsCountedOnTheFirstKnownOne(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	uploadFile(t, node, "warehouse=us&as_of=now", "sku,quantity\nMUG,97\nCUP,5\n")
	uploadFile(t, node, "warehouse=us&as_of=now&skip_unknown=true", "sku,fnsku,afn-fulfillable-quantity\nOLD,X1,50\nOLDER,X1,50\nMUG,X1,50\nCUP,X1,50\n")
	require.Equal(t, []int{50, 0}, []int{node.Sellable("MUG"), node.Sellable("CUP")})
}

func TestCostsInAnotherCurrencyStayOutOfTheBooks(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	for _, query := range []string{"warehouse=us&as_of=now", "catalogue=true"} {
		require.Contains(t, fmt.Sprint(uploadFile(t, node, query, "SKU,Qty,Unit Cost (usd)\nA,10,2.50\n")), "the cost is in USD")
	}
	require.Equal(t, "\ufeffwarehouse,sku,quantity,unit_cost\nus,A,10,\n", node.HTTP(http.MethodGet, "/v1/files:export", "").Body)
}

func TestSKUsThatLookLikeTotalsOrDamageSurviveAnExport(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	for _, sku := range []string{"Total", "#N/A", "6E+12"} {
		node.Adjust("us", sku, 3)
	}
	export := node.HTTP(http.MethodGet, "/v1/files:export", "").Body
	report := uploadFile(t, node, "as_of=now&complete=true", export).GetReports()[0]
	require.Equal(t, []int32{0, 3}, []int32{report.GetChanged(), report.GetUnchanged()})

	fresh := servertest.Start(t).Warehouses()
	uploadFile(t, fresh, "as_of=now", export)
	require.Equal(t, 3, fresh.Sellable("Total"))
}

func TestAWarehouseRemembersHowItsFilesAreRead(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	const settings = "&encoding=gb18030&sku_column=ref&quantity_column=left&basis=NET_OF_PICKING&time_zone=Asia/Tokyo"
	uploadFile(t, node, "warehouse=us&as_of=2020-01-01+08:00&remember=true"+settings, uploadInGB18030(t, "Ref,Left\n杯子,1\n"))
	servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "us", Name: "Los Angeles"})
	report := uploadFile(t, node, "warehouse=los+angeles&as_of=2020/1/2+9:00", uploadInGB18030(t, "Ref,Left\n杯子,4\n")).GetReports()[0]
	require.Equal(t, "2020-01-02 00:00:00 +0000 UTC", report.GetAsOf().AsTime().String())
	require.Equal(t, pb.Report_NET_OF_PICKING, report.GetBasis())
	require.Equal(t, 4, node.Sellable("杯子"))

	const plain = "sku,quantity\n杯子,6\n"
	require.Contains(t, node.HTTP(http.MethodPost, "/v1/files:import?warehouse=us&as_of=now", plain).Body, "remembers how its files are read")
	require.Equal(t, pb.Report_ON_HAND, uploadFile(t, node, "warehouse=us&as_of=now&layout=plain", plain).GetReports()[0].GetBasis())
	require.Equal(t, 6, node.Sellable("杯子"))
	servertest.Refused(t, "INVALID", node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "us", FileSettings: &pb.FileSettings{Encoding: "klingon"}})
}

func TestAnUploadAsOfNowIsRecognisedByItsRequestID(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	const query, file = "as_of=now&request_id=f1", "warehouse,sku,quantity\nus,A,5\nsz,A,5\n"
	uploadFile(t, node, query, file)
	node.Adjust("sz", "A", -1)
	require.True(t, uploadFile(t, node, query, file).GetReports()[1].GetRepeated())
	require.Equal(t, "ID_REUSED", node.HTTP(http.MethodPost, "/v1/files:import?"+query, file+"sz,A,1\n").Reason())
	require.Equal(t, 9, node.Sellable("A"))
}

func TestAnExportImportsAgainUnchanged(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	const catalogue = "sku,name,cost,alias_code,alias units,alias warehouse\n=1+1,@home,1.2340,\"a,b\",12,us\n=1+1,,,0690,,\n01234,杯子,,,,\n"
	require.EqualValues(t, 2, uploadFile(t, node, "catalogue=true&request_id=c1", catalogue).GetCatalogue().GetCreated())
	require.Equal(t, "ID_REUSED", node.HTTP(http.MethodPost, "/v1/files:import?catalogue=true&request_id=c1", "sku,name\nA,a\n").Reason())
	uploadFile(t, node, "as_of=now", "warehouse,sku,quantity,unit_cost\nus,\"a,b\",100,\nali,01234,8,2.5\n")
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("o1", "=1+1", 3))

	require.Equal(t, "\ufeffwarehouse,sku,quantity,unit_cost\nali,01234,8,2.5\nus,'=1+1,1200,1.2340\n", node.HTTP(http.MethodGet, "/v1/files:export", "").Body)
	for _, format := range []string{"csv", "tsv", "xlsx"} {
		stock := node.HTTP(http.MethodGet, "/v1/files:export?format="+format, "")
		reports := uploadFile(t, node, "as_of="+stock.Header.Get("Entrepot-As-Of"), stock.Body).GetReports()
		require.Len(t, reports, 2, format)
		require.Equal(t, []int32{1, 1}, []int32{reports[0].GetUnchanged(), reports[1].GetUnchanged()}, format)
		skus := uploadFile(t, node, "catalogue=true", node.HTTP(http.MethodGet, "/v1/files:export?catalogue=true&format="+format, "").Body)
		require.EqualValues(t, 2, skus.GetCatalogue().GetUnchanged(), format)
	}
	require.Equal(t, "INVALID", node.HTTP(http.MethodGet, "/v1/files:export?format=pdf", "").Reason())
	node.Verify()
}

func TestAnAliasThatHidesASKUMisleadsNeitherExportsNorCounts(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	uploadFile(t, node, "warehouse=sz&as_of=now", "sku,quantity\nA,1\nB,20\nsku:sku:B,300\n")
	uploadFile(t, node, "catalogue=true", "sku,alias,alias units,alias warehouse\nB,A,6,sz\nA,barcode,1,\n")
	export := node.HTTP(http.MethodGet, "/v1/files:export", "").Body
	require.Contains(t, export, "sz,sku:A,1,\nsz,B,20,\nsz,sku:sku:B,300,\n")
	require.EqualValues(t, 3, uploadFile(t, node, "as_of=now&complete=true", export).GetReports()[0].GetUnchanged())

	scans := pb.NewScanServiceClient(node.GRPC)
	for _, code := range []string{"A", "barcode"} {
		servertest.Call(t, scans.Scan, &pb.ScanRequest{RequestId: code, Warehouse: "sz", Action: pb.ScanRequest_COUNT, Reference: "c", Code: code, Quantity: new(int32(2))})
	}
	servertest.Call(t, scans.SubmitCount, &pb.SubmitCountRequest{Reference: "c"})
	require.Equal(t, []int{2, 12, 300}, []int{node.Sellable("A"), node.Sellable("B"), node.Sellable("sku:B")})
}

func TestFilesAndTheirGuardWorkOnEveryDatabase(t *testing.T) {
	t.Parallel()
	for name, kind := range map[string]testservers.Kind{"postgres": testservers.Postgres, "mysql": testservers.MySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			node, file := servertest.Start(t, servertest.On(testservers.Database(t, kind))).Warehouses(), "Ref,Left\n"
			for n := range 30 {
				file += fmt.Sprintf("杯%d,5\n", n)
			}
			uploadFile(t, node, "warehouse=us&as_of=now&sku_column=ref&quantity_column=left&remember=true", file)
			const query, short = "warehouse=us&as_of=now&complete=true&request_id=f1", "Ref,Left\n杯0,5\n"
			require.Contains(t, node.HTTP(http.MethodPost, "/v1/files:import?"+query, short).Body, "would empty 29 of the 30")
			for _, repeated := range []bool{false, true} {
				report := uploadFile(t, node, query+"&force=true", short).GetReports()[0]
				require.Equal(t, repeated, report.GetRepeated())
				require.EqualValues(t, 29, report.GetChanged())
			}
			require.Contains(t, node.HTTP(http.MethodGet, "/v1/files:export", "").Body, "us,杯0,5,\nus,杯1,0,\n")
			node.Verify()
		})
	}
}
