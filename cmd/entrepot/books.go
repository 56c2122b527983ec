package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

type bookCommands struct {
	Statement statementCommand `cmd:"" help:"Print a month's stock values and cost of sales, or compare them with finance's."`
}

type statementCommand struct {
	client
	Month       string `arg:"" help:"Such as 2026-11."`
	Warehouse   string `env:"-" placeholder:"ID" help:"Only this warehouse's figures."`
	SKU         string `env:"-" name:"sku" xor:"sku" help:"Only this SKU's figures."`
	ByWarehouse bool   `env:"-" xor:"lines" help:"A line for each SKU in each warehouse."`
	Output      string `env:"-" short:"o" xor:"output" placeholder:"FILE" help:"Write every figure to a .csv, .tsv or .xlsx file. - prints CSV."`
	Compare     string `env:"-" type:"existingfile" xor:"output,sku,lines" placeholder:"FILE" help:"Compare with finance's figures per SKU, in a CSV, TSV or XLSX file."`
	Encoding    string `env:"-" help:"Of the file to compare with, such as gbk. UTF-8 by default."`
	Sheet       string `env:"-" help:"Of the workbook to compare with. By default, the first with a header."`
	DecimalMark string `env:"-" placeholder:"MARK" help:"A point or a comma, where that file's own numbers do not settle it."`
}

func (statementCommand) Help() string {
	return `Finance's file needs a sku column and any of a statement's, such as closing_value or cost_of_sales. The exit status is 1 if they differ.

Examples:

	entrepot statement 2026-11
	entrepot statement 2026-11 --by-warehouse --output november.xlsx
	entrepot statement 2026-11 --compare finance.csv`
}

func (c statementCommand) Run(ctx context.Context, t terminal) error {
	path := "/v1/statements/" + segment(c.Month)
	query := url.Values{"warehouse": {c.Warehouse}}
	if c.Compare != "" {
		return c.compare(ctx, t, path+"/comparison", query)
	}
	query.Set("sku", c.SKU)
	query.Set("by_warehouse", strconv.FormatBool(c.ByWarehouse))
	if c.Output != "" {
		return c.save(ctx, t, path+"/file", query)
	}
	var whole *pb.Statement
	for whole == nil || query.Get("page_token") != "" {
		page := &pb.Statement{}
		if err := c.call(ctx, http.MethodGet, path, query, nil, page); err != nil {
			return err
		}
		query.Set("page_token", page.GetNextPageToken())
		if page.NextPageToken = ""; whole == nil {
			whole = page
		} else {
			whole.Lines = append(whole.Lines, page.GetLines()...)
		}
	}
	if c.JSON {
		return printJSON(t.out, whole)
	}
	return printStatement(t.out, whole)
}

func (c statementCommand) save(ctx context.Context, t terminal, path string, query url.Values) error {
	query.Set("format", string(sheet.FormatOf(c.Output)))
	response, err := c.send(ctx, http.MethodGet, path, query, nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	// Read whole first, so that a broken transfer leaves an earlier file as it was.
	content, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("the statement did not arrive whole: %w", err)
	}
	if c.Output == "-" {
		_, err = t.out.Write(content)
		return err
	}
	return os.WriteFile(c.Output, content, 0o666)
}

func printStatement(w io.Writer, statement *pb.Statement) error {
	var text bytes.Buffer
	state := "so far"
	if statement.GetClosed() {
		state = "final"
	}
	fmt.Fprintf(&text, "%s in %s (%s), %s. Units are in brackets.\n\n", statement.GetMonth(), statement.GetCurrency(), statement.GetTimeZone(), state)
	rows := [][]string{{"SKU", "OPENING", "PURCHASED", "COST OF SALES", "ADJUSTED", "TRANSFERRED", "CLOSING", "IN TRANSIT", "DELIVERY", "NO COST"}}
	for _, line := range append(statement.GetLines(), statement.GetTotal()) {
		name := cmp.Or(line.GetSku(), "Total")
		if line.GetWarehouse() != "" {
			name += " in " + line.GetWarehouse()
		}
		uncosted := "-"
		if held, sold := line.GetUncostedQuantity(), line.GetUncostedSoldQuantity(); held != 0 || sold != 0 {
			uncosted = fmt.Sprintf("%d held, %d sold", held, sold)
		}
		rows = append(rows, []string{
			printable(name), valued(line.GetOpeningValue(), line.GetOpeningQuantity()), valued(line.GetPurchasedValue(), line.GetPurchasedQuantity()),
			valued(line.GetCostOfSales(), line.GetSoldQuantity()), valued(line.GetAdjustedValue(), line.GetAdjustedQuantity()),
			valued(line.GetTransferredValue(), line.GetTransferredQuantity()), valued(line.GetClosingValue(), line.GetClosingQuantity()),
			valued(line.GetInTransitValue(), line.GetInTransitQuantity()), valued(line.GetDeliveryCost(), 0), uncosted,
		})
	}
	widths := make([]int, len(rows[0]))
	for _, cells := range rows {
		for i, cell := range cells {
			widths[i] = max(widths[i], uniseg.StringWidth(cell))
		}
	}
	for _, cells := range rows {
		for i := range len(cells) - 1 {
			cells[i] += strings.Repeat(" ", widths[i]-uniseg.StringWidth(cells[i]))
		}
		text.WriteString(strings.Join(cells, "  ") + "\n")
	}
	if held := statement.GetTotal().GetUncostedQuantity(); held > 0 {
		fmt.Fprintf(&text, "\n%d units have no cost, so the closing value is too low. Give them one with POST /v1/stock:revalue.\n", held)
	}
	_, err := text.WriteTo(w)
	return err
}

