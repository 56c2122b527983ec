// Package server runs an Entrepot node: the gRPC services, their REST gateway, and the jobs behind them.
package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"
	_ "time/tzdata" // The books' time zone must not depend on what the machine has installed.

	"google.golang.org/grpc"

	"github.com/entrepot-inventory/entrepot/gateway/console"
	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/follower"
	"github.com/entrepot-inventory/entrepot/internal/heap"
	"github.com/entrepot-inventory/entrepot/internal/search"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	cachedRows     = 200_000
	followInterval = 50 * time.Millisecond
)

// Server is a running node.
type Server struct {
	config     Config
	log        *slog.Logger
	shop       warehouse.Shop
	adminKey   string
	firstStart bool

	store     *store.Store
	committer *committer.Committer
	cache     *cache.Cache
	// loader serves the cache's misses.
	loader  cache.Loader
	hub     *follower.Hub
	search  *search.Index
	console *console.Console

	// Features add to these before the node starts to serve.
	services   []service
	rights     map[string]rights
	middleware []middleware
	routes     map[string]http.Handler
	followers  follower.Handlers
	jobs       []job

	listeners
	budgets
	redisParts
	telemetryParts
	// stopping ends when shutdown begins.
	stopping context.Context
	stop     context.CancelFunc
	// cleanups run in reverse at shutdown.
	cleanups []func() error
	failed   chan error
	closed   func() error
}

// features are the parts of a node. Each adds its services, jobs and followers.
func (s *Server) features() []func(context.Context) error {
	return []func(context.Context) error{
		s.addOperations, s.addKeys, s.addCatalog, s.addSearch, s.addStock, s.addReservations, s.addInbounds, s.addLedger,
		s.addCallbacks, s.addReports, s.addSuppliers, s.addScans, s.addSales, s.addCosts, s.addFeed,
		s.addIncidents, s.addCompensations, s.addAlerts, s.addConsole,
	}
}

// Start opens the database and serves until Close. ctx bounds the start alone.
func Start(ctx context.Context, config Config) (*Server, error) {
	heap.Pace()
	config.capacity = cmp.Or(config.capacity, defaultCapacity)
	s := &Server{
		config: config, log: cmp.Or(config.Log, slog.Default()), failed: make(chan error, 1),
		rights: map[string]rights{}, routes: map[string]http.Handler{},
	}
	s.stopping, s.stop = context.WithCancel(context.Background())
	s.closed = sync.OnceValue(s.shutDown)
	// Listening comes first: a node that cannot serve must not make an admin key that it would never show.
	steps := append([]func(context.Context) error{s.listen, s.openLedger}, s.features()...)
	for _, step := range append(steps, s.ensureAdminKey, s.startJobs, s.serve) {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *Server) openLedger(ctx context.Context) (err error) {
	if _, err := time.LoadLocation(s.config.TimeZone); err != nil || s.config.TimeZone == "Local" {
		return fmt.Errorf("the time zone %q is not known: use an IANA name such as Asia/Shanghai", s.config.TimeZone)
	}
	if s.store, err = store.Open(ctx, s.config.DB); err != nil {
		return fmt.Errorf("cannot open the database: %w", err)
	}
	s.onClose(s.store.Close)
	risks, err := s.store.Risks(ctx)
	if err != nil {
		s.log.Warn("the database's durability settings could not be read", "error", err)
	}
	for _, risk := range risks {
		s.log.Warn("the database could lose acknowledged changes", "cause", risk)
	}
	head, err := s.store.Head(ctx)
	if err != nil {
		return err
	}
	s.cache, s.loader, s.hub = cache.New(cachedRows, head), s.store, follower.NewHub(head)
	s.followers = follower.Handlers{s.cache, s.hub}
	tail := &follower.Follower{Ledger: s.store, Handler: &s.followers, Cursor: head}
	s.every("follow the log", followInterval, tail.Poll)

	s.committer = committer.New(s.store, s.log)
	s.committer.OnCommit(func(commit committer.Commit) {
		s.cache.Committed(commit.Previous, commit.Effects)
		tail.Committed(commit.Previous, commit.Entry)
	})
	s.committer.OnRepeat(s.show)
	s.background(s.committer.Run)

	open := warehouse.OpenShop{Ledger: rand.Text(), Currency: s.config.Currency, TimeZone: s.config.TimeZone}
	s.shop, err = committer.Submit(ctx, s.committer, warehouse.Envelope{}, open)
	return err
}

// show makes the node's reads show the ledger up to a head, without waiting for the next poll.
func (s *Server) show(ctx context.Context, head warehouse.Head) (err error) {
	if shown := s.cache.Head(); shown.Position < head.Position {
		_, err = follower.CatchUp(ctx, s.store, shown, head, s.cache)
	}
	return err
}

// Books returns the currency and time zone of the books.
func (s *Server) Books() (currency, timeZone string) { return s.shop.Currency, s.shop.TimeZone }

// Conn is a connection to the node's API that does not leave the process. Calls on it need a key like any other.
func (s *Server) Conn() grpc.ClientConnInterface { return s.conn }

// Failed reports an error that has stopped a listener.
func (s *Server) Failed() <-chan error { return s.failed }

// Close stops taking calls, finishes those in progress, ends streams and jobs, and closes the database.
func (s *Server) Close() error { return s.closed() }

func (s *Server) onClose(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

func (s *Server) shutDown() (err error) {
	s.stop()
	for i := len(s.cleanups) - 1; i >= 0; i-- {
		err = errors.Join(err, s.cleanups[i]())
	}
	return err
}
