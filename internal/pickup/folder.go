package pickup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	// A file that has changed more recently than this may be half written.
	settleTime    = 10 * time.Second
	entriesAtOnce = 1000
)

var extensions = []string{".csv", ".tsv", ".txt", ".xlsx"}

// Within returns a folder's path from the root, or refuses one that does not lie under it.
func Within(root, folder string) (string, error) {
	if root == "" {
		return "", errors.New("folders are off: start the server with --sync-root, and name a folder under it")
	}
	if absolute, err := filepath.Abs(root); err == nil && filepath.IsAbs(folder) {
		folder, _ = filepath.Rel(absolute, folder)
	}
	if !filepath.IsLocal(folder) {
		return "", errors.New("the folder must lie under the server's --sync-root: give its path from there")
	}
	return folder, nil
}

// FromFolder copies the newest stock file in a folder under the root, once nobody is writing it. No link leads out of the root.
func FromFolder(ctx context.Context, rootPath, folder string) (*File, error) {
	folder, err := Within(rootPath, folder)
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(rootPath)
	if err != nil {
		return nil, fmt.Errorf("--sync-root cannot be opened: %w", err)
	}
	defer func() { _ = root.Close() }()
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	for {
		latest, err := newest(root, folder)
		if err != nil {
			return nil, err
		}
		age := time.Since(latest.ModTime())
		if age.Abs() >= settleTime {
			return copyUnchanged(root, filepath.Join(folder, latest.Name()), latest)
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("%s is still being written", latest.Name())
		case <-time.After(settleTime - age):
		}
	}
}

func newest(root *os.Root, folder string) (latest fs.FileInfo, err error) {
	listing, err := root.Open(folder)
	if err != nil {
		return nil, fmt.Errorf("the folder cannot be opened: %w", err)
	}
	defer func() { _ = listing.Close() }()
	for {
		entries, err := listing.Readdir(entriesAtOnce)
		for _, entry := range entries {
			if isStockFile(entry) && (latest == nil || isLater(entry, latest)) {
				latest = entry
			}
		}
		switch {
		case err == nil:
		case !errors.Is(err, io.EOF):
			return nil, fmt.Errorf("the folder cannot be read: %w", err)
		case latest == nil:
			return nil, fmt.Errorf("the folder has no file that ends in %s", strings.Join(extensions, ", "))
		default:
			return latest, nil
		}
	}
}

// isStockFile passes over hidden files, and the lock files that spreadsheets leave beside an open one.
func isStockFile(entry fs.FileInfo) bool {
	name := entry.Name()
	return entry.Mode().IsRegular() && name[0] != '.' && name[0] != '~' && slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

func isLater(a, b fs.FileInfo) bool {
	return a.ModTime().After(b.ModTime()) || a.ModTime().Equal(b.ModTime()) && a.Name() > b.Name()
}

func copyUnchanged(root *os.Root, path string, listed fs.FileInfo) (*File, error) {
	original, err := root.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = original.Close() }()
	file, err := keep(original, listed.Name(), listed.ModTime())
	if err != nil {
		return nil, err
	}
	if now, err := original.Stat(); err != nil || now.Size() != listed.Size() || !now.ModTime().Equal(listed.ModTime()) {
		return nil, errors.Join(fmt.Errorf("%s changed while it was read", listed.Name()), file.Close())
	}
	return file, nil
}
