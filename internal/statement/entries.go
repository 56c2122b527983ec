package statement

import (
	"context"
	"fmt"
	"iter"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// Entry is an entry with what its voucher says of it.
type Entry struct {
	warehouse.BookEntry
	CreateTime    warehouse.Time
	Actor, Reason string
	// position is its place in the voucher.
	position int
}

// EntriesOf returns the entries of a voucher.
func EntriesOf(voucher warehouse.Voucher) []Entry {
	entries := make([]Entry, len(voucher.Entries))
	for i, entry := range voucher.Entries {
		entries[i] = Entry{entry, voucher.CreateTime, voucher.Actor, voucher.Reason, i}
	}
	return entries
}

// entries yields the entries of the query's month from some time on, oldest first.
func (b Books) entries(ctx context.Context, query Query, from warehouse.Time) iter.Seq2[Entry, error] {
	filter := store.VoucherFilter{From: max(from, b.Shop.StartOf(query.Month)), Through: max(1, b.Shop.StartOf(query.Month.Next())-1), SKU: query.SKU}
	return func(yield func(Entry, error) bool) {
		for voucher, err := range store.All(ctx, b.Reader.Vouchers, filter) {
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, entry := range EntriesOf(voucher) {
				wanted := (query.SKU == "" || entry.SKU == query.SKU) && (query.Warehouse == "" || entry.Warehouse == query.Warehouse)
				if wanted && !yield(entry, nil) {
					return
				}
			}
		}
	}
}

// Entries returns one page of a month's entries, oldest first.
func (b Books) Entries(ctx context.Context, query Query, page store.Page) (found store.Listing[Entry], err error) {
	const cursor = "%d %d"
	var start Entry
	if page.After != "" {
		if _, err := fmt.Sscanf(page.After, cursor, &start.CreateTime, &start.position); err != nil {
			return found, store.ErrPageToken
		}
	}
	for entry, err := range b.entries(ctx, query, start.CreateTime) {
		switch {
		case err != nil:
			return found, err
		case entry.CreateTime == start.CreateTime && entry.position < start.position:
		case len(found.Rows) == page.Size:
			found.Next = fmt.Sprintf(cursor, entry.CreateTime, entry.position)
			return found, nil
		default:
			found.Rows = append(found.Rows, entry)
		}
	}
	return found, nil
}
