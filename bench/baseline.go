package main

import (
	"context"
	"crypto/subtle"
	"errors"
	"net"
	"net/http"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func init() {
	roles["nothing"] = func(ctx context.Context, _ []string, ready func(addresses)) error {
		return serveOrders(ctx, ready, orderTaker{take: func(context.Context, *pb.CreateReservationRequest) error { return nil }})
	}
}

// orderTaker is a baseline's CreateReservation. It answers with no more than the order's id and state.
type orderTaker struct {
	pb.UnimplementedReservationServiceServer
	take func(context.Context, *pb.CreateReservationRequest) error
}

func (t orderTaker) CreateReservation(ctx context.Context, order *pb.CreateReservationRequest) (*pb.Reservation, error) {
	return &pb.Reservation{Id: order.GetId(), State: pb.Reservation_HELD}, t.take(ctx, order)
}

// serveOrders serves a baseline over gRPC, tuned as Entrepot's own server is, behind the cheapest check of a key.
func serveOrders(ctx context.Context, ready func(addresses), service pb.ReservationServiceServer) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := grpc.NewServer(grpc.NumStreamWorkers(512), grpc.UnaryInterceptor(
		func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
			sent := metadata.ValueFromIncomingContext(ctx, "authorization")
			if len(sent) != 1 || subtle.ConstantTimeCompare([]byte(sent[0]), []byte("Bearer "+adminKey)) != 1 {
				return nil, status.Error(codes.Unauthenticated, "wrong key")
			}
			return handler(ctx, request)
		}))
	pb.RegisterReservationServiceServer(server, service)
	defer context.AfterFunc(ctx, server.GracefulStop)()
	ready(addresses{GRPC: listener.Addr().String()})
	return server.Serve(listener)
}

// serveHTTP serves a baseline's handler.
func serveHTTP(ctx context.Context, ready func(addresses), handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	ready(addresses{URL: "http://" + listener.Addr().String()})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
