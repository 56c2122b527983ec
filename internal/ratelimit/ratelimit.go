// Package ratelimit spaces out calls by the generic cell rate algorithm, which keeps one time for each caller.
package ratelimit

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// Past this many callers, the one that has been quiet for longest starts afresh.
const maxCallers = 200_000

// Rate is a number of calls a second. A caller may make a second's worth, and at least one, at once.
type Rate float64

// Interval is the time that one call uses up.
func (r Rate) Interval() time.Duration { return time.Duration(float64(time.Second) / float64(r)) }

// Tolerance is how far ahead of its rate a caller may be and still make a call.
func (r Rate) Tolerance() time.Duration {
	return time.Duration(math.Ceil(float64(r))-1) * r.Interval()
}

// Limiter holds many callers to one rate, within one node.
type Limiter struct {
	rate  Rate
	mutex sync.Mutex
	// due is when each caller's calls so far would have been made at exactly the rate.
	due *simplelru.LRU[string, time.Time]
}

// New returns a limiter for a rate above zero.
func New(rate Rate) *Limiter {
	due, err := simplelru.NewLRU[string, time.Time](maxCallers, nil)
	if err != nil {
		panic(err)
	}
	return &Limiter{rate: rate, due: due}
}

// Take counts a call and returns zero, or returns how long the caller must wait. A refused call uses nothing up.
func (l *Limiter) Take(caller string, now time.Time) (wait time.Duration) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	due, _ := l.due.Get(caller)
	if due.Before(now) {
		due = now
	}
	if wait = due.Sub(now) - l.rate.Tolerance(); wait > 0 {
		return wait
	}
	l.due.Add(caller, due.Add(l.rate.Interval()))
	return 0
}
