package rediscache

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// WarmAhead is how long before its start a sale is made ready.
	WarmAhead     = 5 * time.Minute
	gateLinger    = 10 * time.Minute
	tokenLifetime = 10 * time.Second
	// Sales past this many at once have no gate.
	maxGates     = 1000
	buyersAtOnce = 1000
)

// Verdict is what a gate makes of an order. Its values are those of take.lua.
type Verdict int

// The verdicts.
const (
	// Unchecked means that there is no gate just now, or that the same order is in flight already.
	Unchecked Verdict = iota
	// Taken means that the order holds tokens, until it is settled.
	Taken
	// Crowded means that orders in flight hold the tokens. They may yet fail, so this is no refusal.
	Crowded
	// OverCap means that committed orders have used up the sale or the buyer's share, as far as Redis has heard.
	OverCap
)

// Gates keeps a gate for each sale: its committed figures, and the tokens of the orders in flight.
type Gates struct {
	link    *Link
	ledger  *store.Store
	changes outbox[warehouse.Address, gateChange]
	settled outbox[token, struct{}]
	doubts  doubts
}

// gateChange is a sale's new row, with a buyer's if that is what it is about.
type gateChange struct {
	sale  warehouse.Sale
	buyer warehouse.SaleBuyer
}

type token struct {
	sale  warehouse.Name
	order warehouse.ID
}

// NewGates returns the gates of a ledger.
func NewGates(link *Link, ledger *store.Store) *Gates { return &Gates{link: link, ledger: ledger} }

// keys are those of the gate, its buyers and its tokens. Escaped, a sale's id cannot end the hash tag that they share.
func (g *Gates) keys(sale warehouse.Name) []string {
	tag := g.link.prefix + "sale:{" + url.PathEscape(sale.Key()) + "}:"
	return []string{tag + "gate", tag + "buyers", tag + "tokens"}
}

// Take checks an order and takes its tokens. Once the ledger has answered an order that has them, call Settle.
func (g *Gates) Take(ctx context.Context, sale warehouse.Name, order, buyer warehouse.ID, units int64) (verdict Verdict) {
	_ = g.link.forRequest(ctx, func(ctx context.Context) error {
		answer, err := takeScript.Run(ctx, g.link.client, g.keys(sale), order.Key(), buyer.Key(), units, tokenLifetime.Milliseconds()).Int()
		verdict = Verdict(answer)
		return err
	})
	return verdict
}

// Settle gives an order's tokens back at the next flush. If it has won, the committed figures count it by then.
func (g *Gates) Settle(sale warehouse.Name, order warehouse.ID) {
	g.settled.put(token{sale, order}, struct{}{}, 0)
}

// Committed notes what a batch did to sales, for the next flush. Releases and expiries reach the gate this way too.
func (g *Gates) Committed(effects warehouse.Effects) {
	sales := map[warehouse.Name]warehouse.Sale{}
	for _, write := range effects.Writes {
		if sale, ok := write.After.(warehouse.Sale); ok {
			sales[sale.ID] = sale
			g.changes.put(write.Address, gateChange{sale: sale}, sale.Version)
		}
	}
	for _, write := range effects.Writes {
		if buyer, ok := write.After.(warehouse.SaleBuyer); ok {
			g.changes.put(write.Address, gateChange{sales[buyer.Sale], buyer}, sales[buyer.Sale].Version)
		}
	}
}

// Flush writes what has been committed, and then frees the tokens that stood for it.
func (g *Gates) Flush(ctx context.Context) error {
	var failure error
	// Tokens are picked up first, so that the wins behind them are among the changes.
	freeTokens := func(settled map[token]stamped[struct{}]) error {
		failure = g.flushChanges(ctx)
		calls := make([]call, 0, len(settled))
		for t := range settled {
			calls = append(calls, call{settleScript, g.keys(t.sale)[2:], []any{t.order.Key()}})
		}
		return g.link.write(ctx, calls)
	}
	err := g.settled.flush(g.link, freeTokens)
	return cmp.Or(err, failure, g.flushChanges(ctx))
}

