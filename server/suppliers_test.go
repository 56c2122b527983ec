package server_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/ali1688"
	"github.com/entrepot-inventory/entrepot/internal/inbox"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
)

const pushSecret = "an-app-secret"

func takingPushes(c *server.Config) { c.Ali1688Secret = pushSecret }

// pushShop has MUG and CUP as variants 1 and 2 of offer 700, and PLATE as offer 7001, in packs of 6.
type pushShop struct {
	*servertest.Node
	t *testing.T
}

func newPushShop(t *testing.T, configure ...func(*server.Config)) pushShop {
	shop := pushShop{servertest.Start(t, append(configure, takingPushes)...).Warehouses(), t}
	shop.alias("MUG", "700:1", 1)
	shop.alias("CUP", "700:2", 1)
	shop.alias("PLATE", "7001", 6)
	return shop
}

func (s pushShop) alias(sku, code string, units int32) {
	servertest.Call(s.t, s.Catalog.PutSku, &pb.PutSkuRequest{Sku: sku, Aliases: []*pb.Alias{{Code: code, Warehouse: "ali", Units: units}}})
}

func (s pushShop) push(messages ...string) {
	s.t.Helper()
	for _, message := range messages {
		reply := s.HTTP(http.MethodPost, "/webhooks/1688", ali1688.Sign(pushSecret, message).Encode(), "Authorization", "")
		require.Equal(s.t, "200 success", fmt.Sprint(reply.Status, " ", reply.Body))
	}
}

func (s pushShop) outcomes() map[string]string {
	outcomes := map[string]string{}
	for id, callback := range callbacksByID(s.t, s.Node) {
		require.NotEqual(s.t, pb.Callback_FAILED, callback.GetCheck())
		outcomes[id] = callback.GetOutcome().String()
	}
	return outcomes
}

func pushMessage(id int, born time.Time, topic, data string) string {
	return fmt.Sprintf(`{"msgId": %d, "gmtBorn": %d, "type": %q, "data": %s}`, id, born.UnixMilli(), topic, data)
}

func pushedStock(id int, born time.Time, changes ...string) string {
	return pushMessage(id, born, "PRODUCT_PRODUCT_INVENTORY_CHANGE", `{"OfferInventoryChangeList": [`+strings.Join(changes, ",")+`]}`)
}

func pushedVariant(variant, level int) string {
	return fmt.Sprintf(`{"offerId": 700, "offerOnSale": 999, "skuId": %d, "skuOnSale": %d}`, variant, level)
}

func pushedOrder(id int, born time.Time, step, order string) string {
	return pushMessage(id, born, "ORDER_BUYER_VIEW_"+step, `{"orderId": `+order+`}`)
}

func TestPushesNeedTheAppSecret(t *testing.T) {
	t.Parallel()
	message := pushedStock(1, time.Now(), pushedVariant(1, 5))
	shop := newPushShop(t)
	for _, form := range []string{ali1688.Sign("another", message).Encode(), "", "%zz", message} {
		require.Equal(t, http.StatusUnauthorized, shop.HTTP(http.MethodPost, "/webhooks/1688", form).Status)
	}
	require.Empty(t, shop.outcomes())
	require.Equal(t, http.StatusUnauthorized, servertest.Start(t).HTTP(http.MethodPost, "/webhooks/1688", ali1688.Sign("", message).Encode()).Status)
	require.Equal(t, http.StatusOK, shop.HTTP(http.MethodPost, "/webhooks/1688?"+ali1688.Sign(pushSecret, message).Encode(), "").Status)
}

// It runs on every database, since each has its own way to ignore a repeated key and to sort an offer's aliases.
func TestPushedStockIsAReport(t *testing.T) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) { requirePushedStockIsAReport(t, newPushShop(t)) })
	for name, kind := range map[string]testservers.Kind{"postgres": testservers.Postgres, "mysql": testservers.MySQL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			requirePushedStockIsAReport(t, newPushShop(t, servertest.On(testservers.Database(t, kind))))
		})
	}
}

