package server

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/entrepot-inventory/entrepot/internal/peers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// capacity is what the clients of a node may hold at once.
type capacity struct {
	HTTPConnections, GRPCConnections int
	// UnfinishedBytes bounds, for each listener, the requests that have not arrived whole.
	UnfinishedBytes int64
	// RefusedCalls bounds the calls that were refused as they began, and whose deadlines have not yet passed.
	// Those with more than a minute left are counted apart.
	RefusedCalls int64
	// CallBytes bounds the unary calls in progress. Each counts as its request and callOverhead.
	CallBytes int64
	// Streams without a key are counted apart, so that they cannot keep out those that have one.
	Streams, KeylessStreams int64
	// Patience is how long a request may take to arrive, and a message of a stream to be taken.
	Patience time.Duration
}

var defaultCapacity = capacity{
	HTTPConnections: 12_000, GRPCConnections: 4000, UnfinishedBytes: 256 << 20, CallBytes: 64 << 20,
	RefusedCalls: 100_000, Streams: 10_000, KeylessStreams: 5000, Patience: time.Minute,
}

const (
	callOverhead = 4 << 10
	// Anyone may open one of these, and leave a message half sent on it.
	maxReflectionStreams = 16
)

var (
	errTooManyCalls = prepareRefusal(warehouse.Refuse(warehouse.Unavailable, "the service is overloaded and did not apply the call: repeat it with the same id after a pause"))
	errNotTaken     = warehouse.Refuse(warehouse.Unavailable, "the stream was dropped because its reader had stopped reading: connect again")
)

// budget refuses at once what it has no room for.
type budget struct{ used atomic.Int64 }

func (b *budget) take(amount, limit int64) bool {
	if b.used.Add(amount) > limit {
		b.give(amount)
		return false
	}
	return true
}

func (b *budget) give(amount int64) { b.used.Add(-amount) }

type budgets struct{ callBytes, refusedCalls, refusedLongCalls, keyedStreams, keylessStreams, reflectionStreams budget }

// limitUnary sheds the calls that there is no memory for, before anything else is spent on them.
func (s *Server) limitUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	peers.Arrived(ctx)
	weight := callOverhead + int64(proto.Size(request.(proto.Message)))
	if !s.callBytes.take(weight, s.config.capacity.CallBytes) {
		return nil, errTooManyCalls
	}
	defer s.callBytes.give(weight)
	return s.interceptUnary(ctx, request, info, handler)
}

// limitStream counts the streams that have been admitted.
func (s *Server) limitStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
	return s.interceptStream(service, stream, info, func(service any, stream grpc.ServerStream) error {
		room, limit, kind := &s.keyedStreams, s.config.capacity.Streams, "with a key"
		if strings.HasPrefix(info.FullMethod, "/grpc.reflection.") {
			room, limit, kind = &s.reflectionStreams, maxReflectionStreams, "of reflection"
		} else if callerOf(stream.Context()).ID == "" {
			room, limit, kind = &s.keylessStreams, s.config.capacity.KeylessStreams, "without a key"
		}
		if !room.take(1, limit) {
			return warehouse.Refuse(warehouse.Unavailable, "this node serves %d streams %s, which is its limit: try again, or use another node", limit, kind)
		}
		defer room.give(1)
		if info.IsClientStream {
			// A scanner may have nothing to say for hours.
			peers.Arrived(stream.Context())
		}
		return handler(service, watchedStream{stream, s.config.capacity.Patience})
	})
}

// watchedStream ends when its reader takes nothing more.
type watchedStream struct {
	grpc.ServerStream
	patience time.Duration
}

func (w watchedStream) RecvMsg(message any) error {
	defer peers.Arrived(w.Context())
	return w.ServerStream.RecvMsg(message)
}

func (w watchedStream) SendMsg(message any) error {
	defer time.AfterFunc(w.patience, func() { endStream(w.Context(), errNotTaken) }).Stop()
	return w.ServerStream.SendMsg(message)
}
