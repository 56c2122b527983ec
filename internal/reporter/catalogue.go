package reporter

import (
	"context"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const catalogueSlice = 128

// Describe checks a catalogue whole, and then applies it in slices. notify may be nil.
func (r Reporter) Describe(ctx context.Context, envelope warehouse.Envelope, rows []warehouse.Description, notify func(Progress)) (described warehouse.Described, err error) {
	c := &call{Reporter: r, envelope: envelope, notify: notify}
	if c.head, err = r.Store.Head(ctx); err != nil {
		return described, err
	}
	if rows, err = warehouse.MergeDescriptions(rows); err != nil {
		return described, err
	}
	for some := range slices.Chunk(rows, readLines) {
		c.content = warehouse.ChainDescriptions(c.content, some)
	}
	if repeat, err := ask(ctx, c, warehouse.CatalogueApplied{RequestID: envelope.RequestID, Content: c.content}); repeat || err != nil {
		return warehouse.Described{Unchanged: len(rows)}, err
	}
	c.progress.Total = len(rows)
	for some := range slices.Chunk(rows, readLines) {
		part, err := ask(ctx, c, warehouse.PreviewDescriptions{Descriptions: some})
		if err != nil {
			return described, err
		}
		described.Created += part.Created
		described.Changed += part.Changed
		described.Unchanged += part.Unchanged
		c.advance(len(some))
	}
	if envelope.DryRun {
		return described, nil
	}
	c.progress = Progress{Applying: true, Total: len(rows)}
	for some := range slices.Chunk(rows, catalogueSlice) {
		// The last slice claims the request id, so a call that was interrupted is not taken for one that was applied.
		slice := warehouse.Envelope{Caller: envelope.Caller}
		if c.progress.Done+len(some) == len(rows) {
			slice = envelope
		}
		if _, err := committer.Submit(ctx, r.Committer, slice, warehouse.DescribeSKUs{Content: c.content, Descriptions: some}); err != nil {
			return described, err
		}
		c.advance(len(some))
	}
	return described, nil
}