func requirePushedStockIsAReport(t *testing.T, shop pushShop) {
	hourAgo := time.Now().Add(-time.Hour)
	shop.push(
		pushedStock(1, hourAgo, pushedVariant(1, 9), pushedVariant(1, 20), pushedVariant(2, 5), `{"offerId": 7001, "offerOnSale": 3}`),
		pushedStock(2, hourAgo.Add(-time.Minute), pushedVariant(1, 77)),
		pushedStock(1, hourAgo, pushedVariant(1, 88)),
		pushMessage(3, hourAgo, "A_TOPIC_OF_TOMORROW", `{}`),
		pushedStock(4, hourAgo, `{"offerId": "seven"}`),
		pushedStock(5, time.Now().Add(8*time.Hour), pushedVariant(1, 99)),
	)
	require.Equal(t, map[string]string{"1": "APPLIED", "2": "APPLIED", "3": "IGNORED", "4": "REFUSED", "5": "REFUSED"}, shop.outcomes())
	require.Equal(t, []int{20, 5, 18}, []int{shop.Sellable("MUG"), shop.Sellable("CUP"), shop.Sellable("PLATE")})
	require.Equal(t, pb.Callback_PASSED, callbacksByID(t, shop.Node)["1"].GetCheck())

	shop.push(pushMessage(6, time.Now(), "PRODUCT_RELATION_VIEW_PRODUCT_EXPIRE", `{"productIds": "70,700"}`), "not JSON \x00\xff", `{"type": "NO_ID"}`)
	require.Len(t, shop.outcomes(), 8)
	require.Equal(t, []int{0, 0, 18}, []int{shop.Sellable("MUG"), shop.Sellable("CUP"), shop.Sellable("PLATE")})

	shop.push(pushedStock(7, time.Now(), `{"offerId": 7001, "offerOnSale": 9000000000000000000}`))
	require.Equal(t, "APPLIED", shop.outcomes()["7"])
	require.Equal(t, 999_999_996, shop.Sellable("PLATE"))
	shop.Verify()
}

func TestAnUnmatchedPushAppliesOnceItsAliasExists(t *testing.T) {
	t.Parallel()
	shop := newPushShop(t)
	servertest.Call(t, shop.Catalog.PutSku, &pb.PutSkuRequest{Sku: "BOWL", Aliases: []*pb.Alias{{Code: "700:3"}}})
	shop.push(pushedStock(1, time.Now(), pushedVariant(3, 4)), pushedStock(2, time.Now(), pushedVariant(1, 10), pushedVariant(4, 7)))
	require.Equal(t, map[string]string{"1": "UNMATCHED", "2": "APPLIED"}, shop.outcomes())
	listed, callbacks := callbacksByID(t, shop.Node), pb.NewCallbackServiceClient(shop.GRPC)
	require.Equal(t, `no warehouse has the alias "700:3"`, listed["1"].GetMessage())
	require.Equal(t, `no warehouse has the alias "700:4"`, listed["2"].GetMessage())

	shop.Adjust("ali", "MUG", -1)
	shop.alias("BOWL", "700:3", 1)
	shop.alias("JUG", "700:4", 1)
	for _, id := range []string{"1", "2", "2"} {
		again := servertest.Call(t, callbacks.ApplyCallback, &pb.ApplyCallbackRequest{Id: listed[id].GetId()})
		require.Equal(t, "APPLIED ali ", fmt.Sprint(again.GetOutcome(), " ", again.GetWarehouse(), " ", again.GetMessage()))
	}
	require.Equal(t, []int{9, 4, 7}, []int{shop.Sellable("MUG"), shop.Sellable("BOWL"), shop.Sellable("JUG")})
	reader := pb.NewCallbackServiceClient(shop.As(shop.NewKey(pb.Key_READER, "")).GRPC)
	_ = servertest.Refused(t, "FORBIDDEN", reader.ApplyCallback, &pb.ApplyCallbackRequest{Id: listed["1"].GetId()})
}

