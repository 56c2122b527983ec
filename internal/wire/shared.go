package wire

import (
	"sync"

	"google.golang.org/grpc/status"
)

// Failure is the HTTP form of an error.
type Failure struct {
	Code       int
	RetryAfter string
	Body       []byte
}

// SharedError is a refusal that very many calls get alike, so each of its forms is made only once.
type SharedError struct {
	Cause  error
	Status *status.Status

	once    sync.Once
	failure Failure
}

func (e *SharedError) Error() string { return e.Cause.Error() }
func (e *SharedError) Unwrap() error { return e.Cause }

// GRPCStatus is the error as gRPC sends it.
func (e *SharedError) GRPCStatus() *status.Status { return e.Status }

// Failure returns what describe made of the status the first time.
func (e *SharedError) Failure(describe func(error) Failure) Failure {
	e.once.Do(func() { e.failure = describe(e.Status.Err()) })
	return e.failure
}
