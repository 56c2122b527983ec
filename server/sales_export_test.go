package server

import (
	"context"
	"errors"

	"google.golang.org/grpc/metadata"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/wire"
)

// RefusesFromMemory places an order, and says whether it got the refusal that memory alone gives.
func (s *Server) RefusesFromMemory(ctx context.Context, key string, order *pb.CreateReservationRequest) bool {
	_, err := pb.NewReservationServiceClient(s.conn).CreateReservation(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+key), order)
	_, shared := errors.AsType[*wire.SharedError](err)
	return shared
}

func (s *Server) RedisPrefix() string { return s.redis.Prefix() }
