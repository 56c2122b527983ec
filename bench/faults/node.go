package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

const (
	adminKey   = "the-fault-run-admin-key"
	pushSecret = "the-fault-run-app-secret"
	// nowhere is where a link leads while its server is not running. Nothing can listen on port 0.
	nowhere = "127.0.0.1:0"
)

// node is one "entrepot serve", with a link of its own to everything that it talks to.
type node struct {
	// struck is held by the fault that is upon the node.
	struck sync.Mutex

	program, db string
	log         *os.File
	process     *testservers.Process
	// database is nil on SQLite.
	callers, pushes, database, redis *link
	conn                             *grpc.ClientConn
}

func (c *cluster) addNode(program, db, logPath string) (err error) {
	n := &node{program: program, db: db}
	if n.log, err = os.Create(logPath); err != nil {
		return err
	}
	c.onClose(n.log.Close)
	links := map[**link]string{&n.callers: "http://" + nowhere, &n.pushes: "http://" + nowhere, &n.redis: c.redis.URL()}
	if c.primary != nil {
		links[&n.database] = db
	}
	for field, serverURL := range links {
		if *field, err = c.addLink(serverURL); err != nil {
			return err
		}
	}
	if n.database != nil {
		n.db = n.database.URL
	}
	quickly := backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 2, MaxDelay: 100 * time.Millisecond}
	if n.conn, err = grpc.NewClient(n.callers.Address(), grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: quickly, MinConnectTimeout: attemptTimeout}),
		grpc.WithDisableRetry()); err != nil {
		return err
	}
	c.onClose(n.conn.Close)
	if err := n.start(); err != nil {
		return err
	}
	c.onClose(n.kill)
	c.nodes = append(c.nodes, n)
	return nil
}

// start returns once the node has said where it listens.
func (n *node) start() error {
	greeting, output, err := os.Pipe()
	if err != nil {
		return err
	}
	command := exec.Command(n.program, "serve", "--db", n.db, "--redis", n.redis.URL,
		"--http-addr", "127.0.0.1:0", "--grpc-addr", "127.0.0.1:0", "--admin-key", adminKey, "--ali1688-secret", pushSecret)
	// The user's own ENTREPOT_ settings could lead the node to a real shop or broker.
	command.Env, command.Stdout, command.Stderr = []string{}, output, n.log
	process, err := testservers.StartProcess(command)
	defer func() { _ = greeting.Close() }()
	if err := errors.Join(err, output.Close(), greeting.SetDeadline(time.Now().Add(patience))); err != nil {
		return err
	}
	n.process = process
	for lines := bufio.NewScanner(greeting); lines.Scan(); {
		switch words := strings.Fields(lines.Text()); {
		case len(words) < 2:
		case words[0] == "REST":
			n.pushes.leadTo(strings.TrimPrefix(words[1], "http://"))
		case words[0] == "gRPC":
			n.callers.leadTo(words[1])
			return nil
		}
	}
	return errors.Join(fmt.Errorf("a node did not start: see %s", n.log.Name()), process.Kill())
}

// kill fails if the node has ended by itself, which no fault should make it do.
func (n *node) kill() error {
	if !n.process.Running() {
		return fmt.Errorf("a node is not running: see %s", n.log.Name())
	}
	err := n.process.Kill()
	// Another program may take its ports.
	n.callers.leadTo(nowhere)
	n.pushes.leadTo(nowhere)
	return err
}

// crash kills the node, and starts it again as a supervisor would: until its database lets it.
func (n *node) crash(ctx context.Context, length time.Duration) error {
	if err := n.kill(); err != nil {
		return err
	}
	sleep(ctx, length)
	return eventually(ctx, "restart a node", func(context.Context) error { return n.start() })
}

func (n *node) freeze(ctx context.Context, length time.Duration) error {
	if err := n.process.Freeze(); err != nil {
		return fmt.Errorf("freeze a node: %w: see %s", err, n.log.Name())
	}
	sleep(ctx, length)
	return n.process.Thaw()
}
