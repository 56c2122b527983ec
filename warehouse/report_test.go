package warehouse_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/warehousetest"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// shortReport is a report of one slice.
type shortReport struct {
	Warehouse            warehouse.Name
	AsOf                 warehouse.Time
	Basis                warehouse.Basis
	Complete, CreateSKUs bool
	Lines                []warehouse.ReportLine
}

// run takes the report through its steps. levels are the SKUs that the warehouse has levels of.
func (r shortReport) run(tx *warehouse.Tx, id warehouse.ID, levels []warehouse.Name) (warehouse.ReportRecord, error) {
	report, err := warehouse.CheckReport{Report: warehouse.Report{
		Warehouse: r.Warehouse, AsOf: r.AsOf, Basis: r.Basis, Complete: r.Complete, CreateSKUs: r.CreateSKUs,
	}}.Answer(tx)
	if err != nil {
		return warehouse.ReportRecord{}, err
	}
	resolved, err := warehouse.ResolveLines{Report: report, Lines: r.Lines}.Answer(tx)
	if err != nil {
		return warehouse.ReportRecord{}, err
	}
	counts := resolved.Counts
	if r.Complete {
		for _, sku := range levels {
			counts = append(counts, report.Absent(sku))
		}
	}
	if counts, err = warehouse.SumCounts(counts); err != nil {
		return warehouse.ReportRecord{}, err
	}
	record := report.Record(id, "")
	record.UnknownCodes = int64(len(resolved.Unknown))
	result, err := warehouse.Run(tx, warehouse.Envelope{}, warehouse.ReportSlice{Record: record, Counts: counts, Last: true})
	return result.Record, err
}

func init() {
	verbs["report"] = func(t *testing.T, ledger *warehousetest.Ledger, step *datadriven.TestData) (string, error) {
		var (
			report shortReport
			levels []warehouse.Name
		)
		id := fill(t, ledger, step, &report).RequestID
		for _, level := range warehousetest.All[warehouse.Level](ledger) {
			if level.Warehouse == report.Warehouse {
				levels = append(levels, level.SKU)
			}
		}
		tx := ledger.Begin()
		defer ledger.Commit(tx)
		record, err := report.run(tx, id, levels)
		return figures("changed", record.Changed, "unchanged", record.Unchanged, "outdated", record.Outdated, "unknown", record.UnknownCodes), err
	}
}

// news is one message about a warehouse.
type news func(*warehouse.Tx) error

// world is a warehouse as it really is, and the truthful news of it.
type world struct {
	random          *rand.Rand
	now             warehouse.Time
	onHand, picking map[warehouse.Name]int64
	// stories each keep their own order, but not among each other.
	stories [][]news
	// pending are the next steps of the open orders.
	pending []func()
	ids     int
}

var worldSKUs = []warehouse.Name{"A", "B", "C"}

func (w *world) id() warehouse.ID {
	w.ids++
	return warehouse.ID(fmt.Sprint("id-", w.ids))
}

func newsOf[A any](w *world, command warehouse.Command[A]) news {
	envelope := warehouse.Envelope{RequestID: w.id()}
	return func(tx *warehouse.Tx) error {
		_, err := warehouse.Run(tx, envelope, command)
		return err
	}
}

func (w *world) report(complete bool) {
	report := shortReport{Warehouse: "us", AsOf: w.now, Basis: []warehouse.Basis{warehouse.OnHand, warehouse.NetOfPicking}[w.random.IntN(2)], Complete: complete}
	for _, sku := range worldSKUs {
		counted := w.onHand[sku]
		if report.Basis == warehouse.NetOfPicking {
			counted -= w.picking[sku]
		}
		if complete && counted > 0 || !complete && w.random.IntN(2) == 0 {
			report.Lines = append(report.Lines, warehouse.ReportLine{Code: sku, Quantity: counted})
		}
	}
	id := w.id()
	w.stories = append(w.stories, []news{func(tx *warehouse.Tx) error {
		levels := slices.DeleteFunc(slices.Clone(worldSKUs), func(sku warehouse.Name) bool {
			level, _ := warehouse.Lookup[warehouse.Level]{Blank: warehouse.Level{Place: warehouse.Place{SKU: sku, Warehouse: "us"}}}.Answer(tx)
			return level == nil
		})
		_, err := report.run(tx, id, levels)
		return err
	}})
}

func (w *world) reserve(sku warehouse.Name, units int64) (warehouse.GetReservation, news) {
	reserve := warehouse.Reserve{Lines: []warehouse.Line{{SKU: sku, Quantity: units}}, Commit: true, AllowOversell: true}
	reserve.ID, reserve.Warehouse = w.id(), "us"
	return reserve.GetReservation, newsOf(w, reserve)
}

