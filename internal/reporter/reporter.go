// Package reporter takes in reports of any length: it checks them whole, then applies them in slices between orders.
package reporter

import (
	"context"
	"crypto/rand"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// MaxListed is how many changes and unknown codes a Result spells out.
	MaxListed = 1000
	// readLines is how many lines one query is about.
	readLines = 1000
)

// Reporter applies reports to a ledger.
type Reporter struct {
	Store     *store.Store
	Committer *committer.Committer
}

// Result is what a report did or, in a dry run, would do.
type Result struct {
	warehouse.ReportRecord
	Changes  []warehouse.Change
	Unknown  []warehouse.Name
	Repeated bool
}

func (r *Result) list(changes []warehouse.Change) {
	r.Changes = append(r.Changes, changes[:min(len(changes), MaxListed-len(r.Changes))]...)
}

// Progress is how far a call has come. While it is checking, Total may be zero: a file is still being read.
type Progress struct {
	Applying    bool
	Done, Total int
}

// call is some reports that stand or fall together until they are applied.
type call struct {
	Reporter
	envelope warehouse.Envelope
	head     warehouse.Head
	content  warehouse.Hash
	progress Progress
	notify   func(Progress)
}

// Apply checks every report, of one warehouse each, and then applies them in turn. notify may be nil.
//
// A call that is interrupted may be made again. With a request id it goes on where it stopped; without one, the
// levels that it had reached are found unchanged.
func (r Reporter) Apply(ctx context.Context, envelope warehouse.Envelope, reports []warehouse.Report, notify func(Progress)) ([]Result, error) {
	head, err := r.Store.Head(ctx)
	if err != nil {
		return nil, err
	}
	c := &call{Reporter: r, envelope: envelope, head: head, notify: notify}
	lengths := make([]int, len(reports))
	for i, report := range reports {
		lengths[i] = length(report.Lines)
		c.progress.Total += lengths[i]
	}
	plans := make([]*plan, len(reports))
	for i, report := range reports {
		if plans[i], err = c.plan(ctx, report, lengths[i]); err != nil {
			return nil, err
		}
	}
	id := envelope.RequestID
	if id == "" {
		id = warehouse.ID(rand.Text())
	}
	c.progress = Progress{Applying: !envelope.DryRun}
	for _, p := range plans {
		if err := c.judge(ctx, p, id); err != nil {
			return nil, err
		}
		p.queue, p.counts = warehouse.QueueCounts(p.counts), nil
		c.progress.Total += p.queue.Len()
	}
	step, results := c.apply, make([]Result, len(plans))
	if envelope.DryRun {
		step = c.preview
	}
	for i, p := range plans {
		if err := step(ctx, p); err != nil {
			return nil, err
		}
		results[i] = p.result
	}
	return results, nil
}

// Skipped returns the keys of those of some codes that a report would count on no level.
func (r Reporter) Skipped(ctx context.Context, report warehouse.Report, codes []warehouse.Name) (map[string]bool, error) {
	skipped := map[string]bool{}
	for some := range slices.Chunk(codes, readLines) {
		counts := make([]warehouse.Count, len(some))
		for i, code := range some {
			counts[i].SKU = code
		}
		resolved, err := cache.Read(ctx, r.Store, warehouse.Head{}, warehouse.Caller{}, warehouse.ResolveCodes{Report: report, Counts: counts})
		if err != nil {
			return nil, err
		}
		for _, count := range resolved.Unknown {
			skipped[count.SKU.Key()] = true
		}
	}
	return skipped, nil
}

func (c *call) advance(lines int) {
	if c.progress.Done += lines; c.notify != nil {
		c.notify(c.progress)
	}
}

// ask reads the database itself. Through the node's cache, a long file would push out the rows that sell.
func ask[A any](ctx context.Context, c *call, query warehouse.Query[A]) (A, error) {
	return cache.Read(ctx, c.Store, c.head, c.envelope.Caller, query)
}
