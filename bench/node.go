package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"github.com/alecthomas/kong"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/server"
)

const (
	adminKey = "the-benchmark-admin-key"
	// ample is more units than any turn can sell.
	ample = 100_000_000
)

func init() {
	// The product as "entrepot serve" runs it, with the same flags and defaults.
	roles["entrepot"] = func(ctx context.Context, arguments []string, ready func(addresses)) error {
		var config server.Config
		if _, err := kong.Must(&config).Parse(arguments); err != nil {
			return err
		}
		config.Log = slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError}))
		running, err := server.Start(ctx, config)
		if err != nil {
			return err
		}
		ready(addresses{running.URL(), running.GRPCAddr()})
		<-ctx.Done()
		return running.Close()
	}
}

// node is a running Entrepot with a connection to it.
type node struct {
	*process
	conn *grpc.ClientConn
	db   string
	// storefrontKey is what the measured calls are made with.
	storefrontKey string
	remove        func()
}

func dial(address string) (*grpc.ClientConn, error) {
	return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(64<<20)))
}

func withKey(ctx context.Context, key string) context.Context {
	return metadata.NewOutgoingContext(ctx, metadata.Pairs("authorization", "Bearer "+key))
}

// asAdmin makes a context's calls the admin's.
func asAdmin(ctx context.Context) context.Context { return withKey(ctx, adminKey) }

// startNode starts Entrepot on a database, or on a new SQLite file if db is empty, with one warehouse named "sz".
func (b *bench) startNode(ctx context.Context, db string, flags ...string) (_ *node, err error) {
	n := &node{remove: func() {}}
	if db == "" {
		if db, n.remove, err = b.newSQLite(); err != nil {
			return nil, err
		}
	}
	n.db = db
	flags = append([]string{"--db", db, "--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0", "--admin-key", adminKey}, flags...)
	if n.process, err = b.spawn(ctx, "entrepot", flags...); err != nil {
		return nil, err
	}
	if n.conn, err = dial(n.GRPC); err != nil {
		return nil, errors.Join(err, n.stop())
	}
	_, err = pb.NewCatalogServiceClient(n.conn).PutWarehouse(asAdmin(ctx), &pb.PutWarehouseRequest{Id: "sz"})
	key, keyErr := pb.NewKeyServiceClient(n.conn).CreateKey(asAdmin(ctx), &pb.CreateKeyRequest{Name: "shop", Role: pb.Key_STOREFRONT})
	if err = errors.Join(err, keyErr); err != nil {
		n.close()
		return nil, err
	}
	n.storefrontKey = key.GetSecret()
	return n, nil
}

// close stops the node, and deletes its database if it made one.
func (n *node) close() {
	if err := errors.Join(n.conn.Close(), n.stop()); err != nil {
		fmt.Fprintln(os.Stderr, "bench: stop a node:", err)
	}
	n.remove()
}

// skuNames returns so many SKU codes.
func skuNames(count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("SKU-%07d", i)
	}
	return names
}

// buy purchases and receives units of each SKU in "sz", at a cost unless it is empty.
func (n *node) buy(ctx context.Context, skus []string, units int32, unitCost string) error {
	inbounds := pb.NewInboundServiceClient(n.conn)
	for some := range slices.Chunk(skus, 500) {
		purchase := &pb.CreateInboundRequest{Id: "PO-" + some[0], Warehouse: "sz"}
		for _, sku := range some {
			purchase.Lines = append(purchase.Lines, &pb.PurchaseLine{Sku: sku, Quantity: units, UnitCost: unitCost})
		}
		if _, err := inbounds.CreateInbound(asAdmin(ctx), purchase); err != nil {
			return err
		}
		if _, err := inbounds.ReceiveInbound(asAdmin(ctx), &pb.ReceiveInboundRequest{Id: purchase.GetId()}); err != nil {
			return err
		}
	}
	return nil
}

// check fails unless the levels hold exactly so many reserved units, and the ledger adds up.
func (n *node) check(ctx context.Context, reserved int64) error {
	var found int64
	for request := (&pb.ListLevelsRequest{PageSize: 1000}); ; {
		page, err := pb.NewStockServiceClient(n.conn).ListLevels(asAdmin(ctx), request)
		if err != nil {
			return err
		}
		for _, level := range page.GetLevels() {
			found += int64(level.GetReserved())
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			break
		}
	}
	if found != reserved {
		return fmt.Errorf("%d units were acknowledged, but %d are reserved", reserved, found)
	}
	return n.verify(ctx)
}

func (n *node) verify(ctx context.Context) error {
	verdict, err := pb.NewLedgerServiceClient(n.conn).VerifyLedger(asAdmin(ctx), &pb.VerifyLedgerRequest{})
	if err == nil && !verdict.GetOk() {
		err = fmt.Errorf("the ledger does not add up: %v", verdict.GetFindings()[0].GetSummary())
	}
	return err
}
