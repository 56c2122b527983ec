package reconciler

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// maxLevelsInWindow bounds memory. Levels beyond it, as after a huge report, are left to the sweep.
	maxLevelsInWindow = 50_000
	levelsAtOnce      = 500
)

// pass is the ledger from the cursor to the head, as one snapshot shows it.
type pass struct {
	*window
	reader *store.Reader
	end    warehouse.Head
	// moved is the net of each level's new movements.
	moved map[warehouse.Place]*warehouse.Quantities
	// doubted holds the levels that differ from their movements, or did.
	doubted []warehouse.Place
}

// checkLedger reads each new movement once. It checks the chain, and that each level that moved is its opening figures
// plus its movements.
func (w *window) checkLedger(ctx context.Context) error {
	p := pass{window: w, moved: map[warehouse.Place]*warehouse.Quantities{}}
	var start warehouse.Head
	err := w.Store.Snapshot(ctx, func(reader *store.Reader) (err error) {
		p.reader = reader
		if start, _, err = reader.Cursor(ctx, Name); err != nil {
			return err
		}
		if start != w.cursor {
			// Another node has led since, or the last window failed.
			w.sums.Purge()
		}
		if err := p.readMovements(ctx, start); err != nil {
			return err
		}
		return p.compareLevels(ctx, start)
	})
	for _, place := range p.doubted {
		if err == nil {
			err = w.confirm(ctx, place)
		}
	}
	if err != nil {
		w.sums.Purge()
		return err
	}
	if w.cursor = p.end; p.end != start {
		w.progress = append(w.progress, func(ctx context.Context) error { return w.Store.SaveCursor(ctx, Name, p.end) })
	}
	return nil
}

func (p *pass) readMovements(ctx context.Context, start warehouse.Head) (err error) {
	if p.end, err = p.reader.Head(ctx); err != nil || p.end == start {
		return err
	}
	if lost, err := rewound(ctx, p.reader, start, p.end); err != nil || lost {
		if lost {
			p.see(rewindSighting(start, p.end))
			p.sums.Purge()
		}
		return err
	}
	p.found.Deducted = map[warehouse.Name]float64{}
	// A pass that comes late covers several windows, which must not look like one busy one.
	share := 1 / max(1, float64(p.found.End.Sub(p.lastEnd))/float64(p.Window))
	last, broken, err := audit.Chain(ctx, p.reader, audit.Link{Sequence: start.Sequence, Hash: start.MovementHash}, p.end.Sequence, func(m *warehouse.Movement) {
		net := p.moved[m.Place]
		if net == nil {
			if len(p.moved) >= maxLevelsInWindow {
				p.sums.Remove(m.Place)
				return
			}
			net = new(warehouse.Quantities)
			p.moved[m.Place] = net
		}
		net.Apply(m.From, m.To, m.Quantity)
		if m.Cause == warehouse.CauseReserve {
			p.found.Deducted[m.SKU] += share * float64(m.Quantity)
		}
	})
	if err != nil {
		return err
	}
	if len(broken) == 0 && last.Hash != p.end.MovementHash {
		p.see(rewindSighting(p.end, p.end))
	}
	for _, finding := range broken {
		p.see(chainSighting(finding))
	}
	return nil
}

func (p *pass) compareLevels(ctx context.Context, start warehouse.Head) error {
	for place := range p.moved {
		offer(p.recent, place)
	}
	p.addWatchedLevels()
	// In order, each query reads neighbouring pages.
	places := slices.SortedFunc(maps.Keys(p.moved), func(a, b warehouse.Place) int { return cmp.Compare(a.SKU, b.SKU) })
	sums, err := p.sumMoved(ctx, places, start)
	if err != nil {
		return err
	}
	p.levels = make(map[warehouse.Place]warehouse.Level, len(places))
	blanks := make([]warehouse.Level, min(len(places), levelsAtOnce))
	for some := range slices.Chunk(places, levelsAtOnce) {
		for i, place := range some {
			blanks[i].Place = place
		}
		levels, err := load(ctx, p.reader, blanks[:len(some)]...)
		if err != nil {
			p.levels = nil
			return err
		}
		for _, level := range levels {
			p.levels[level.Place] = level
		}
	}
	for _, place := range places {
		sum := sums[place]
		p.sums.Add(place, sum)
		gap := p.levels[place].Distance(sum)
		if incident, raised := p.found.Unresolved[levelFault(place).Key()]; gap != incident.Gap || raised && gap == 0 {
			p.doubted = append(p.doubted, place)
		}
	}
	return nil
}

// sumMoved returns what the movements of each level in the pass come to at its end.
func (p *pass) sumMoved(ctx context.Context, places []warehouse.Place, start warehouse.Head) (map[warehouse.Place]warehouse.Quantities, error) {
	sums, cold := make(map[warehouse.Place]warehouse.Quantities, len(p.moved)), map[int64][]warehouse.Place{}
	for _, place := range places {
		net := p.moved[place]
		if opening, known := p.sums.Peek(place); known {
			sums[place] = opening.Plus(*net)
		} else if *net == (warehouse.Quantities{}) {
			// It may be a watched level, whose movements the pass has skipped once it was full.
			cold[p.end.Sequence] = append(cold[p.end.Sequence], place)
		} else {
			cold[start.Sequence] = append(cold[start.Sequence], place)
		}
	}
	for at, some := range cold {
		openings, err := p.reader.SumMovements(ctx, some, at)
		if err != nil {
			return nil, err
		}
		for place, opening := range openings {
			sums[place] = opening.Plus(*p.moved[place])
		}
	}
	return sums, nil
}

// addWatchedLevels adds the levels that have not moved, but have an incident or may need one.
func (p *pass) addWatchedLevels() {
	watch := func(place warehouse.Place) {
		if p.moved[place] == nil {
			p.moved[place] = new(warehouse.Quantities)
		}
	}
	for _, incident := range p.found.Unresolved {
		if incident.SKU != "" && incident.Warehouse != "" && incident.Reference == "" {
			watch(incident.Place)
		}
	}
	for range len(p.strays) {
		place := <-p.strays
		p.sums.Remove(place)
		watch(place)
	}
}

func levelFault(place warehouse.Place) warehouse.Fault {
	return warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: place}
}

// confirm replays a level before it is frozen or thawed, so that neither rests on what is kept in memory.
func (w *window) confirm(ctx context.Context, place warehouse.Place) error {
	replay, err := audit.Movements(ctx, w.Store, place)
	if err != nil {
		return err
	}
	gap := replay.Stored.Distance(replay.Moved)
	w.sums.Add(place, w.levels[place].Minus(replay.Stored.Minus(replay.Moved)))
	if gap == 0 {
		w.clear(levelFault(place))
		return nil
	}
	damage := replay.Damage
	if damage == nil {
		w.see(sightingOf(levelFault(place), gap, replay.Findings))
		return nil
	}
	// The level is right and the ledger is not, so it goes on selling, and is checked from its present figures.
	w.sums.Add(place, w.levels[place].Quantities)
	w.see(sightingOf(warehouse.Fault{Kind: warehouse.LedgerMismatch, Place: place, Reference: movementReference(damage.Sequence)},
		gap, append([]audit.Finding{*damage}, replay.Findings...)))
	w.clear(levelFault(place))
	return nil
}

func sightingOf(fault warehouse.Fault, gap int64, findings []audit.Finding) warehouse.Sighting {
	return warehouse.Sighting{Fault: fault, Gap: gap, Summary: findings[0].Summary, Context: warehouse.IncidentContext{Findings: audit.Summaries(findings)}}
}
