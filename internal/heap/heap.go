// Package heap paces the garbage collector for a server whose live heap is small and whose garbage is plenty.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	slackBytes   = 64 << 20
	slackPercent = 33
	// The runtime takes a smaller heap to be this large.
	leastLiveBytes = 4 << 20
)

// Pace lets 64 MiB of garbage, and a third of the live heap more, gather between collections. GOGC overrides it.
//
// Each collection scans and shrinks every caller's stack, so its cost hardly falls with the heap, and by default a
// busy node collects ten times a second. A GOGC high enough for that would multiply the memory of a large import.
var Pace = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		repace(struct{}{})
	}
})

// repace runs after each collection, as the cleanup of an object that nothing keeps.
func repace(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(slackPercent + int(100*slackBytes/max(live[0].Value.Uint64(), leastLiveBytes)))
	runtime.AddCleanup(new(*byte), repace, struct{}{})
}