func TestPushedOrdersSettleInbounds(t *testing.T) {
	t.Parallel()
	shop, now := newPushShop(t), time.Now()
	purchase := func(id, warehouse, order string, skus ...string) {
		request := &pb.CreateInboundRequest{Id: id, Warehouse: warehouse, SupplierOrder: order}
		for _, sku := range skus {
			request.Lines = append(request.Lines, &pb.PurchaseLine{Sku: sku, Quantity: 10})
		}
		servertest.Call(t, shop.Inbounds.CreateInbound, request)
	}
	purchase("abroad", "us", "2237938826932135493", "MUG", "CUP", "PLATE")
	purchase("home", "sz", "2237938826932135493", "MUG")
	purchase("off", "sz", "2237938826932135494", "CUP")
	// One report is from before the order succeeded and one from after. Both have counted its goods.
	for sku, age := range map[string]time.Duration{"MUG": 2 * time.Hour, "CUP": time.Minute} {
		servertest.Call(t, pb.NewReportServiceClient(shop.GRPC).ReportStock, &pb.ReportStockRequest{
			Id: "us", AsOf: timestamppb.New(now.Add(-age)), Lines: []*pb.ReportLine{{Sku: sku, Quantity: new(int32(10))}},
		})
	}
	shop.push(
		pushedOrder(1, now.Add(-3*time.Hour), "ANNOUNCE_SENDGOODS", "2237938826932135493"),
		pushedOrder(2, now.Add(-time.Hour), "ORDER_SUCCESS", "2237938826932135493"),
		pushedOrder(3, now, "ORDER_BOPS_CLOSE", "2237938826932135494"),
		pushedOrder(4, now, "ORDER_SUCCESS", "2237938826932135495"),
		pushedOrder(5, now, "ORDER_PAY", "2237938826932135495"),
	)
	require.Equal(t, map[string]string{"1": "IGNORED", "2": "APPLIED", "3": "APPLIED", "4": "UNMATCHED", "5": "IGNORED"}, shop.outcomes())
	for id, state := range map[string]pb.Inbound_State{"abroad": pb.Inbound_RECEIVED, "home": pb.Inbound_OPEN, "off": pb.Inbound_CLOSED} {
		require.Equal(t, state, servertest.Call(t, shop.Inbounds.GetInbound, &pb.GetInboundRequest{Id: id}).GetState(), id)
	}
	for _, sku := range []string{"MUG", "CUP", "PLATE"} {
		require.EqualValues(t, 10, shop.Level("us", sku).GetAvailable(), sku)
	}
	shop.Verify()
}

func TestPushedOrdersMoveOnlyWhatWasPickedUnderThem(t *testing.T) {
	t.Parallel()
	shop := newPushShop(t)
	shop.Adjust("ali", "CUP", 10)
	steps := []struct {
		step string
		// available, committed and picking
		want []int32
	}{
		{"ANNOUNCE_SENDGOODS", []int32{0, 0, 0}},
		{"ORDER_SUCCESS", []int32{0, 0, 0}},
		{"PART_PART_SENDGOODS", []int32{0, 0, 2}},
		{"ORDER_BUYER_CLOSE", []int32{0, 2, 0}},
		{"ORDER_SELLER_CLOSE", []int32{-2, 2, 0}},
	}
	for i, c := range steps {
		shop.Adjust("ali", c.step, 2)
		lines := []*pb.Line{{Sku: c.step, Quantity: 2}, {Sku: "CUP", Quantity: 1}}
		servertest.Call(t, shop.Reservations.CreateReservation, &pb.CreateReservationRequest{Id: c.step, Lines: lines})
		for j, order := range []string{strconv.Itoa(i + 1), "99"} {
			servertest.Call(t, shop.Reservations.PickReservation, &pb.PickReservationRequest{Id: c.step, RequestId: c.step + order, Lines: lines[j : j+1], SupplierOrder: order})
		}
		shop.push(pushedOrder(i+1, time.Now(), c.step, strconv.Itoa(i+1)))
	}
	require.Len(t, shop.outcomes(), len(steps))
	for _, c := range steps {
		level := shop.Level("ali", c.step)
		require.Equal(t, c.want, []int32{level.GetAvailable(), level.GetCommitted(), level.GetPicking()}, c.step)
	}
	require.EqualValues(t, len(steps), shop.Level("ali", "CUP").GetPicking())
	shop.Verify()
}

