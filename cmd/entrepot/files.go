package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

type fileCommands struct {
	Import importCommand `cmd:"" help:"Take stock, or the catalogue, from a CSV, TSV or XLSX file."`
	Export exportCommand `cmd:"" help:"Write stock, or the catalogue, as a file that imports again."`
}

type importCommand struct {
	client
	File        string `arg:"" help:"The file, or - for standard input."`
	Warehouse   string `env:"-" placeholder:"ID" help:"The warehouse that it is about. Without it, each row must name its own."`
	AsOf        string `env:"-" placeholder:"TIME" help:"When it was counted: \"2026-11-11 08:00\", RFC 3339 or now. By default, when the file was last changed."`
	Complete    bool   `env:"-" help:"Count the levels that it leaves out as 0."`
	Force       bool   `env:"-" help:"Apply it even if it empties most of a warehouse."`
	DryRun      bool   `env:"-" help:"Say how it is read and what it would do, and change nothing."`
	SkipUnknown bool   `env:"-" help:"Skip the SKUs that are not known, instead of creating them."`
	Catalogue   bool   `env:"-" aliases:"catalog" help:"It lists SKUs with names, costs and aliases, and no stock."`

	Basis           string `env:"-" group:"How to read it" placeholder:"BASIS" help:"ON_HAND or NET_OF_PICKING, in place of what the layout says."`
	Encoding        string `env:"-" group:"How to read it" placeholder:"NAME" help:"The encoding of text that is not UTF-8, such as gb18030."`
	Sheet           string `env:"-" group:"How to read it" placeholder:"NAME" help:"The sheet of a workbook."`
	DecimalMark     string `env:"-" group:"How to read it" placeholder:"MARK" help:"A point or a comma, where the numbers leave it open."`
	Layout          string `env:"-" group:"How to read it" placeholder:"NAME" help:"The one layout to accept."`
	SKUColumn       string `env:"-" group:"How to read it" name:"sku-column" placeholder:"HEADER" help:"The column of SKUs."`
	QuantityColumn  string `env:"-" group:"How to read it" placeholder:"HEADER" help:"The column of quantities."`
	WarehouseColumn string `env:"-" group:"How to read it" placeholder:"HEADER" help:"The column of warehouses, or - to ignore it."`
	UnitCostColumn  string `env:"-" group:"How to read it" placeholder:"HEADER" help:"The column of unit costs."`
	TimeZone        string `env:"-" group:"How to read it" placeholder:"ZONE" help:"The time zone of an --as-of that names none."`
	Remember        bool   `env:"-" group:"How to read it" help:"Have the warehouse remember these settings."`
}

func (importCommand) Help() string {
	return `The file is checked whole before anything changes. Holds, and sales since the count, are kept.

    entrepot import stock.csv --warehouse us --dry-run
    entrepot import products.xlsx --catalogue`
}

func (c importCommand) Run(ctx context.Context, t terminal) error {
	content := t.in
	if c.File != "-" {
		file, err := os.Open(c.File)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		info, err := file.Stat()
		switch content = file; {
		case err != nil:
			return err
		case info.IsDir():
			return fmt.Errorf("%s is a folder: name a file in it", c.File)
		case info.Size() > sheet.MaxBytes:
			return fmt.Errorf("%s is larger than %d MiB: split it, or leave out columns", c.File, sheet.MaxBytes>>20)
		case info.Mode().IsRegular() && !c.Catalogue:
			c.AsOf = cmp.Or(c.AsOf, info.ModTime().Format(time.RFC3339Nano))
		}
	}
	if c.AsOf == "" && !c.Catalogue {
		return errors.New("a pipe does not say when the stock was counted: pass --as-of")
	}
	query, err := c.query()
	if err != nil {
		return err
	}
	response, err := c.send(ctx, http.MethodPost, "/v1/files:import", query, content)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	result, err := followImport(response.Body, t.err)
	if err != nil {
		return err
	}
	if c.JSON {
		return printJSON(t.out, result)
	}
	_, err = io.WriteString(t.out, tellImport(result))
	return err
}

func (c importCommand) query() (url.Values, error) {
	basis := strings.ToUpper(strings.ReplaceAll(c.Basis, "-", "_"))
	if basis != "" && pb.Report_Basis_value[basis] == 0 {
		return nil, fmt.Errorf("--basis is %q: use ON_HAND or NET_OF_PICKING", c.Basis)
	}
	query := url.Values{}
	for name, text := range map[string]string{
		"name": strings.ToValidUTF8(filepath.Base(c.File), "?"), "warehouse": c.Warehouse, "as_of": c.AsOf, "basis": basis,
		"encoding": c.Encoding, "sheet": c.Sheet, "decimal_mark": c.DecimalMark, "layout": c.Layout, "time_zone": c.TimeZone,
		"sku_column": c.SKUColumn, "quantity_column": c.QuantityColumn, "warehouse_column": c.WarehouseColumn, "unit_cost_column": c.UnitCostColumn,
	} {
		if text != "" {
			query.Set(name, text)
		}
	}
	for name, on := range map[string]bool{
		"progress": true, "complete": c.Complete, "force": c.Force, "dry_run": c.DryRun,
		"skip_unknown": c.SkipUnknown, "catalogue": c.Catalogue, "remember": c.Remember,
	} {
		if on {
			query.Set(name, "true")
		}
	}
	return query, nil
}
