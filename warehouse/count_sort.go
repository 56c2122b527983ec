package warehouse

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

// SortCounts puts counts in the order of their keys, which is that in which rows are stored.
//
// It sorts small stand-ins that hold the start of each key. A million keys are scattered over far more memory than a
// processor's cache holds, and fetching them would take most of the time.
func SortCounts(counts []Count) {
	type standIn struct {
		start uint64
		index int
	}
	shared, order := sharedPrefix(counts), make([]standIn, len(counts))
	for i := range counts {
		var start [8]byte
		copy(start[:], counts[i].key[shared:])
		order[i] = standIn{binary.BigEndian.Uint64(start[:]), i}
	}
	slices.SortFunc(order, func(a, b standIn) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		x, y := &counts[a.index], &counts[b.index]
		return cmp.Or(strings.Compare(x.key, y.key), cmp.Compare(x.position, y.position))
	})
	// Each cycle of the order is followed once, so the counts need no second array.
	for first := range order {
		displaced, at := counts[first], first
		for order[at].index != first {
			from := order[at].index
			counts[at], order[at].index, at = counts[from], at, from
		}
		counts[at], order[at].index = displaced, at
	}
}

// sharedPrefix is the number of bytes that all the keys start with alike.
func sharedPrefix(counts []Count) int {
	if len(counts) == 0 {
		return 0
	}
	prefix := counts[0].key
	for i := range counts {
		for !strings.HasPrefix(counts[i].key, prefix) {
			prefix = prefix[:len(prefix)-1]
		}
	}
	return len(prefix)
}
