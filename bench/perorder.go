package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // The baseline on PostgreSQL.
	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/store"
)

// A pool of this size gives a server's own group commit something to group, without a long queue on the hot row.
const perOrderConnections = 16

func init() {
	roles["per-order"] = func(ctx context.Context, arguments []string, ready func(addresses)) error {
		shop, err := openPerOrder(arguments[0])
		if err != nil {
			return err
		}
		defer func() { _ = shop.db.Close() }()
		if err := shop.prepare(ctx); err != nil {
			return err
		}
		return serveOrders(ctx, ready, shop)
	}
}

// perOrder is the usual design: each call is one transaction, with prepared statements, no more indexes than it
// needs, and the same durability as Entrepot.
type perOrder struct {
	pb.UnimplementedReservationServiceServer
	db     *sql.DB
	driver string

	insertOrder, insertLine, deduct *sql.Stmt
	markOrder, copyLines, shipLines *sql.Stmt
}

func openPerOrder(location string) (*perOrder, error) {
	driver, source, connections := "sqlite", store.SQLiteWriterDSN(location), 1
	if address, err := url.Parse(location); err == nil && strings.HasPrefix(address.Scheme, "postgres") {
		driver, source, connections = "pgx", location, perOrderConnections
	} else if err == nil && address.Scheme == "mysql" {
		config := mysql.NewConfig()
		config.User, config.Net, config.Addr, config.DBName = address.User.Username(), "tcp", address.Host, address.Path[1:]
		config.Passwd, _ = address.User.Password()
		config.Params = map[string]string{"transaction_isolation": "'READ-COMMITTED'"}
		driver, source, connections = "mysql", config.FormatDSN(), perOrderConnections
	}
	db, err := sql.Open(driver, source)
	if err == nil {
		db.SetMaxOpenConns(connections)
		db.SetMaxIdleConns(connections)
	}
	return &perOrder{db: db, driver: driver}, err
}

// sql numbers a statement's placeholders where the database wants that.
func (p *perOrder) sql(text string) string {
	for n := 1; p.driver == "pgx" && strings.Contains(text, "?"); n++ {
		text = strings.Replace(text, "?", "$"+strconv.Itoa(n), 1)
	}
	return text
}

func (p *perOrder) create(ctx context.Context, skus []string) error {
	serial := map[string]string{"sqlite": "integer", "pgx": "bigserial", "mysql": "bigint AUTO_INCREMENT"}[p.driver]
	for _, table := range []string{
		"stock (sku varchar(128) PRIMARY KEY, available bigint NOT NULL, reserved bigint NOT NULL)",
		"orders (id varchar(128) PRIMARY KEY, state varchar(16) NOT NULL, expire_time bigint NOT NULL)",
		"ledger (id " + serial + " PRIMARY KEY, order_id varchar(128) NOT NULL, sku varchar(128) NOT NULL, step varchar(16) NOT NULL, quantity bigint NOT NULL, create_time bigint NOT NULL)",
	} {
		if _, err := p.db.ExecContext(ctx, "CREATE TABLE "+table); err != nil {
			return err
		}
	}
	return p.transact(ctx, func(tx *sql.Tx) error {
		for _, sku := range skus {
			if _, err := tx.ExecContext(ctx, p.sql("INSERT INTO stock VALUES (?, ?, 0)"), sku, ample); err != nil {
				return err
			}
		}
		return nil
	})
}

