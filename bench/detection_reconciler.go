package main

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/detector"
	"github.com/entrepot-inventory/entrepot/internal/reconciler"
	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// simulatedReconciler feeds the real rules and the real detector from memory, as the reconciler does from SQL.
// A week of windows through a database would take far too long.
type simulatedReconciler struct {
	ledger   *warehousetest.Ledger
	detector *detector.Detector
	end      warehouse.Time
	failure  error

	sums       map[warehouse.Place]warehouse.Quantities
	unresolved map[string]warehouse.Incident
	// These stand in for the indexes of the shop's events, and of reservations by time.
	byOrder   map[warehouse.ID][]warehouse.ShopEvent
	byCounter map[string][]warehouse.ShopEvent
	due       map[warehouse.Time][]warehouse.ShopEvent
	reserved  map[warehouse.Time][]warehouse.ID
	// waiting says that an incident may be waiting for news.
	waiting      bool
	recheckUntil warehouse.Time

	// blame holds the planted fault behind each fault's key. Only the score looks at it.
	blame     map[string]*plantedFault
	incidents map[warehouse.ID]*simulatedIncident
}

// simulatedIncident is when an incident was raised, if at all by a rule, and when it became a P0.
type simulatedIncident struct {
	cause                  *plantedFault
	raised, byRule, urgent warehouse.Time
}

func newSimulatedReconciler() simulatedReconciler {
	return simulatedReconciler{
		ledger: warehousetest.New(), detector: detector.New(),
		sums: map[warehouse.Place]warehouse.Quantities{}, unresolved: map[string]warehouse.Incident{},
		byOrder: map[warehouse.ID][]warehouse.ShopEvent{}, byCounter: map[string][]warehouse.ShopEvent{},
		due: map[warehouse.Time][]warehouse.ShopEvent{}, reserved: map[warehouse.Time][]warehouse.ID{},
		blame: map[string]*plantedFault{}, incidents: map[warehouse.ID]*simulatedIncident{},
	}
}

// simulate runs a command that must succeed, and notes what it did to incidents.
func simulate[A any](r *simulatedReconciler, command warehouse.Command[A]) {
	tx := r.ledger.Begin()
	_, err := warehouse.Run(tx, warehouse.Envelope{}, command)
	r.failure = cmp.Or(r.failure, err)
	r.ledger.Commit(tx)
	for _, write := range tx.Finish().Writes {
		incident, ok := write.After.(warehouse.Incident)
		if !ok {
			continue
		}
		key := incident.Fault().Key()
		if r.unresolved[key] = incident; incident.State == warehouse.IncidentResolved {
			delete(r.unresolved, key)
		}
		if write.Before == nil {
			r.incidents[incident.ID] = &simulatedIncident{cause: r.blame[key], raised: r.end}
		}
		r.waiting = true
		scored := r.incidents[incident.ID]
		if incident.Kind != warehouse.UnusualRate {
			scored.byRule = scored.raised
		}
		if incident.Severity == warehouse.P0 {
			scored.urgent = cmp.Or(scored.urgent, r.end)
		}
	}
}

func (r *simulatedReconciler) level(place warehouse.Place) warehouse.Level {
	return r.ledger.Rows[warehouse.Level{Place: place}.Address()].(warehouse.Level)
}

func occurredAt(event warehouse.ShopEvent, t warehouse.Time) int {
	return cmp.Compare(event.OccurTime, t)
}

func (r *simulatedReconciler) record(event warehouse.ShopEvent, arrived warehouse.Time) {
	if slices.ContainsFunc(r.byOrder[event.Reservation], func(e warehouse.ShopEvent) bool { return e.ID == event.ID }) {
		return
	}
	if arrived.Sub(event.OccurTime) > time.Minute {
		r.recheckUntil = arrived.Add(3 * simulatedWindow)
	}
	event.DueTime = event.Due(arrived, simulatedWindow)
	tied := warehouse.WindowEnd(event.DueTime-1, simulatedWindow)
	r.byOrder[event.Reservation], r.due[tied] = append(r.byOrder[event.Reservation], event), append(r.due[tied], event)
	if event.Counter != "" {
		at, _ := slices.BinarySearchFunc(r.byCounter[event.Counter], event.OccurTime, occurredAt)
		r.byCounter[event.Counter] = slices.Insert(r.byCounter[event.Counter], at, event)
	}
}