// valued shows a value with its units, and a dash for neither.
func valued(value string, units int32) string {
	switch {
	case units != 0:
		return fmt.Sprintf("%s [%d]", value, units)
	case value == "0.00":
		return "-"
	}
	return value
}

func (c statementCommand) compare(ctx context.Context, t terminal, path string, query url.Values) error {
	file, err := os.Open(c.Compare)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	query["encoding"], query["sheet"], query["decimal_mark"] = []string{c.Encoding}, []string{c.Sheet}, []string{c.DecimalMark}
	response, err := c.send(ctx, http.MethodPost, path, query, file)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	text, err := io.ReadAll(response.Body)
	comparison := &pb.StatementComparison{}
	if err := cmp.Or(err, decode(text, comparison)); err != nil {
		return err
	}
	if c.JSON {
		err = printJSON(t.out, comparison)
	} else {
		_, err = io.WriteString(t.out, tellComparison(comparison))
	}
	if err == nil && !comparison.GetAgrees() {
		return errReported
	}
	return err
}

func tellComparison(comparison *pb.StatementComparison) string {
	var text strings.Builder
	for _, warning := range comparison.GetWarnings() {
		fmt.Fprintln(&text, "Warning:", printable(warning))
	}
	for _, difference := range comparison.GetDifferences() {
		switch {
		case difference.GetRow() == 0:
			fmt.Fprintf(&text, "%s, not in the file\n", difference.GetSku())
		case !difference.GetInBooks():
			fmt.Fprintf(&text, "%s, row %d, not in the books\n", printable(difference.GetSku()), difference.GetRow())
		default:
			fmt.Fprintf(&text, "%s, row %d\n", difference.GetSku(), difference.GetRow())
		}
		for _, f := range difference.GetFigures() {
			fmt.Fprintf(&text, "  %s: books %s, finance %s, difference %s\n", f.GetFigure(), f.GetBooks(), f.GetFinance(), f.GetDifference())
		}
		for _, entry := range difference.GetEntries() {
			fmt.Fprintf(&text, "    %s\n", tellBookEntry(entry))
		}
		if more := int(difference.GetEntryCount()) - len(difference.GetEntries()); more > 0 {
			fmt.Fprintf(&text, "    and %d more entries\n", more)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "%d of %d SKUs differ in %s.\n", comparison.GetDiffering(), comparison.GetCompared(), strings.Join(comparison.GetFigures(), ", "))
	if shown := len(comparison.GetDifferences()); shown < int(comparison.GetDiffering()) {
		fmt.Fprintf(&text, "The %d largest are shown.\n", shown)
	}
	return text.String()
}

func tellBookEntry(e *pb.BookEntry) string {
	var changes []string
	for _, change := range [][2]string{
		{"purchased", valued(e.GetPurchasedValue(), e.GetPurchasedQuantity())}, {"cost of sales", valued(e.GetCostOfSales(), e.GetSoldQuantity())},
		{"adjusted", valued(e.GetAdjustedValue(), e.GetAdjustedQuantity())}, {"transferred", valued(e.GetTransferredValue(), e.GetTransferredQuantity())},
		{"delivery", valued(e.GetDeliveryCost(), 0)},
	} {
		if change[1] != "-" {
			changes = append(changes, change[0]+" "+change[1])
		}
	}
	what := strings.TrimSpace(e.GetCause() + " " + e.GetReference())
	return fmt.Sprintf("%s %s in %s: %s", e.GetCreateTime().AsTime().Format(time.RFC3339), what, e.GetWarehouse(), strings.Join(changes, ", "))
}
