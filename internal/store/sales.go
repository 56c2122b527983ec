package store

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent/request"
	"github.com/entrepot-inventory/entrepot/ent/reservation"
	"github.com/entrepot-inventory/entrepot/ent/sale"
	"github.com/entrepot-inventory/entrepot/ent/saleattempt"
	"github.com/entrepot-inventory/entrepot/ent/salebuyer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

func init() { bind[warehouse.BarredBuyer]() }

// SaleFilter narrows a list of sales. A zero field keeps all.
type SaleFilter struct {
	SKU                     warehouse.Name
	StartsBefore, EndsAfter warehouse.Time
}

// Sales lists sales by id.
func (r *Reader) Sales(ctx context.Context, filter SaleFilter, page Page) (Listing[warehouse.Sale], error) {
	query := r.client.Sale.Query().Where(equal(sale.FieldSku, filter.SKU), sale.EndTimeGT(int64(filter.EndsAfter)))
	if filter.StartsBefore != 0 {
		query.Where(sale.StartTimeLT(int64(filter.StartsBefore)))
	}
	return byKey[warehouse.Sale](ctx, query, page)
}

// SaleBuyers lists, by id, those who have or once had units of a sale.
func (r *Reader) SaleBuyers(ctx context.Context, id warehouse.Name, page Page) (Listing[warehouse.SaleBuyer], error) {
	after, before := saleBuyerKeys(id)
	page.After = max(page.After, after)
	return byKey[warehouse.SaleBuyer](ctx, r.client.SaleBuyer.Query().Where(salebuyer.IDLT(before)), page)
}

// saleBuyerKeys bounds the keys of a sale's buyers, which share a prefix and so are a range of the primary key.
func saleBuyerKeys(id warehouse.Name) (after, before string) {
	prefix := warehouse.SaleBuyer{Sale: id}.Address().Key
	last := len(prefix) - 1
	return prefix, prefix[:last] + string(rune(prefix[last]+1))
}

// BarredBuyers lists barred buyers by id.
func (r *Reader) BarredBuyers(ctx context.Context, page Page) (Listing[warehouse.BarredBuyer], error) {
	return byKey[warehouse.BarredBuyer](ctx, r.client.BarredBuyer.Query(), page)
}

const idsAtOnce = 5000

// EachUsedID visits every reservation id and request id that was first used after a time, some of them twice.
func (r *Reader) EachUsedID(ctx context.Context, after warehouse.Time, visit func(id string)) error {
	for _, table := range []string{reservation.Table, request.Table} {
		for from, more := after, true; more; {
			count, last, err := r.visitIDs(ctx, table, from, visit)
			if err != nil {
				return err
			}
			// One command may have made several rows, of which the page can hold a part.
			from, more = max(from+1, last-1), count == idsAtOnce
		}
	}
	return nil
}

func (r *Reader) visitIDs(ctx context.Context, table string, after warehouse.Time, visit func(string)) (count int, last warehouse.Time, err error) {
	const created = "create_time"
	builder := entsql.Dialect(r.dialect)
	query, arguments := builder.Select(idColumn, created).From(builder.Table(table)).
		Where(entsql.GT(created, int64(after))).OrderBy(created).Limit(idsAtOnce).Query()
	rows, err := r.conn.QueryContext(ctx, query, arguments...)
	if err != nil {
		return 0, 0, err
	}
	defer func() { _ = rows.Close() }()
	for ; rows.Next(); count++ {
		var id string
		if err := rows.Scan(&id, &last); err != nil {
			return 0, 0, err
		}
		visit(id)
	}
	return count, last, rows.Err()
}

// Attempts is what a buyer has tried in a sale.
type Attempts struct {
	Sale      warehouse.Name `json:"sale"`
	Buyer     warehouse.ID   `json:"buyer"`
	Refused   int64          `json:"refused"`
	Abandoned int64          `json:"abandoned"`
	// Score weighs the two counts together.
	Score      int64          `json:"score"`
	CreateTime warehouse.Time `json:"create_time"`
}

var _ = describe[Attempts](saleattempt.Table)

// AddAttempts adds to the stored counts. After an error some of them may have been added.
func (s *Store) AddAttempts(ctx context.Context, added []Attempts) error {
	// Buyers with the same counts share a statement, which needs no dialect's way to name the rejected row.
	groups := map[Attempts]map[string]Attempts{}
	for _, a := range added {
		counts := Attempts{Refused: a.Refused, Abandoned: a.Abandoned, Score: a.Score}
		if groups[counts] == nil {
			groups[counts] = map[string]Attempts{}
		}
		groups[counts][warehouse.SaleBuyer{Sale: a.Sale, Buyer: a.Buyer}.Address().Key] = a
	}
	for counts, group := range groups {
		statement := entsql.Dialect(s.dialect).Insert(saleattempt.Table).Columns(
			idColumn, saleattempt.FieldSale, saleattempt.FieldBuyer,
			saleattempt.FieldRefused, saleattempt.FieldAbandoned, saleattempt.FieldScore, saleattempt.FieldCreateTime)
		// In key order, two nodes' statements cannot deadlock.
		for _, key := range slices.Sorted(maps.Keys(group)) {
			a := group[key]
			statement.Values(key, string(a.Sale), string(a.Buyer), a.Refused, a.Abandoned, a.Score, int64(a.CreateTime))
		}
		query, arguments := statement.OnConflict(entsql.ConflictColumns(idColumn), entsql.ResolveWith(func(set *entsql.UpdateSet) {
			set.Add(saleattempt.FieldRefused, counts.Refused).Add(saleattempt.FieldAbandoned, counts.Abandoned).Add(saleattempt.FieldScore, counts.Score)
		})).Query()
		if _, err := s.writer.conn.ExecContext(ctx, query, arguments...); err != nil {
			return err
		}
	}
	return nil
}

// TopAttempts lists a sale's buyers whose score is at least some number, highest first.
func (r *Reader) TopAttempts(ctx context.Context, id warehouse.Name, least int64, page Page) (Listing[Attempts], error) {
	// Scores keep changing, so a page starts at a rank and not at a row.
	rank, err := page.number()
	if err != nil || rank < 0 {
		return Listing[Attempts]{}, cmp.Or(err, ErrPageToken)
	}
	rows, err := fetch[Attempts](ctx, r.client.SaleAttempt.Query().Where(saleattempt.Sale(string(id)), saleattempt.ScoreGTE(least)).
		Order(saleattempt.ByScore(descending), saleattempt.ByID()).Offset(int(rank)).Limit(page.Size+1).Select)
	return cut(rows, page, func(Attempts) string { return strconv.FormatInt(rank+int64(page.Size), 10) }), err
}

// PruneAttempts deletes the counts that were begun before a time.
func (s *Store) PruneAttempts(ctx context.Context, before warehouse.Time) error {
	return s.pruneTable(ctx, saleattempt.Table, saleattempt.FieldCreateTime, int64(before))
}