func (r *simulatedReconciler) reconcile(onSale map[warehouse.Name]bool) {
	r.ledger.Now = r.end
	window := detector.Window{End: r.end, Deducted: map[warehouse.Name]float64{}, OnSale: onSale, Unresolved: r.unresolved}
	for _, m := range r.ledger.Movements {
		sum := r.sums[m.Place]
		sum.Apply(m.From, m.To, m.Quantity)
		if r.sums[m.Place] = sum; m.Cause == warehouse.CauseReserve {
			window.Deducted[m.SKU] += float64(m.Quantity)
			end := warehouse.WindowEnd(m.CreateTime, simulatedWindow)
			r.reserved[end] = append(r.reserved[end], m.Reference)
		}
	}
	r.ledger.Movements = r.ledger.Movements[:0]
	for place, sum := range r.sums {
		if gap := r.level(place).Distance(sum); gap > 0 {
			window.Seen = append(window.Seen, warehouse.Sighting{Fault: warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: place}, Gap: gap})
		}
	}
	for _, tie := range r.tieOrders() {
		if _, raised := r.unresolved[tie.Key()]; tie.Summary != "" {
			window.Seen = append(window.Seen, tie.Sighting)
		} else if raised {
			window.Gone = append(window.Gone, tie.Fault)
		}
	}
	faults := r.detector.Judge(window)
	for i := range faults.Seen {
		faults.Seen[i].Time = r.ledger.Now
	}
	if len(faults.Seen)+len(faults.Gone) > 0 {
		simulate(r, faults)
	}
}

func (r *simulatedReconciler) tieOrders() []warehouse.Tie {
	orders := map[warehouse.ID]bool{}
	// The real reconciler rechecks every order with an incident. Here only a late event can change one that has a gap.
	if r.end <= r.recheckUntil || r.waiting {
		r.waiting = false
		for _, incident := range r.unresolved {
			if incident.Kind == warehouse.OrderMismatch && (incident.Gap == 0 || r.end <= r.recheckUntil && r.end.Sub(incident.CreateTime) < time.Hour) {
				orders[incident.Reference], r.waiting = true, r.waiting || incident.Gap == 0
			}
		}
	}
	for _, event := range r.due[r.end] {
		if orders[event.Reservation] = true; event.Type == warehouse.OrderCreated || event.Type == warehouse.StockDeduct {
			for _, id := range r.reserved[warehouse.WindowEnd(event.OccurTime, simulatedWindow)] {
				if len(r.byOrder[id]) == 0 {
					orders[id] = true
				}
			}
		}
	}
	delete(r.due, r.end)
	query := warehouse.TieOrders{Patience: reconciler.PatientWindows * simulatedWindow}
	for _, id := range slices.Sorted(maps.Keys(orders)) {
		if !slices.ContainsFunc(r.byOrder[id], func(e warehouse.ShopEvent) bool { return e.DueTime > r.end }) {
			query.Accounts = append(query.Accounts, warehouse.OrderAccount{ID: id, Events: r.byOrder[id], Breaks: r.breaks(id)})
		}
	}
	ties, err := warehousetest.Ask(r.ledger, query)
	for i, tie := range ties {
		if tie.Behind {
			simulate(r, warehouse.CatchUp{Account: query.Accounts[i]})
			ties, err = warehousetest.Ask(r.ledger, query)
		}
	}
	r.failure = cmp.Or(r.failure, err)
	return ties
}

func (r *simulatedReconciler) breaks(id warehouse.ID) (breaks []warehouse.ShopEvent) {
	for _, event := range r.byOrder[id] {
		counted, end := r.byCounter[event.Counter], warehouse.WindowEnd(event.OccurTime, simulatedWindow)
		first, _ := slices.BinarySearchFunc(counted, end.Add(-2*simulatedWindow), occurredAt)
		last, _ := slices.BinarySearchFunc(counted, end.Add(simulatedWindow), occurredAt)
		if slices.Contains(warehouse.CounterBreaks(counted[max(0, first-1):last]), event) {
			breaks = append(breaks, event)
		}
	}
	return breaks
}
