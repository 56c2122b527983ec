package server_test

import (
	"database/sql"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/store"
)

// callbackSender is a warehouse that sends Standard Webhooks.
type callbackSender struct {
	*servertest.Node
	t                 *testing.T
	warehouse, secret string
	// occurred is the timestamp in the body, and signed that in the header.
	occurred, signed time.Time
}

func newCallbackSender(t *testing.T) callbackSender {
	node := servertest.Start(t).Warehouses()
	servertest.Call(t, node.Catalog.PutSku, &pb.PutSkuRequest{Sku: "MUG", Aliases: []*pb.Alias{{Code: "BOX", Warehouse: "us", Units: 10}}})
	return callbackSender{node, t, "us", servertest.WebhookSecret, time.Now(), time.Now()}
}

func (s callbackSender) post(id, body string) servertest.Reply {
	signer, err := standardwebhooks.NewWebhook(s.secret)
	require.NoError(s.t, err)
	signature, err := signer.Sign(id, s.signed, []byte(body))
	require.NoError(s.t, err)
	return s.HTTP(http.MethodPost, "/webhooks/standard/"+s.warehouse, body, "Authorization", "",
		"Webhook-Id", id, "Webhook-Timestamp", strconv.FormatInt(s.signed.Unix(), 10), "Webhook-Signature", signature)
}

// send requires a callback to be refused for a reason or, without one, to succeed. It returns the answer.
func (s callbackSender) send(reason, id, kind, data string) string {
	s.t.Helper()
	reply := s.post(id, fmt.Sprintf(`{"type": %q, "timestamp": %q, "data": %s}`, kind, s.occurred.Format(time.RFC3339Nano), data))
	require.Equal(s.t, reason, reply.Reason(), reply.Body)
	require.Equal(s.t, reason == "", reply.Status == http.StatusOK, reply.Body)
	return strings.ReplaceAll(reply.Body, " ", "")
}

// callbacksByID lists the callbacks by their senders' ids, once none waits to be applied or checked.
func callbacksByID(t *testing.T, node *servertest.Node) (found map[string]*pb.Callback) {
	t.Helper()
	servertest.Eventually(t, "every callback is applied and checked", func() bool {
		found = map[string]*pb.Callback{}
		for _, callback := range servertest.Call(t, pb.NewCallbackServiceClient(node.GRPC).ListCallbacks, &pb.ListCallbacksRequest{PageSize: 1000}).GetCallbacks() {
			if callback.GetOutcome() == pb.Callback_PENDING || callback.GetCheck() == pb.Callback_DUE {
				return false
			}
			found[callback.GetMessageId()] = callback
		}
		return true
	})
	return found
}

