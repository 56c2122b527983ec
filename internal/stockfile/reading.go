// Package stockfile reads the files that sellers bring: stock counts, catalogues and finance's month-end figures.
//
// It passes on what a file says, and leaves the rules to its callers: codes and warehouses are not looked up, repeated
// SKUs are not summed and negative quantities are kept. A file is read whole or refused, with an error that matches
// sheet.ErrInvalid or sheet.ErrTooLarge. A *sheet.HeaderError carries the cells of a header that was not recognised.
package stockfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

const (
	// MaxWarnings is how many warnings a Summary spells out.
	MaxWarnings = 20
	// MaxTextLength is the most characters in a code, a name or a warehouse.
	MaxTextLength = 1000
)

// Summary says what was read as what.
type Summary struct {
	Format       sheet.Format
	Separator    string // of CSV and TSV
	Sheet        string // of XLSX
	HeaderRow    int
	Header       []string
	Columns      []Column
	Rows         int // filled rows below the header
	Skipped      Skipped
	Warnings     []string
	MoreWarnings int // those past MaxWarnings
}

// Column says which field a column served.
type Column struct {
	Field  Field
	Header string
	Number int // from 1
}

// Skipped counts what was left out, by cause.
type Skipped struct {
	BlankSKU      int
	BlankQuantity int // also "not stocked" and the like; for figures, rows with none
	Totals        int
}

// A reading is one pass over a table.
type reading struct {
	table   *sheet.Table
	header  header
	summary *Summary
	costs   costColumn
}

// read runs body on a table, and closes the table.
func read(table *sheet.Table, summary *Summary, body func(*reading) error) error {
	*summary = Summary{Format: table.Format, Separator: table.Separator, Sheet: table.Sheet, HeaderRow: table.Header.Number, Header: table.Header.Cells}
	r := &reading{table: table, header: newHeader(table.Header.Cells), summary: summary}
	for _, other := range table.OtherSheets {
		r.warn("sheet %q was not read, only %q: name it with --sheet", other, table.Sheet)
	}
	return errors.Join(body(r), table.Close())
}

func (r *reading) warn(format string, arguments ...any) {
	if len(r.summary.Warnings) == MaxWarnings {
		r.summary.MoreWarnings++
		return
	}
	r.summary.Warnings = append(r.summary.Warnings, fmt.Sprintf(format, arguments...))
}

// A binding asks for the column that serves a field.
type binding struct {
	column *int // set to the column, or to absent
	field  Field
	names  names
}

func (r *reading) bindAll(bindings []binding) error {
	for _, b := range bindings {
		switch columns := r.header.find(b.names); len(columns) {
		case 0:
			*b.column = absent
		case 1:
			*b.column = columns[0]
			r.use(b.field, columns[0])
		default:
			header := r.table.Header
			return sheet.Invalidf("row %d: columns %d (%.60q) and %d (%.60q) could both be the %s: rename or delete one",
				header.Number, columns[0]+1, header.Cell(columns[0]), columns[1]+1, header.Cell(columns[1]), b.field)
		}
	}
	return nil
}

func (r *reading) use(field Field, column int) {
	r.summary.Columns = append(r.summary.Columns, Column{field, r.table.Header.Cell(column), column + 1})
}

var totalsLabel = regexp.MustCompile(`^(?i:(?:grand |sub-? ?)?totals?|gesamt|summe|[合总總小共] *[计計])\s*(?:[(（]\d+ ?(?i:(?:item|row|line|sku|product)s?|[项条个])[)）])?[:：]?$`)

// eachSKU visits the rows that have a SKU, and counts the others.
func (r *reading) eachSKU(column int, visit func(row sheet.Row, sku string) error) error {
	r.table.HoldsCodes(column)
	for row, err := range r.table.Rows() {
		if err != nil {
			return err
		}
		r.summary.Rows++
		sku := row.Cell(column)
		switch {
		case sku == "":
			r.summary.Skipped.BlankSKU++
		case totalsLabel.MatchString(sku):
			r.summary.Skipped.Totals++
			r.warn("row %d: %q is taken for a row of totals, and skipped", row.Number, sku)
		default:
			if err := r.checkCode(row, column, sku); err != nil {
				return err
			}
			if err := visit(row, sku); err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	shortenedCode = regexp.MustCompile(`^\d(?:[.,]\d+)?[eE]\+\d{2,3}$`)
	formulaError  = regexp.MustCompile(`^#(?:N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)$`)
)

// Misreads says whether a SKU that is written as it is would be skipped or refused.
func Misreads(sku string) bool {
	return totalsLabel.MatchString(sku) || shortenedCode.MatchString(sku) || formulaError.MatchString(sku)
}

// checkCode refuses a code that a spreadsheet has destroyed.
func (r *reading) checkCode(row sheet.Row, column int, code string) error {
	switch {
	case shortenedCode.MatchString(code):
		return r.table.Invalidf(row, column, "is a long code that a spreadsheet has shortened, and its digits are lost: format the column as text and fill it in again")
	case formulaError.MatchString(code):
		return r.table.Invalidf(row, column, "is a formula's error, not a code: correct the formula")
	case strings.ContainsAny(code, "\r\n"):
		return r.table.Invalidf(row, column, "spans several lines: remove the line break, or a stray quote")
	}
	return r.checkLength(row, column)
}

func (r *reading) checkLength(row sheet.Row, column int) error {
	if utf8.RuneCountInString(row.Cell(column)) > MaxTextLength {
		return r.table.Invalidf(row, column, "is longer than %d characters: shorten it", MaxTextLength)
	}
	return nil
}

// notStocked is Shopify's word for a product that is not kept at a location.
const notStocked = "not stocked"

// isBlank reports whether a cell gives no number. That is never the same as 0.
func isBlank(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "--", "–", "—", "n/a", "null", notStocked,
		"parent": // WooCommerce: counted on the parent product
		return true
	}
	return false
}

// MaxQuantity is the most units in a quantity, of either sign.
const MaxQuantity = 1_000_000_000

var maxQuantity = decimal.NewFromInt(MaxQuantity)

func (r *reading) quantity(row sheet.Row, column int) (int32, error) {
	exact, err := r.table.Number(row, column)
	if err != nil {
		return 0, err
	}
	whole := exact.Floor()
	if whole.Abs().GreaterThan(maxQuantity) {
		return 0, r.table.Invalidf(row, column, "is beyond the limit of %d units: check that the column holds quantities", MaxQuantity)
	}
	if whole.IsNegative() {
		r.warn("row %d: the quantity %s is negative, and counts as 0", row.Number, row.Cell(column))
	} else if !whole.Equal(exact) {
		r.warn("row %d: the quantity %s is rounded down to %s", row.Number, row.Cell(column), whole)
	}
	return int32(whole.IntPart()), nil
}
