package warehouse

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCountsSortByKeyAndThenByPosition(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.SampledFrom([]string{"", "sku-"}).Draw(t, "prefix")
		var counts []Count
		for i, key := range rapid.SliceOf(rapid.StringMatching(`(aaaaaaaa)?[ab杯]{0,3}`)).Draw(t, "keys") {
			counts = append(counts, Count{key: prefix + key, position: int32(i)})
		}
		want := slices.Clone(counts)
		slices.SortStableFunc(want, func(a, b Count) int { return strings.Compare(a.key, b.key) })
		SortCounts(counts)
		require.Equal(t, want, counts)
	})
}
