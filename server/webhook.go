package server

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/wire"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// The list of callbacks keeps this much of each body.
const maxKeptBodyBytes = 64 << 10

// delivery is a Standard Webhook whose signature is good.
type delivery struct {
	*Server
	envelope warehouse.Envelope
	time     warehouse.Time
	data     []byte
}

// webhookTypes maps each type of callback to the call that it stands for.
var webhookTypes = map[string]func(delivery, context.Context) (*pb.ReceiveCallbackResponse, error){
	"inbound.shipped":   delivery.inboundShipped,
	"inbound.confirmed": delivery.inboundConfirmed,
	"inbound.cancelled": delivery.inboundCancelled,
	"stock.reported":    delivery.stockReported,
	"order.accepted":    delivery.orderAccepted,
	"order.shipped":     delivery.orderShipped,
}

// It does not say which part is wrong, so that nobody learns which warehouses exist.
var errSignature = warehouse.Refuse(warehouse.Unauthenticated,
	"the signature does not hold: sign webhook-id.webhook-timestamp.body with this warehouse's webhook_secret, and keep webhook-timestamp within 5 minutes of now")

func (s callbackService) ReceiveCallback(ctx context.Context, r *pb.ReceiveCallbackRequest) (*pb.ReceiveCallbackResponse, error) {
	sender, err := s.signer(ctx, r)
	if err != nil {
		return nil, err
	}
	id := warehouse.ID(r.GetWebhookId())
	if err := id.Check("webhook-id"); err != nil {
		return nil, err
	}
	callback := warehouse.Callback{
		Key: warehouse.CallbackKey("standard "+string(sender), id), MessageID: id, Warehouse: sender,
		Body: printable(r.GetBody(), maxKeptBodyBytes),
	}
	caller := warehouse.Caller{Name: "callback " + string(sender), Warehouse: sender, Outsider: true}
	answer, err := delivery{Server: s.Server, envelope: warehouse.Envelope{Caller: caller, RequestID: id, Callback: &callback}}.apply(ctx, r.GetBody())
	if reason := warehouse.ReasonOf(err); reason != "" && reason != warehouse.Unavailable {
		refused := callback
		refused.Outcome, refused.Reason, refused.Message = warehouse.CallbackRefused, reason, printable([]byte(err.Error()), maxKeptBodyBytes)
		if _, err := committer.Submit(ctx, s.committer, warehouse.Envelope{}, warehouse.NoteCallback{Callback: refused}); err != nil {
			return nil, err
		}
	}
	return answer, err
}

// signer returns the warehouse whose secret signed the request.
func (s callbackService) signer(ctx context.Context, r *pb.ReceiveCallbackRequest) (warehouse.Name, error) {
	sender, err := ask(ctx, s.Server, warehouse.GetWarehouse{ID: warehouse.Name(r.GetWarehouse())})
	if err != nil && warehouse.ReasonOf(err) == "" {
		return "", err
	}
	headers := http.Header{}
	headers.Set(standardwebhooks.HeaderWebhookID, r.GetWebhookId())
	headers.Set(standardwebhooks.HeaderWebhookTimestamp, r.GetWebhookTimestamp())
	headers.Set(standardwebhooks.HeaderWebhookSignature, r.GetWebhookSignature())
	verifier, err := standardwebhooks.NewWebhook(sender.WebhookSecret)
	if sender.WebhookSecret == "" || err != nil || verifier.Verify(r.GetBody(), headers) != nil {
		return "", errSignature
	}
	return sender.ID, nil
}

// printable returns the start of some bytes as text that every database can store.
func printable(raw []byte, limit int) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(raw[:min(len(raw), limit)]), "\uFFFD"), "\x00", "\uFFFD")
}

func (d delivery) apply(ctx context.Context, body []byte) (*pb.ReceiveCallbackResponse, error) {
	var message struct {
		Type      string          `json:"type"`
		Timestamp json.RawMessage `json:"timestamp"`
		Data      json.RawMessage `json:"data"`
	}
	err := json.Unmarshal(body, &message)
	d.envelope.Callback.Type = printable([]byte(message.Type), 128)
	if misfit, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped && misfit.Field == "type" {
		return nil, warehouse.Refuse(warehouse.Invalid, "type is not text: use one of %v", slices.Sorted(maps.Keys(webhookTypes)))
	}
	var occurred *time.Time
	if err == nil && (json.Unmarshal(message.Timestamp, &occurred) != nil || occurred == nil) {
		return nil, warehouse.Refuse(warehouse.Invalid, `timestamp must say when it happened, in RFC 3339 with a time zone, such as "2026-11-11T00:00:00+08:00"`)
	}
	if err != nil || message.Data == nil {
		return nil, warehouse.Refuse(warehouse.Invalid, `the body must be JSON of the form {"type": "…", "timestamp": "…", "data": {…}}`)
	}
	call, known := webhookTypes[message.Type]
	if !known {
		return nil, warehouse.Refuse(warehouse.Invalid, "type is %.50q: use one of %v", message.Type, slices.Sorted(maps.Keys(webhookTypes)))
	}
	d.time, d.data = timeOf(timestamppb.New(*occurred)), message.Data
	return call(d, ctx)
}

