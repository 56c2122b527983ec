package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/entrepot-inventory/entrepot/gateway"
	"github.com/entrepot-inventory/entrepot/internal/inprocess"
	"github.com/entrepot-inventory/entrepot/internal/peers"
)

const (
	drainTimeout            = 20 * time.Second
	maxStreamsPerConnection = 1024
	maxHeaderBytes          = 1 << 20
	maxMetadataBytes        = 16 << 10
	greetingTimeout         = 10 * time.Second
	idleTimeout             = 2 * time.Minute
	// Workers keep their grown stacks from one call to the next. A call that finds none free gets a goroutine of its own.
	grpcWorkers = 512
)

type listeners struct {
	httpListener, grpcListener net.Listener
	tls                        *tls.Config
	conn                       *inprocess.Conn
}

// URL is the base of the node's HTTP routes.
func (s *Server) URL() string {
	scheme := "http://"
	if s.tls != nil {
		scheme = "https://"
	}
	return scheme + reachable(s.httpListener)
}

// GRPCAddr is where the node serves gRPC.
func (s *Server) GRPCAddr() string { return reachable(s.grpcListener) }

func reachable(listener net.Listener) string {
	if address := listener.Addr().(*net.TCPAddr); address.IP.IsUnspecified() {
		return fmt.Sprintf("localhost:%d", address.Port)
	}
	return listener.Addr().String()
}

func (s *Server) listen(ctx context.Context) (err error) {
	if s.config.TLSCert != "" || s.config.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(s.config.TLSCert, s.config.TLSKey)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key must name a PEM certificate and its key: %w", err)
		}
		s.tls = &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}
	}
	if s.httpListener, err = s.listenOn(ctx, "--http-addr", s.config.HTTPAddr, s.config.capacity.HTTPConnections); err != nil {
		return err
	}
	if s.grpcListener, err = s.listenOn(ctx, "--grpc-addr", s.config.GRPCAddr, s.config.capacity.GRPCConnections); err != nil {
		return err
	}
	s.conn, err = inprocess.New(s.limitUnary, s.limitStream)
	if err == nil {
		s.onClose(s.conn.Close)
	}
	return err
}

func (s *Server) listenOn(ctx context.Context, flag, address string, connections int) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("%s is %q: give a host and a port, such as 127.0.0.1:8080", flag, address)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use: stop the program that has it, or choose another with %s", address, flag)
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be used: %w", flag, err)
	}
	// A server that has used it has closed it already.
	s.onClose(func() error { _ = listener.Close(); return nil })
	limited := peers.Limit(listener, peers.Limits{
		Connections: connections, Bytes: s.config.capacity.UnfinishedBytes,
		RequestBytes: maxHeaderBytes + gateway.MaxRequestBytes, Patience: s.config.capacity.Patience,
	})
	s.background(limited.Run)
	return limited, nil
}

// service is a gRPC service with its REST routes.
type service struct {
	description    *grpc.ServiceDesc
	implementation any
	routes         func(context.Context, *runtime.ServeMux, grpc.ClientConnInterface) error
}

// register adds a service, and says who may call each of its methods. A method without rights is refused to all.
func register[C any](
	s *Server, description *grpc.ServiceDesc, implementation any,
	newClient func(grpc.ClientConnInterface) C, addRoutes func(context.Context, *runtime.ServeMux, C) error,
	methods map[string]rights,
) {
	for name, allowed := range methods {
		s.rights["/"+description.ServiceName+"/"+name] = allowed
	}
	s.services = append(s.services, service{description, implementation, func(ctx context.Context, mux *runtime.ServeMux, conn grpc.ClientConnInterface) error {
		return addRoutes(ctx, mux, newClient(conn))
	}})
}

func (s *Server) newGRPCServer() (*grpc.Server, *health.Server) {
	options := []grpc.ServerOption{
		grpc.InTapHandle(s.expectCall), grpc.UnaryInterceptor(s.limitUnary), grpc.StreamInterceptor(s.limitStream),
		grpc.ConnectionTimeout(greetingTimeout), grpc.MaxHeaderListSize(maxMetadataBytes),
		grpc.MaxRecvMsgSize(gateway.MaxRequestBytes), grpc.MaxConcurrentStreams(maxStreamsPerConnection),
		grpc.NumStreamWorkers(grpcWorkers),
		// Scanners roam between access points, so they may ping often, and one that has gone is noticed within a minute.
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 30 * time.Second, Timeout: 20 * time.Second, MaxConnectionIdle: idleTimeout}),
	}
	if s.tls != nil {
		options = append(options, grpc.Creds(credentials.NewTLS(s.tls)))
	}
	server, status := grpc.NewServer(options...), health.NewServer()
	grpc_health_v1.RegisterHealthServer(server, status)
	reflection.Register(server)
	for name, info := range server.GetServiceInfo() {
		for _, method := range info.Methods {
			s.rights["/"+name+"/"+method.Name] = anyone
		}
	}
	for _, service := range s.services {
		server.RegisterService(service.description, service.implementation)
		s.conn.RegisterService(service.description, service.implementation)
		status.SetServingStatus(service.description.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	return server, status
}

func (s *Server) newHTTPServer(ctx context.Context) (*http.Server, error) {
	options := gateway.Options{CORSOrigins: s.config.CORSOrigins, Ready: s.ready, Routes: s.routes}
	for _, service := range s.services {
		options.Services = append(options.Services, service.routes)
	}
	handler, err := gateway.New(ctx, s.conn, options)
	if s.tls != nil {
		handler = expectingBodies(handler)
	}
	// Routes set deadlines of their own, since uploads and streams outlast any common one. ReadTimeout is for those
	// that read no body, where net/http itself waits for one that was announced.
	return &http.Server{
		Handler: handler, TLSConfig: s.tls, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: greetingTimeout, ReadTimeout: s.config.capacity.Patience, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ConnState: noteIdle,
	}, err
}

// ready says whether the node can take orders.
func (s *Server) ready(ctx context.Context) error {
	if s.stopping.Err() != nil {
		return errShuttingDown
	}
	_, err := s.store.Head(ctx)
	return err
}

func (s *Server) serve(ctx context.Context) error {
	grpcServer, status := s.newGRPCServer()
	httpServer, err := s.newHTTPServer(ctx)
	if err != nil {
		return err
	}
	serveHTTP := func() error { return httpServer.Serve(s.httpListener) }
	if s.tls != nil {
		serveHTTP = func() error { return httpServer.ServeTLS(s.httpListener, "", "") }
	}
	for _, serve := range []func() error{serveHTTP, s.conn.Serve, func() error { return grpcServer.Serve(s.grpcListener) }} {
		go func() {
			if err := serve(); err != nil && s.stopping.Err() == nil {
				select {
				case s.failed <- err:
				default:
				}
			}
		}()
	}
	s.onClose(func() error {
		status.Shutdown()
		ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
		defer cancel()
		defer context.AfterFunc(ctx, grpcServer.Stop)()
		var draining sync.WaitGroup
		draining.Go(grpcServer.GracefulStop)
		defer draining.Wait()
		if httpServer.Shutdown(ctx) != nil {
			return httpServer.Close()
		}
		return nil
	})
	return nil
}
