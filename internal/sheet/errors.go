package sheet

import (
	"errors"
	"fmt"
	"strings"
)

// A refusal matches one of these with errors.Is. Any other error is a failure to read or write, and not the file's fault.
var (
	ErrInvalid  = errors.New("invalid file")
	ErrTooLarge = errors.New("file too large")
)

type refusal struct {
	kind    error
	message string
}

func (r refusal) Error() string { return r.message }
func (r refusal) Unwrap() error { return r.kind }

// Invalidf returns an error that matches ErrInvalid and reads as the message alone.
func Invalidf(format string, arguments ...any) error {
	return refusal{ErrInvalid, fmt.Sprintf(format, arguments...)}
}

// TooLargef returns an error that matches ErrTooLarge and reads as the message alone.
func TooLargef(format string, arguments ...any) error {
	return refusal{ErrTooLarge, fmt.Sprintf(format, arguments...)}
}

// HeaderError says that no row was recognised as the header. It matches ErrInvalid.
type HeaderError struct {
	// Header is the row that looks most like one, so that a user can be asked which column is which.
	Header Row
	// Wanted completes the sentence "The header needs …".
	Wanted string
}

func (e *HeaderError) Error() string {
	return fmt.Sprintf("no header recognised: row %d has %.300q, but the header needs %s",
		e.Header.Number, strings.Join(e.Header.Cells, ", "), e.Wanted)
}

func (e *HeaderError) Unwrap() error { return ErrInvalid }