func (d delivery) decode(data proto.Message) error {
	if err := wire.Unmarshal(d.data, data); err != nil {
		return warehouse.Refuse(warehouse.Invalid, "data: %v", err)
	}
	if versioned := data.ProtoReflect().Descriptor().Fields().ByName("version"); versioned != nil && !data.ProtoReflect().Has(versioned) {
		return warehouse.Refuse(warehouse.Invalid, "data.version is required: give the inbound's version, which starts at 1 and is in every answer")
	}
	return nil
}

func (d delivery) onInbound(ctx context.Context, command warehouse.Command[warehouse.Inbound]) (*pb.ReceiveCallbackResponse, error) {
	inbound, err := committer.Submit(ctx, d.committer, d.envelope, command)
	return &pb.ReceiveCallbackResponse{Answer: &pb.ReceiveCallbackResponse_Inbound{Inbound: showInbound(inbound)}}, err
}

func (d delivery) inboundShipped(ctx context.Context) (*pb.ReceiveCallbackResponse, error) {
	data := &pb.InboundShipped{}
	if err := d.decode(data); err != nil {
		return nil, err
	}
	return d.onInbound(ctx, warehouse.CreateInbound{
		GetInbound: inboundOf(data), Warehouse: d.envelope.Caller.Warehouse, Lines: purchaseOf(data.GetLines()),
		ArrivalTime: timeOf(data.GetArrivalTime()), OccurTime: d.time,
	})
}

func (d delivery) inboundConfirmed(ctx context.Context) (*pb.ReceiveCallbackResponse, error) {
	data := &pb.InboundConfirmed{}
	if err := d.decode(data); err != nil {
		return nil, err
	}
	return d.onInbound(ctx, warehouse.Receive{GetInbound: inboundOf(data), Version: data.Version, Lines: receiptOf(data.GetLines()), OccurTime: d.time})
}

func (d delivery) inboundCancelled(ctx context.Context) (*pb.ReceiveCallbackResponse, error) {
	data := &pb.InboundCancelled{}
	if err := d.decode(data); err != nil {
		return nil, err
	}
	return d.onInbound(ctx, warehouse.CloseInbound{GetInbound: inboundOf(data), Version: data.Version, OccurTime: d.time})
}

func (d delivery) stockReported(ctx context.Context) (*pb.ReceiveCallbackResponse, error) {
	data := &pb.StockReported{}
	if err := d.decode(data); err != nil {
		return nil, err
	}
	result, err := d.applyReport(ctx, d.envelope, warehouse.Report{
		Warehouse: d.envelope.Caller.Warehouse, AsOf: d.time, Basis: word[warehouse.Basis](data.GetBasis()),
		Complete: data.GetComplete(), Lines: slices.Values(reportLinesOf(data.GetLines())),
	})
	return &pb.ReceiveCallbackResponse{Answer: &pb.ReceiveCallbackResponse_Report{Report: result}}, err
}

func (d delivery) onOrder(ctx context.Context, step func(warehouse.Handling) warehouse.Command[warehouse.Reservation]) (*pb.ReceiveCallbackResponse, error) {
	data := &pb.OrderHandled{}
	if err := d.decode(data); err != nil {
		return nil, err
	}
	reservation, err := committer.Submit(ctx, d.committer, d.envelope, step(warehouse.Handling{
		GetReservation: reservationOf(data), Warehouse: d.envelope.Caller.Warehouse, Lines: linesOf(data.GetLines()), OccurTime: d.time,
	}))
	return &pb.ReceiveCallbackResponse{Answer: &pb.ReceiveCallbackResponse_Reservation{Reservation: showReservation(reservation)}}, err
}

func (d delivery) orderAccepted(ctx context.Context) (*pb.ReceiveCallbackResponse, error) {
	return d.onOrder(ctx, func(h warehouse.Handling) warehouse.Command[warehouse.Reservation] {
		return warehouse.Pick{Handling: h}
	})
}

func (d delivery) orderShipped(ctx context.Context) (*pb.ReceiveCallbackResponse, error) {
	return d.onOrder(ctx, func(h warehouse.Handling) warehouse.Command[warehouse.Reservation] {
		return warehouse.Ship{Handling: h}
	})
}