func (g *Gates) flushChanges(ctx context.Context) error {
	return g.changes.flush(g.link, func(changes map[warehouse.Address]stamped[gateChange]) error {
		latest, buyers := map[warehouse.Name]warehouse.Sale{}, map[warehouse.Name][]stamped[warehouse.SaleBuyer]{}
		for _, change := range changes {
			sale, buyer := change.value.sale, change.value.buyer
			if sale.Version > latest[sale.ID].Version {
				latest[sale.ID] = sale
			}
			if buyer.Buyer != "" {
				buyers[sale.ID] = append(buyers[sale.ID], stamped[warehouse.SaleBuyer]{buyer, change.stamp})
			}
		}
		var calls []call
		for id, sale := range latest {
			for some := range slices.Chunk(buyers[id], buyersAtOnce) {
				calls = append(calls, g.merge(sale, some, false))
			}
			if len(buyers[id]) == 0 {
				calls = append(calls, g.merge(sale, nil, false))
			}
		}
		return g.link.write(ctx, calls)
	})
}

// merge is the call that writes committed figures. complete opens the gate, which then knows every buyer.
func (g *Gates) merge(sale warehouse.Sale, buyers []stamped[warehouse.SaleBuyer], complete bool) call {
	arguments := []any{sale.Version, sale.Remaining(), sale.PerBuyer, sale.EndTime.Add(gateLinger).Time().UnixMilli(), complete}
	for _, buyer := range buyers {
		arguments = append(arguments, buyer.value.Buyer.Key(), buyer.value.Units, buyer.stamp)
	}
	return call{mergeScript, g.keys(sale.ID)[:2], arguments}
}

// live returns the sales that should have a gate, and what Redis holds for each.
func (g *Gates) live(ctx context.Context) ([]warehouse.Sale, []map[string]string, error) {
	now := warehouse.TimeOf(time.Now())
	sales, err := g.ledger.Sales(ctx, store.SaleFilter{StartsBefore: now.Add(WarmAhead), EndsAfter: now}, store.Page{Size: maxGates})
	if err != nil || len(sales.Rows) == 0 {
		return nil, nil, err
	}
	keys := make([]string, len(sales.Rows))
	for i, sale := range sales.Rows {
		keys[i] = g.keys(sale.ID)[0]
	}
	held, err := g.link.hashes(ctx, keys)
	return sales.Rows, held, err
}

// Warm builds the gates that are missing: those of sales that are about to start, and all of them after a flush.
func (g *Gates) Warm(ctx context.Context) error {
	sales, held, err := g.live(ctx)
	for i, sale := range sales {
		if err == nil && held[i]["ready"] == "" {
			err = g.build(ctx, sale.ID)
		}
	}
	return unlessDown(err)
}

func (g *Gates) readSale(ctx context.Context, id warehouse.Name) (warehouse.Sale, error) {
	address := warehouse.Sale{ID: id}.Address()
	rows, err := g.ledger.Load(ctx, []warehouse.Address{address})
	sale, _ := rows[address].(warehouse.Sale)
	return sale, err
}

// build copies a sale from SQL. Orders may go on meanwhile: what they commit has a later version, and so stands.
func (g *Gates) build(ctx context.Context, id warehouse.Name) error {
	sale, err := g.readSale(ctx, id)
	if err != nil {
		return err
	}
	for page := (store.Page{Size: buyersAtOnce}); ; {
		listed, err := g.ledger.SaleBuyers(ctx, id, page)
		if err != nil {
			return err
		}
		buyers := make([]stamped[warehouse.SaleBuyer], len(listed.Rows))
		for i, buyer := range listed.Rows {
			buyers[i] = stamped[warehouse.SaleBuyer]{buyer, sale.Version}
		}
		page.After = listed.Next
		if err := g.link.write(ctx, []call{g.merge(sale, buyers, page.After == "")}); err != nil || page.After == "" {
			return err
		}
	}
}
