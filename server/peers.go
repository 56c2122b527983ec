package server

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/tap"

	"github.com/entrepot-inventory/entrepot/gateway"
	"github.com/entrepot-inventory/entrepot/internal/peers"
)

// expectCall runs when a gRPC call begins. Interceptors run only once its request has come, which may be never.
func (s *Server) expectCall(ctx context.Context, _ *tap.Info) (context.Context, error) {
	client, _ := peer.FromContext(ctx)
	conn := peers.At(client.LocalAddr)
	if conn.Crowded() && s.keepRefused(ctx) {
		return ctx, errTooManyCalls
	}
	return conn.Expect(ctx), nil
}

// keepRefused takes room for a call that is refused as it begins. grpc-go never cancels such a call's context, so a
// timer keeps it in memory until its deadline.
func (s *Server) keepRefused(ctx context.Context) bool {
	deadline, timed := ctx.Deadline()
	if !timed {
		return true
	}
	// Distant deadlines could keep their room for years, so they have their own.
	room, left := &s.refusedCalls, time.Until(deadline)
	if left > time.Minute {
		room = &s.refusedLongCalls
	}
	if !room.take(1, s.config.capacity.RefusedCalls) {
		return false
	}
	// To wait on the context would keep the call's headers too.
	time.AfterFunc(left, func() { room.give(1) })
	return true
}

// expectingBodies counts each request of an HTTP/2 connection, which carries many at once, until its body is read.
func expectingBodies(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 && r.ContentLength != 0 {
			ctx := r.Context()
			r.Body = &expectedBody{ReadCloser: r.Body, ctx: peers.At(ctx.Value(http.LocalAddrContextKey).(net.Addr)).Expect(ctx)}
		}
		next.ServeHTTP(w, r)
	})
}

type expectedBody struct {
	io.ReadCloser
	ctx  context.Context
	read int
}

func (b *expectedBody) Read(into []byte) (int, error) {
	count, err := b.ReadCloser.Read(into)
	// Only an upload is read past the limit, and that has a key, a turn and deadlines of its own.
	if b.read += count; err != nil || b.read > gateway.MaxRequestBytes {
		peers.Arrived(b.ctx)
	}
	return count, err
}

func noteIdle(conn net.Conn, state http.ConnState) {
	if state == http.StateNew || state == http.StateIdle {
		peers.At(conn.LocalAddr()).Idle()
	}
}
