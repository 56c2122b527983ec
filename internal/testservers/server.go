// Package testservers runs real PostgreSQL, MySQL, MariaDB and Redis servers for tests and
// benchmarks, each on a free loopback port with its data in a temporary folder.
//
// The SQL servers keep their durable defaults, and Redis writes an append-only file. On Linux a
// server dies with the process that started it, though only Close removes its folder.
package testservers

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	startTimeout = 3 * time.Minute
	stopTimeout  = 10 * time.Second
	probeTimeout = 5 * time.Second
	pollInterval = 20 * time.Millisecond
	portAttempts = 3
	logTailBytes = 2000
)

// Server is one running server. Its methods may be called from several goroutines.
type Server struct {
	kind      Kind
	engine    engine
	program   string
	arguments []string
	folder    string
	password  string
	port      int
	account   *account

	mutex   sync.Mutex
	process *Process
}

// Start starts a server and waits until it answers. The arguments follow the package's own on
// the server's command line, and override them. A missing program is [ErrNotInstalled].
func Start(ctx context.Context, kind Kind, arguments ...string) (*Server, error) {
	engine, ok := engines[kind]
	if !ok {
		return nil, fmt.Errorf("unknown server %q: use postgres, mysql, mariadb or redis", kind)
	}
	return start(ctx, kind, engine, arguments)
}

func start(ctx context.Context, kind Kind, engine engine, arguments []string) (*Server, error) {
	program, err := engine.find()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", kind, err)
	}
	folder, err := os.MkdirTemp("", "entrepot-"+string(kind)+"-")
	if err != nil {
		return nil, err
	}
	server := &Server{kind: kind, engine: engine, program: program, arguments: arguments, folder: folder, password: rand.Text()}
	if err := server.firstStart(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("start %s: %w", kind, err), server.Close())
	}
	return server, nil
}

func (s *Server) firstStart(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.engine.prepare(ctx, s); err != nil {
		return err
	}
	// Another process can take a free port before the server binds it.
	for range portAttempts {
		if s.port, err = freePort(); err != nil {
			return err
		}
		if err = s.launch(ctx); !errors.Is(err, errExited) {
			break
		}
	}
	return err
}

// Address is the server's host and port. It survives a restart.
func (s *Server) Address() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.port)) }

// URL is redis://host:port for Redis, and otherwise the URL that [CreateDatabase] takes.
func (s *Server) URL() string {
	address := url.URL{Scheme: s.engine.scheme, Host: s.Address()}
	if s.kind != Redis {
		address.User = url.UserPassword(user, s.password)
		address.Path, address.RawQuery = s.engine.systemDatabase, s.engine.urlQuery
	}
	return address.String()
}

// NewDatabase creates an empty database, which lasts as long as the server, and returns its URL.
func (s *Server) NewDatabase(ctx context.Context) (string, error) {
	return CreateDatabase(ctx, s.URL())
}

// Kill ends the server as a crash would, and waits until it is gone. Its data stays.
func (s *Server) Kill() error { return s.withProcess((*Process).Kill) }

// Restart kills the server if it is running, and starts it on the same port and data.
func (s *Server) Restart(ctx context.Context) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.process.Kill(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return s.launch(ctx)
}

// Freeze stops the server's processes, so that connections stay open and nothing is answered.
// Outside Linux it returns [errors.ErrUnsupported].
func (s *Server) Freeze() error { return s.withProcess((*Process).Freeze) }

// Thaw lets a frozen server carry on.
func (s *Server) Thaw() error { return s.withProcess((*Process).Thaw) }

// Close ends the server and removes its data.
func (s *Server) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.process == nil {
		return os.RemoveAll(s.folder)
	}
	return errors.Join(s.process.quit(s.engine.quitSignal), os.RemoveAll(s.folder))
}

func (s *Server) withProcess(action func(*Process) error) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return action(s.process)
}

func (s *Server) launch(ctx context.Context) error {
	if err := s.spawn(); err != nil {
		return err
	}
	for {
		probeCtx, cancel := context.WithTimeout(ctx, probeTimeout)
		err := s.engine.probe(probeCtx, s)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-s.process.exited:
			return s.withLog(errExited)
		case <-ctx.Done():
			return s.withLog(errors.Join(ctx.Err(), err))
		case <-time.After(pollInterval):
		}
	}
}

func (s *Server) spawn() error {
	log, err := os.Create(s.path("log"))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	command := exec.Command(s.program, append(s.engine.arguments(s), s.arguments...)...)
	command.Dir, command.Stdout, command.Stderr = s.folder, log, log
	process, err := startProcess(command, s.account, s.engine.quitSignal)
	if err == nil {
		s.process = process
	}
	return err
}

// initialise runs the program that fills a new data folder.
func (s *Server) initialise(ctx context.Context, program string, arguments ...string) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir, command.WaitDelay = s.folder, stopTimeout
	command.Cancel = func() error { return kill(command.Process) }
	confine(command, s.account, s.engine.quitSignal)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, tail(output))
	}
	return nil
}

func (s *Server) withLog(err error) error {
	log, readErr := os.ReadFile(s.path("log"))
	return errors.Join(fmt.Errorf("%w\n%s", err, tail(log)), readErr)
}

func (s *Server) path(name string) string { return filepath.Join(s.folder, name) }

func tail(output []byte) string {
	return strings.TrimSpace(string(output[max(0, len(output)-logTailBytes):]))
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
