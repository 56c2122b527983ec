// Package importer turns files into reports and descriptions of SKUs.
package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/reporter"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/stockfile"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// ignoredColumn, as the column of warehouses, says that the file's own is none: it names bins, say.
const ignoredColumn = "-"

// Importer applies files to a ledger.
type Importer struct {
	reporter.Reporter
	// TimeZone and Currency are those of the books.
	TimeZone, Currency string
}

// Request is a file, and what to do with it.
type Request struct {
	Envelope warehouse.Envelope
	Content  io.Reader
	Name     string
	// Warehouse is an id or a name. Without it, each row must name its own.
	Warehouse string
	// AsOf is a time as a person would write it. "now" stands for Now.
	AsOf     string
	Now      time.Time
	Settings warehouse.FileSettings

	Remember, Complete, CreateSKUs, Force bool

	Notify func(reporter.Progress)
}

// Result is how a file was read, and what it did.
type Result struct {
	stockfile.Summary
	Layout    string
	Reports   []reporter.Result
	Catalogue *warehouse.Described
}

// Stock applies a stock file as one report for each warehouse in it, once all of them are checked.
func (i Importer) Stock(ctx context.Context, r Request) (Result, error) {
	known, err := i.directory(ctx)
	if err != nil {
		return Result{}, err
	}
	var only *warehouse.Warehouse
	if r.Warehouse != "" {
		if only, err = known.find(r.Warehouse); err != nil {
			return Result{}, err
		}
		r.Settings = r.Settings.Over(only.FileSettings)
	} else if r.Remember || r.Settings.WarehouseColumn == ignoredColumn {
		return Result{}, warehouse.Refuse(warehouse.Invalid, "--remember and --warehouse-column=- need --warehouse: name the one that the file is about")
	}
	if err := CheckSettings(r.Settings); err != nil {
		return Result{}, err
	}
	// A time that cannot be read is refused before the upload, not after it.
	if _, err := i.asOf(r, warehouse.Warehouse{}); err != nil {
		return Result{}, err
	}
	options := stockOptions(r.Settings)
	options.ListBlanks, options.Notify, options.Currency = r.Complete, r.notifyRead, i.Currency
	stock, err := stockfile.ReadStock(r.Content, options)
	if err != nil {
		return Result{}, withRememberedHint(err, only)
	}
	result := Result{Summary: stock.Summary, Layout: stock.Layout}
	reports, err := i.reports(ctx, r, stock, router{known: known, only: only, ignoreColumn: r.Settings.WarehouseColumn == ignoredColumn}, &result)
	if err != nil {
		return Result{}, err
	}
	result.Reports, err = i.Apply(ctx, r.Envelope, reports, r.Notify)
	if err == nil && r.Remember && !r.Envelope.DryRun {
		_, err = committer.Submit(ctx, i.Committer, warehouse.Envelope{Caller: r.Envelope.Caller}, warehouse.RememberFileSettings{Warehouse: only.ID, Settings: r.Settings})
	}
	return result, err
}

