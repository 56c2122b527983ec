package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/ali1688"
)

// attemptTimeout is shorter than many faults, so that a repeat races with the attempt that was given up.
const attemptTimeout = time.Second

// send makes one attempt at a call. An error means that its outcome is unknown.
func (n *node) send(ctx context.Context, c call) (answer, error) {
	ctx, stop := context.WithTimeout(ctx, attemptTimeout)
	defer stop()
	a, err := n.invoke(ctx, c)
	if status.Code(err) == codes.Unavailable {
		return answer{}, err
	}
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return answer{Refusal: info.GetReason()}, nil
		}
	}
	return a, err
}

func (n *node) invoke(ctx context.Context, c call) (_ answer, err error) {
	orders, stock, inbounds := pb.NewReservationServiceClient(n.conn), pb.NewStockServiceClient(n.conn), pb.NewInboundServiceClient(n.conn)
	request := string(c.Verb) + " " + c.ID
	switch c.Verb {
	case reserve, enterSale:
		order := &pb.CreateReservationRequest{Id: c.ID, Lines: []*pb.Line{{Sku: c.SKU, Quantity: c.Units}}, Ttl: durationpb.New(24 * time.Hour)}
		if c.Verb == enterSale {
			order.Sale, order.Buyer = c.SKU, c.Buyer
		}
		return stateOf(orders.CreateReservation(ctx, order))
	case commit:
		return stateOf(orders.CommitReservation(ctx, &pb.CommitReservationRequest{Id: c.ID, RequestId: request}))
	case release:
		return stateOf(orders.ReleaseReservation(ctx, &pb.ReleaseReservationRequest{Id: c.ID, RequestId: request}))
	case ship:
		return stateOf(orders.ShipReservation(ctx, &pb.ShipReservationRequest{Id: c.ID, RequestId: request}))
	case adjust:
		return levelOf(stock.AdjustStock(ctx, &pb.AdjustStockRequest{RequestId: request, Warehouse: home, Sku: c.SKU, Delta: c.Units, Reason: c.ID}))
	case read, lastRead:
		return levelOf(stock.GetLevel(ctx, &pb.GetLevelRequest{Warehouse: home, Sku: c.SKU}))
	case purchase:
		_, err = inbounds.CreateInbound(ctx, &pb.CreateInboundRequest{
			Id: c.ID, Warehouse: home, Lines: []*pb.PurchaseLine{{Sku: c.SKU, Quantity: c.Units, UnitCost: "2.50"}},
		})
	case receive:
		_, err = inbounds.ReceiveInbound(ctx, &pb.ReceiveInboundRequest{Id: c.ID, RequestId: request, Lines: []*pb.ReceiptLine{{Sku: c.SKU, Quantity: c.Units}}})
	case cancel:
		_, err = inbounds.CloseInbound(ctx, &pb.CloseInboundRequest{Id: c.ID, RequestId: request})
	case push:
		err = n.push(ctx, c.ID)
	}
	return answer{}, err
}

func stateOf(r *pb.Reservation, err error) (answer, error) {
	return answer{State: r.GetState().String()}, err
}

func levelOf(l *pb.Level, err error) (answer, error) {
	return answer{Level: &level{l.GetInTransit(), l.GetAvailable(), l.GetReserved(), l.GetCommitted()}}, err
}

// push says, as 1688 would, that the supplier has as many units as the message's number. So each message adds one.
func (n *node) push(ctx context.Context, number string) error {
	message := fmt.Sprintf(`{"msgId": %s, "gmtBorn": %d, "type": "PRODUCT_PRODUCT_INVENTORY_CHANGE",
		"data": {"OfferInventoryChangeList": [{"offerId": %s, "offerOnSale": %[1]s}]}}`, number, time.Now().UnixMilli(), offer)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, n.pushes.URL+"/webhooks/1688", strings.NewReader(ali1688.Sign(pushSecret, message).Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return status.Error(codes.Unavailable, err.Error())
	}
	_ = response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return nil
	case http.StatusServiceUnavailable:
		return status.Error(codes.Unavailable, response.Status)
	}
	return status.Error(codes.Unknown, response.Status)
}
