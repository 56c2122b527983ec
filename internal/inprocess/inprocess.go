// Package inprocess connects a gRPC client to a server in the same process, through the server's own interceptors.
package inprocess

import (
	"context"
	"fmt"
	"net"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/test/bufconn"
	"google.golang.org/protobuf/proto"
)

const (
	pipeBytes       = 64 << 10
	maxMessageBytes = 256 << 20
)

// Conn calls unary handlers directly, which spares each call two encodings and a trip through HTTP/2.
// Streams need gRPC's flow control, so they take a pipe to a server of their own.
type Conn struct {
	*grpc.ClientConn
	streams     *grpc.Server
	pipe        *bufconn.Listener
	interceptor grpc.UnaryServerInterceptor
	methods     map[string]method
}

type method struct {
	service any
	handler grpc.MethodHandler
}

// New returns a connection to which services must be added, before Serve.
func New(unary grpc.UnaryServerInterceptor, stream grpc.StreamServerInterceptor) (*Conn, error) {
	pipe := bufconn.Listen(pipeBytes)
	client, err := grpc.NewClient("passthrough:///in-process",
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessageBytes)),
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return pipe.DialContext(ctx) }))
	return &Conn{client, grpc.NewServer(grpc.StreamInterceptor(stream)), pipe, unary, map[string]method{}}, err
}

// RegisterService implements grpc.ServiceRegistrar.
func (c *Conn) RegisterService(description *grpc.ServiceDesc, service any) {
	for _, m := range description.Methods {
		c.methods["/"+description.ServiceName+"/"+m.MethodName] = method{service, m.Handler}
	}
	// Without its unary methods, the pipe offers no way round the interceptor.
	streamsOnly := *description
	streamsOnly.Methods = nil
	c.streams.RegisterService(&streamsOnly, service)
}

// Serve serves streams until Close.
func (c *Conn) Serve() error { return c.streams.Serve(c.pipe) }

// Close ends every stream.
func (c *Conn) Close() error {
	c.streams.Stop()
	return c.ClientConn.Close()
}

// Invoke implements grpc.ClientConnInterface. The handler is given the caller's own request, which it must not change.
func (c *Conn) Invoke(ctx context.Context, name string, request, reply any, _ ...grpc.CallOption) error {
	m, found := c.methods[name]
	if !found {
		return fmt.Errorf("no method %s", name)
	}
	sent, _ := metadata.FromOutgoingContext(ctx)
	answer, err := m.handler(m.service, metadata.NewIncomingContext(ctx, sent), func(any) error { return nil },
		func(ctx context.Context, _ any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
			return c.interceptor(ctx, request, info, handler)
		})
	if err == nil {
		proto.Merge(reply.(proto.Message), answer.(proto.Message))
	}
	return err
}
