//go:build !linux

package testservers

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

type account struct{}

func handOverIfRoot(...string) (*account, error) { return nil, nil }

func confine(*exec.Cmd, *account, syscall.Signal) {}

func freeze(*os.Process) error { return errors.ErrUnsupported }

func thaw(*os.Process) error { return errors.ErrUnsupported }

func kill(process *os.Process) error { return process.Kill() }

func quit(process *os.Process, signal syscall.Signal) error { return process.Signal(signal) }
