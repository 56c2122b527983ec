package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"strconv"
	"sync"
)

const (
	roleVariable    = "ENTREPOT_BENCH_ROLE"
	profileVariable = "ENTREPOT_BENCH_PROFILE"
)

// roles holds the servers that this program can be, by name. A role is given its arguments, calls ready with the
// addresses that it serves at, and serves until its context ends.
var roles = map[string]func(ctx context.Context, arguments []string, ready func(addresses)) error{}

type addresses struct{ URL, GRPC string }

// play is the child's side of spawn. The child ends when its parent closes its input, or dies.
func play(ctx context.Context, role string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	if path := os.Getenv(profileVariable); path != "" {
		file, err := os.Create(path + "." + role + ".prof")
		if err != nil {
			return err
		}
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return roles[role](ctx, os.Args[1:], func(at addresses) { _ = json.NewEncoder(os.Stdout).Encode(at) })
}

// process is a running server.
type process struct {
	addresses
	command *exec.Cmd
	// stop ends the server and waits for it. It may be called twice.
	stop func() error
}

// spawn starts a role as a process of its own, and waits until it is ready.
func (b *bench) spawn(ctx context.Context, role string, arguments ...string) (*process, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, self, arguments...)
	command.Env, command.Stderr = append(os.Environ(), roleVariable+"="+role, profileVariable+"="+b.Profile), os.Stderr
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	p := &process{command: command, stop: sync.OnceValue(func() error { return errors.Join(input.Close(), command.Wait()) })}
	if err := json.NewDecoder(output).Decode(&p.addresses); err != nil {
		return nil, errors.Join(fmt.Errorf("%s did not start", role), p.stop())
	}
	return p, nil
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// peakMemory is the most that the process has had resident, in bytes. It is known on Linux only, and otherwise 0.
func (p *process) peakMemory() int64 {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(p.command.Process.Pid) + "/status")
	if found := peakLine.FindSubmatch(status); found != nil {
		kilobytes, _ := strconv.ParseInt(string(found[1]), 10, 64)
		return kilobytes << 10
	}
	return 0
}

// newSQLite returns the path of a database that does not exist yet, and a function that deletes it.
func (b *bench) newSQLite() (path string, remove func(), err error) {
	folder, err := os.MkdirTemp(b.Dir, "")
	return filepath.Join(folder, "bench.db"), func() { _ = os.RemoveAll(folder) }, err
}
