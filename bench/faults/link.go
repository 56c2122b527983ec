package main

import (
	"context"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

// link is the network to a server. It stays where it is when the server moves, as a load balancer does.
type link struct {
	*testservers.Relay

	mutex  sync.Mutex
	server string
	down   bool
}

func newLink(serverURL string) (*link, error) {
	address, err := url.Parse(serverURL)
	if err != nil {
		return nil, err
	}
	relay, err := testservers.NewRelay(serverURL, 0)
	return &link{Relay: relay, server: address.Host}, err
}

// leadTo ends the link's connections, and leads new ones to a host and port.
func (l *link) leadTo(server string) { l.change(func() { l.server = server }) }

func (l *link) setDown(down bool) { l.change(func() { l.down = down }) }

func (l *link) change(change func()) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if change(); l.down {
		l.Disconnect()
	} else {
		l.Connect(l.server)
	}
}

func (l *link) cut(ctx context.Context, length time.Duration) {
	l.setDown(true)
	sleep(ctx, length)
	l.setDown(false)
}

// delay makes what is sent late by half of the fault's length, so a long fault outlasts the timeouts at both ends.
func (l *link) delay(ctx context.Context, length time.Duration) {
	l.SetLatency(length / 2)
	sleep(ctx, length)
	l.SetLatency(0)
}

// loseReplies lets one message in seven reach the server, and then ends its connection in place of the reply.
func (l *link) loseReplies(ctx context.Context, length time.Duration) {
	var messages atomic.Int64
	doomed := func([]byte) bool { return messages.Add(1)%7 == 0 }
	l.HangUp.Store(&doomed)
	sleep(ctx, length)
	l.HangUp.Store(nil)
}
