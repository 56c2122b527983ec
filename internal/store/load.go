package store

import (
	"context"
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

// load reads rows with one query per table, one after another.
func load(
	ctx context.Context, addresses []warehouse.Address,
	sumFlows func(context.Context, []string) ([]warehouse.Row, error),
	query func(*table, []string) ([]warehouse.Row, error),
) (Rows, error) {
	found, lookups, flows := planLoad(addresses)
	for _, l := range lookups {
		rows, err := query(l.table, l.keys)
		if err != nil {
			return nil, fmt.Errorf("load %s: %w", l.table.name, err)
		}
		addRows(found, rows)
	}
	sums, err := sumFlows(ctx, flows)
	addRows(found, sums)
	return found, err
}

// Load reads the rows at some addresses.
func (r *Reader) Load(ctx context.Context, addresses []warehouse.Address) (Rows, error) {
	return load(ctx, addresses, r.flows, func(t *table, keys []string) ([]warehouse.Row, error) {
		query, arguments := r.loadQuery(t, keys)
		rows, err := r.conn.QueryContext(ctx, query, arguments...)
		if err != nil {
			return nil, err
		}
		defer func() { _ = rows.Close() }()
		return t.scan(rows)
	})
}

func (r *Reader) loadQuery(t *table, keys []string) (string, []any) {
	if r.dialect == dialect.SQLite {
		return sqliteLoad(t), []any{sqliteKeys(keys)}
	}
	builder := entsql.Dialect(r.dialect)
	selector := builder.Select(t.selected...).From(builder.Table(t.name))
	entsql.FieldIn(idColumn, keys...)(selector)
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
