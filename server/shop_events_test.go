package server_test

import (
	"crypto/rand"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/server"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func shopSays(kind pb.ShopEvent_Type, order string) *pb.ShopEvent {
	return &pb.ShopEvent{EventId: rand.Text(), EventType: kind, ProductId: "mug", OrderId: order, Quantity: 1, OccurTime: time.Now().UnixMilli()}
}

func (n reconciled) tell(events ...*pb.ShopEvent) *pb.RecordShopEventsResponse {
	n.t.Helper()
	return servertest.Call(n.t, n.incidents.RecordShopEvents, &pb.RecordShopEventsRequest{Events: events})
}

func incidentAbout(order string) func(*pb.Incident) bool {
	return func(i *pb.Incident) bool { return i.GetReference() == order }
}

func TestMissedCallsAreMadeAndOtherDifferencesRecorded(t *testing.T) {
	reconciledOnEachDatabase(t, func(t *testing.T, n reconciled) {
		n.Adjust("sz", "MUG", 50)
		for _, id := range []string{"twice", "paid", "cancelled"} {
			servertest.Call(t, n.Reservations.CreateReservation, servertest.Order(id, "MUG", 1))
		}
		deduction, ancient := shopSays(pb.ShopEvent_STOCK_DEDUCT, "paid"), shopSays(pb.ShopEvent_ORDER_CREATED, "ancient")
		ancient.OccurTime = time.Now().AddDate(0, -2, 0).UnixMilli()
		receipt := n.tell(
			deduction, deduction, ancient, shopSays(pb.ShopEvent_ORDER_PAID, "paid"), shopSays(pb.ShopEvent_ORDER_CANCELLED, "cancelled"),
			shopSays(pb.ShopEvent_STOCK_DEDUCT, "twice"), shopSays(pb.ShopEvent_STOCK_DEDUCT, "twice"), shopSays(pb.ShopEvent_ORDER_CREATED, "missed"),
		)
		require.Equal(t, []int32{6, 1, 1}, []int32{receipt.GetRecorded(), receipt.GetRepeated(), receipt.GetOutdated()})
		require.EqualValues(t, 1, n.tell(deduction).GetRepeated())
		n.settle()

		for id, state := range map[string]pb.Reservation_State{"paid": pb.Reservation_COMMITTED, "cancelled": pb.Reservation_RELEASED, "missed": pb.Reservation_HELD} {
			require.Equal(t, state, servertest.Call(t, n.Reservations.GetReservation, &pb.GetReservationRequest{Id: id}).GetState(), id)
		}
		found := n.list(&pb.ListIncidentsRequest{Kind: pb.Incident_ORDER_MISMATCH})
		require.Len(t, found, 1)
		require.Equal(t, `order "twice": the shop has deducted 2 of "MUG", and we have reserved 1`, found[0].GetSummary())
		require.Len(t, found[0].GetContext().GetEvents(), 2)

		n.tell(shopSays(pb.ShopEvent_RESTOCK, "twice"))
		n.awaitResolved(found[0])
		n.Verify()
	})
}

func TestALateEventResolvesWhatItExplains(t *testing.T) {
	reconciledOnEachDatabase(t, func(t *testing.T, n reconciled) {
		n.Adjust("sz", "MUG", 50)
		var deductions []*pb.ShopEvent
		for i := range int32(3) {
			order := servertest.Call(t, n.Reservations.CreateReservation, servertest.Order(fmt.Sprint("o", i), "MUG", 1))
			deduction := shopSays(pb.ShopEvent_STOCK_DEDUCT, order.GetId())
			deduction.StockAfter, deduction.OccurTime = new(49-i), order.GetCreateTime().AsTime().UnixMilli()
			deductions = append(deductions, deduction)
		}
		// The shop speaks in the window of o1, but not of o1.
		deductions[0].OccurTime, deductions[2].OccurTime = deductions[1].GetOccurTime(), deductions[2].GetOccurTime()+1
		n.tell(deductions[0], deductions[2])
		unmentioned, broken := n.await(pb.Incident_ORDER_MISMATCH, incidentAbout("o1")), n.await(pb.Incident_ORDER_MISMATCH, incidentAbout("o2"))
		require.Contains(t, unmentioned.GetSummary(), "the shop has not mentioned it")
		require.Contains(t, broken.GetSummary(), "from 48 to 47, but no event left it at 48")
		n.tell(deductions[1])
		n.awaitResolved(unmentioned)
		n.awaitResolved(broken)
	})
}

