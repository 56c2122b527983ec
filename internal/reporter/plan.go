package reporter

import (
	"context"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// plan is a checked report with one count for each SKU.
type plan struct {
	report warehouse.Report
	// counts move to the queue once they have been judged.
	counts []warehouse.Count
	queue  warehouse.CountQueue
	// uncounted are the levels that a complete report lists without a quantity.
	uncounted []warehouse.Count
	result    Result
	// begun says that an earlier call with the same request id has applied some or all of it.
	begun, overtaken bool
}

// plan checks a report's lines, and sums them by SKU. It is told their number, since to grow the counts would hold them twice.
func (c *call) plan(ctx context.Context, given warehouse.Report, length int) (*plan, error) {
	report, err := ask(ctx, c, warehouse.CheckReport{Report: given})
	if err != nil {
		return nil, err
	}
	given.Warehouse = report.Warehouse
	c.content = given.Chain(c.content)
	if c.envelope.RequestID != "" {
		for lines := range chunks(report.Lines) {
			c.content = warehouse.ChainLines(c.content, lines)
		}
	}
	p, unknown := &plan{report: report}, warehouse.UnknownCodes{Limit: MaxListed}
	p.counts, err = c.sum(ctx, report, report.Lines, length, func(resolved warehouse.Resolved) {
		unknown.Add(resolved.Unknown)
		c.advance(len(resolved.Counts) + len(resolved.Unknown))
	})
	p.report.Lines, p.result.Unknown, p.result.UnknownCodes = nil, unknown.First(), unknown.Total
	if err != nil || !report.Complete {
		return p, err
	}
	return p, c.addAbsent(ctx, p)
}

// addAbsent counts the levels that a complete report leaves out as 0.
func (c *call) addAbsent(ctx context.Context, p *plan) (err error) {
	if p.uncounted, err = c.sum(ctx, p.report, p.report.Uncounted, 0, func(warehouse.Resolved) {}); err != nil {
		return err
	}
	var absent []warehouse.Count
	if err := c.eachLevel(ctx, p.report.Warehouse, 0, func(skus []warehouse.Name) error {
		for _, sku := range warehouse.Unlisted(warehouse.Unlisted(skus, p.counts), p.uncounted) {
			absent = append(absent, p.report.Absent(sku))
		}
		return nil
	}); err != nil {
		return err
	}
	p.counts, err = warehouse.SumCounts(append(p.counts, absent...))
	return err
}

// eachLevel visits the SKUs of a warehouse's levels, some at a time.
func (c *call) eachLevel(ctx context.Context, home warehouse.Name, reportedBefore warehouse.Time, visit func([]warehouse.Name) error) error {
	for page := (store.Page{Size: readLines}); ; {
		places, err := c.Store.Places(ctx, home, reportedBefore, page)
		if err != nil || len(places.Rows) == 0 {
			return err
		}
		skus := make([]warehouse.Name, len(places.Rows))
		for i, place := range places.Rows {
			skus[i] = place.SKU
		}
		if err := visit(skus); err != nil || places.Next == "" {
			return err
		}
		page.After = places.Next
	}
}

// judge finds where an earlier call with the same id stopped or, if there was none, whether the report is plausible.
func (c *call) judge(ctx context.Context, p *plan, id warehouse.ID) error {
	record := p.report.Record(id, c.content)
	record.UnknownCodes = p.result.UnknownCodes
	p.result.ReportRecord = record
	if c.envelope.RequestID != "" {
		earlier, err := ask(ctx, c, warehouse.Lookup[warehouse.ReportRecord]{Blank: record})
		if err != nil {
			return err
		}
		if earlier != nil {
			p.result.ReportRecord, p.result.Repeated = *earlier, earlier.Finished
			p.counts, p.begun = earlier.Remaining(p.counts), true
			// A report as of "now" keeps the time of its first arrival.
			for i := range p.counts {
				if p.counts[i].AsOf == p.report.AsOf {
					p.counts[i].AsOf = earlier.AsOf
				}
			}
			p.overtaken, err = c.Store.Overtaken(ctx, *earlier)
			return err
		}
	}
	return c.guard(ctx, p)
}

// guard refuses a report that would empty its warehouse. Most have too few zeros for that, and cost no query.
func (c *call) guard(ctx context.Context, p *plan) error {
	var zeros []warehouse.Count
	for _, count := range p.counts {
		if count.Quantity == 0 && !p.report.Force {
			zeros = append(zeros, count)
		}
	}
	if len(zeros) <= warehouse.HarmlessEmptied {
		return nil
	}
	stocked, err := c.Store.StockedLevels(ctx, p.report.Warehouse)
	if err != nil || p.report.CheckEmptied(min(len(zeros), stocked), stocked) == nil {
		return err
	}
	emptied := 0
	for some := range slices.Chunk(zeros, readLines) {
		preview, err := ask(ctx, c, warehouse.PreviewCounts{Report: p.report, Counts: some})
		if err != nil {
			return err
		}
		emptied += preview.Emptied
	}
	return p.report.CheckEmptied(emptied, stocked)
}

// preview works out what a plan would do, without holding up the committer.
func (c *call) preview(ctx context.Context, p *plan) error {
	p.result.ID = ""
	for p.queue.Len() > 0 {
		some := p.queue.Take(readLines)
		preview, err := ask(ctx, c, warehouse.PreviewCounts{Report: p.report, Counts: some})
		if err != nil {
			return err
		}
		p.result.Add(preview.Tally)
		p.result.list(preview.Changes)
		c.advance(len(some))
	}
	return nil
}
