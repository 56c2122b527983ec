package testservers

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	osuser "os/user"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// account is the user that a server runs as, if not ours.
type account = syscall.Credential

// handOverIfRoot gives files to an unprivileged user and returns that user, or nil if we are one.
func handOverIfRoot(paths ...string) (*account, error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	owner, err := osuser.Lookup("postgres")
	if err != nil {
		if owner, err = osuser.Lookup("nobody"); err != nil {
			return nil, err
		}
	}
	userID, userErr := strconv.Atoi(owner.Uid)
	groupID, groupErr := strconv.Atoi(owner.Gid)
	if err := errors.Join(userErr, groupErr); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := os.Chown(path, userID, groupID); err != nil {
			return nil, err
		}
	}
	return &account{Uid: uint32(userID), Gid: uint32(groupID)}, nil
}

// confine ties a command's life to ours. In a process group of its own, a frozen server is woken
// by the kernel when we die, and so receives the signal.
func confine(command *exec.Cmd, account *account, quitSignal syscall.Signal) {
	command.SysProcAttr = &syscall.SysProcAttr{Credential: account, Pdeathsig: quitSignal, Setpgid: true}
}

func freeze(process *os.Process) error { return signalFamily(process, syscall.SIGSTOP, "TZ") }

func thaw(process *os.Process) error { return signalFamily(process, syscall.SIGCONT, "") }

func kill(process *os.Process) error { return signalFamily(process, syscall.SIGKILL, "Z") }

func quit(process *os.Process, signal syscall.Signal) error {
	if signal == syscall.SIGKILL {
		return kill(process)
	}
	if err := thaw(process); err != nil {
		return err
	}
	return process.Signal(signal)
}

// signalFamily signals a process and its children, and waits for each to reach one of the given
// states. A process group would not do: each PostgreSQL backend starts a session of its own.
func signalFamily(parent *os.Process, signal syscall.Signal, states string) error {
	// A stopped parent can neither add children nor reap them, so the list stays true.
	if err := parent.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	if err := awaitState(parent.Pid, "TZ"); err != nil {
		return err
	}
	children, err := childrenOf(parent.Pid)
	if err != nil {
		return err
	}
	for _, child := range children {
		if err := syscall.Kill(child, signal); err != nil && !errors.Is(err, syscall.ESRCH) {
			return err
		}
	}
	for _, child := range children {
		err = errors.Join(err, awaitState(child, states))
	}
	return errors.Join(err, parent.Signal(signal))
}

// awaitState waits until a process is gone or in one of the states of proc(5); "" allows any.
func awaitState(id int, states string) error {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
		if state, _, exists := status(id); !exists || states == "" || strings.Contains(states, state) {
			return nil
		}
	}
	return fmt.Errorf("process %d has not obeyed a signal for a minute", id)
}

func childrenOf(parent int) ([]int, error) {
	entries, err := os.ReadDir("/proc")
	var children []int
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			if _, itsParent, exists := status(id); exists && itsParent == parent {
				children = append(children, id)
			}
		}
	}
	return children, err
}

func status(id int) (state string, parent int, exists bool) {
	line, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", id))
	if err != nil {
		return "", 0, false
	}
	afterName := string(line[strings.LastIndexByte(string(line), ')')+1:])
	_, err = fmt.Sscan(afterName, &state, &parent)
	return state, parent, err == nil
}
