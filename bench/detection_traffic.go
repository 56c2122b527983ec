package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	simulatedWindow = 5 * time.Second
	windowsInHour   = int(time.Hour / simulatedWindow)
	windowsInDay    = 24 * windowsInHour

	// Of the shop's events, some are seconds late, a few are minutes late, and some come twice.
	shareLate     = 0.03
	meanLateness  = 15 * time.Second
	shareVeryLate = 0.0001
	meanLongDelay = 3 * time.Minute
	shareRepeated = 0.02
)

// simulatedRates is each SKU's mean orders in a window, outside the daily peaks.
var simulatedRates = []float64{0.3, 0.15, 0.05, 0.02, 0.01, 0.002}

type faultKind int

const (
	// The shop deducts each order twice.
	doubleDeduction faultKind = iota
	// The shop deducts for orders that it then loses.
	lostOrder
	// The shop's own counter fails to go down.
	lostUpdate
	// Somebody edits the level in the database.
	editedLevel
	// Bots place orders outside any sale. No rule is broken.
	botRush
	// The shop takes orders without calling us. That is put right, and needs no incident.
	missedCall
	faultKinds
)

// plantedFault is something that goes wrong with one SKU for a few windows.
type plantedFault struct {
	kind    faultKind
	sku     warehouse.Name
	windows int
	start   warehouse.Time
}

// simulatedWeek is a shop, its traffic and its faults. The ledger is the real rules on rows in memory.
type simulatedWeek struct {
	simulatedReconciler
	random *rand.Rand
	skus   []warehouse.Name
	// counters is the shop's own count of each SKU.
	counters map[warehouse.Name]int64
	// later holds what is to happen, by the end of its window.
	later map[warehouse.Time][]func()
	// Until stalledUntil, no event gets through.
	stalledUntil   warehouse.Time
	orders, events int
	faults         []*plantedFault
	missed         []warehouse.ID
}

func simulateWeek(ctx context.Context, seed uint64, windows int) (*simulatedWeek, error) {
	w := &simulatedWeek{
		simulatedReconciler: newSimulatedReconciler(), random: rand.New(rand.NewPCG(seed, 0)), skus: make([]warehouse.Name, len(simulatedRates)),
		counters: map[warehouse.Name]int64{}, later: map[warehouse.Time][]func(){},
	}
	simulate(&w.simulatedReconciler, warehouse.PutWarehouse{GetWarehouse: warehouse.GetWarehouse{ID: "sz"}})
	for i, code := range skuNames(len(w.skus)) {
		w.skus[i], w.counters[warehouse.Name(code)] = warehouse.Name(code), ample
		_, err := warehousetest.Run(w.ledger, warehouse.Envelope{RequestID: warehouse.ID(code)}, warehouse.Adjust{GetLevel: warehouse.GetLevel{Warehouse: "sz", SKU: w.skus[i]}, Delta: ample})
		w.failure = cmp.Or(w.failure, err)
	}
	var (
		fault     = &plantedFault{}
		sale      warehouse.Name
		saleStart int
	)
	// The last hour has no new faults and no new orders, so that all news arrives.
	for n := 0; n < windows+windowsInHour && w.failure == nil && ctx.Err() == nil; n++ {
		w.end = warehousetest.Start.Add(time.Duration(n+1) * simulatedWindow)
		if n%windowsInDay == 0 {
			sale, saleStart = w.anySKU(), n+w.random.IntN(windowsInDay)
			w.at(w.end.Add(w.upTo(24*time.Hour)), func() { w.stalledUntil = w.end.Add(w.upTo(10 * time.Minute)) })
		}
		if n > 2*windowsInHour && n < windows && n%windowsInHour == 0 {
			w.at(w.end.Add(w.upTo(45*time.Minute)), func() { fault = w.plant() })
		}
		for i := 0; i < len(w.later[w.end]); i++ {
			w.later[w.end][i]()
		}
		onSale := map[warehouse.Name]bool{sale: n >= saleStart && n < saleStart+120}
		for i, sku := range w.skus {
			rate := simulatedRates[i] * dailyShape(n)
			if onSale[sku] {
				rate += 60 * math.Exp(-float64(n-saleStart)/15)
			}
			if n < windows {
				w.trade(sku, rate, fault)
			}
		}
		delete(w.later, w.end)
		w.reconcile(onSale)
	}
	return w, cmp.Or(w.failure, ctx.Err())
}

// dailyShape is quiet at night, with a peak at noon and a higher one in the evening.
func dailyShape(window int) float64 {
	hour := float64(window%windowsInDay) / float64(windowsInHour)
	peak := func(at, width float64) float64 { return math.Exp(-(hour - at) * (hour - at) / (width * width)) }
	return 0.2 + 2*peak(12.5, 1.5) + 4*peak(20.5, 1.5)
}

func (w *simulatedWeek) anySKU() warehouse.Name { return w.skus[w.random.IntN(len(w.skus))] }

func (w *simulatedWeek) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit)))
}

func (w *simulatedWeek) around(mean time.Duration) time.Duration {
	return time.Duration(w.random.ExpFloat64() * float64(mean))
}

func (w *simulatedWeek) at(t warehouse.Time, step func()) {
	end := warehouse.WindowEnd(t, simulatedWindow)
	w.later[end] = append(w.later[end], step)
}

