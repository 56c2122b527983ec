package testservers

import (
	"errors"
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// Relay stands between a client and a server on loopback, as a network that can be slow or fail.
type Relay struct {
	// URL is the server's URL by way of the relay.
	URL string
	// Pass, if set, says how many bytes of something that a client sends get through. After a shortfall nothing more
	// does on that connection, which stays open, as if the client had frozen.
	Pass atomic.Pointer[func(sent []byte) int]
	// HangUp, if set, picks a message of a client's to which the server's reply is lost with the connection.
	HangUp atomic.Pointer[func(sent []byte) bool]

	listener net.Listener
	latency  atomic.Int64
	// route is nil while the relay is disconnected.
	route   atomic.Pointer[route]
	running sync.WaitGroup
}

// route is where connections lead until it is cut.
type route struct {
	address string
	cut     chan struct{}
}

// NewRelay starts a relay to the server at a URL, which adds latency to each round trip.
func NewRelay(serverURL string, latency time.Duration) (*Relay, error) {
	address, err := url.Parse(serverURL)
	if err != nil {
		return nil, errors.New("the database URL is malformed")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	r := &Relay{listener: listener}
	r.Connect(address.Host)
	r.SetLatency(latency)
	address.Host = r.Address()
	r.URL = address.String()
	r.running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			r.running.Go(func() { r.join(client) })
		}
	})
	return r, nil
}

// Address is the relay's own host and port.
func (r *Relay) Address() string { return r.listener.Addr().String() }

// SetLatency changes what is added to each round trip, on open connections too.
func (r *Relay) SetLatency(latency time.Duration) { r.latency.Store(int64(latency)) }

// Connect ends every connection, and leads new ones to a host and port.
func (r *Relay) Connect(address string) { r.reroute(&route{address, make(chan struct{})}) }

// Disconnect ends every connection, and each new one until Connect is called.
func (r *Relay) Disconnect() { r.reroute(nil) }

func (r *Relay) reroute(next *route) {
	if previous := r.route.Swap(next); previous != nil {
		close(previous.cut)
	}
}

// Close ends every connection.
func (r *Relay) Close() {
	_ = r.listener.Close()
	r.Disconnect()
	r.running.Wait()
}

func (r *Relay) join(client net.Conn) {
	defer func() { _ = client.Close() }()
	route := r.route.Load()
	if route == nil {
		return
	}
	server, err := net.Dial("tcp", route.address)
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	var doomed atomic.Bool
	ended := make(chan struct{}, 2)
	r.running.Go(func() {
		if frozen := r.forward(client, server, &doomed); !frozen {
			ended <- struct{}{}
		}
	})
	r.running.Go(func() {
		buffer := make([]byte, 64<<10)
		for size, err := server.Read(buffer); err == nil && !doomed.Load(); size, err = server.Read(buffer) {
			_, _ = client.Write(buffer[:size])
		}
		ended <- struct{}{}
	})
	select {
	case <-ended:
	case <-route.cut:
	}
}

// forward delays each packet from the moment that it came, so that a long message is late once and not once a packet.
func (r *Relay) forward(client io.Reader, server io.Writer, doomed *atomic.Bool) (frozen bool) {
	type packet struct {
		content []byte
		due     time.Time
	}
	inFlight := make(chan packet, 256)
	defer close(inFlight)
	r.running.Go(func() {
		for p := range inFlight {
			time.Sleep(time.Until(p.due))
			_, _ = server.Write(p.content)
		}
	})
	buffer := make([]byte, 64<<10)
	for size, err := client.Read(buffer); err == nil; size, err = client.Read(buffer) {
		sent, passed := buffer[:size], size
		if pass := r.Pass.Load(); pass != nil {
			passed = (*pass)(sent)
		}
		if hangUp := r.HangUp.Load(); hangUp != nil && (*hangUp)(sent) {
			doomed.Store(true)
		}
		inFlight <- packet{append([]byte(nil), sent[:passed]...), time.Now().Add(time.Duration(r.latency.Load()))}
		if passed < size {
			return true
		}
	}
	return false
}
