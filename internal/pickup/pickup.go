// Package pickup fetches a warehouse's latest stock file, from a URL or a drop folder.
package pickup

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

// Timeout bounds the fetching of one file.
const Timeout = 5 * time.Minute

var errTooLarge = fmt.Errorf("the file is larger than %d MiB: split it, or leave out columns", sheet.MaxBytes>>20)

// File is a copy on disk of a file that was fetched whole.
type File struct {
	io.Reader
	Name string
	// Time is the file's own or, if it has none, when the fetching began.
	Time time.Time
	Hash string

	spool *os.File
}

// Close removes the copy.
func (f *File) Close() error { return errors.Join(f.spool.Close(), os.Remove(f.spool.Name())) }

func keep(content io.Reader, name string, modified time.Time) (*File, error) {
	spool, err := os.CreateTemp("", "entrepot-sync-")
	if err != nil {
		return nil, err
	}
	file, hash := &File{Name: name, Time: modified, spool: spool}, sha256.New()
	size, err := io.Copy(io.MultiWriter(spool, hash), io.LimitReader(content, sheet.MaxBytes+1))
	if size > sheet.MaxBytes {
		err = errTooLarge
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	file.Reader, file.Hash = io.NewSectionReader(spool, 0, size), hex.EncodeToString(hash.Sum(nil))
	return file, nil
}

// FromURL downloads a file. Its name and its errors give no more of the URL than the host.
func FromURL(ctx context.Context, client *http.Client, address string) (*File, error) {
	request, err := outbound.NewRequest(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	began, host := time.Now(), request.URL.Host
	response, err := outbound.Do(client, request)
	if errors.Is(err, outbound.ErrPrivateAddress) {
		return nil, fmt.Errorf("%w, unless the server runs with --allow-private-addresses", err)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %d %s: check the URL", host, response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > sheet.MaxBytes {
		return nil, errTooLarge
	}
	modified, err := http.ParseTime(response.Header.Get("Last-Modified"))
	// Some servers give 1970 for a time that they do not know.
	if err != nil || modified.Unix() <= 0 {
		modified = began
	}
	file, err := keep(response.Body, host, modified)
	if err != nil {
		return nil, fmt.Errorf("the file from %s did not arrive whole: %w", host, err)
	}
	return file, nil
}
