// Package telemetry holds what a node records about itself.
package telemetry

import (
	"sync"
	"time"
)

// MinutesKept is how far back a Tally goes.
const MinutesKept = 24 * 60

// Minute counts the calls of one minute.
type Minute struct {
	Start             time.Time
	Accepted, Refused int64
}

// Tally counts calls by the minute, in a ring of fixed size.
type Tally struct {
	since time.Time
	mutex sync.Mutex
	ring  [MinutesKept]Minute
}

// NewTally starts a tally.
func NewTally(now time.Time) *Tally { return &Tally{since: now.Truncate(time.Minute)} }

// Add counts one call.
func (t *Tally) Add(now time.Time, accepted bool) {
	start := now.Truncate(time.Minute)
	t.mutex.Lock()
	defer t.mutex.Unlock()
	slot := t.slot(start)
	if !slot.Start.Equal(start) {
		*slot = Minute{Start: start}
	}
	if accepted {
		slot.Accepted++
	} else {
		slot.Refused++
	}
}

// Last returns up to count minutes, oldest first and quiet ones included. None is from before the tally began.
func (t *Tally) Last(now time.Time, count int) (minutes []Minute) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for back := min(count, MinutesKept) - 1; back >= 0; back-- {
		start := now.Truncate(time.Minute).Add(-time.Duration(back) * time.Minute)
		if slot := t.slot(start); slot.Start.Equal(start) {
			minutes = append(minutes, *slot)
		} else if !start.Before(t.since) {
			minutes = append(minutes, Minute{Start: start})
		}
	}
	return minutes
}

func (t *Tally) slot(start time.Time) *Minute { return &t.ring[start.Unix()/60%MinutesKept] }