func (i Importer) reports(ctx context.Context, r Request, stock *stockfile.Stock, router router, result *Result) ([]warehouse.Report, error) {
	shares, skipped, err := router.split(stock)
	if err != nil {
		return nil, err
	}
	if skipped > 0 {
		result.Warnings = append(result.Warnings, fmt.Sprintf("%d quantities are of other warehouses than %q, and were skipped", skipped, router.only.ID))
	}
	switch {
	case stock.Lines.Len() > 0:
	case !r.Complete:
		result.Warnings = append(result.Warnings, "the file has no quantities, so it is not a report")
		return nil, nil
	case router.only == nil:
		return nil, warehouse.Refuse(warehouse.Invalid, "the file has no quantities, so it names no warehouse for --complete to empty: name one with --warehouse")
	}
	reports := make([]warehouse.Report, len(shares))
	for n, share := range shares {
		asOf, err := i.asOf(r, *share.home)
		if err != nil {
			return nil, err
		}
		reports[n] = warehouse.Report{
			Warehouse: share.home.ID, AsOf: asOf, Basis: cmp.Or(r.Settings.Basis, stock.Basis),
			Complete: r.Complete, CreateSKUs: r.CreateSKUs, Force: r.Force, Source: r.Name, Undated: isNow(r.AsOf),
			Lines: linesAt(stock.Lines, share.lines), Uncounted: linesAt(stock.Blanks, share.blanks),
		}
		if err := i.countOnKnownCodes(ctx, reports[n], stock, share.lines); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// withRememberedHint explains why a file is read by settings that the user did not just give.
func withRememberedHint(err error, home *warehouse.Warehouse) error {
	if home == nil || home.FileSettings == nil || !errors.Is(err, sheet.ErrInvalid) {
		return err
	}
	return fmt.Errorf("%w. Warehouse %q remembers how its files are read: for another kind of file, name its layout, as in --layout plain", err, home.ID)
}

func (r Request) notifyRead(rows int) {
	if r.Notify != nil {
		r.Notify(reporter.Progress{Done: rows})
	}
}

// Catalogue applies a file of SKUs with their names, costs and aliases.
func (i Importer) Catalogue(ctx context.Context, r Request) (Result, error) {
	forText := warehouse.FileSettings{Encoding: r.Settings.Encoding, Sheet: r.Settings.Sheet, DecimalMark: r.Settings.DecimalMark}
	if r.Settings != forText || r.Warehouse != "" || r.AsOf != "" || r.Complete || r.Remember || !r.CreateSKUs {
		return Result{}, warehouse.Refuse(warehouse.Invalid, "a catalogue takes only --encoding, --sheet, --decimal-mark and --dry-run: leave out the options of stock files")
	}
	known, err := i.directory(ctx)
	if err != nil {
		return Result{}, err
	}
	options := stockOptions(forText).Options
	options.Notify = r.notifyRead
	catalogue, err := stockfile.ReadCatalogue(r.Content, options, i.Currency)
	if err != nil {
		return Result{}, err
	}
	result, rows := Result{Summary: catalogue.Summary}, make([]warehouse.Description, len(catalogue.Entries))
	for n, entry := range catalogue.Entries {
		home := &warehouse.Warehouse{}
		if entry.AliasWarehouse != "" {
			if home, err = known.find(entry.AliasWarehouse); err != nil {
				return Result{}, atRow(entry.Row, err)
			}
		}
		rows[n] = warehouse.Description{SKU: warehouse.Name(entry.SKU), Name: entry.Name, UnitCost: warehouse.Money(entry.UnitCost), Row: entry.Row}
		for _, code := range entry.Aliases {
			rows[n].Aliases = append(rows[n].Aliases, warehouse.Alias{Code: warehouse.Name(code), Warehouse: home.ID, Units: int64(entry.AliasUnits)})
		}
	}
	described, err := i.Describe(ctx, r.Envelope, rows, r.Notify)
	result.Catalogue = &described
	return result, err
}

func stockOptions(s warehouse.FileSettings) stockfile.StockOptions {
	if s.WarehouseColumn == ignoredColumn {
		s.WarehouseColumn = ""
	}
	return stockfile.StockOptions{
		Options: sheet.Options{Encoding: s.Encoding, Sheet: s.Sheet, DecimalMark: s.DecimalMark}, Layout: s.Layout,
		Columns: stockfile.StockColumns{SKU: s.SKUColumn, Quantity: s.QuantityColumn, Warehouse: s.WarehouseColumn, UnitCost: s.UnitCostColumn},
	}
}

// CheckSettings refuses settings that no file could be read by.
func CheckSettings(settings warehouse.FileSettings) error {
	_, err := location(settings.TimeZone)
	return cmp.Or(settings.Check(), stockOptions(settings).Check(), err)
}
