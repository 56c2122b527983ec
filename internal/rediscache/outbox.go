package rediscache

import (
	"errors"
	"sync"
)

// What does not fit is not written. It expires, or a repair finds it.
const maxWaitingWrites = 100_000

// stamped is a value as of a position or version, of which the higher is the later.
type stamped[V any] struct {
	value V
	stamp int64
}

// outbox holds the latest value of each key until it has been written, so a hot key costs one write a flush.
type outbox[K comparable, V any] struct {
	mutex   sync.Mutex
	waiting map[K]stamped[V]
}

func (o *outbox[K, V]) put(key K, value V, stamp int64) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.waiting == nil {
		o.waiting = map[K]stamped[V]{}
	}
	if held, found := o.waiting[key]; found && held.stamp <= stamp || !found && len(o.waiting) < maxWaitingWrites {
		o.waiting[key] = stamped[V]{value, stamp}
	}
}

// flush passes what is waiting to write, and keeps it for the next time if Redis is away.
func (o *outbox[K, V]) flush(link *Link, write func(map[K]stamped[V]) error) error {
	if link.down.Load() {
		return nil
	}
	o.mutex.Lock()
	taken := o.waiting
	o.waiting = nil
	o.mutex.Unlock()
	if len(taken) == 0 {
		return nil
	}
	err := write(taken)
	if errors.Is(err, errDown) {
		for key, held := range taken {
			o.put(key, held.value, held.stamp)
		}
	}
	return unlessDown(err)
}
