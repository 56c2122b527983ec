package server

import (
	"context"
	"io"
	"net"
	"net/http"

	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/tap"

	"github.com/entrepot-inventory/entrepot/gateway"
	"github.com/entrepot-inventory/entrepot/internal/peers"
)

// expectCall runs when a gRPC call begins. Interceptors run only once its request has come, which may be never.
func expectCall(ctx context.Context, _ *tap.Info) (context.Context, error) {
	client, _ := peer.FromContext(ctx)
	conn := peers.At(client.LocalAddr)
	if conn.Crowded() {
		return ctx, errTooManyCalls
	}
	return conn.Expect(ctx), nil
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