func (p *perOrder) prepare(ctx context.Context) (failure error) {
	prepare := func(text string) *sql.Stmt {
		statement, err := p.db.PrepareContext(ctx, p.sql(text))
		failure = errors.Join(failure, err)
		return statement
	}
	p.insertOrder = prepare("INSERT INTO orders VALUES (?, 'HELD', ?)")
	p.insertLine = prepare("INSERT INTO ledger (order_id, sku, step, quantity, create_time) VALUES (?, ?, ?, ?, ?)")
	p.deduct = prepare("UPDATE stock SET available = available - ?, reserved = reserved + ? WHERE sku = ? AND available >= ?")
	if p.driver == "sqlite" {
		const lines = "FROM ledger WHERE order_id = ? AND step = 'reserve'"
		p.markOrder = prepare("UPDATE orders SET state = ? WHERE id = ? AND state = ?")
		p.copyLines = prepare("INSERT INTO ledger (order_id, sku, step, quantity, create_time) SELECT order_id, sku, ?, quantity, ? " + lines)
		p.shipLines = prepare("UPDATE stock SET reserved = reserved - units FROM (SELECT sku AS shipped, SUM(quantity) AS units " + lines + " GROUP BY sku) WHERE sku = shipped")
	}
	return failure
}

// changeOne runs a conditional update that must find its row.
func changeOne(update *sql.Stmt, arguments ...any) error {
	result, err := update.Exec(arguments...)
	if err != nil {
		return err
	}
	if changed, err := result.RowsAffected(); err != nil || changed != 1 {
		return errors.Join(err, errors.New("the update's condition does not hold"))
	}
	return nil
}

// transact ignores cancellation, which would cost a goroutine for each statement.
func (p *perOrder) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := p.db.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (p *perOrder) CreateReservation(ctx context.Context, order *pb.CreateReservationRequest) (*pb.Reservation, error) {
	now := time.Now()
	return &pb.Reservation{Id: order.GetId(), State: pb.Reservation_HELD}, p.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Stmt(p.insertOrder).Exec(order.GetId(), now.Add(15*time.Minute).UnixMicro()); err != nil {
			return err
		}
		for _, line := range order.GetLines() {
			if _, err := tx.Stmt(p.insertLine).Exec(order.GetId(), line.GetSku(), "reserve", line.GetQuantity(), now.UnixMicro()); err != nil {
				return err
			}
			// The update comes last, so that the hot row is locked for as short a time as it can be.
			if err := changeOne(tx.Stmt(p.deduct), line.GetQuantity(), line.GetQuantity(), line.GetSku(), line.GetQuantity()); err != nil {
				return err
			}
		}
		return nil
	})
}

// reservingPerOrder is the usual design taking the same orders as Entrepot.
func (b *bench) reservingPerOrder(name string, database freshDatabase, skus, callers int) contender {
	return contender{name, func(ctx context.Context) (sample, error) {
		names := skuNames(skus)
		return b.withPerOrder(ctx, database, names, func(_ *sql.DB, conn *grpc.ClientConn) (sample, int64, error) {
			measured, err := b.placeOrders(ctx, adminKey, names, callers, conn)
			return measured, measured.calls, err
		})
	}}
}

// withPerOrder stocks a database, serves the usual design on it, and checks that work leaves the units reserved
// that it says.
func (b *bench) withPerOrder(
	ctx context.Context, database freshDatabase, skus []string,
	work func(*sql.DB, *grpc.ClientConn) (measured sample, reserved int64, err error),
) (sample, error) {
	location, err := database(ctx)
	if err == nil && location == "" {
		var remove func()
		location, remove, err = b.newSQLite()
		defer remove()
	}
	if err != nil {
		return sample{}, err
	}
	shop, err := openPerOrder(location)
	if err != nil {
		return sample{}, err
	}
	defer func() { _ = shop.db.Close() }()
	if err := shop.create(ctx, skus); err != nil {
		return sample{}, err
	}
	var wanted, reserved int64
	measured, err := b.withBaseline(ctx, "per-order", []string{location}, func(conn *grpc.ClientConn) (measured sample, err error) {
		measured, wanted, err = work(shop.db, conn)
		return measured, err
	})
	if err != nil {
		return measured, err
	}
	if err = shop.db.QueryRowContext(ctx, "SELECT SUM(reserved) FROM stock").Scan(&reserved); err == nil && reserved != wanted {
		err = fmt.Errorf("%d units were acknowledged, but %d are reserved", wanted, reserved)
	}
	return measured, err
}