func TestABadEventIsNamedAndNoneOfItsCallIsKept(t *testing.T) {
	t.Parallel()
	n := startReconciled(t)
	const good = `{"eventId": "e1", "eventType": "ORDER_PAID", "orderId": "o1"}`
	for event, cause := range map[string]string{
		`{"event_type": "ORDER_PAID", "order_id": "o1"}`:                                        "events[1].event_id is required",
		`{"event_id": "e", "order_id": "o1"}`:                                                   "events[1].event_type",
		`{"event_id": "e", "event_type": "ORDER_PAID"}`:                                         "events[1].order_id is required",
		`{"event_id": "e", "event_type": "RESTOCK", "product_id": "MUG", "quantity": -1}`:       "events[1].quantity is -1",
		`{"event_id": "e", "event_type": "ORDER_PAID", "order_id": "o", "occur_time": 1790000}`: "use milliseconds",
		`{"event_id": "e", "event_type": "ORDER_PAID", "order_id": "o", "occur_time": 1e14}`:    "check the sender's clock",
	} {
		reply := n.HTTP("POST", "/v1/events", `{"events": [`+good+`, `+event+`]}`)
		require.Equal(t, "INVALID", reply.Reason())
		require.Contains(t, reply.Body, cause)
	}
	require.Regexp(t, `"recorded": ?1`, n.HTTP("POST", "/v1/events", `{"events": [`+good+`]}`).Body)
	servertest.Refused(t, "TOO_LARGE", n.incidents.RecordShopEvents, &pb.RecordShopEventsRequest{Events: make([]*pb.ShopEvent, 10_001)})

	db, err := store.Open(t.Context(), n.Config.DB)
	require.NoError(t, err)
	defer func() { require.NoError(t, db.Close()) }()
	for _, prune := range []struct {
		before time.Duration
		left   int
	}{{-time.Hour, 1}, {time.Hour, 0}} {
		require.NoError(t, db.PruneShopEvents(t.Context(), warehouse.TimeOf(time.Now().Add(prune.before))))
		events, err := db.ShopEventsOf(t.Context(), []warehouse.ID{"o1"}, 10)
		require.NoError(t, err)
		require.Len(t, events, prune.left)
	}
}

func TestShopEventsAreReadFromKafka(t *testing.T) {
	t.Parallel()
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "orders"), kfake.AllowAutoTopicCreation())
	require.NoError(t, err)
	t.Cleanup(cluster.Close)
	producer, err := kgo.NewClient(kgo.SeedBrokers(cluster.ListenAddrs()...), kgo.DefaultProduceTopic("orders"))
	require.NoError(t, err)
	t.Cleanup(producer.Close)
	created := func(order string) *kgo.Record {
		return kgo.StringRecord(fmt.Sprintf(`{"eventId": %q, "eventType": "ORDER_CREATED", "productId": "MUG", "orderId": %[1]q, "quantity": 2, "coupon": "X"}`, order))
	}
	earlier := created("before this ledger")
	earlier.Timestamp = time.Now().Add(-time.Hour)
	require.NoError(t, producer.ProduceSync(t.Context(), earlier).FirstErr())

	n := startReconciled(t, func(c *server.Config) { c.Kafka, c.EventsTopic = cluster.ListenAddrs(), "orders" })
	n.Adjust("sz", "MUG", 50)
	require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord("not JSON"), created("o1"), created("o1"), created("o2")).FirstErr())
	servertest.Eventually(t, "the missed orders are reserved", func() bool { return n.Sellable("MUG") <= 46 })
	n.settle()
	require.Equal(t, 46, n.Sellable("MUG"))
}
