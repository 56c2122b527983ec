package inbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/ali1688"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// One write takes no more messages once it has this many, or this many bytes.
const (
	messagesInWrite = 64
	bytesInWrite    = 1 << 20
	writeTimeout    = 30 * time.Second
)

// Intake stores the messages that reach one node. Those that arrive during a write share the next, so a burst costs
// few commits and takes one connection, which on SQLite is the one that orders need.
type Intake struct {
	Store *store.Store

	mutex sync.Mutex
	// last is the write that began last, and newest the time of the last message.
	last   *write
	newest warehouse.Time
}

type write struct {
	rows   []warehouse.Callback
	bytes  int
	sealed bool
	err    error
	done   chan struct{}
}

// Put stores a message whose signature is good, even one that cannot be read. It keeps the first of each id.
func (i *Intake) Put(ctx context.Context, text string) error {
	w := i.join(callbackOf(text))
	select {
	case <-w.done:
		return w.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func callbackOf(text string) warehouse.Callback {
	message, _ := ali1688.Parse(text)
	id := warehouse.ID(message.ID)
	if id.Check("msgId") != nil {
		id = warehouse.ID(fmt.Sprintf("%x", sha256.Sum256([]byte(text))))
	}
	if warehouse.ID(message.Topic).Check("type") != nil {
		message.Topic = ""
	}
	return warehouse.Callback{
		Key: warehouse.CallbackKey(warehouse.PushSender, id), MessageID: id, Type: message.Topic, Body: text, Outcome: warehouse.CallbackPending,
	}
}

// join adds a callback to the write that has not begun yet, or to a new one.
func (i *Intake) join(callback warehouse.Callback) *write {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	// The time gives the order of arrival, even if the clock is coarse or is set back.
	i.newest = max(i.newest+1, warehouse.TimeOf(time.Now()))
	callback.CreateTime = i.newest
	w := i.last
	if w == nil || w.sealed || len(w.rows) >= messagesInWrite || w.bytes >= bytesInWrite {
		w = &write{done: make(chan struct{})}
		go i.run(i.last, w)
		i.last = w
	}
	w.rows, w.bytes = append(w.rows, callback), w.bytes+len(callback.Body)
	return w
}

// run has a context of its own, since a write is not any one caller's.
func (i *Intake) run(previous, w *write) {
	defer close(w.done)
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	if previous != nil {
		<-previous.done
	}
	i.mutex.Lock()
	w.sealed = true
	i.mutex.Unlock()
	w.err = i.Store.AddCallbacks(ctx, w.rows)
}
