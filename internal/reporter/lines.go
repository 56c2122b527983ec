package reporter

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// sum turns about so many lines into one count for each SKU. It shows observe each part as it is resolved.
func (c *call) sum(
	ctx context.Context, report warehouse.Report, lines iter.Seq[warehouse.ReportLine], length int, observe func(warehouse.Resolved),
) ([]warehouse.Count, error) {
	checked := make([]warehouse.Count, 0, length)
	for chunk := range chunks(lines) {
		some, err := ask(ctx, c, warehouse.CheckLines{Report: report, Lines: chunk, First: len(checked)})
		if err != nil {
			return nil, err
		}
		checked = append(checked, some...)
	}
	// In a file's own order, nearly every code would be looked up on another page of the database.
	warehouse.SortCounts(checked)
	counts := checked[:0]
	for resolved, err := range c.resolve(ctx, report, checked) {
		if err != nil {
			return nil, err
		}
		counts = append(counts, resolved.Counts...)
		observe(resolved)
	}
	return warehouse.SumCounts(counts)
}

// resolve yields what checked lines mean, in their order. It asks about each chunk before it waits for the one before.
func (c *call) resolve(ctx context.Context, report warehouse.Report, checked []warehouse.Count) iter.Seq2[warehouse.Resolved, error] {
	return func(yield func(warehouse.Resolved, error) bool) {
		var (
			asking   sync.WaitGroup
			previous func() (warehouse.Resolved, error)
		)
		defer asking.Wait()
		for chunk := range slices.Chunk(checked, readLines) {
			answer := sync.OnceValues(func() (warehouse.Resolved, error) {
				return ask(ctx, c, warehouse.ResolveCodes{Report: report, Counts: chunk})
			})
			asking.Go(func() {
				// A panic comes again in the caller, where it fails one call and not the node.
				defer func() { _ = recover() }()
				_, _ = answer()
			})
			if previous != nil && !yield(previous()) {
				return
			}
			previous = answer
		}
		if previous != nil {
			yield(previous())
		}
	}
}

func length(lines iter.Seq[warehouse.ReportLine]) (count int) {
	for chunk := range chunks(lines) {
		count += len(chunk)
	}
	return count
}

// chunks yields the lines some at a time, in a slice that it uses again.
func chunks(lines iter.Seq[warehouse.ReportLine]) iter.Seq[[]warehouse.ReportLine] {
	return func(yield func([]warehouse.ReportLine) bool) {
		if lines == nil {
			return
		}
		var chunk []warehouse.ReportLine
		for line := range lines {
			if chunk = append(chunk, line); len(chunk) == readLines {
				if !yield(chunk) {
					return
				}
				chunk = chunk[:0]
			}
		}
		if len(chunk) > 0 {
			yield(chunk)
		}
	}
}