// order is picked now, and ships and comes back at later times or not at all.
func (w *world) order(sku warehouse.Name, units int64) {
	story := len(w.stories)
	order, reserve := w.reserve(sku, units)
	w.picking[sku] += units
	w.stories = append(w.stories, []news{reserve, newsOf(w, warehouse.Pick{Handling: warehouse.Handling{GetReservation: order, OccurTime: w.now}})})
	w.pending = append(w.pending, func() {
		w.picking[sku] -= units
		w.onHand[sku] -= units
		w.stories[story] = append(w.stories[story], newsOf(w, warehouse.Ship{Handling: warehouse.Handling{GetReservation: order, OccurTime: w.now}}))
		w.pending = append(w.pending, func() {
			w.onHand[sku]++
			back := warehouse.Return{GetReservation: order, Lines: []warehouse.ReceiptLine{{SKU: sku, Quantity: 1}}, OccurTime: w.now}
			w.stories[story] = append(w.stories[story], newsOf(w, back))
		})
	})
}

// step lets one thing happen. A theft is told by nobody, and only a later report can find it.
func (w *world) step(theft bool) {
	w.now = w.now.Add(time.Minute)
	sku, units := worldSKUs[w.random.IntN(len(worldSKUs))], 1+w.random.Int64N(5)
	free, level := w.onHand[sku]-w.picking[sku], warehouse.GetLevel{Warehouse: "us", SKU: sku}
	switch choice := w.random.IntN(10); {
	case choice == 0:
		w.report(w.random.IntN(2) == 0)
	case choice == 1 && free >= units && theft:
		w.onHand[sku] -= units
	case choice == 2 && free >= units:
		w.onHand[sku] -= units
		w.stories = append(w.stories, []news{newsOf(w, warehouse.Adjust{GetLevel: level, Delta: -units, OccurTime: w.now})})
	case choice <= 4 && free >= units:
		w.order(sku, units)
	case choice <= 6 && len(w.pending) > 0:
		next := w.pending[0]
		w.pending = w.pending[1:]
		next()
	case choice == 8:
		w.onHand[sku] += units
		w.stories = append(w.stories, []news{newsOf(w, warehouse.Adjust{GetLevel: level, Delta: units, OccurTime: w.now})})
	case choice == 9 && free >= units:
		w.onHand[sku] -= units
		order, reserve := w.reserve(sku, units)
		w.stories = append(w.stories, []news{reserve, newsOf(w, warehouse.Ship{Handling: warehouse.Handling{GetReservation: order, OccurTime: w.now}})})
	default:
		w.onHand[sku] += units
		inbound := warehouse.GetInbound{ID: w.id()}
		w.stories = append(w.stories, []news{
			newsOf(w, warehouse.CreateInbound{GetInbound: inbound, Warehouse: "us", Lines: []warehouse.PurchaseLine{{Line: warehouse.Line{SKU: sku, Quantity: units}}}}),
			newsOf(w, warehouse.Receive{GetInbound: inbound, OccurTime: w.now}),
		})
	}
}

func TestTruthfulNewsEndsAtTheTrueStockInAnyOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		w := &world{
			random: rand.New(rand.NewPCG(seed, 0)), now: warehousetest.Start.Add(-24 * time.Hour),
			onHand: map[warehouse.Name]int64{}, picking: map[warehouse.Name]int64{},
		}
		for range w.random.IntN(30) {
			w.step(true)
		}
		// It is made at the very time of the last step, which it has therefore counted.
		w.report(true)
		for range w.random.IntN(20) {
			w.step(false)
		}

		ledger := newShop(t)
		for _, sku := range worldSKUs {
			_, err := warehousetest.Run(ledger, warehouse.Envelope{}, warehouse.PutSKU{GetSKU: warehouse.GetSKU{Code: sku}})
			require.NoError(t, err)
		}
		tx := ledger.Begin()
		for len(w.stories) > 0 {
			i := w.random.IntN(len(w.stories))
			require.NoError(t, w.stories[i][0](tx), "seed %d", seed)
			if w.stories[i] = w.stories[i][1:]; len(w.stories[i]) == 0 {
				w.stories = slices.Delete(w.stories, i, i+1)
			}
			// Some news shares a batch with the report that must reckon with it.
			if w.random.IntN(3) == 0 {
				ledger.Commit(tx)
				tx = ledger.Begin()
			}
		}
		ledger.Commit(tx)

		for _, sku := range worldSKUs {
			level, err := warehousetest.Ask(ledger, warehouse.GetLevel{Warehouse: "us", SKU: sku})
			require.NoError(t, err)
			require.Equal(t, warehouse.Quantities{Available: w.onHand[sku] - w.picking[sku], Picking: w.picking[sku]}, level.Quantities, "seed %d, SKU %s", seed, sku)
		}
		requireBalanced(t, ledger)
	}
}
