package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

type exportCommand struct {
	client
	File      string `arg:"" optional:"" help:"Where to write it. By default, to standard output."`
	Warehouse string `env:"-" placeholder:"ID" help:"Only the stock of this warehouse."`
	Format    string `env:"-" placeholder:"FORMAT" help:"csv, tsv or xlsx. By default, what the file's name ends in, or csv."`
	Catalogue bool   `env:"-" aliases:"catalog" help:"The SKUs with their names, costs and aliases, instead of stock."`
}

func (exportCommand) Help() string {
	return `Quantities are what is on hand, promised or not.

    entrepot export stock.xlsx --warehouse us`
}

func (c exportCommand) Run(ctx context.Context, t terminal) error {
	toOutput := c.File == "" || c.File == "-"
	if c.JSON && toOutput {
		return errors.New("--json describes the file that was written: name one")
	}
	response, err := c.send(ctx, http.MethodGet, "/v1/files:export", url.Values{
		"warehouse": {c.Warehouse}, "format": {cmp.Or(c.Format, string(sheet.FormatOf(c.File)))}, "catalogue": {fmt.Sprint(c.Catalogue)},
	}, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if toOutput {
		_, err := io.Copy(t.out, response.Body)
		return err
	}
	asOf, err := time.Parse(time.RFC3339Nano, response.Header.Get("Entrepot-As-Of"))
	if err != nil {
		return errors.New("the answer does not say when its figures were true, which is not Entrepot's way: check --server")
	}
	if err := saveExport(c.File, response.Body, asOf); err != nil {
		return fmt.Errorf("%s was not written: %w", c.File, err)
	}
	if c.JSON {
		return json.NewEncoder(t.out).Encode(map[string]string{"file": c.File, "as_of": asOf.Format(time.RFC3339Nano)})
	}
	_, err = fmt.Fprintf(t.out, "Wrote %s, as of %s.\n", c.File, asOf.Local().Format(time.RFC3339))
	return err
}

// saveExport replaces a file whole or not at all. It dates the file, since an import takes that for the time of the count.
func saveExport(path string, content io.Reader, asOf time.Time) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a plain file: leave it out to write to standard output")
	}
	partial, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(partial.Name()) }()
	_, err = io.Copy(partial, content)
	if err := errors.Join(err, partial.Close(), os.Chtimes(partial.Name(), asOf, asOf)); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}
