package console_test

import (
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// opens loads a form now. What it returns changes some inputs later and saves twice, which must apply once.
func (c client) opens(page, call, holding string) (save func(typed url.Values)) {
	path, inputs := c.form(page, call, holding)
	return func(typed url.Values) {
		c.t.Helper()
		for name, values := range typed {
			inputs[name] = values
		}
		for range 2 {
			reply := c.post(path, inputs)
			require.Equal(c.t, http.StatusOK, reply.Status, reply.Body)
		}
	}
}

func TestAnEditOfAWarehouseKeepsWhatOthersChanged(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.SyncRoot = t.TempDir() })
	put := &pb.PutWarehouseRequest{Id: "sz", Country: "CN", StaleAfter: durationpb.New(time.Hour), Sync: &pb.SyncSource{Folder: "a"}}
	servertest.Call(t, node.Catalog.PutWarehouse, put)
	c := signIn(t, node, servertest.AdminKey)
	edit, source := c.opens("/console/warehouses", "PutWarehouse", "webhook_secret"), c.opens("/console/warehouses", "PutWarehouse", "sync.url")
	put.Paused, put.MaxSellable, put.Country, put.Sync.Folder = true, 50, "", "b"
	servertest.Call(t, node.Catalog.PutWarehouse, put)

	edit(url.Values{"name": {"Shenzhen"}, "stale_after": {""}})
	source(url.Values{"sync.interval": {"5"}})
	w := servertest.Call(t, node.Catalog.GetWarehouse, &pb.GetWarehouseRequest{Id: "sz"})
	require.Equal(t, "Shenzhen", w.GetName())
	require.Nil(t, w.GetStaleAfter())
	require.True(t, w.GetPaused())
	require.EqualValues(t, 50, w.GetMaxSellable())
	require.Empty(t, w.GetCountry())
	require.Equal(t, (&pb.SyncSource{Folder: "b", Interval: durationpb.New(5 * time.Minute)}).String(), w.GetSync().String())

	c.opens("/console/warehouses", "PutWarehouse", "Stop fetching")(url.Values{"clear": {"sync"}})
	require.Nil(t, servertest.Call(t, node.Catalog.GetWarehouse, &pb.GetWarehouseRequest{Id: "sz"}).GetSync())
}

func TestAnEditNeverSendsBackAMaskedURL(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "sz", Sync: &pb.SyncSource{Url: node.URL() + "/secret.csv"}})
	c := signIn(t, node, servertest.AdminKey)
	c.opens("/console/warehouses", "PutWarehouse", "sync.url")(nil)
	path, inputs := c.form("/console/warehouses", "PutWarehouse", "sync.url")
	inputs.Set("sync.interval", "5")
	require.Contains(t, c.post(path, inputs).Body, "needs either url or folder")
}

func TestAnEditMergesAliasesLineByLine(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	put := func(aliases ...*pb.Alias) {
		servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Name: "two\nlines", Aliases: aliases})
	}
	stored := func() string { return servertest.Call(t, node.Catalog.GetSku, &pb.GetSkuRequest{Sku: "MUG"}).String() }
	alias := func(code string, units int32) *pb.Alias { return &pb.Alias{Code: code, Units: units} }
	put(alias("a", 1), alias("b", 1), alias("c", 1), alias("d", 1))
	c := signIn(t, node, servertest.AdminKey)
	cost, lines := c.opens("/console/sku?id=MUG", "PutSku", ""), c.opens("/console/aliases", "PutSku", "")
	put(alias("a", 6), alias("c", 1), alias("d", 1), alias("theirs", 1))

	cost(url.Values{"name": {"twolines"}, "unit_cost": {"2.50"}})
	want := &pb.Sku{Sku: "MUG", Name: "two\nlines", UnitCost: "2.50", Aliases: []*pb.Alias{alias("a", 6), alias("c", 1), alias("d", 1), alias("theirs", 1)}}
	require.Equal(t, want.String(), stored())
	lines(url.Values{"name": {"Mug"}, "aliases.code": {"a", "b", "c", "mine"}, "aliases.units": {"1", "1", "12", ""}})
	want.Name, want.Aliases = "Mug", []*pb.Alias{alias("a", 6), alias("c", 12), alias("mine", 1), alias("theirs", 1)}
	require.Equal(t, want.String(), stored())
}

