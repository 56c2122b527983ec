package server_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/wire"
	"github.com/entrepot-inventory/entrepot/server"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type subscribedNode struct {
	*servertest.Node
	t    *testing.T
	feed pb.FeedServiceClient
}

func startSubscribedNode(t *testing.T, configure ...func(*server.Config)) subscribedNode {
	node := servertest.Start(t, append([]func(*server.Config){func(config *server.Config) {
		config.AllowPrivateAddresses, config.WebhookRetries = true, []time.Duration{time.Millisecond}
	}}, configure...)...).Warehouses()
	return subscribedNode{node, t, pb.NewFeedServiceClient(node.GRPC)}
}

// subscriber is an endpoint on loopback. It answers with status, or never if that is 0.
type subscriber struct {
	*pb.Subscription
	t      *testing.T
	status atomic.Int32
	calls  chan subscriberCall
}

type subscriberCall struct {
	header http.Header
	body   []byte
}

func (n subscribedNode) subscribe(events ...pb.Subscription_Event) *subscriber {
	s := &subscriber{t: n.t, calls: make(chan subscriberCall, 100)}
	s.status.Store(http.StatusNoContent)
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		status := int(s.status.Load())
		if s.calls <- (subscriberCall{r.Header, body}); status == 0 {
			<-n.t.Context().Done()
			return
		}
		w.WriteHeader(status)
	}))
	n.t.Cleanup(listener.Close)
	s.Subscription = servertest.Call(n.t, n.feed.CreateSubscription, &pb.CreateSubscriptionRequest{Url: listener.URL + "/hook?token=hunter2", Events: events})
	return s
}

// expect verifies the next webhook, reads its data and returns its id.
func (s *subscriber) expect(kind string, data proto.Message) string {
	s.t.Helper()
	var call subscriberCall
	select {
	case call = <-s.calls:
	case <-time.After(servertest.Patience):
		require.FailNow(s.t, "no webhook came", kind)
	}
	verifier, err := standardwebhooks.NewWebhook(s.GetSecret())
	require.NoError(s.t, err)
	require.NoError(s.t, verifier.Verify(call.body, call.header))
	var body struct {
		Type      string
		Timestamp time.Time
		Data      json.RawMessage
	}
	require.NoError(s.t, json.Unmarshal(call.body, &body))
	require.Equal(s.t, kind, body.Type, "%s", call.body)
	require.NotZero(s.t, body.Timestamp)
	require.NoError(s.t, wire.Unmarshal(body.Data, data))
	return call.header.Get("webhook-id")
}

func (n subscribedNode) awaitDelivery(s *subscriber, failing bool, state pb.Delivery_State) (newest *pb.Delivery) {
	servertest.Eventually(n.t, "a delivery is "+state.String(), func() bool {
		found := servertest.Call(n.t, n.feed.ListDeliveries, &pb.ListDeliveriesRequest{Subscription: s.GetId(), Failing: failing}).GetDeliveries()
		if len(found) > 0 {
			newest = found[0]
		}
		return newest.GetState() == state
	})
	return newest
}

func TestSubscriptionsHearOfEachCrossingWhileAnotherHangs(t *testing.T) {
	t.Parallel()
	node := startSubscribedNode(t)
	node.Adjust("us", "mug", 4)
	node.Adjust("sz", "mug", 10)
	servertest.Call(t, node.Stock.PutLevel, &pb.PutLevelRequest{Warehouse: "sz", Sku: "mug", ReorderPoint: 5, SafetyStock: 1})
	hanging, all, outOnly := node.subscribe(), node.subscribe(), node.subscribe(pb.Subscription_OUT_OF_STOCK)
	hanging.status.Store(0)

	for _, delta := range []int32{-4, -1, -1, -3, -1, 1, 1} {
		node.Adjust("sz", "mug", delta)
	}
	event := &pb.LevelEvent{}
	hanging.expect("level.below_reorder_point", event)
	for _, wanted := range []struct {
		kind      string
		available int32
	}{{"level.below_reorder_point", 5}, {"level.out_of_stock", 1}, {"level.back_in_stock", 2}} {
		all.expect(wanted.kind, event)
		require.Equal(t, wanted.available, event.GetAvailable())
	}
	require.EqualValues(t, 5, event.GetSellable())
	outOnly.expect("level.out_of_stock", event)
	require.Empty(t, hanging.calls)
}