func TestCallbacksTakeAnInboundFromShipmentToShelf(t *testing.T) {
	t.Parallel()
	us := newCallbackSender(t)
	for range 2 {
		us.send("", "m1", "inbound.shipped", `{"id": "PO-1", "lines": [{"sku": "BOX", "quantity": 3}]}`)
	}
	require.EqualValues(t, 30, us.Level("us", "MUG").GetInTransit())
	us.send("ID_REUSED", "m1", "inbound.shipped", `{"id": "PO-2", "lines": [{"sku": "BOX", "quantity": 3}]}`)
	us.send("NOT_FOUND", "m2", "inbound.shipped", `{"id": "PO-2", "lines": [{"sku": "NEW", "quantity": 3}]}`)
	us.send("INVALID", "m3", "inbound.confirmed", `{"id": "PO-1"}`)
	for range 2 {
		require.Contains(t, us.send("", "m4", "inbound.confirmed", `{"id": "PO-1", "version": 1, "lines": [{"sku": "BOX", "quantity": 1}]}`), `"version":"2"`)
	}
	us.send("VERSION_CONFLICT", "m5", "inbound.cancelled", `{"id": "PO-1", "version": 1}`)
	ali := us
	ali.warehouse = "ali"
	ali.send("NOT_FOUND", "m6", "inbound.cancelled", `{"id": "PO-1", "version": 2}`)
	us.send("", "m5", "inbound.cancelled", `{"id": "PO-1", "version": 2}`)
	level := us.Level("us", "MUG")
	require.Equal(t, []int32{10, 0}, []int32{level.GetAvailable(), level.GetInTransit()})

	told := map[string]string{}
	for id, callback := range callbacksByID(t, us.Node) {
		told[id] = fmt.Sprint(callback.GetWarehouse(), " ", callback.GetOutcome(), " ", callback.GetReason(), " ", callback.GetCheck())
	}
	require.Equal(t, map[string]string{
		"m1": "us APPLIED  PASSED", "m2": "us REFUSED NOT_FOUND CHECK_UNSPECIFIED", "m3": "us REFUSED INVALID CHECK_UNSPECIFIED",
		"m4": "us APPLIED  PASSED", "m5": "us APPLIED  PASSED", "m6": "ali REFUSED NOT_FOUND CHECK_UNSPECIFIED",
	}, told)

	callbacks := pb.NewCallbackServiceClient(us.GRPC)
	var refused []string
	for request := (&pb.ListCallbacksRequest{Outcome: pb.Callback_REFUSED, Warehouse: "US", PageSize: 1}); ; {
		page := servertest.Call(t, callbacks.ListCallbacks, request)
		listed := page.GetCallbacks()[0]
		require.Empty(t, listed.GetBody())
		require.Contains(t, servertest.Call(t, callbacks.GetCallback, &pb.GetCallbackRequest{Id: listed.GetId()}).GetBody(), listed.GetType())
		_ = servertest.Refused(t, "WRONG_STATE", callbacks.ApplyCallback, &pb.ApplyCallbackRequest{Id: listed.GetId()})
		if refused, request.PageToken = append(refused, listed.GetMessageId()), page.GetNextPageToken(); request.GetPageToken() == "" {
			break
		}
	}
	require.Equal(t, []string{"m3", "m2"}, refused)
	us.Verify()
}

func TestASenderCanFollowTheAdviceOnAnExcess(t *testing.T) {
	t.Parallel()
	us := newCallbackSender(t)
	us.send("", "m1", "inbound.shipped", `{"id": "PO-1", "lines": [{"sku": "MUG", "quantity": 3}]}`)
	refusal := us.send("QUANTITY_EXCEEDED", "m2", "inbound.confirmed", `{"id": "PO-1", "version": 1, "lines": [{"sku": "MUG", "quantity": 5}]}`)
	require.NotContains(t, refusal, "allow_excess")
	require.Contains(t, refusal, "inbound.shipped")

	us.send("", "m2", "inbound.confirmed", `{"id": "PO-1", "version": 1}`)
	us.send("", "m3", "inbound.shipped", `{"id": "PO-1b", "lines": [{"sku": "MUG", "quantity": 2}]}`)
	us.send("", "m4", "inbound.confirmed", `{"id": "PO-1b", "version": 1}`)
	require.Equal(t, 5, us.Sellable("MUG"))
}

func TestCallbacksNeedAFreshSignatureAndAReadableBody(t *testing.T) {
	t.Parallel()
	us := newCallbackSender(t)
	forged, old, secretless, unknown := us, us, us, us
	forged.secret, old.signed, secretless.warehouse, unknown.warehouse = "whsec_c29tZS1vdGhlci1zZWNyZXQtZm9yLXRlc3Rz", time.Now().Add(-time.Hour), "sz", "nowhere"
	for _, sender := range []callbackSender{forged, old, secretless, unknown} {
		sender.send("UNAUTHENTICATED", "m1", "stock.reported", `{"lines": [{"sku": "MUG", "quantity": 3}]}`)
	}
	require.Empty(t, callbacksByID(t, us.Node))

	require.Contains(t, us.send("INVALID", "m1", "stock.counted", `{}`), "stock.reported")
	require.Contains(t, us.send("INVALID", "m2", "stock.reported", `{"create_skus": true}`), "create_skus")
	require.Contains(t, us.post("m3", `{"type": "stock.reported", "timestamp": "yesterday", "data": {}}`).Body, "RFC 3339")
	require.Contains(t, us.post("m3", `{"type": "stock.reported", "timestamp": 1700000000, "data": {}}`).Body, "RFC 3339")
	require.Contains(t, us.post("m3", `{"type": 1, "data": {}}`).Body, "type is not text")
	require.Equal(t, "INVALID", us.post("m4", "\xff\x00").Reason())
	require.Len(t, callbacksByID(t, us.Node), 4)
}

