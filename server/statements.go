package server

import (
	"cmp"
	"context"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/statement"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// A page of this many lines stays below the 4 MiB that gRPC clients accept by default.
	maxStatementLines = 10_000
	// A statement holds a database connection while it is summed, and most must stay free for orders.
	maxStatementsAtOnce = 2
)

type statementService struct {
	pb.UnimplementedStatementServiceServer
	*Server
	summing              chan struct{}
	exports, comparisons *turnstile
}

func (s *Server) addStatements() {
	service := statementService{Server: s, summing: make(chan struct{}, maxStatementsAtOnce), exports: newTurnstile(), comparisons: newTurnstile()}
	register(s, &pb.StatementService_ServiceDesc, service, pb.NewStatementServiceClient, pb.RegisterStatementServiceHandlerClient, map[string]rights{
		"GetStatement": reader, "ListBookEntries": reader, "GetValuation": reader, "ExportStatement": reader, "CompareStatement": reader,
	})
}

// withBooks lets read see the books at one moment.
func (s statementService) withBooks(ctx context.Context, read func(statement.Books) error) error {
	select {
	case s.summing <- struct{}{}:
		defer func() { <-s.summing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	return s.store.Snapshot(ctx, func(reader *store.Reader) error { return read(statement.Books{Reader: reader, Shop: s.shop}) })
}

// booksNow is never behind the ledger's clock, so the month of an entry that has been made has begun.
func (s statementService) booksNow() warehouse.Time {
	return max(warehouse.TimeOf(time.Now()), s.cache.Head().Time)
}

func (s statementService) queryOf(ctx context.Context, month, sku, home string) (statement.Query, error) {
	given := s.filters(ctx)
	query := statement.Query{Place: warehouse.Place{SKU: given.sku(sku), Warehouse: given.warehouse(home)}}
	var err error
	query.Month, err = warehouse.ParseMonth(month)
	if present := s.shop.MonthOf(s.booksNow()); query.Month > present {
		err = warehouse.Refuse(warehouse.Invalid, "month is %v, which has not begun in %s: ask for %v or an earlier one", query.Month, s.shop.TimeZone, present)
	}
	return query, cmp.Or(err, given.err)
}

func (s statementService) page(ctx context.Context, r paged, query statement.Query) (found statement.Statement, next string, err error) {
	_, next, err = list(r, func(page store.Page) (store.Listing[warehouse.StatementLine], error) {
		page.Size = min(cmp.Or(int(r.GetPageSize()), maxStatementLines), maxStatementLines)
		err := s.withBooks(ctx, func(books statement.Books) (err error) {
			found, err = books.Page(ctx, query, page)
			return err
		})
		return found.Listing, err
	})
	return found, next, err
}

func (s statementService) GetStatement(ctx context.Context, r *pb.GetStatementRequest) (*pb.Statement, error) {
	query, err := s.queryOf(ctx, r.GetMonth(), r.GetSku(), r.GetWarehouse())
	if err != nil {
		return nil, err
	}
	query.ByWarehouse = r.GetByWarehouse()
	closed := s.shop.Closed(query.Month, s.cache.Head().Time, s.booksNow())
	found, next, err := s.page(ctx, r, query)
	answer := &pb.Statement{
		Month: query.Month.String(), Currency: s.shop.Currency, TimeZone: s.shop.TimeZone, Closed: closed,
		Lines: each(found.Rows, showStatementLine), Warehouses: each(found.Warehouses, showStatementLine), NextPageToken: next,
	}
	if found.Total != nil {
		answer.Total = showStatementLine(warehouse.StatementLine{Figures: *found.Total})
	}
	return answer, err
}

func (s statementService) GetValuation(ctx context.Context, r *pb.GetValuationRequest) (*pb.Valuation, error) {
	// Entries may be dated a little ahead of this node's clock, so now is read as the end of the present month.
	now := s.booksNow()
	at := cmp.Or(timeOf(r.GetAsOf()), s.shop.StartOf(s.shop.MonthOf(now).Next())-1)
	if r.GetAsOf() != nil && (at < 0 || at > now.Add(time.Minute)) {
		return nil, warehouse.Refuse(warehouse.Invalid, "as_of is %s, and it is now %s: give a moment between 1970 and now, or leave it out", at, now)
	}
	month := s.shop.MonthOf(min(at, now))
	query, err := s.queryOf(ctx, month.String(), r.GetSku(), r.GetWarehouse())
	if err != nil {
		return nil, err
	}
	query.ByWarehouse, query.AsOf = r.GetByWarehouse(), at
	found, next, err := s.page(ctx, r, query)
	answer := &pb.Valuation{Lines: each(found.Rows, showValuationLine), NextPageToken: next}
	if found.Total != nil {
		answer.Total = showValuationLine(warehouse.StatementLine{Figures: *found.Total})
	}
	return answer, err
}

func (s statementService) ListBookEntries(ctx context.Context, r *pb.ListBookEntriesRequest) (*pb.ListBookEntriesResponse, error) {
	query, err := s.queryOf(ctx, r.GetMonth(), r.GetSku(), r.GetWarehouse())
	if err != nil {
		return nil, err
	}
	// Entries never change, so they need no snapshot.
	books := statement.Books{Reader: s.store.Reader, Shop: s.shop}
	rows, next, err := list(r, func(page store.Page) (store.Listing[statement.Entry], error) { return books.Entries(ctx, query, page) })
	return &pb.ListBookEntriesResponse{Entries: each(rows, showBookEntry), NextPageToken: next}, err
}

func showStatementLine(line warehouse.StatementLine) *pb.StatementLine {
	f := line.Figures
	return &pb.StatementLine{
		Sku: string(line.SKU), Warehouse: string(line.Warehouse),
		OpeningQuantity: units(f.Opening.Held.Quantity), OpeningValue: showMoney(f.Opening.Held.Value),
		PurchasedQuantity: units(f.Purchased.Quantity), PurchasedValue: showMoney(f.Purchased.Value),
		SoldQuantity: units(f.Sold.Quantity), CostOfSales: showMoney(f.Sold.Value),
		AdjustedQuantity: units(f.Adjusted.Quantity), AdjustedValue: showMoney(f.Adjusted.Value),
		TransferredQuantity: units(f.Transferred.Quantity), TransferredValue: showMoney(f.Transferred.Value),
		ClosingQuantity: units(f.Closing.Held.Quantity), ClosingValue: showMoney(f.Closing.Held.Value),
		InTransitQuantity: units(f.Closing.InTransit.Quantity), InTransitValue: showMoney(f.Closing.InTransit.Value),
		DeliveryCost: showMoney(f.Delivery), UncostedQuantity: units(f.Closing.Uncosted), UncostedSoldQuantity: units(f.UncostedSold),
	}
}

func showValuationLine(line warehouse.StatementLine) *pb.ValuationLine {
	balance := line.Figures.Closing
	return &pb.ValuationLine{
		Sku: string(line.SKU), Warehouse: string(line.Warehouse), Quantity: units(balance.Held.Quantity), Value: showMoney(balance.Held.Value),
		InTransitQuantity: units(balance.InTransit.Quantity), InTransitValue: showMoney(balance.InTransit.Value), UncostedQuantity: units(balance.Uncosted),
	}
}

func showBookEntry(e statement.Entry) *pb.BookEntry {
	return &pb.BookEntry{
		Sku: string(e.SKU), Warehouse: string(e.Warehouse), Cause: string(e.Cause), Reference: string(e.Reference), Sequence: e.Sequence,
		PurchasedQuantity: units(e.Purchased.Quantity), PurchasedValue: showMoney(e.Purchased.Value),
		SoldQuantity: units(e.Sold.Quantity), CostOfSales: showMoney(e.Sold.Value),
		AdjustedQuantity: units(e.Adjusted.Quantity), AdjustedValue: showMoney(e.Adjusted.Value),
		TransferredQuantity: units(e.Transferred.Quantity), TransferredValue: showMoney(e.Transferred.Value),
		DeliveryCost: showMoney(e.Delivery), Actor: e.Actor, Reason: e.Reason, CreateTime: showTime(e.CreateTime),
	}
}
