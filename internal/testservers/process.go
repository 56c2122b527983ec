package testservers

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

var errExited = errors.New("the server exited")

// Process is a running program that can be crashed and frozen, together with its children.
type Process struct {
	system *os.Process
	exited chan struct{}
}

// StartProcess starts a command. On Linux it dies with the process that started it.
func StartProcess(command *exec.Cmd) (*Process, error) {
	return startProcess(command, nil, syscall.SIGKILL)
}

func startProcess(command *exec.Cmd, account *account, quitSignal syscall.Signal) (*Process, error) {
	confine(command, account, quitSignal)
	started, exited := make(chan error), make(chan struct{})
	go func() {
		defer close(exited)
		// Linux sends the parent-death signal when the starting thread ends, so hold on to it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := command.Start()
		started <- err
		if err == nil {
			_ = command.Wait() // The log says more than the exit status.
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return &Process{command.Process, exited}, nil
}

// Running says whether the process has not ended yet, frozen or not.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// Kill ends the process with SIGKILL, and waits until it is gone.
func (p *Process) Kill() error {
	if !p.Running() {
		return nil
	}
	if err := kill(p.system); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return err
	}
	<-p.exited
	return nil
}

// Freeze stops the process with SIGSTOP. Outside Linux it returns [errors.ErrUnsupported].
func (p *Process) Freeze() error { return p.whileRunning(freeze) }

// Thaw lets a frozen process carry on.
func (p *Process) Thaw() error { return p.whileRunning(thaw) }

func (p *Process) whileRunning(action func(*os.Process) error) error {
	if !p.Running() {
		return errExited
	}
	return action(p.system)
}

// quit asks the process to end, and kills it if it does not.
func (p *Process) quit(signal syscall.Signal) error {
	if p.Running() && quit(p.system, signal) == nil {
		select {
		case <-p.exited:
		case <-time.After(stopTimeout):
		}
	}
	return p.Kill()
}
