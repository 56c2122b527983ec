// Package audit checks the levels against the ledger, the open reservations and the open inbounds.
package audit

import (
	"fmt"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// MaxFindings bounds a report: one fault early in the ledger can make every level differ.
const MaxFindings = 1000

// Finding is something that does not add up. Place and Sequence are set where they are known.
type Finding struct {
	warehouse.Place
	Sequence int64
	Summary  string
}

type findings []Finding

func (f *findings) add(place warehouse.Place, sequence int64, format string, arguments ...any) {
	if len(*f) < MaxFindings {
		summary := fmt.Sprintf(format, arguments...)
		if place.SKU != "" {
			summary = fmt.Sprintf("%q in %s: %s", place.SKU, place.Warehouse, summary)
		}
		*f = append(*f, Finding{place, sequence, summary})
	}
}

// account is what a level's quantities should be, by two routes.
type account struct {
	// moved sums its movements. documents sums its open reservations and inbounds.
	moved, documents warehouse.Quantities
	// drifted keeps one break in available_after from being found again at each later movement.
	drifted bool
}

func (f *findings) replay(a *account, m warehouse.Movement) {
	a.moved.Apply(m.From, m.To, m.Quantity)
	drifted := a.moved.Available != m.AvailableAfter
	if drifted && !a.drifted {
		f.add(m.Place, m.Sequence, "movement %d leaves %d available, but the movements up to it come to %d", m.Sequence, m.AvailableAfter, a.moved.Available)
	}
	a.drifted = drifted
}

func (a *account) addAllocation(allocation warehouse.Allocation) {
	a.documents.Reserved += allocation.Reserved
	a.documents.Committed += allocation.Committed
	a.documents.Picking += allocation.Picking
}

func (f *findings) compare(level warehouse.Level, a account) {
	for _, figure := range []struct {
		state, source  string
		stored, wanted int64
	}{
		{"in_transit", "movements", level.InTransit, a.moved.InTransit},
		{"available", "movements", level.Available, a.moved.Available},
		{"reserved", "movements", level.Reserved, a.moved.Reserved},
		{"committed", "movements", level.Committed, a.moved.Committed},
		{"picking", "movements", level.Picking, a.moved.Picking},
		{"damaged", "movements", level.Damaged, a.moved.Damaged},
		{"in_transit", "open inbounds", level.InTransit, a.documents.InTransit},
		{"reserved", "open reservations", level.Reserved, a.documents.Reserved},
		{"committed", "open reservations", level.Committed, a.documents.Committed},
		{"picking", "open reservations", level.Picking, a.documents.Picking},
	} {
		if figure.stored != figure.wanted {
			f.add(level.Place, 0, "%s is %d, but its %s come to %d", figure.state, figure.stored, figure.source, figure.wanted)
		}
	}
}
