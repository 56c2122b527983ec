package server

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/emptypb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/attempts"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/rediscache"
	"github.com/entrepot-inventory/entrepot/internal/soldout"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	attemptsFlushInterval = time.Second
	attemptsRetention     = 90 * 24 * time.Hour
	upcomingSalesInterval = time.Minute
)

type saleService struct {
	pb.UnimplementedSaleServiceServer
	*Server
}

func (s *Server) addSales(ctx context.Context) error {
	register(s, &pb.SaleService_ServiceDesc, saleService{Server: s}, pb.NewSaleServiceClient, pb.RegisterSaleServiceHandlerClient, map[string]rights{
		"PutSale": admin, "GetSale": reader | storefront, "ListSales": reader | storefront,
		"ListSaleBuyers": reader, "BarBuyer": admin, "UnbarBuyer": admin, "ListBarredBuyers": reader,
	})
	limits, err := s.config.rateLimits()
	if err != nil {
		return err
	}
	if err := s.addRedis(ctx); err != nil {
		return err
	}
	door := &saleDoor{Server: s, soldOut: soldout.New(s.store, prepareRefusal)}

	// What memory can refuse comes before anything that calls Redis.
	if len(limits) > 0 {
		s.middleware = append(s.middleware, limits.onThisNode)
	}
	s.middleware = append(s.middleware, door.refuseLosers)
	if len(limits) > 0 && s.redis != nil {
		s.middleware = append(s.middleware, limits.onAllNodes(s.redis))
	}
	s.middleware = append(s.middleware, door.enter)

	s.followers = append(s.followers, door.soldOut)
	s.committer.OnCommit(func(commit committer.Commit) {
		door.soldOut.Committed(commit.Effects)
		door.attempts.Committed(commit.Effects)
	})
	s.every("renew what is known of sold-out sales", soldout.RefreshInterval, door.soldOut.Refresh)
	s.every("prepare for sales", upcomingSalesInterval, door.watchUpcoming)
	s.every("store buyers' attempts", attemptsFlushInterval, func(ctx context.Context) error { return door.attempts.Flush(ctx, s.store) })
	s.onLeader("prune buyers' attempts", time.Hour, func(ctx context.Context) error {
		return s.store.PruneAttempts(ctx, warehouse.TimeOf(time.Now().Add(-attemptsRetention)))
	})
	return nil
}

// watchUpcoming has a large shop's ids read before the crowd comes.
func (d *saleDoor) watchUpcoming(ctx context.Context) error {
	now := warehouse.TimeOf(time.Now())
	sales, err := d.store.Sales(ctx, store.SaleFilter{StartsBefore: now.Add(rediscache.WarmAhead), EndsAfter: now}, store.Page{Size: maxPageSize})
	for _, sale := range sales.Rows {
		if now < sale.StartTime {
			d.soldOut.Watch(sale.ID)
		}
	}
	return err
}

func saleOf(r identified) warehouse.GetSale { return warehouse.GetSale{ID: warehouse.Name(r.GetId())} }

func (s saleService) PutSale(ctx context.Context, r *pb.PutSaleRequest) (*pb.Sale, error) {
	return submit(ctx, s.Server, r, warehouse.PutSale{GetSale: saleOf(r), SaleTerms: warehouse.SaleTerms{
		SKU: warehouse.Name(r.GetSku()), Quantity: int64(r.GetQuantity()), PerBuyer: int64(r.GetPerBuyer()),
		StartTime: timeOf(r.GetStartTime()), EndTime: timeOf(r.GetEndTime()), Exclusive: r.GetExclusive(),
	}}, showSale)
}

func (s saleService) GetSale(ctx context.Context, r *pb.GetSaleRequest) (*pb.Sale, error) {
	return read(ctx, s.Server, saleOf(r), showSale)
}

func (s saleService) ListSales(ctx context.Context, r *pb.ListSalesRequest) (*pb.ListSalesResponse, error) {
	given := s.filters(ctx)
	filter := store.SaleFilter{SKU: given.sku(r.GetSku())}
	if r.GetHideEnded() {
		filter.EndsAfter = warehouse.TimeOf(time.Now())
	}
	rows, next, err := filtered(ctx, r, given, s.store.Sales, filter)
	return &pb.ListSalesResponse{Sales: each(rows, showSale), NextPageToken: next}, err
}

func (s saleService) ListSaleBuyers(ctx context.Context, r *pb.ListSaleBuyersRequest) (*pb.ListSaleBuyersResponse, error) {
	sale, err := ask(ctx, s.Server, saleOf(r))
	if err != nil {
		return nil, err
	}
	rows, next, err := list(r, func(page store.Page) (store.Listing[store.Attempts], error) {
		return s.store.TopAttempts(ctx, sale.ID, attempts.Unusual, page)
	})
	if err != nil {
		return nil, err
	}
	standings, err := ask(ctx, s.Server, warehouse.ListStandings{Sale: sale.ID, Buyers: each(rows, func(a store.Attempts) warehouse.ID { return a.Buyer })})
	answer := &pb.ListSaleBuyersResponse{NextPageToken: next}
	for i, standing := range standings {
		answer.Buyers = append(answer.Buyers, &pb.SaleBuyer{
			Buyer: string(rows[i].Buyer), Refused: units(rows[i].Refused), Abandoned: units(rows[i].Abandoned),
			Units: units(standing.Units), Barred: standing.Barred,
		})
	}
	return answer, err
}

func (s saleService) BarBuyer(ctx context.Context, r *pb.BarBuyerRequest) (*pb.BarredBuyer, error) {
	return submit(ctx, s.Server, r, warehouse.BarBuyer{Buyer: warehouse.ID(r.GetBuyer()), Reason: r.GetReason()}, showBarredBuyer)
}

func (s saleService) UnbarBuyer(ctx context.Context, r *pb.UnbarBuyerRequest) (*emptypb.Empty, error) {
	return submit(ctx, s.Server, r, warehouse.UnbarBuyer{Buyer: warehouse.ID(r.GetBuyer())}, showNothing)
}

func (s saleService) ListBarredBuyers(ctx context.Context, r *pb.ListBarredBuyersRequest) (*pb.ListBarredBuyersResponse, error) {
	rows, next, err := list(r, func(page store.Page) (store.Listing[warehouse.BarredBuyer], error) {
		return s.store.BarredBuyers(ctx, page)
	})
	return &pb.ListBarredBuyersResponse{Buyers: each(rows, showBarredBuyer), NextPageToken: next}, err
}

func showSale(sale warehouse.Sale) *pb.Sale {
	return &pb.Sale{
		Id: string(sale.ID), Sku: string(sale.SKU), Quantity: units(sale.Quantity), PerBuyer: units(sale.PerBuyer),
		StartTime: showTime(sale.StartTime), EndTime: showTime(sale.EndTime), Exclusive: sale.Exclusive,
		Sold: units(sale.Sold), Remaining: units(sale.Remaining()), Version: sale.Version,
	}
}

func showBarredBuyer(bar warehouse.BarredBuyer) *pb.BarredBuyer {
	return &pb.BarredBuyer{Buyer: string(bar.Buyer), Reason: bar.Reason, Actor: bar.Actor, CreateTime: showTime(bar.CreateTime)}
}
