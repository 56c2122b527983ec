package server

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"google.golang.org/grpc"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// A stream ends within this long of its key's revocation.
const keyRecheck = time.Second

var errShuttingDown = warehouse.Refuse(warehouse.Unavailable, "the service is shutting down: connect again")

// middleware wraps each unary call that has been admitted. It sees refusals before they become statuses.
type middleware func(ctx context.Context, method string, request any, next grpc.UnaryHandler) (any, error)

func (s *Server) interceptUnary(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (answer any, err error) {
	defer func() { err = s.statusOf(info.FullMethod, err) }()
	defer recoverInto(&err)
	who, err := s.admit(ctx, info.FullMethod, request)
	if err != nil {
		return nil, err
	}
	for i := len(s.middleware) - 1; i >= 0; i-- {
		next := handler
		handler = func(ctx context.Context, request any) (any, error) {
			return s.middleware[i](ctx, info.FullMethod, request, next)
		}
	}
	if answer, err = handler(context.WithValue(ctx, callerKey{}, who), request); err != nil {
		return nil, err
	}
	redact(who, answer)
	return answer, nil
}

func recoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
	}
}

// interceptStream runs the handler aside, because only returning ends a stream that is blocked on a slow or idle peer.
func (s *Server) interceptStream(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
	defer func() { err = s.statusOf(info.FullMethod, err) }()
	who, err := s.admit(stream.Context(), info.FullMethod, nil)
	if err != nil {
		return err
	}
	defer s.observeStream(info.FullMethod)()
	ctx, end := context.WithCancelCause(context.WithValue(stream.Context(), callerKey{}, who))
	defer end(nil)
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() { done <- err }()
		defer recoverInto(&err)
		err = handler(service, admittedStream{stream, context.WithValue(ctx, endKey{}, end), who})
	}()
	recheck := time.NewTicker(keyRecheck)
	defer recheck.Stop()
	for {
		select {
		case err := <-done:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.stopping.Done():
			return errShuttingDown
		case <-recheck.C:
			if _, err := s.admit(ctx, info.FullMethod, nil); warehouse.ReasonOf(err) != "" {
				return err
			}
		}
	}
}

type endKey struct{}

// endStream ends the stream that ctx belongs to, even while its handler is blocked.
func endStream(ctx context.Context, cause error) {
	ctx.Value(endKey{}).(context.CancelCauseFunc)(cause)
}

type admittedStream struct {
	grpc.ServerStream
	ctx context.Context
	who caller
}

func (a admittedStream) Context() context.Context { return a.ctx }

func (a admittedStream) SendMsg(message any) error {
	redact(a.who, message)
	return a.ServerStream.SendMsg(message)
}