func TestEveryOtherEditKeepsWhatOthersChanged(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t).Warehouses()
	node.Adjust("sz", "MUG", 50)
	node.Adjust("sz", "POT", 50)
	c := signIn(t, node, servertest.AdminKey)

	save := c.opens("/console/sku?id=MUG", "PutLevel", "")
	servertest.Call(t, node.Stock.PutLevel, &pb.PutLevelRequest{Warehouse: "sz", Sku: "MUG", SafetyStock: 3})
	save(url.Values{"reorder_point": {"9"}})
	level := servertest.Call(t, node.Stock.GetLevel, &pb.GetLevelRequest{Warehouse: "sz", Sku: "MUG"})
	require.Equal(t, []int32{3, 9}, []int32{level.GetSafetyStock(), level.GetReorderPoint()})

	servertest.Call(t, node.Catalog.PutChannel, &pb.PutChannelRequest{Id: "web", Warehouses: []string{"sz"}})
	save = c.opens("/console/channels", "PutChannel", `value="web"`)
	servertest.Call(t, node.Catalog.PutChannel, &pb.PutChannelRequest{Id: "web", Warehouses: []string{"sz", "us"}})
	save(url.Values{"warehouses": {"ali"}})
	require.ElementsMatch(t, []string{"ali", "us"}, servertest.Call(t, node.Catalog.GetChannel, &pb.GetChannelRequest{Id: "web"}).GetWarehouses())

	sales := pb.NewSaleServiceClient(node.GRPC)
	terms := &pb.PutSaleRequest{Id: "S", Sku: "MUG", Quantity: 2, StartTime: timestamppb.Now(), EndTime: timestamppb.New(time.Now().Add(time.Hour))}
	servertest.Call(t, sales.PutSale, terms)
	save = c.opens("/console/sale?id=S", "PutSale", "")
	terms.Exclusive, terms.EndTime = true, timestamppb.New(time.Now().Add(2*time.Hour))
	sale := servertest.Call(t, sales.PutSale, terms)
	save(url.Values{"per_buyer": {"2"}})
	sale.PerBuyer, sale.Version = 2, sale.GetVersion()+1
	require.Equal(t, sale.String(), servertest.Call(t, sales.GetSale, &pb.GetSaleRequest{Id: "S"}).String())

	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("SO", "MUG", 1))
	storefront := signIn(t, node, node.NewKey(pb.Key_STOREFRONT, ""))
	amount, lines := c.opens("/console/order?id=SO", "AmendReservation", ""), storefront.opens("/console/order?id=SO", "AmendReservation", "")
	servertest.Call(t, node.Reservations.AmendReservation, &pb.AmendReservationRequest{
		Id: "SO", RequestId: "theirs", Lines: []*pb.Line{{Sku: "MUG", Quantity: 1}, {Sku: "POT", Quantity: 4}},
	})
	amount(url.Values{"amount": {"30.50"}})
	lines(url.Values{"lines.quantity": {"2"}})
	order := servertest.Call(t, node.Reservations.GetReservation, &pb.GetReservationRequest{Id: "SO"})
	require.Equal(t, "30.50", order.GetAmount())
	require.Equal(t, []int{50 - 3 - 2 - 2, 50 - 4}, []int{node.Sellable("MUG"), node.Sellable("POT")})

	// The totals that the form shows bring back what was released.
	servertest.Call(t, node.Reservations.ReleaseReservation, &pb.ReleaseReservationRequest{Id: "SO", RequestId: "some", Lines: []*pb.Line{{Sku: "POT", Quantity: 3}}})
	c.opens("/console/order?id=SO", "AmendReservation", "")(nil)
	require.Equal(t, 50-4, node.Sellable("POT"))
}

func TestAnEditDoesNotBringBackWhatWasDeleted(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t)
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG"})
	c := signIn(t, node, servertest.AdminKey)
	path, inputs := c.form("/console/sku?id=MUG", "PutSku", "")
	servertest.Call(t, node.Catalog.DeleteSku, &pb.DeleteSkuRequest{Sku: "MUG"})
	require.Equal(t, http.StatusNotFound, c.post(path, inputs).Status)
}
