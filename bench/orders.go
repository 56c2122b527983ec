package main

import (
	"compress/gzip"
	"context"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func init() { scenarios["real-orders"] = replayOrders }

// replayOrders takes each order of a file through reserve, commit and ship.
func replayOrders(ctx context.Context, b *bench) error {
	if b.Orders == "" {
		fmt.Println("skipped: name a file with --orders")
		return nil
	}
	orders, skus, err := readOrders(b.Orders)
	if err != nil {
		return err
	}
	found, err := b.compare(ctx,
		contender{"transaction per call, orders", func(ctx context.Context) (sample, error) {
			return b.withPerOrder(ctx, onSQLite, skus, func(db *sql.DB, conn *grpc.ClientConn) (sample, int64, error) {
				// Only here does the baseline have to find an order's lines again, so only here does it pay for the index.
				if _, err := db.ExecContext(ctx, "CREATE INDEX ledger_order ON ledger (order_id)"); err != nil {
					return sample{}, 0, err
				}
				measured, err := b.fulfil(withKey(ctx, adminKey), conn, orders)
				return measured, 0, err
			})
		}},
		contender{"Entrepot, orders", func(ctx context.Context) (sample, error) {
			n, err := b.startNode(ctx, "")
			if err != nil {
				return sample{}, err
			}
			defer n.close()
			if err := n.buy(ctx, skus, ample, "2.55"); err != nil {
				return sample{}, err
			}
			measured, err := b.fulfil(asAdmin(ctx), n.conn, orders)
			measured.memory = n.peakMemory()
			return measured, errors.Join(err, n.check(ctx, 0))
		}},
	)
	if err == nil {
		ratio("the rate of a transaction per call", found[1].rate, found[0].rate)
	}
	return err
}

// readOrders returns the file's orders in its own order, and their SKUs. Cancellations are left out.
func readOrders(path string) (orders []*pb.CreateReservationRequest, skus []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = file.Close() }()
	var text io.Reader = file
	if strings.HasSuffix(path, ".gz") {
		if text, err = gzip.NewReader(file); err != nil {
			return nil, nil, err
		}
	}
	rows, err := csv.NewReader(text).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, nil, errors.Join(err, fmt.Errorf("%s is not a CSV of orders", path))
	}
	invoice, code, units := slices.Index(rows[0], "InvoiceNo"), slices.Index(rows[0], "StockCode"), slices.Index(rows[0], "Quantity")
	if min(invoice, code, units) < 0 {
		return nil, nil, fmt.Errorf("%s needs the columns InvoiceNo, StockCode and Quantity", path)
	}
	byID, seen := map[string]*pb.CreateReservationRequest{}, map[string]bool{}
	for _, row := range rows[1:] {
		quantity, err := strconv.ParseInt(row[units], 10, 32)
		if err != nil {
			return nil, nil, err
		}
		if quantity <= 0 {
			continue
		}
		if byID[row[invoice]] == nil {
			byID[row[invoice]] = &pb.CreateReservationRequest{Id: row[invoice]}
			orders = append(orders, byID[row[invoice]])
		}
		// The baseline knows one spelling only.
		order, sku := byID[row[invoice]], strings.ToUpper(row[code])
		order.Lines, seen[sku] = append(order.Lines, &pb.Line{Sku: sku, Quantity: int32(quantity)}), true
	}
	return orders, slices.Sorted(maps.Keys(seen)), nil
}

func (b *bench) fulfil(ctx context.Context, conn *grpc.ClientConn, orders []*pb.CreateReservationRequest) (sample, error) {
	var next atomic.Int64
	client, latencies, start := pb.NewReservationServiceClient(conn), make([]time.Duration, len(orders)), time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for range b.Callers {
		group.Go(func() (err error) {
			for i := next.Add(1) - 1; i < int64(len(orders)) && err == nil; i = next.Add(1) - 1 {
				id, began := orders[i].GetId(), time.Now()
				if _, err = client.CreateReservation(ctx, orders[i]); err == nil {
					_, err = client.CommitReservation(ctx, &pb.CommitReservationRequest{Id: id})
				}
				if err == nil {
					_, err = client.ShipReservation(ctx, &pb.ShipReservationRequest{Id: id})
				}
				latencies[i] = time.Since(began)
			}
			return err
		})
	}
	err := group.Wait()
	return sampleOf(latencies, time.Since(start)), err
}

// advance is the usual design's commit or ship: the order's state, a ledger row for each line, and for a shipment
// each line's stock.
func (p *perOrder) advance(ctx context.Context, id, from, to string) (*pb.Reservation, error) {
	return &pb.Reservation{Id: id}, p.transact(ctx, func(tx *sql.Tx) error {
		if err := changeOne(tx.Stmt(p.markOrder), to, id, from); err != nil {
			return err
		}
		if _, err := tx.Stmt(p.copyLines).Exec(to, time.Now().UnixMicro(), id); err != nil || to != "SHIPPED" {
			return err
		}
		_, err := tx.Stmt(p.shipLines).Exec(id)
		return err
	})
}

func (p *perOrder) CommitReservation(ctx context.Context, r *pb.CommitReservationRequest) (*pb.Reservation, error) {
	return p.advance(ctx, r.GetId(), "HELD", "COMMITTED")
}

func (p *perOrder) ShipReservation(ctx context.Context, r *pb.ShipReservationRequest) (*pb.Reservation, error) {
	return p.advance(ctx, r.GetId(), "COMMITTED", "SHIPPED")
}
