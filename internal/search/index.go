// Package search finds the SKUs whose code, name or aliases hold some text, in a time that hardly grows with their number.
//
// The index lives in memory, so it is the same on every database and costs a write nothing. The first search builds
// it. From then on the log only marks keys as changed, and the next search reads those rows again.
package search

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// Past this many changed SKUs, the index is dropped, and built anew by the next search.
	maxChanged = 50_000
	readAtOnce = 5000
)

// ErrTooLarge means that the SKUs have more text than the index may hold.
var ErrTooLarge = errors.New("the catalogue is too large for the search index")

var skuTable = warehouse.SKU{}.Address().Table

// Document is the text by which a key is found.
type Document struct{ Key, Text string }

func documentOf(sku warehouse.SKU) Document {
	parts := []string{sku.Code.Key(), warehouse.Name(sku.Name).Key()}
	for _, alias := range sku.Aliases {
		parts = append(parts, alias.Code.Key())
	}
	return Document{sku.Code.Key(), strings.Join(parts, string(terminator))}
}

// Catalog is where the SKUs are stored.
type Catalog interface {
	// SKUsAfter returns SKUs in the order of their keys.
	SKUsAfter(ctx context.Context, key string, limit int) ([]warehouse.SKU, error)
	// SKUsAt returns those of the keys' SKUs that exist.
	SKUsAt(ctx context.Context, keys []string) ([]warehouse.SKU, error)
}

// Index is the index of one catalogue.
type Index struct {
	catalog  Catalog
	maxBytes int

	// refreshing is held while the database is read. It guards segments and tooLarge.
	refreshing sync.Mutex
	segments   []segment
	tooLarge   bool

	// marking is never held for long, since commits wait for it.
	marking sync.Mutex
	// changed is nil while there is no index to keep up.
	changed map[string]struct{}
}

// New returns an index for at most maxBytes of text. It takes about six times its text in memory.
func New(catalog Catalog, maxBytes int) *Index { return &Index{catalog: catalog, maxBytes: maxBytes} }

// Note takes in a committed batch. It may be given one twice, or out of turn.
func (x *Index) Note(entry warehouse.Entry) {
	x.marking.Lock()
	defer x.marking.Unlock()
	keys := entry.Changes[skuTable.Name]
	if x.changed == nil || len(x.changed)+len(keys) > maxChanged {
		x.changed = nil
		return
	}
	for _, key := range keys {
		x.changed[key] = struct{}{}
	}
}

// Apply implements follower.Handler.
func (x *Index) Apply(_ context.Context, _ warehouse.Head, entries []warehouse.Entry) error {
	for _, entry := range entries {
		x.Note(entry)
	}
	return nil
}

// Rebuild implements follower.Handler.
func (x *Index) Rebuild(context.Context, warehouse.Head, warehouse.Head) error {
	x.swapChanged(nil)
	return nil
}

func (x *Index) swapChanged(next map[string]struct{}) (previous map[string]struct{}) {
	x.marking.Lock()
	defer x.marking.Unlock()
	previous, x.changed = x.changed, next
	return previous
}

// Find returns, in order, up to limit keys after a key whose SKUs hold the text in any letter case.
func (x *Index) Find(ctx context.Context, text, after string, limit int) (keys []string, err error) {
	segments, err := x.refresh(ctx)
	if err != nil {
		return nil, err
	}
	query := []byte(warehouse.Name(text).Key())
	for i := segmentFor(segments, after); i < len(segments) && len(keys) < limit; i++ {
		keys = segments[i].find(keys, query, after, limit)
	}
	return keys, nil
}

// segmentFor returns the last segment that starts at or before the key, or else the first.
func segmentFor(segments []segment, key string) int {
	return max(0, sort.Search(len(segments), func(i int) bool { return segments[i].keys[0] > key })-1)
}

func (x *Index) refresh(ctx context.Context) (_ []segment, err error) {
	x.refreshing.Lock()
	defer x.refreshing.Unlock()
	if x.tooLarge {
		return nil, ErrTooLarge
	}
	// Marking starts before reading does, so a change is either read now or marked for the next search.
	if changed := x.swapChanged(map[string]struct{}{}); changed == nil {
		err = x.build(ctx)
	} else if len(changed) > 0 {
		err = x.update(ctx, slices.Sorted(maps.Keys(changed)))
	}
	if err != nil {
		x.swapChanged(nil)
		x.segments, x.tooLarge = nil, errors.Is(err, ErrTooLarge)
	}
	return x.segments, err
}

func (x *Index) build(ctx context.Context) error {
	var documents []Document
	x.segments = nil
	for after, size := "", 0; ; after = documents[len(documents)-1].Key {
		skus, err := x.catalog.SKUsAfter(ctx, after, readAtOnce)
		if err != nil {
			return err
		}
		for _, sku := range skus {
			document := documentOf(sku)
			documents, size = append(documents, document), size+len(document.Text)+1
		}
		if size > x.maxBytes {
			return ErrTooLarge
		}
		if len(skus) < readAtOnce {
			x.segments = segmentsOf(documents)
			return nil
		}
	}
}

func (x *Index) update(ctx context.Context, keys []string) error {
	skus, err := x.catalog.SKUsAt(ctx, keys)
	if err != nil {
		return err
	}
	texts := map[string]string{}
	for _, sku := range skus {
		document := documentOf(sku)
		texts[document.Key] = document.Text
	}
	changes := make([][]Document, max(1, len(x.segments)))
	for _, key := range keys {
		i := segmentFor(x.segments, key)
		changes[i] = append(changes[i], Document{key, texts[key]})
	}
	// Searches may still be reading the old segments.
	var updated []segment
	for i, some := range changes {
		var old segment
		if i < len(x.segments) {
			old = x.segments[i]
		}
		updated = append(updated, old.with(some)...)
	}
	size := 0
	for _, s := range updated {
		size += len(s.index.Bytes())
	}
	if x.segments = updated; size > x.maxBytes {
		return ErrTooLarge
	}
	return nil
}
