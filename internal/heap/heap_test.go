package heap_test

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/heap"
)

func TestThePaceFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	heap.Pace()
	awaitPercent := func(least, most uint64) {
		require.Eventually(t, func() bool {
			runtime.GC()
			percent := []metrics.Sample{{Name: "/gc/gogc:percent"}}
			metrics.Read(percent)
			return least <= percent[0].Value.Uint64() && percent[0].Value.Uint64() <= most
		}, time.Minute, time.Millisecond)
	}
	large := make([]byte, 256<<20)
	awaitPercent(50, 60)
	runtime.KeepAlive(large)
	awaitPercent(800, 1700)
}