func TestAnExpiredReservationIsOneEvent(t *testing.T) {
	t.Parallel()
	node := startSubscribedNode(t)
	node.Adjust("sz", "mug", 5)
	node.Adjust("sz", "lid", 5)
	endpoint := node.subscribe()
	order := servertest.Order("slow", "mug", 1)
	order.Lines, order.Ttl = append(order.Lines, &pb.Line{Sku: "lid", Quantity: 1}), durationpb.New(time.Second)
	servertest.Call(t, node.Reservations.CreateReservation, order)

	expired := &pb.Reservation{}
	endpoint.expect("reservation.expired", expired)
	require.Equal(t, "slow", expired.GetId())
	require.Equal(t, pb.Reservation_EXPIRED, expired.GetState())
	node.Adjust("sz", "mug", -5)
	endpoint.expect("level.out_of_stock", &pb.LevelEvent{})
}

func TestFailedWebhooksAreRetriedListedAndReplayed(t *testing.T) {
	t.Parallel()
	node := startSubscribedNode(t)
	endpoint, event := node.subscribe(), &pb.LevelEvent{}
	endpoint.status.Store(http.StatusInternalServerError)
	node.Adjust("sz", "mug", 1)
	id := endpoint.expect("level.back_in_stock", event)
	require.Equal(t, id, endpoint.expect("level.back_in_stock", event))
	failed := node.awaitDelivery(endpoint, true, pb.Delivery_FAILED)
	require.Equal(t, id, failed.GetWebhookId())
	require.EqualValues(t, 2, failed.GetAttempts())
	require.Equal(t, "the endpoint answered 500", failed.GetFailure())

	endpoint.status.Store(http.StatusOK)
	replay := "/v1/subscriptions/" + endpoint.GetId() + "/deliveries:replay"
	for _, body := range []string{"{}", `{"webhook_id": "` + id + `"}`} {
		require.JSONEq(t, `{"replayed": 1}`, node.HTTP("POST", replay, body).Body)
		require.Equal(t, id, endpoint.expect("level.back_in_stock", event))
		node.awaitDelivery(endpoint, false, pb.Delivery_DELIVERED)
	}
	require.JSONEq(t, `{"replayed": 0}`, node.HTTP("POST", replay, "{}").Body)
	require.Equal(t, "NOT_FOUND", node.HTTP("POST", replay, `{"webhook_id": "msg_0"}`).Reason())
}

func TestAPausedSubscriptionKeepsItsEvents(t *testing.T) {
	t.Parallel()
	node := startSubscribedNode(t)
	paused, gone, event := node.subscribe(), node.subscribe(), &pb.LevelEvent{}
	gone.status.Store(http.StatusGone)
	servertest.Call(t, node.feed.PauseSubscription, &pb.PauseSubscriptionRequest{Id: paused.GetId()})
	node.Adjust("sz", "mug", 1)
	servertest.Eventually(t, "410 has paused its subscription", func() bool {
		return strings.Contains(servertest.Call(t, node.feed.GetSubscription, &pb.GetSubscriptionRequest{Id: gone.GetId()}).GetPauseReason(), "410")
	})
	node.awaitDelivery(paused, false, pb.Delivery_PENDING)
	require.Empty(t, paused.calls)
	servertest.Call(t, node.feed.ResumeSubscription, &pb.ResumeSubscriptionRequest{Id: paused.GetId()})
	paused.expect("level.back_in_stock", event)
}

