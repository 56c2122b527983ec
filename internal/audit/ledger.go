package audit

import (
	"context"
	"math"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Verdict is the result of replaying the whole ledger.
type Verdict struct {
	Head     warehouse.Head
	Levels   int64
	Findings []Finding
}

type replay struct {
	findings
	reader  *store.Reader
	totals  totals
	verdict Verdict
}

// Ledger replays every movement and every entry of the books from the first, at one moment and without holding up orders.
// Its memory grows with the number of levels, not of movements.
func Ledger(ctx context.Context, db *store.Store) (Verdict, error) {
	r := replay{totals: totals{}}
	err := db.Snapshot(ctx, func(reader *store.Reader) error {
		r.reader = reader
		for _, step := range []func(context.Context) error{r.movements, r.reservations, r.inbounds, r.books, r.levels, r.sales} {
			if err := step(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	r.verdict.Findings = r.findings
	return r.verdict, err
}

func (r *replay) movements(ctx context.Context) (err error) {
	if r.verdict.Head, err = r.reader.Head(ctx); err != nil {
		return err
	}
	// Bounded by nothing, so that a row beyond the head is seen too.
	last, broken, err := chain(ctx, r.reader, Link{}, math.MaxInt64, func(m *warehouse.Movement) {
		r.totals.change(m.Place, func(t *total) { r.replay(&t.account, *m) })
	})
	r.findings = broken
	if head := r.verdict.Head; last != (Link{head.Sequence, head.MovementHash}) {
		r.add(warehouse.Place{}, head.Sequence, "the ledger ends with movement %d, which is not the movement %d that its head names", last.Sequence, head.Sequence)
	}
	return err
}

func (r *replay) reservations(ctx context.Context) error {
	for _, state := range []warehouse.ReservationState{warehouse.ReservationHeld, warehouse.ReservationCommitted} {
		for reservation, err := range store.All(ctx, r.reader.Reservations, store.ReservationFilter{State: state}) {
			if err != nil {
				return err
			}
			for _, allocation := range reservation.Allocations {
				r.totals.change(allocation.Place, func(t *total) { t.addAllocation(allocation) })
			}
		}
	}
	return nil
}

func (r *replay) inbounds(ctx context.Context) error {
	for inbound, err := range store.All(ctx, r.reader.Inbounds, store.InboundFilter{State: warehouse.InboundOpen}) {
		if err != nil {
			return err
		}
		for _, line := range inbound.Lines {
			r.totals.change(warehouse.Place{SKU: line.SKU, Warehouse: inbound.Warehouse}, func(t *total) { t.documents.InTransit += line.Owed() })
		}
	}
	return nil
}

func (r *replay) levels(ctx context.Context) error {
	for level, err := range store.All(ctx, r.reader.Levels, store.LevelFilter{}) {
		if err != nil {
			return err
		}
		r.compare(level, r.totals.of(level.Place).account)
		delete(r.totals, level.Place)
		r.verdict.Levels++
	}
	for place, t := range r.totals.each() {
		if t.account != (account{}) {
			r.add(place, 0, "the level is missing")
		}
	}
	return nil
}
