package server

import (
	"context"
	"os"
	"sync"
	"time"
)

const (
	leaderLease = "leader"
	// When the leader dies, its jobs pause for at most a term.
	leaseTerm       = 6 * time.Second
	leaseRenewal    = leaseTerm / 3
	failureLogPause = 10 * time.Second
)

type job struct {
	name       string
	interval   time.Duration
	run        func(context.Context) error
	leaderOnly bool
}

// every runs a job on each node, with a pause between runs.
func (s *Server) every(name string, interval time.Duration, run func(context.Context) error) {
	s.jobs = append(s.jobs, job{name, interval, run, false})
}

// onLeader runs a job on the one node that holds the lease. It must be safe if two nodes overlap for a moment.
func (s *Server) onLeader(name string, interval time.Duration, run func(context.Context) error) {
	s.jobs = append(s.jobs, job{name, interval, run, true})
}

// background runs work at once, until shutdown reaches it: what started later stops sooner.
func (s *Server) background(work func(context.Context)) {
	stop := start(context.Background(), work)
	s.onClose(func() error { stop(); return nil })
}

// start runs work until stop is called, which waits for it.
func start(ctx context.Context, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	return func() { cancel(); running.Wait() }
}

func (s *Server) startJobs(context.Context) error {
	s.background(func(ctx context.Context) { s.runJobs(ctx, false) })
	s.background(s.lead)
	return nil
}

func (s *Server) runJobs(ctx context.Context, leaderOnly bool) {
	var running sync.WaitGroup
	for _, j := range s.jobs {
		if j.leaderOnly == leaderOnly {
			running.Go(func() { s.repeat(ctx, j) })
		}
	}
	running.Wait()
}

func (s *Server) repeat(ctx context.Context, j job) {
	var logged time.Time
	for {
		if err := j.run(ctx); err != nil && ctx.Err() == nil && time.Since(logged) > failureLogPause {
			logged = time.Now()
			s.log.Error("a job failed, and will run again", "job", j.name, "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(j.interval):
		}
	}
}

// lead runs the leader's jobs while this node holds the lease.
func (s *Server) lead(ctx context.Context) {
	// A node that restarts at the same address takes its own lease back at once.
	host, _ := os.Hostname()
	holder := host + " " + s.httpListener.Addr().String()
	var stop func()
	resign := func() {
		if stop != nil {
			stop()
			stop = nil
		}
	}
	defer func() {
		resign()
		// Given up, the lease passes on at once. If that fails, it runs out by itself.
		parting, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseRenewal)
		defer cancel()
		_, _ = s.store.Lease(parting, leaderLease, holder, 0)
	}()
	s.repeat(ctx, job{name: "hold the lease", interval: leaseRenewal, run: func(ctx context.Context) error {
		renewal, cancel := context.WithTimeout(ctx, leaseTerm-leaseRenewal)
		defer cancel()
		held, err := s.store.Lease(renewal, leaderLease, holder, leaseTerm)
		if !held {
			resign()
		} else if stop == nil {
			stop = start(ctx, func(ctx context.Context) { s.runJobs(ctx, true) })
		}
		return err
	}})
}