func TestSubscriptionsAreManagedByAdminsAndShowTheirSecretOnce(t *testing.T) {
	t.Parallel()
	node := startSubscribedNode(t)
	listener := httptest.NewServer(http.NotFoundHandler())
	defer listener.Close()
	request := &pb.CreateSubscriptionRequest{RequestId: "once", Url: strings.Replace(listener.URL, "//", "//shop:hunter2@", 1)}
	made, repeated := servertest.Call(t, node.feed.CreateSubscription, request), servertest.Call(t, node.feed.CreateSubscription, request)
	require.True(t, strings.HasPrefix(made.GetSecret(), "whsec_"))
	require.Len(t, made.GetEvents(), 5)
	require.Equal(t, made.GetId(), repeated.GetId())
	require.Empty(t, repeated.GetSecret())
	for _, path := range []string{"/v1/subscriptions", "/v1/subscriptions/" + made.GetId()} {
		shown := node.HTTP("GET", path, "").Body
		require.Contains(t, shown, made.GetId())
		require.NotContains(t, shown, "whsec_")
		require.NotContains(t, shown, "hunter2")
		require.Equal(t, "FORBIDDEN", node.HTTP("GET", path, "", "Authorization", "Bearer "+node.NewKey(pb.Key_STOREFRONT, "")).Reason())
	}
	for _, bad := range []*pb.CreateSubscriptionRequest{
		{}, {Url: "hook"}, {Url: listener.URL + "/" + strings.Repeat("a", 2000)}, {Url: listener.URL, Events: []pb.Subscription_Event{0}},
	} {
		require.Error(t, servertest.Refused(t, "INVALID", node.feed.CreateSubscription, bad))
	}

	for i := 1; i < warehouse.MaxSubscriptions; i++ {
		servertest.Call(t, node.feed.CreateSubscription, &pb.CreateSubscriptionRequest{Url: listener.URL + "/" + strconv.Itoa(i)})
	}
	require.ErrorContains(t, servertest.Refused(t, "TOO_LARGE", node.feed.CreateSubscription, &pb.CreateSubscriptionRequest{Url: listener.URL}), "100")
	require.Equal(t, http.StatusOK, node.HTTP("DELETE", "/v1/subscriptions/"+made.GetId(), "").Status)
	require.Equal(t, "NOT_FOUND", node.HTTP("GET", "/v1/subscriptions/"+made.GetId()+"/deliveries", "").Reason())
}

func TestPrivateEndpointsAreRefusedWhenSubscribedAndWhenDialled(t *testing.T) {
	t.Parallel()
	lenient := startSubscribedNode(t)
	endpoint := lenient.subscribe()
	require.NoError(t, lenient.Close())

	node := startSubscribedNode(t, servertest.On(lenient.Config.DB), func(config *server.Config) { config.AllowPrivateAddresses = false })
	refusal := servertest.Refused(t, "INVALID", node.feed.CreateSubscription, &pb.CreateSubscriptionRequest{Url: endpoint.GetUrl()})
	require.ErrorContains(t, refusal, "--allow-private-addresses")
	node.Adjust("sz", "mug", 1)
	failure := node.awaitDelivery(endpoint, true, pb.Delivery_FAILED).GetFailure()
	require.Contains(t, failure, "private")
	require.NotContains(t, failure, "hunter2")
	require.Empty(t, endpoint.calls)
}

func TestAReaderSeesOnlyTheHostOfASubscription(t *testing.T) {
	t.Parallel()
	node := servertest.Start(t, func(c *server.Config) { c.AllowPrivateAddresses = true })
	address := strings.Replace(node.URL(), "//", "//s3cret@", 1) + "/s3cret?token=s3cret"
	id := servertest.Call(t, pb.NewFeedServiceClient(node.GRPC).CreateSubscription, &pb.CreateSubscriptionRequest{Url: address}).GetId()
	reader := "Bearer " + node.NewKey(pb.Key_READER, "")
	for _, path := range []string{"/v1/subscriptions", "/v1/subscriptions/" + id} {
		require.Contains(t, node.HTTP("GET", path, "").Body, address)
		shown := node.HTTP("GET", path, "", "Authorization", reader).Body
		require.Contains(t, shown, node.URL())
		require.NotContains(t, shown, "s3cret")
	}
	require.Empty(t, node.HTTP("GET", "/v1/subscriptions/"+id+"/deliveries", "", "Authorization", reader).Reason())
	require.Equal(t, "FORBIDDEN", node.HTTP("POST", "/v1/subscriptions/"+id+":pause", "", "Authorization", reader).Reason())
}
