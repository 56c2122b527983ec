package audit

import (
	"context"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Link is a movement's place in the hash chain. Its hash is empty before the first movement, and where it is unknown.
type Link struct {
	Sequence int64
	Hash     warehouse.Hash
}

// Chain checks that the movements after a link and through a sequence are all there, and hash as they should.
// It shows each to visit, and returns the last link.
func Chain(ctx context.Context, reader *store.Reader, last Link, through int64, visit func(*warehouse.Movement)) (Link, []Finding, error) {
	last, found, err := chain(ctx, reader, last, through, visit)
	if last.Sequence < through {
		found.missing(last.Sequence+1, through)
	}
	return last, found, err
}

func chain(ctx context.Context, reader *store.Reader, last Link, through int64, visit func(*warehouse.Movement)) (Link, findings, error) {
	var found findings
	err := reader.Walk(ctx, last.Sequence, through, func(m *warehouse.Movement) {
		if m.Sequence != last.Sequence+1 {
			found.missing(last.Sequence+1, m.Sequence-1)
		} else if (last.Hash != "" || last.Sequence == 0) && m.Hash != m.Chain(last.Hash) {
			found.add(m.Place, m.Sequence, "movement %d does not match its hash", m.Sequence)
		}
		last = Link{m.Sequence, m.Hash}
		visit(m)
	})
	return last, found, err
}

// Stretch checks the chain from one movement through another. A gap that reaches into it is reported from its start.
func Stretch(ctx context.Context, reader *store.Reader, first, through int64) ([]Finding, error) {
	before, err := linkBefore(ctx, reader, first)
	if err != nil {
		return nil, err
	}
	_, found, err := Chain(ctx, reader, before, through, func(*warehouse.Movement) {})
	return found, err
}

func linkBefore(ctx context.Context, reader *store.Reader, sequence int64) (Link, error) {
	if sequence <= 1 {
		return Link{}, nil
	}
	found, err := reader.Movements(ctx, store.MovementFilter{Through: sequence - 1, NewestFirst: true}, store.Page{Size: 1})
	if len(found.Rows) == 0 {
		return Link{}, err
	}
	return Link{found.Rows[0].Sequence, found.Rows[0].Hash}, err
}

func (f *findings) missing(first, last int64) {
	if first == last {
		f.add(warehouse.Place{}, first, "movement %d is missing", first)
	} else {
		f.add(warehouse.Place{}, first, "movements %d to %d are missing", first, last)
	}
}

const (
	// Below this, reading the movements is about as quick as counting their halves.
	shortestHalved = 256
	maxGaps        = 16
)

// Gaps looks for missing movements after one sequence and through another. Sequences have no gaps, so the database
// need only count, which is far quicker than Chain. It stops once it has found a few.
func Gaps(ctx context.Context, reader *store.Reader, after, through int64) ([]Finding, error) {
	count, err := reader.CountMovements(ctx, "", after, through)
	if err != nil || count >= through-after {
		return nil, err
	}
	if count == 0 || through-after <= shortestHalved {
		return Stretch(ctx, reader, after+1, through)
	}
	middle := after + (through-after)/2
	earlier, err := Gaps(ctx, reader, after, middle)
	if err != nil || len(earlier) >= maxGaps {
		return earlier, err
	}
	later, err := Gaps(ctx, reader, middle, through)
	// A gap that spans the middle is found in both halves, and whole in the later.
	if n := len(earlier); n > 0 && len(later) > 0 && earlier[n-1].Sequence == later[0].Sequence {
		earlier = earlier[:n-1]
	}
	return append(earlier, later...), err
}
