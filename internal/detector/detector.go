// Package detector learns how fast each SKU usually sells and how far its figures usually differ, and from that
// decides which faults need a person now. It has no clock and no storage.
package detector

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// MaxSKUs is how many SKUs are watched for their rate. A SKU with a gap is watched regardless.
	MaxSKUs = 5000
	// When there is no room, a SKU that has been idle for this long gives way.
	idleLimit = time.Hour

	wideningWindows = 3
	// No rule backs an unusual rate, and a slow SKU is three deviations up with every order. So to be an incident it
	// must be this many units and last this many windows, or be far above the bar at once.
	leastSurge   = 10
	surgeWindows = 2
	suddenFactor = 10
	calmWindows  = 12
)

// Window is what the rules have found in one window.
type Window struct {
	End warehouse.Time
	// Deducted is the units that orders took of each SKU.
	Deducted map[warehouse.Name]float64
	// OnSale holds the SKUs of the flash sales that are on.
	OnSale map[warehouse.Name]bool
	// Unresolved holds the incidents so far, by the key of their fault.
	Unresolved map[string]warehouse.Incident
	warehouse.NoteFaults
}

// Detector holds the history of each SKU that it watches.
type Detector struct {
	histories map[warehouse.Name]*History
}

// New returns a detector that goes on from some saved histories.
func New(saved ...History) *Detector {
	d := &Detector{histories: map[warehouse.Name]*History{}}
	for _, history := range saved {
		history.savedTime = history.ActiveTime
		if n := len(history.Gaps); n > 0 {
			history.gap = int64(history.Gaps[n-1])
		}
		d.histories[history.SKU] = &history
	}
	return d
}

// Judge takes in the next window. It returns its faults, those of rate among them, each with its severity.
func (d *Detector) Judge(w Window) warehouse.NoteFaults {
	gaps := w.gaps()
	d.admit(w, gaps)
	judged := warehouse.NoteFaults{Seen: slices.Clone(w.Seen), Gone: slices.Clone(w.Gone)}
	alarming := map[warehouse.Name]bool{}
	for sku, history := range d.histories {
		gapIsUnusual := history.observeGap(gaps[sku])
		surge := history.observeRate(w)
		if gapIsUnusual || history.surging > 0 {
			alarming[sku] = true
		}
		if surge != "" {
			fault := warehouse.Fault{Kind: warehouse.UnusualRate, Place: warehouse.Place{SKU: sku}}
			judged.Seen = append(judged.Seen, warehouse.Sighting{Fault: fault, Summary: surge})
		}
		if gaps[sku] > 0 || w.Deducted[sku] > 0 {
			history.ActiveTime = w.End
		}
	}
	for i := range judged.Seen {
		sighting := &judged.Seen[i]
		// Only a fault that has just added to the gap shares the blame for it.
		if alarming[sighting.SKU] && sighting.Gap > w.Unresolved[sighting.Key()].Gap && isGap(sighting.Kind) {
			sighting.Severity = warehouse.P0
		}
		sighting.Severity = cmp.Or(sighting.Severity, warehouse.Notice)
	}
	for _, incident := range w.Unresolved {
		if history := d.histories[incident.SKU]; incident.Kind == warehouse.UnusualRate && (history == nil || history.calm >= calmWindows) {
			judged.Gone = append(judged.Gone, incident.Fault())
		}
	}
	return judged
}

// isGap says whether a kind of fault is two figures that ought to be equal.
func isGap(kind warehouse.IncidentKind) bool {
	return kind == warehouse.Oversold || kind == warehouse.LedgerMismatch || kind == warehouse.OrderMismatch || kind == warehouse.GateDrift
}

// gaps sums, by SKU, the gaps that stand at the end of the window.
func (w Window) gaps() map[warehouse.Name]int64 {
	gaps, settled := map[warehouse.Name]int64{}, map[string]bool{}
	add := func(key string, fault warehouse.Fault, gap int64) {
		if !settled[key] && gap > 0 && fault.SKU != "" && isGap(fault.Kind) {
			gaps[fault.SKU] += gap
		}
	}
	for _, fault := range w.Gone {
		settled[fault.Key()] = true
	}
	for _, sighting := range w.Seen {
		add(sighting.Key(), sighting.Fault, sighting.Gap)
		settled[sighting.Key()] = true
	}
	for key, incident := range w.Unresolved {
		add(key, incident.Fault(), incident.Gap)
	}
	return gaps
}

func (d *Detector) admit(w Window, gaps map[warehouse.Name]int64) {
	if len(d.histories) >= MaxSKUs {
		maps.DeleteFunc(d.histories, func(_ warehouse.Name, h *History) bool { return w.End.Sub(h.ActiveTime) > idleLimit })
	}
	for sku := range w.Deducted {
		if d.histories[sku] == nil && len(d.histories) < MaxSKUs {
			d.histories[sku] = &History{SKU: sku}
		}
	}
	for sku := range gaps {
		if d.histories[sku] == nil {
			d.histories[sku] = &History{SKU: sku}
		}
	}
}

// observeGap says whether the gap is unusually large, or keeps widening.
func (h *History) observeGap(gap int64) (unusual bool) {
	if h.widening++; gap <= h.gap {
		h.widening = 0
	}
	if gap > 0 {
		bar, known := h.Gaps.bar()
		unusual = known && float64(gap) > bar || h.widening >= wideningWindows
	}
	h.gap = gap
	h.Gaps.add(float64(gap))
	return unusual
}

// observeRate describes the SKU's rate if that is worth an incident.
func (h *History) observeRate(w Window) (surge string) {
	rate, surging := w.Deducted[h.SKU], h.surging
	h.surging, h.calm = 0, h.calm+1
	// A sale is expected, and is no guide to what follows it.
	if w.OnSale[h.SKU] {
		return ""
	}
	if rate >= leastSurge {
		if bar, known := h.rateBar(w.End); known && rate > bar {
			h.surging, h.calm = surging+1, 0
			if h.surging >= surgeWindows || rate >= suddenFactor*max(bar, leastSurge) {
				surge = fmt.Sprintf("orders took %.0f of %q in one window, where up to %.1f is usual", rate, h.SKU, bar)
			}
		}
	}
	h.addRate(w.End, rate)
	return surge
}

// Unsaved returns the histories that have had news since they were last returned, at least pause ago. Those that have
// waited longest come first. They are valid until the next window is judged.
func (d *Detector) Unsaved(now warehouse.Time, pause time.Duration, limit int) (due []*History) {
	for _, history := range d.histories {
		if history.ActiveTime > history.savedTime && now.Sub(history.savedTime) >= pause {
			due = append(due, history)
		}
	}
	slices.SortFunc(due, func(a, b *History) int { return cmp.Compare(a.savedTime, b.savedTime) })
	due = due[:min(len(due), limit)]
	for _, history := range due {
		history.savedTime = now
	}
	return due
}
