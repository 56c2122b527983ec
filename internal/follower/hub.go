package follower

import (
	"context"
	"sync"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// MaxSubscribers limits the watches that one node serves.
	MaxSubscribers = 10_000
	// With news every 50 ms, this is three seconds in which a reader has taken none of it.
	maxWaitingNews = 64
)

// News is what changed between two heads.
type News struct {
	Head    warehouse.Head
	Changed []warehouse.Address
	// Rebuilt means that anything may have changed.
	Rebuilt bool
}

// Hub passes one follower's news to many readers, and drops those that fall behind rather than wait for them.
type Hub struct {
	mutex       sync.Mutex
	head        warehouse.Head
	subscribers map[*Subscription]struct{}
}

// NewHub returns a hub for a follower that starts at head.
func NewHub(head warehouse.Head) *Hub {
	return &Hub{head: head, subscribers: map[*Subscription]struct{}{}}
}

// Subscription receives all the news after Start.
type Subscription struct {
	Start warehouse.Head
	News  chan News
	// Dropped is closed when the reader has fallen behind.
	Dropped chan struct{}
}

// Subscribe starts a subscription, which its reader must end with Unsubscribe.
func (h *Hub) Subscribe() (*Subscription, error) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.subscribers) >= MaxSubscribers {
		return nil, warehouse.Refuse(warehouse.Unavailable, "this node serves %d streams, which is its limit: try again, or use another node", MaxSubscribers)
	}
	subscription := &Subscription{h.head, make(chan News, maxWaitingNews), make(chan struct{})}
	h.subscribers[subscription] = struct{}{}
	return subscription, nil
}

// Unsubscribe ends a subscription.
func (h *Hub) Unsubscribe(subscription *Subscription) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	delete(h.subscribers, subscription)
}

// Apply implements Handler.
func (h *Hub) Apply(_ context.Context, _ warehouse.Head, entries []warehouse.Entry) error {
	h.publish(func() News { return NewsOf(entries) }, entries[len(entries)-1].Head)
	return nil
}

// Rebuild implements Handler.
func (h *Hub) Rebuild(_ context.Context, _, head warehouse.Head) error {
	h.publish(func() News { return News{Head: head, Rebuilt: true} }, head)
	return nil
}

func (h *Hub) publish(compose func() News, head warehouse.Head) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.head = head; len(h.subscribers) == 0 {
		return
	}
	news := compose()
	for subscription := range h.subscribers {
		select {
		case subscription.News <- news:
		default:
			close(subscription.Dropped)
			delete(h.subscribers, subscription)
		}
	}
}

// NewsOf sums up some entries, naming each changed row once.
func NewsOf(entries []warehouse.Entry) (news News) {
	seen := map[warehouse.Address]bool{}
	for _, entry := range entries {
		news.Head = entry.Head
		for _, address := range entry.Changed() {
			if !seen[address] {
				seen[address] = true
				news.Changed = append(news.Changed, address)
			}
		}
	}
	return news
}

// Handlers passes the log to several handlers in turn.
type Handlers []Handler

// Apply implements Handler.
func (hs Handlers) Apply(ctx context.Context, previous warehouse.Head, entries []warehouse.Entry) error {
	for _, handler := range hs {
		if err := handler.Apply(ctx, previous, entries); err != nil {
			return err
		}
	}
	return nil
}

// Rebuild implements Handler.
func (hs Handlers) Rebuild(ctx context.Context, lost, head warehouse.Head) error {
	for _, handler := range hs {
		if err := handler.Rebuild(ctx, lost, head); err != nil {
			return err
		}
	}
	return nil
}