func TestOneSKUMayBePickedUnderSeveralSupplierOrders(t *testing.T) {
	t.Parallel()
	shop := newPushShop(t)
	shop.Adjust("ali", "CUP", 20)
	cups := func(units int32) []*pb.Line { return []*pb.Line{{Sku: "CUP", Quantity: units}} }
	servertest.Call(t, shop.Reservations.CreateReservation, &pb.CreateReservationRequest{Id: "o", Lines: cups(20)})
	pick := func(order string, units int32) {
		servertest.Call(t, shop.Reservations.PickReservation, &pb.PickReservationRequest{Id: "o", RequestId: fmt.Sprint("pick", units), Lines: cups(units), SupplierOrder: order})
	}
	pick("1", 3)
	// What is handed back leaves the rest under its order.
	servertest.Call(t, shop.Reservations.UnpickReservation, &pb.UnpickReservationRequest{Id: "o", RequestId: "back", Lines: cups(1)})
	pick("", 1)
	pick("2", 4)
	pick("3", 8)
	shop.push(pushedOrder(1, time.Now(), "ANNOUNCE_SENDGOODS", "1"))
	shop.push(pushedOrder(2, time.Now(), "ORDER_SELLER_CLOSE", "2"))
	shop.push(pushedOrder(3, time.Now(), "ORDER_SUCCESS", "1"))
	require.Len(t, shop.outcomes(), 3)

	allocation := servertest.Call(t, shop.Reservations.GetReservation, &pb.GetReservationRequest{Id: "o"}).GetAllocations()[0]
	require.Equal(t, []int32{2, 1 + 8, 5 + 4}, []int32{allocation.GetShipped(), allocation.GetPicking(), allocation.GetCommitted()})
	require.Equal(t, "3", allocation.GetSupplierOrder())
	require.EqualValues(t, -4, shop.Level("ali", "CUP").GetAvailable())
	shop.Verify()
}

func TestABurstOfPushesIsStoredOnceEach(t *testing.T) {
	t.Parallel()
	const messages = 100
	shop, born := newPushShop(t), time.Now()
	var burst errgroup.Group
	for i := range 3 * messages {
		burst.Go(func() error {
			form := ali1688.Sign(pushSecret, pushedStock(i/3+1, born, pushedVariant(1, i/3+1))).Encode()
			_, err := pb.NewCallbackServiceClient(shop.GRPC).ReceivePush(t.Context(), &pb.ReceivePushRequest{Form: []byte(form)})
			return err
		})
	}
	require.NoError(t, burst.Wait())
	require.Len(t, shop.outcomes(), messages)
	require.Len(t, servertest.Call(t, shop.Ledger.ListMovements, &pb.ListMovementsRequest{PageSize: 1000}).GetMovements(), messages)
}

// The messages share one time, so only the order of their arrival decides, and each one moves stock.
func TestStoredPushesApplyOnceAndInOrderWhenTwoNodesStart(t *testing.T) {
	t.Parallel()
	const messages = 150
	first, born := newPushShop(t), time.Now()
	require.NoError(t, first.Close())
	db, err := store.Open(t.Context(), first.Config.DB)
	require.NoError(t, err)
	intake := inbox.Intake{Store: db}
	for i := 1; i <= messages; i++ {
		require.NoError(t, intake.Put(t.Context(), pushedStock(i, born, pushedVariant(1, i))))
	}
	require.NoError(t, db.Close())

	shop := pushShop{servertest.Start(t, takingPushes, servertest.On(first.Config.DB)), t}
	other := pushShop{servertest.Start(t, takingPushes, servertest.On(first.Config.DB)), t}
	other.push(pushedStock(1, born, pushedVariant(1, 1)))
	require.Len(t, shop.outcomes(), messages)
	movements := servertest.Call(t, shop.Ledger.ListMovements, &pb.ListMovementsRequest{PageSize: 1000}).GetMovements()
	require.Len(t, movements, messages)
	for i, movement := range movements {
		require.EqualValues(t, i+1, movement.GetAvailableAfter())
	}
}
