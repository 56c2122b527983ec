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

// Summaries returns the text of each finding.
func Summaries(findings []Finding) (texts []string) {
	for _, finding := range findings {
		texts = append(texts, finding.Summary)
	}
	return texts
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
	// last is its latest movement, and drift the latest whose available_after did not follow from the one before.
	last  int64
	drift drift
}

// drift is a movement that left more available than the movements up to it come to, or less.
type drift struct {
	previous, sequence int64
	excess, wanted     int64
}

func (f *findings) replay(a *account, m warehouse.Movement) {
	a.moved.Apply(m.From, m.To, m.Quantity)
	if excess := m.AvailableAfter - a.moved.Available; excess != a.drift.excess {
		a.drift = drift{a.last, m.Sequence, excess, a.moved.Available}
	}
	a.last = m.Sequence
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
	// Movements never change, so a level that has been rebuilt keeps its drift for good. It is then no longer a fault.
	if d := a.drift; d.excess != 0 && level.Available != a.moved.Available {
		f.add(level.Place, d.sequence, "movement %d leaves %d available, but the movements up to it come to %d", d.sequence, d.wanted+d.excess, d.wanted)
	}
}
