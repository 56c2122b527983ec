// Package peers keeps slow and idle clients from using up a listener.
//
// No new connection is turned away, since whoever had filled the room could then keep all others out. Instead the
// connections that hold the most, or have been quiet the longest, are closed.
package peers

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const sweepInterval = 100 * time.Millisecond

// Limits says what the clients of one listener may hold between them.
type Limits struct {
	Connections int
	// Bytes bounds the requests that are unfinished, and RequestBytes is the most that the server keeps of one.
	Bytes, RequestBytes int64
	// Patience is how long a call that is expected may take to arrive.
	Patience time.Duration
}

// Listener accepts connections of type *Conn.
type Listener struct {
	net.Listener
	limits Limits
	// awaited sums those of the connections.
	awaited atomic.Int64

	mutex sync.Mutex
	conns map[*Conn]struct{}
}

// Limit returns a listener whose limits hold while Run runs.
func Limit(listener net.Listener, limits Limits) *Listener {
	return &Listener{Listener: listener, limits: limits, conns: map[*Conn]struct{}{}}
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	conn := &Conn{Conn: accepted, listener: l, heard: time.Now()}
	conn.idleAt.Store(never)
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.conns[conn] = struct{}{}
	return conn, nil
}

// Run closes the connections that are over a limit, until ctx ends. It works aside, so that calls need no timers.
func (l *Listener) Run(ctx context.Context) {
	ticker := time.NewTicker(sweepInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			l.sweep(time.Now())
		case <-ctx.Done():
			return
		}
	}
}

func (l *Listener) sweep(now time.Time) {
	l.mutex.Lock()
	conns := slices.Collect(maps.Keys(l.conns))
	l.mutex.Unlock()
	var held int64
	conns = slices.DeleteFunc(conns, func(c *Conn) bool {
		overdue := c.examine(now)
		if overdue {
			_ = c.Close()
		} else {
			held += c.held
		}
		return overdue
	})
	if held > l.limits.Bytes {
		slices.SortFunc(conns, func(a, b *Conn) int { return cmp.Compare(b.held, a.held) })
		for ; held > l.limits.Bytes; conns = conns[1:] {
			held -= conns[0].held
			_ = conns[0].Close()
		}
	}
	if surplus := len(conns) - l.limits.Connections; surplus > 0 {
		slices.SortFunc(conns, func(a, b *Conn) int { return a.heard.Compare(b.heard) })
		for _, c := range conns[:surplus] {
			_ = c.Close()
		}
	}
}
