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
	// While others move stock, there is a rest after each slice, and the database is tidied after so many.
	restBetweenSlices, slicesBetweenTidying = 2 * time.Millisecond, 16
)

// pace chooses the length of each slice.
type pace struct {
	length   int
	sequence int64
	busyTime time.Time
	slices   int
}

// observe takes in the answer to a slice. A gap in the sequence is someone else's movement.
func (p *pace) observe(slice warehouse.SliceResult) {
	if p.sequence != 0 && slice.Sequence != p.sequence+int64(len(slice.Changes)) {
		p.length, p.busyTime = shortestSlice, time.Now()
	} else if p.quiet() {
		p.length = min(2*p.length, longestSlice)
	}
	p.sequence, p.slices = slice.Sequence, p.slices+1
}

func (p *pace) quiet() bool { return time.Since(p.busyTime) > quietAfter }

// depth is how many slices may be queued. With two, one is decided while the other is written.
func (p *pace) depth() int {
	if p.slices > 0 && p.quiet() {
		return 2
	}
	return 1
}

type queuedSlice struct {
	*committer.Pending[warehouse.SliceResult]
	length int
}

// applySlices submits at least one, so that a report without lines, or a repeat, is still recorded with its callback.
func (c *call) applySlices(ctx context.Context, p *plan) error {
	// After a failure, nobody waits for the slice behind it.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	pace, atomic := pace{length: shortestSlice}, p.queue.Len() <= AtomicLevels
	if atomic {
		pace.length = AtomicLevels
	}
	if p.begun {
		c.envelope.RequestID = ""
	}
	var queued []queuedSlice
	for slice := (warehouse.ReportSlice{Content: c.content, Overtaken: p.overtaken}); !slice.Last || len(queued) > 0; {
		if !slice.Last && len(queued) < pace.depth() {
			if len(slice.Counts) > 0 {
				slice.After = slice.Counts[len(slice.Counts)-1]
			}
			slice.Record, slice.Counts = p.result.ReportRecord, p.queue.Take(pace.length)
			slice.Last = p.queue.Len() == 0
			queued = append(queued, queuedSlice{c.queue(ctx, slice, atomic), len(slice.Counts)})
			// The call's first slice claims its request id. After that, the record tells a repeat.
			c.envelope.RequestID = ""
			continue
		}
		answer, err := queued[0].Wait()
		if err != nil {
			return err
		}
		p.result.ReportRecord = answer.Record
		p.result.list(answer.Changes)
		pace.observe(answer)
		c.advance(queued[0].length)
		if queued = queued[1:]; len(queued) == 0 && !slice.Last && !pace.quiet() {
			c.giveWay(ctx, pace.slices)
		}
	}
	return nil
}

func (c *call) queue(ctx context.Context, slice warehouse.ReportSlice, atomic bool) *committer.Pending[warehouse.SliceResult] {
	if atomic {
		return committer.Queue(ctx, c.Committer, c.envelope, slice)
	}
	return committer.QueueLong(ctx, c.Committer, c.envelope, slice)
}

// giveWay leaves the committer, and its core, to others for a moment. Go looks at the network only every 10 ms while
// no core is idle, and slice after slice would keep one busy.
func (c *call) giveWay(ctx context.Context, slices int) {
	time.Sleep(restBetweenSlices)
	if slices%slicesBetweenTidying == 0 {
		// The slices are durable without it.
		_ = c.Store.Tidy(ctx)
	}
}

func (c *call) apply(ctx context.Context, p *plan) error {
	if err := c.applySlices(ctx, p); err != nil || !p.report.Complete {
		return err
	}
	record := p.result.ReportRecord
	return c.eachLevel(ctx, record.Warehouse, min(record.AsOf, record.CreateTime), func(skus []warehouse.Name) error {
		_, err := committer.Submit(ctx, c.Committer, c.envelope, warehouse.CountLatecomers{Record: record, SKUs: warehouse.Unlisted(skus, p.uncounted)})
		return err
	})
}
