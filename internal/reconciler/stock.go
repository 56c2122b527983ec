package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const maxOverdueInbounds = 1000

// checkShortfalls keeps an incident for each level that has promised more than it holds.
func (w *window) checkShortfalls(ctx context.Context) error {
	for place, level := range w.levels {
		fault := warehouse.Fault{Kind: warehouse.Oversold, Place: place}
		if level.Shortfall() == 0 {
			w.clear(fault)
			continue
		}
		if w.mistrusts(place) {
			continue
		}
		sighting := warehouse.Sighting{Fault: fault, Gap: level.Shortfall(), Summary: fmt.Sprintf(
			"%q in %s: orders hold %d, and %d of them are not there", place.SKU, place.Warehouse, level.Promised(), level.Shortfall())}
		// Unpaid orders give way first, so only what they cannot cover falls on paid ones.
		if incident, raised := w.found.Unresolved[fault.Key()]; raised && level.Shortfall() > level.Reserved {
			home, err := ask(ctx, w.Reconciler, warehouse.GetWarehouse{ID: place.Warehouse})
			if err != nil {
				return err
			}
			if w.found.End.Sub(incident.CreateTime) >= cmp.Or(home.OversoldGrace, w.OversoldGrace) {
				sighting.Severity = warehouse.P0
			}
		}
		w.see(sighting)
	}
	return nil
}

// mistrusts says whether a level's figures are themselves the fault, so that what follows from them is no other.
func (w *window) mistrusts(place warehouse.Place) bool {
	sum, known := w.sums.Peek(place)
	return known && sum != w.levels[place].Quantities
}

// checkArrivals keeps an incident for each inbound that is overdue, and for goods that were counted but not received.
func (w *window) checkArrivals(ctx context.Context) error {
	overdue, err := w.Store.OverdueInbounds(ctx, w.found.End, maxOverdueInbounds)
	if err != nil {
		return err
	}
	var sightings []warehouse.Sighting
	awaited := map[warehouse.Place]bool{}
	for _, inbound := range overdue {
		var owed int64
		for _, line := range inbound.Lines {
			if owed += line.Owed(); line.Owed() > 0 {
				awaited[warehouse.Place{SKU: line.SKU, Warehouse: inbound.Warehouse}] = true
			}
		}
		sightings = append(sightings, warehouse.Sighting{
			Fault: warehouse.Fault{Kind: warehouse.UnconfirmedArrival, Place: warehouse.Place{Warehouse: inbound.Warehouse}, Reference: inbound.ID},
			Gap:   owed, Summary: fmt.Sprintf("inbound %q was due in %s at %s, and still owes %d: receive or close it", inbound.ID, inbound.Warehouse, inbound.ArrivalTime, owed),
		})
	}
	w.replace(sightings, func(f warehouse.Fault) bool { return f.Kind == warehouse.UnconfirmedArrival && f.Reference != "" })

	for place, level := range w.levels {
		fault := warehouse.Fault{Kind: warehouse.UnconfirmedArrival, Place: place}
		if level.Found == 0 || awaited[place] {
			w.clear(fault)
			continue
		}
		w.see(warehouse.Sighting{Fault: fault, Gap: level.Found, Summary: fmt.Sprintf(
			"%q in %s: reports have found %d while %d are in transit: receive the inbound that brought them", place.SKU, place.Warehouse, level.Found, level.InTransit)})
	}
	return nil
}

func (w *window) checkWarehouses(ctx context.Context) error {
	var sightings []warehouse.Sighting
	for home, err := range store.All(ctx, w.Store.Warehouses, "") {
		if err != nil {
			return err
		}
		if home.Stale(w.found.End) {
			sightings = append(sightings, warehouse.Sighting{
				Fault: warehouse.Fault{Kind: warehouse.StaleWarehouse, Place: warehouse.Place{Warehouse: home.ID}},
				Summary: fmt.Sprintf("%s has sent no report since %s, which is more than %v ago: it sells nothing until it does",
					home.ID, cmp.Or(home.ReportTime, home.CreateTime), home.StaleAfter),
			})
		}
	}
	w.replace(sightings, func(f warehouse.Fault) bool { return f.Kind == warehouse.StaleWarehouse })
	return nil
}

// checkGate repairs Redis. The incident of a drift resolves in the first window that finds none.
func (w *window) checkGate(ctx context.Context) error {
	drifts, err := w.RepairGate(ctx)
	// Redis is not to blame for differing from a counter that is itself wrong.
	drifts = slices.DeleteFunc(drifts, func(drift warehouse.Sighting) bool {
		if drift.Reference == "" {
			return false
		}
		differs, failure := w.checkSale(ctx, warehouse.Name(drift.Reference))
		err = cmp.Or(err, failure)
		return differs
	})
	if err == nil || len(drifts) > 0 {
		w.replace(drifts, func(f warehouse.Fault) bool { return f.Kind == warehouse.GateDrift && err == nil })
	}
	return err
}
