package peers

import (
	"context"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	never = -1
	// callBytes is about what a call costs before any of its request has come: a goroutine and its stream.
	callBytes = 16 << 10
)

// Conn counts the bytes that its client has sent, to tell how many of them the server may still be holding.
type Conn struct {
	net.Conn
	listener *Listener
	read     atomic.Int64
	// idleAt is how much had been read when the last request had been answered.
	idleAt atomic.Int64

	// awaited counts the calls that are unfinished now. Those in expected stay there until the next sweep.
	awaited atomic.Int64

	mutex    sync.Mutex
	expected []*call
	closed   bool

	// These belong to the sweep.
	held, seen int64
	heard      time.Time
}

// address leads back to its connection, since it is all of one that gRPC shows.
type address struct {
	net.Addr
	conn *Conn
}

// At returns the connection that has a local address.
func At(local net.Addr) *Conn { return local.(address).conn }

// LocalAddr implements net.Conn.
func (c *Conn) LocalAddr() net.Addr { return address{c.Conn.LocalAddr(), c} }

func (c *Conn) Read(into []byte) (int, error) {
	count, err := c.Conn.Read(into)
	c.read.Add(int64(count))
	return count, err
}

// CloseWrite lets net/http get a refusal through to a client that is still sending.
func (c *Conn) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

// Close implements net.Conn.
func (c *Conn) Close() error {
	c.listener.mutex.Lock()
	delete(c.listener.conns, c)
	c.listener.mutex.Unlock()
	c.mutex.Lock()
	for _, waiting := range c.expected {
		waiting.settle()
	}
	// A refused call can keep its connection in memory long after this.
	c.expected, c.closed = nil, true
	c.mutex.Unlock()
	return c.Conn.Close()
}

// Idle says that a connection with one request at a time has none. What is read from now on is the next.
func (c *Conn) Idle() { c.idleAt.Store(c.read.Load()) }

// call is the context of one of several requests that share a connection.
type call struct {
	context.Context
	conn    *Conn
	from    int64
	settled atomic.Bool
	// due belongs to the sweep.
	due time.Time
}

// settle stops waiting for the call's request.
func (c *call) settle() {
	if !c.settled.Swap(true) {
		c.conn.await(-1)
	}
}

func (c *Conn) await(calls int64) {
	c.awaited.Add(calls)
	c.listener.awaited.Add(calls)
}

// Crowded says that the connection should begin no more calls for now, or a flood of sound ones would get it closed.
//
// A third of the room goes to the calls that come first, and a third is shared evenly among the connections. The rest
// is for the bytes of their requests.
func (c *Conn) Crowded() bool {
	l := c.listener
	third, own := l.limits.Bytes/callBytes/3, c.awaited.Load()
	if l.awaited.Load() < third {
		return false
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return own*int64(len(l.conns)) > third
}

type callKey struct{}

func (c *call) Value(key any) any {
	if key == (callKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// Expect says that a request has begun. It is unfinished until Arrived is called with the context, or that ends.
func (c *Conn) Expect(ctx context.Context) context.Context {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.closed {
		return ctx
	}
	begun := &call{Context: ctx, conn: c, from: c.read.Load()}
	c.await(1)
	c.expected = append(c.expected, begun)
	return begun
}

// Arrived says that the request of a context is whole.
func Arrived(ctx context.Context) {
	if c, expected := ctx.Value(callKey{}).(*call); expected {
		c.settle()
	}
}

// examine works out the most that the connection can be holding, and says whether a request is overdue.
func (c *Conn) examine(now time.Time) (overdue bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	read, limits := c.read.Load(), c.listener.limits
	if c.held = 0; read != c.seen {
		c.seen, c.heard = read, now
	}
	if from := c.idleAt.Load(); from != never {
		c.held = min(read-from, limits.RequestBytes)
	}
	c.expected = slices.DeleteFunc(c.expected, func(c *call) bool {
		if c.Err() != nil {
			c.settle()
		}
		return c.settled.Load()
	})
	calls := int64(len(c.expected))
	if calls == 0 {
		return false
	}
	for _, waiting := range c.expected {
		if waiting.due.IsZero() {
			waiting.due = now.Add(limits.Patience)
		}
	}
	oldest := c.expected[0]
	c.held = max(c.held, calls*callBytes+min(read-oldest.from, calls*limits.RequestBytes))
	return now.After(oldest.due)
}