// tick moves the clock on, so that the shop's events have distinct times within their window.
func (w *simulatedWeek) tick() warehouse.Time {
	w.ledger.Now = max(w.ledger.Now, w.end.Add(-simulatedWindow)).Add(time.Millisecond)
	return w.ledger.Now
}

func (w *simulatedWeek) plant() *plantedFault {
	fault := &plantedFault{kind: faultKind(w.random.IntN(int(faultKinds))), sku: w.anySKU(), windows: 1 + w.random.IntN(6), start: w.tick()}
	place := warehouse.Place{SKU: fault.sku, Warehouse: "sz"}
	switch fault.kind {
	case editedLevel:
		level, excess := w.level(place), 1+w.random.Int64N(20)
		level.Available, fault.windows = level.Available+excess, 0
		w.ledger.Rows[level.Address()], w.blame[warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: place}.Key()] = level, fault
		w.at(w.end.Add(10*time.Minute), func() {
			simulate(&w.simulatedReconciler, warehouse.Rebuild{Place: place, Excess: warehouse.Quantities{Available: excess}, Time: w.tick()})
		})
	case botRush:
		key := warehouse.Fault{Kind: warehouse.UnusualRate, Place: warehouse.Place{SKU: fault.sku}}.Key()
		fault.windows, w.blame[key] = fault.windows+2, fault
		w.at(w.end.Add(time.Minute), func() { delete(w.blame, key) })
	case missedCall:
		return fault
	}
	w.faults = append(w.faults, fault)
	return fault
}

// trade places one window's orders of a SKU.
func (w *simulatedWeek) trade(sku warehouse.Name, rate float64, fault *plantedFault) {
	if fault.sku == sku && fault.windows > 0 {
		if fault.windows--; fault.kind == botRush {
			rate += 20
		} else {
			w.order(sku, fault)
		}
	}
	for arrival := w.random.ExpFloat64(); arrival < rate; arrival += w.random.ExpFloat64() {
		w.order(sku, nil)
	}
}

// order places one order, which a fault may strike, and has it paid or cancelled within minutes.
func (w *simulatedWeek) order(sku warehouse.Name, fault *plantedFault) {
	if w.level(warehouse.Place{SKU: sku, Warehouse: "sz"}).Frozen {
		return
	}
	w.orders++
	id, units := warehouse.ID(fmt.Sprint("SO-", w.orders)), 1+int64(w.random.ExpFloat64()*0.6)
	struck := func(kind faultKind) bool { return fault != nil && fault.kind == kind }
	say := func(kind warehouse.ShopEventType, change int64) {
		w.events++
		w.counters[sku] += change
		event := warehouse.ShopEvent{ID: warehouse.ID(fmt.Sprint(w.events)), Type: kind, SKU: sku, Reservation: id, Quantity: units, StockAfter: w.counters[sku], OccurTime: w.tick()}
		event, err := event.Checked(w.ledger.Now, true)
		w.failure = cmp.Or(w.failure, err)
		w.send(event)
	}
	if fault != nil {
		w.blame[warehouse.Fault{Kind: warehouse.OrderMismatch, Reference: id}.Key()] = fault
	}
	target := warehouse.GetReservation{ID: id}
	switch w.tick(); {
	case struck(lostOrder):
		say(warehouse.StockDeduct, -units)
		return
	case struck(missedCall):
		// If this one is reported, nothing was planted that deserves it.
		delete(w.blame, warehouse.Fault{Kind: warehouse.OrderMismatch, Reference: id}.Key())
		w.missed = append(w.missed, id)
		say(warehouse.OrderCreated, 0)
		say(warehouse.StockDeduct, -units)
		return
	}
	simulate(&w.simulatedReconciler, warehouse.Reserve{GetReservation: target, Lines: []warehouse.Line{{SKU: sku, Quantity: units}}})
	say(warehouse.OrderCreated, 0)
	if struck(lostUpdate) {
		say(warehouse.StockDeduct, 0)
	} else {
		say(warehouse.StockDeduct, -units)
	}
	if struck(doubleDeduction) {
		say(warehouse.StockDeduct, -units)
	}
	w.at(w.end.Add(w.upTo(10*time.Minute)), func() {
		if w.tick(); w.random.Float64() < 0.85 {
			simulate(&w.simulatedReconciler, warehouse.Commit{GetReservation: target})
			say(warehouse.OrderPaid, 0)
		} else {
			simulate(&w.simulatedReconciler, warehouse.Release{GetReservation: target})
			say(warehouse.OrderCancelled, units)
		}
	})
}

// send delivers an event as a real queue would: mostly at once, and at least once.
func (w *simulatedWeek) send(event warehouse.ShopEvent) {
	deliver := func(arrival warehouse.Time) {
		if arrival = max(arrival, w.stalledUntil); arrival < w.end {
			w.record(event, arrival)
		} else {
			w.at(arrival, func() { w.record(event, arrival) })
		}
	}
	switch luck := w.random.Float64(); {
	case luck < shareVeryLate:
		deliver(event.OccurTime.Add(w.around(meanLongDelay)))
	case luck < shareLate:
		deliver(event.OccurTime.Add(w.around(meanLateness)))
	default:
		deliver(event.OccurTime)
	}
	if w.random.Float64() < shareRepeated {
		deliver(event.OccurTime.Add(w.around(meanLateness)))
	}
}