func TestCallbacksReportStockAndHandleOrders(t *testing.T) {
	t.Parallel()
	us := newCallbackSender(t)
	us.Adjust("sz", "CUP", 1)
	us.occurred = time.Now().Add(-time.Hour)
	for range 2 {
		require.Contains(t, us.send("", "m1", "stock.reported", `{"lines": [{"sku": "BOX", "quantity": 2}, {"sku": "NEW", "quantity": 1}]}`), `"unknown":["NEW"]`)
	}
	order := &pb.CreateReservationRequest{Id: "o1", Buyer: "buyer-7", Lines: []*pb.Line{{Sku: "MUG", Quantity: 12}, {Sku: "CUP", Quantity: 1}}}
	servertest.Call(t, us.Reservations.CreateReservation, order)

	us.occurred = time.Now().Add(-30 * time.Minute)
	answer := us.send("", "m2", "order.accepted", `{"id": "o1"}`)
	require.Contains(t, answer, `"picking":12`)
	require.NotContains(t, answer, "CUP")
	require.NotContains(t, answer, "buyer-7")
	require.Zero(t, us.Level("sz", "CUP").GetPicking())

	// The 3PL's figure leaves out the order that it has accepted, so it changes nothing.
	us.occurred = time.Now().Add(-20 * time.Minute)
	require.Contains(t, us.send("", "m3", "stock.reported", `{"basis": "NET_OF_PICKING", "lines": [{"sku": "MUG", "quantity": 8}]}`), `"unchanged":1`)
	us.occurred = time.Now().Add(-10 * time.Minute)
	for range 2 {
		us.send("", "m4", "order.shipped", `{"id": "o1", "lines": [{"sku": "BOX", "quantity": 1}]}`)
	}
	us.send("QUANTITY_EXCEEDED", "m5", "order.shipped", `{"id": "o1", "lines": [{"sku": "BOX", "quantity": 1}]}`)
	level := us.Level("us", "MUG")
	require.Equal(t, []int32{8, 2}, []int32{level.GetAvailable(), level.GetPicking()})

	listed := callbacksByID(t, us.Node)
	for id, check := range map[string]pb.Callback_Check{"m1": pb.Callback_PASSED, "m2": pb.Callback_PASSED, "m3": pb.Callback_CHECK_UNSPECIFIED, "m4": pb.Callback_PASSED} {
		require.Equal(t, pb.Callback_APPLIED, listed[id].GetOutcome(), id)
		require.Equal(t, check, listed[id].GetCheck(), id)
	}
	us.Verify()
}

func TestTheCheckAfterACallbackFindsAnEditedLevel(t *testing.T) {
	t.Parallel()
	us := newCallbackSender(t)
	us.send("", "m1", "inbound.shipped", `{"id": "PO-1", "lines": [{"sku": "MUG", "quantity": 5}]}`)
	require.Equal(t, pb.Callback_PASSED, callbacksByID(t, us.Node)["m1"].GetCheck())

	db, err := sql.Open("sqlite", store.SQLiteWriterDSN(us.Config.DB))
	require.NoError(t, err)
	_, err = db.ExecContext(t.Context(), "UPDATE levels SET in_transit = in_transit + 7")
	require.NoError(t, err)
	require.NoError(t, db.Close())

	us.send("", "m2", "inbound.confirmed", `{"id": "PO-1", "version": 1}`)
	checked := callbacksByID(t, us.Node)["m2"]
	require.Equal(t, pb.Callback_FAILED, checked.GetCheck())
	require.Contains(t, strings.Join(checked.GetFindings(), "\n"), "MUG")
	failed := servertest.Call(t, pb.NewCallbackServiceClient(us.GRPC).ListCallbacks, &pb.ListCallbacksRequest{Check: pb.Callback_FAILED})
	require.Len(t, failed.GetCallbacks(), 1)
}
