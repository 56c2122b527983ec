package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/station"
)

type scanCommands struct {
	Scan scanCommand `cmd:"" help:"Book what a keyboard scanner types, even while the service is out of reach."`
}

type scanCommand struct {
	Action    string `arg:"" default:"lookup" help:"lookup, receive, pick, ship, in, out or count."`
	Reference string `arg:"" optional:"" help:"The inbound, reservation or count."`

	Warehouse string        `placeholder:"ID" help:"Where the scans are made. A scanner's key names its own."`
	GRPCAddr  string        `name:"grpc-addr" default:"127.0.0.1:9090" help:"The service's gRPC address."`
	Key       string        `placeholder:"KEY" help:"The key to call it with."`
	TLS       bool          `name:"tls" help:"Connect with TLS."`
	TLSCA     string        `name:"tls-ca" placeholder:"FILE" help:"Connect with TLS, and trust these PEM certificates instead of the system's."`
	Queue     string        `default:"entrepot-scans.db" help:"The file in which scans wait for their answers."`
	Wait      time.Duration `default:"10s" help:"How long to wait for an answer once the input has ended."`
	JSON      bool          `name:"json" help:"Print each answer as a line of JSON."`
}

func (scanCommand) Help() string {
	return `Each line of standard input is a scan. The line !12 sets the quantity of the next, and a line such as !pick o-1001 changes the action.

    entrepot scan receive PO-1 --warehouse sz`
}

func (c scanCommand) Run(ctx context.Context, t terminal) error {
	keyboard := station.Keyboard{Warehouse: c.Warehouse}
	if err := keyboard.Switch(c.Action, c.Reference); err != nil {
		return err
	}
	if c.Key == "" {
		return errors.New("this command needs a key: set ENTREPOT_KEY, or pass --key")
	}
	conn, err := c.dial()
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	queue, err := station.OpenQueue(ctx, c.Queue)
	if err != nil {
		return fmt.Errorf("--queue %s cannot be used: %w", c.Queue, err)
	}
	defer func() { _ = queue.Close() }()

	display := &scanDisplay{terminal: t, command: c}
	scanner := station.Station{Service: pb.NewScanServiceClient(conn), Queue: queue, Keyboard: keyboard, Display: display, Patience: c.Wait}
	err = scanner.Run(metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+strings.TrimSpace(c.Key)), t.in)
	waiting, queueErr := queue.Len(context.WithoutCancel(ctx))
	if waiting > 0 {
		queueErr = fmt.Errorf("%s still holds %d of the scans: run the command again to send them", c.Queue, waiting)
	}
	if err := errors.Join(err, queueErr); err != nil {
		return err
	}
	return display.verdict()
}

func (c scanCommand) dial() (*grpc.ClientConn, error) {
	if strings.HasPrefix(c.GRPCAddr, "http://") || strings.HasPrefix(c.GRPCAddr, "https://") {
		return nil, fmt.Errorf("--grpc-addr is %q: give a host and the gRPC port, such as 127.0.0.1:9090", c.GRPCAddr)
	}
	transport := insecure.NewCredentials()
	if c.TLSCA != "" {
		var err error
		if transport, err = credentials.NewClientTLSFromFile(c.TLSCA, ""); err != nil {
			return nil, fmt.Errorf("--tls-ca must name a file of PEM certificates: %w", err)
		}
	} else if c.TLS {
		transport = credentials.NewTLS(&tls.Config{MinVersion: tls.VersionTLS12})
	}
	// gRPC's own pause grows to two minutes, too long for someone who has walked back into range.
	retries := backoff.DefaultConfig
	retries.MaxDelay = 3 * time.Second
	return grpc.NewClient(c.GRPCAddr, grpc.WithTransportCredentials(transport),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: retries, MinConnectTimeout: 10 * time.Second}),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}))
}
