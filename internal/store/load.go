package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/entrepot-inventory/entrepot/ent"
	"github.com/entrepot-inventory/entrepot/ent/movement"
	"github.com/entrepot-inventory/entrepot/ent/predicate"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// From 1,000 keys on, MariaDB turns a list into a temporary table.
	maxKeysInQuery = 999
	// SQLite limits the depth of an expression to 1,000.
	maxFlowsInQuery = 200
)

var flowTable = warehouse.Flow{}.Address().Table.Name

// keyLookup is some keys of one table, few enough for one query.
type keyLookup struct {
	table *table
	keys  []string
}

// planLoad groups addresses by table. It returns Rows in which all of them are still absent.
func planLoad(addresses []warehouse.Address) (absent Rows, lookups []keyLookup, flows []string) {
	absent, keys := make(Rows, len(addresses)), map[string][]string{}
	for _, address := range addresses {
		if _, asked := absent[address]; asked {
			continue
		}
		// One caller's impossible key must not fail the query for a whole batch.
		if absent[address] = nil; storable(address.Key) {
			keys[address.Table.Name] = append(keys[address.Table.Name], address.Key)
		}
	}
	flows = keys[flowTable]
	delete(keys, flowTable)
	for name, wanted := range keys {
		for some := range slices.Chunk(wanted, maxKeysInQuery) {
			lookups = append(lookups, keyLookup{tablesByName[name], some})
		}
	}
	return absent, lookups, flows
}

func addRows(found Rows, rows []warehouse.Row) {
	for _, row := range rows {
		found[row.Address()] = row
	}
}

// Load reads the rows at some addresses.
func (r *Reader) Load(ctx context.Context, addresses []warehouse.Address) (Rows, error) {
	return loadInTurn(ctx, r.dialect, r.conn, addresses)
}

// loadInTurn makes one query for each table, one after another.
func loadInTurn(ctx context.Context, dialect string, conn entsql.ExecQuerier, addresses []warehouse.Address) (Rows, error) {
	found, lookups, flows := planLoad(addresses)
	for _, l := range lookups {
		rows, err := l.run(ctx, dialect, conn)
		if err != nil {
			return nil, fmt.Errorf("load %s: %w", l.table.name, err)
		}
		addRows(found, rows)
	}
	if len(flows) == 0 {
		return found, nil
	}
	sums, err := newReader(dialect, conn).flows(ctx, flows)
	addRows(found, sums)
	return found, err
}

func (l keyLookup) run(ctx context.Context, dialect string, conn entsql.ExecQuerier) ([]warehouse.Row, error) {
	query, arguments := l.query(dialect)
	rows, err := conn.QueryContext(ctx, query, arguments...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	return l.table.scan(rows)
}

func (l keyLookup) query(name string) (string, []any) {
	if name == dialect.SQLite {
		// The keys go as one JSON list, so that the text is the same for any number of them.
		list, _ := json.Marshal(l.keys)
		return l.table.sqliteLoad, []any{slices.Min(l.keys), slices.Max(l.keys), string(list)}
	}
	builder := entsql.Dialect(name)
	selector := builder.Select(l.table.selected...).From(builder.Table(l.table.name))
	entsql.FieldIn(idColumn, l.keys...)(selector)
	return selector.Query()
}

// flows sums the shelf movements that the keys of some flows ask for.
func (r *Reader) flows(ctx context.Context, keys []string) (rows []warehouse.Row, err error) {
	for len(keys) > 0 {
		// One query can answer for each level once.
		var (
			asked = map[string]*warehouse.Flow{}
			where []predicate.Movement
		)
		for ; len(keys) > 0 && len(where) < maxFlowsInQuery; keys = keys[1:] {
			flow := warehouse.FlowAt(keys[0])
			if asked[flow.Level] != nil {
				break
			}
			asked[flow.Level] = &flow
			where = append(where, movement.And(movement.Shelf(flow.Level), movement.OccurTimeGT(int64(flow.After))))
		}
		var sums []struct {
			Shelf string          `json:"shelf"`
			From  warehouse.State `json:"from_state"`
			To    warehouse.State `json:"to_state"`
			Sum   int64           `json:"sum"`
		}
		if err := r.client.Movement.Query().Where(movement.Or(where...)).
			GroupBy(movement.FieldShelf, movement.FieldFromState, movement.FieldToState).
			Aggregate(ent.Sum(movement.FieldQuantity)).Scan(ctx, &sums); err != nil {
			return nil, err
		}
		for _, sum := range sums {
			asked[sum.Shelf].Net.Apply(sum.From, sum.To, sum.Sum)
		}
		for _, flow := range asked {
			rows = append(rows, *flow)
		}
	}
	return rows, nil
}
