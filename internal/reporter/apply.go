package reporter

import (
	"context"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// AtomicLevels is the most levels of a report that is applied in one command.
	AtomicLevels = 500
	// An order waits for the slice before it, so slices are short while others move stock, and long while nobody does.
	shortestSlice, longestSlice = 32, 2048
	quietAfter                  = time.Second
)

// pace chooses the length of each slice.
type pace struct {
	length   int
	sequence int64
	busyTime time.Time
}

// observe takes in the answer to a slice. A gap in the sequence is someone else's movement.
func (p *pace) observe(slice warehouse.SliceResult) {
	if p.sequence != 0 && slice.Sequence != p.sequence+int64(len(slice.Changes)) {
		p.length, p.busyTime = shortestSlice, time.Now()
	} else if time.Since(p.busyTime) > quietAfter {
		p.length = min(2*p.length, longestSlice)
	}
	p.sequence = slice.Sequence
}

// apply submits at least one slice, so that a report without lines, or a repeat, is still recorded with its callback.
func (c *call) apply(ctx context.Context, p *plan) error {
	pace := pace{length: shortestSlice}
	if p.queue.Len() <= AtomicLevels {
		pace.length = AtomicLevels
	}
	if p.begun {
		c.envelope.RequestID = ""
	}
	for last := false; !last; {
		counts := p.queue.Take(pace.length)
		last = p.queue.Len() == 0
		slice, err := committer.Submit(ctx, c.Committer, c.envelope, warehouse.ReportSlice{
			Content: c.content, Record: p.result.ReportRecord, Counts: counts,
			Last: last, Overtaken: p.overtaken,
		})
		if err != nil {
			return err
		}
		// The call's first slice claims its request id. After that, the record tells a repeat.
		c.envelope.RequestID = ""
		p.result.ReportRecord = slice.Record
		p.result.list(slice.Changes)
		pace.observe(slice)
		c.advance(len(counts))
	}
	if !p.report.Complete {
		return nil
	}
	record := p.result.ReportRecord
	return c.eachLevel(ctx, record.Warehouse, min(record.AsOf, record.CreateTime), func(skus []warehouse.Name) error {
		_, err := committer.Submit(ctx, c.Committer, c.envelope, warehouse.CountLatecomers{Record: record, SKUs: warehouse.Unlisted(skus, p.uncounted)})
		return err
	})
}
