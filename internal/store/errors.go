package store

import (
	"errors"
	"fmt"
)

// The kinds of failure that the committer treats differently. Any other error means that nothing was written.
var (
	// ErrConflict means that nothing was written, and that deciding again on fresh rows may succeed.
	ErrConflict = errors.New("the transaction lost a race")
	// ErrRejected means that nothing was written, because the database refuses one of the values.
	ErrRejected = errors.New("the database rejected a row")
	// ErrFull means that nothing was written, because there is no room.
	ErrFull = errors.New("the database's disk is full")
	// ErrUnknownOutcome means that the commit may or may not have happened.
	ErrUnknownOutcome = errors.New("the outcome of the commit is unknown")
)

func errChanged(t *table) error {
	return fmt.Errorf("%w: a row of %s is not as it was read", ErrConflict, t.name)
}
