package warehouse

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCountsLeaveTheirQueueAsTheyCame(t *testing.T) {
	t.Parallel()
	counts := []Count{
		{SKU: "Cup", key: "cup", Quantity: maxQuantity, UnitCost: "12.50", AsOf: 1_800_000_000_000_000, create: true},
		{SKU: "MUG", key: "mug", AsOf: 1},
		{SKU: "杯子", key: "杯子", Quantity: 7, AsOf: 1_800_000_000_000_001},
	}
	queue := QueueCounts(counts)
	require.Equal(t, counts[:2], queue.Take(2))
	require.Equal(t, 1, queue.Len())
	require.Equal(t, counts[2:], queue.Take(2))
	require.Empty(t, queue.Take(2))
}
