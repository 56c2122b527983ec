// Package backup moves a whole shop between databases, and checks what arrives.
package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/entrepot-inventory/entrepot/internal/audit"
	"github.com/entrepot-inventory/entrepot/internal/store"
)

var (
	// ErrServed refuses to move a shop that is still taking orders.
	ErrServed = errors.New("a node is serving the source, and its later orders would be left behind: stop every node and try again (one that crashed counts for 6 seconds)")
	// ErrChanged means that the source took a change while it was being moved.
	ErrChanged = errors.New("the source changed during the copy, so the destination was left empty: stop every node and try again")
)

// Result describes a copy that equals its source. Findings are therefore faults that the source has too.
type Result struct {
	store.Copied
	Findings []audit.Finding
}

// Move copies a shop that no node is serving into an empty database. The source stays as it is.
func Move(ctx context.Context, from, to string) (Result, error) {
	return transfer(ctx, from, to, atRest)
}

// Restore copies a backup into an empty database.
func Restore(ctx context.Context, file, to string) (Result, error) {
	return transfer(ctx, file, to, asItIs)
}

// Save writes a shop as it is at one moment to a new SQLite file, which appears only once it is whole.
// It holds up no order.
func Save(ctx context.Context, from, file string) (_ Result, err error) {
	if strings.Contains(file, "://") {
		return Result{}, errors.New("a backup is written to a file: to fill another database, use `entrepot copy` or `entrepot restore`")
	}
	if _, err := os.Lstat(file); err == nil {
		return Result{}, fmt.Errorf("%s exists, and is never overwritten: choose another name", file)
	}
	folder, err := os.MkdirTemp(filepath.Dir(file), ".unfinished-backup-")
	if err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	unfinished := filepath.Join(folder, "backup.db")
	result, err := transfer(ctx, from, unfinished, asItIs)
	if err != nil {
		return Result{}, err
	}
	// Closing moves the log into the file. A log that is left means that it could not, as on a full disk.
	if _, err := os.Stat(unfinished + "-wal"); err == nil {
		return Result{}, fmt.Errorf("%s could not be completed: check that its disk has room for twice the shop's size", file)
	}
	return result, os.Rename(unfinished, file)
}

func asItIs(context.Context, *store.Store, store.Copied) error { return nil }

// atRest fails unless the source is unserved, and still ends where the copy does.
func atRest(ctx context.Context, source *store.Store, copied store.Copied) error {
	head, err := source.Head(ctx)
	if err != nil {
		return err
	}
	if head != copied.Head {
		return ErrChanged
	}
	served, err := source.Served(ctx)
	if served {
		return ErrServed
	}
	return err
}

// transfer asks check before the copy, so that a refusal is quick, and again before the commit.
func transfer(ctx context.Context, from, to string, check func(context.Context, *store.Store, store.Copied) error) (result Result, err error) {
	source, err := store.OpenExisting(ctx, from)
	if err != nil {
		return Result{}, fmt.Errorf("cannot open the source: %w", err)
	}
	defer func() { err = errors.Join(err, source.Close()) }()
	head, err := source.Head(ctx)
	if err != nil {
		return Result{}, err
	}
	if head.Position == 0 {
		return Result{}, errors.New("the source is empty: check that source and destination are the right way round")
	}
	if err := check(ctx, source, store.Copied{Head: head}); errors.Is(err, ErrChanged) {
		return Result{}, ErrServed
	} else if err != nil {
		return Result{}, err
	}
	target, err := store.Open(ctx, to)
	if err != nil {
		return Result{}, fmt.Errorf("cannot open the destination: %w", err)
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	result.Copied, err = store.Copy(ctx, source, target, func(copied store.Copied) error { return check(ctx, source, copied) })
	if err != nil {
		return Result{}, err
	}
	verdict, err := audit.Ledger(ctx, target)
	result.Findings = verdict.Findings
	return result, err
}
