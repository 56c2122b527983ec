// Package warehousetest runs the rules against rows in memory.
package warehousetest

import (
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Start is the time at which a new ledger's clock stands.
var Start = warehouse.TimeOf(time.Date(2026, time.November, 11, 0, 0, 0, 0, time.UTC))

// Ledger is a whole shop in memory, with a clock that moves only when it is told to.
type Ledger struct {
	Now       warehouse.Time
	Head      warehouse.Head
	Rows      map[warehouse.Address]warehouse.Row
	Movements []warehouse.Movement
}

// New returns a shop that keeps its books in CNY and UTC.
func New() *Ledger {
	ledger := &Ledger{Now: Start, Rows: map[warehouse.Address]warehouse.Row{}}
	if _, err := Run(ledger, warehouse.Envelope{}, warehouse.OpenShop{TimeZone: "UTC"}); err != nil {
		panic(err)
	}
	return ledger
}

// Row implements warehouse.Source.
func (l *Ledger) Row(address warehouse.Address) warehouse.Row {
	if address.Table != (warehouse.Flow{}).Address().Table {
		return l.Rows[address]
	}
	flow := warehouse.FlowAt(address.Key)
	for _, m := range l.Movements {
		if m.Shelf == flow.Level && m.OccurTime > flow.After {
			flow.Net.Apply(m.From, m.To, m.Quantity)
		}
	}
	return flow
}

// Begin starts a batch, which Commit stores.
func (l *Ledger) Begin() *warehouse.Tx { return warehouse.Begin(l, l.Head, l.Now) }

// Commit stores what a batch changed.
func (l *Ledger) Commit(tx *warehouse.Tx) { l.Apply(tx.Finish()) }

// Apply stores the effects of a batch, wherever it was decided.
func (l *Ledger) Apply(effects warehouse.Effects) {
	if effects.Empty() {
		return
	}
	for _, write := range effects.Writes {
		if l.Rows[write.Address] = write.After; write.After == nil {
			delete(l.Rows, write.Address)
		}
	}
	l.Movements = append(l.Movements, effects.Movements...)
	l.Head, l.Now = effects.Entry.Head, effects.Entry.Time
}

// Run runs one command as a batch of its own.
func Run[A any](l *Ledger, envelope warehouse.Envelope, command warehouse.Command[A]) (A, error) {
	tx := l.Begin()
	defer l.Commit(tx)
	return warehouse.Run(tx, envelope, command)
}

// Ask answers a query.
func Ask[A any](l *Ledger, query warehouse.Query[A]) (A, error) {
	return warehouse.Ask(l, l.Now, warehouse.Caller{}, query)
}

// All returns every row of one type, in no order.
func All[R warehouse.Row](l *Ledger) (rows []R) {
	for _, row := range l.Rows {
		if typed, ok := row.(R); ok {
			rows = append(rows, typed)
		}
	}
	return rows
}
