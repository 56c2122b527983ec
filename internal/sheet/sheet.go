// Package sheet reads and writes tables in CSV, TSV and XLSX files, as people and spreadsheets save them.
package sheet

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
)

// The limits of a file. Past any of them it is refused with ErrTooLarge.
const (
	MaxRows          = 1_000_000 // below the header, not counting empty ones
	MaxBytes         = 256 << 20
	MaxUnpackedBytes = 1 << 30 // of an XLSX file: room for a million rows of twenty columns
	MaxRowBytes      = 1 << 20 // of a row of text
)

const (
	// headerDepth is how many filled rows are searched for the header.
	headerDepth  = 100
	rowsInNotice = 1000
)

// Options settle what a file cannot say about itself. The zero value suits most files.
type Options struct {
	Encoding    string // of text without a byte order mark, by its WHATWG name; UTF-8 if empty
	Sheet       string // of a workbook; the first visible one with a header if empty
	DecimalMark string // "." or ","; if empty, the file's own numbers decide
	// Notify, if set, is told now and then how many rows have been read.
	Notify func(rows int)
}

var decimalMarks = map[string]marks{"": 0, ".": point, ",": comma}

// Check refuses options that no file could be read by.
func (o Options) Check() error {
	if _, known := decimalMarks[o.DecimalMark]; !known {
		return Invalidf(`the decimal mark is "." or ",", not %.20q`, o.DecimalMark)
	}
	_, err := namedEncoding(o.Encoding)
	return err
}

// Header describes the row that Open looks for.
type Header struct {
	Matches func(cells []string) bool
	Wanted  string // completes the sentence "The header needs …"
}

// Row is a row with at least one filled cell. Its cells are trimmed.
type Row struct {
	Number int // as a spreadsheet shows it: from 1, counting empty rows
	Cells  []string
}

// Cell returns the text in a column, or "" where the row has no such column.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

func (r Row) filled() (count int) {
	for _, cell := range r.Cells {
		if cell != "" {
			count++
		}
	}
	return count
}

// A view is one way to see rows in a file: a sheet of a workbook, or text split at one separator.
type view struct {
	sheet     string
	separator byte
	rows      iter.Seq2[Row, error] // starts from the top each time, and ends after an error
}

// Table is the part of a file below its header. It is not safe for concurrent use.
type Table struct {
	Header      Row
	Format      Format
	Separator   string   // empty for a workbook
	Sheet       string   // empty for text
	OtherSheets []string // those that have a header too, and are not read

	rows        iter.Seq2[Row, error]
	notify      func(rows int)
	decimalMark marks   // as the user stated it
	evidence    []marks // by column; nil until an ambiguous number calls for it
	codeColumns []int
	spool       *os.File
	workbook    io.Closer
}

// Open finds the header in a file, below any title rows. It tells the format from the content. The file is kept on
// disk until Close, so that it can be read more than once and is never in memory as a whole.
func Open(file io.Reader, options Options, header Header) (*Table, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp("", "entrepot-sheet-")
	if err != nil {
		return nil, fmt.Errorf("store the file: %w", err)
	}
	table := &Table{spool: spool, notify: options.Notify, decimalMark: decimalMarks[options.DecimalMark]}
	views, err := table.load(file, options)
	if err == nil {
		err = table.findHeader(views, header)
	}
	if err != nil {
		return nil, errors.Join(err, table.Close())
	}
	return table, nil
}

// Close removes the table's temporary files.
func (t *Table) Close() error {
	var err error
	if t.workbook != nil {
		err = t.workbook.Close()
	}
	return errors.Join(err, t.spool.Close(), os.Remove(t.spool.Name()))
}

func (t *Table) load(file io.Reader, options Options) ([]view, error) {
	size, err := io.Copy(t.spool, io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("store the file: %w", err)
	}
	if size > MaxBytes {
		return nil, TooLargef("the file is larger than %d MiB: split it, or leave out columns", MaxBytes>>20)
	}
	var signature [4]byte
	if _, err := t.spool.ReadAt(signature[:], 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	switch string(signature[:]) {
	case "PK\x03\x04":
		return t.openWorkbook(size, options.Sheet)
	case "\xd0\xcf\x11\xe0":
		return nil, Invalidf("the file is an old XLS workbook or has a password: save it as XLSX or CSV, without a password")
	}
	return textViews(t.spool, size, options.Encoding)
}

// findHeader settles on the first view that has a header, so the separator is the one that yields known columns.
func (t *Table) findHeader(views []view, header Header) error {
	failure, mostSplits := Invalidf("the file is empty"), -1
	for _, view := range views {
		top, found, err := view.top(header)
		switch {
		case found && t.rows == nil:
			t.Header, t.Sheet, t.rows, t.Format = top[len(top)-1], view.sheet, view.rows, XLSX
			if view.separator != 0 {
				t.Separator, t.Format = string(view.separator), CSV
				if view.separator == '\t' {
					t.Format = TSV
				}
				return nil
			}
		case found:
			t.OtherSheets = append(t.OtherSheets, view.sheet)
		case len(top) > 0 || err != nil:
			if guess, splits := likelyHeader(top); splits > mostSplits {
				if failure, mostSplits = err, splits; err == nil {
					failure = &HeaderError{Header: guess, Wanted: header.Wanted}
				}
			}
		}
	}
	if t.rows == nil {
		return failure
	}
	return nil
}

// top returns the rows down to the header or, without one, as many as were searched.
func (v view) top(header Header) (rows []Row, found bool, err error) {
	size := 0
	for row, err := range v.rows {
		if err != nil {
			return rows, false, err
		}
		rows, size = append(rows, row), size+len(row.Cells)
		if found = header.Matches(row.Cells); found || len(rows) == headerDepth || size > MaxRowBytes {
			break
		}
	}
	return rows, found, nil
}

// likelyHeader returns the first row that is wider than a title, and a score for how well the rows split into cells.
func likelyHeader(rows []Row) (header Row, splits int) {
	widest := 0
	for _, row := range rows {
		widest, splits = max(widest, row.filled()), splits+row.filled()-1
	}
	if first := slices.IndexFunc(rows, func(row Row) bool { return 2*row.filled() > widest }); first >= 0 {
		header = rows[first]
	}
	return header, splits
}

// Rows yields the filled rows below the header, other than repeats of it. An error is the last thing it yields.
func (t *Table) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		var (
			count  int
			widths rowWidths
		)
		for row, err := range t.rows {
			if err == nil {
				if row.Number <= t.Header.Number || slices.Equal(row.Cells, t.Header.Cells) {
					continue
				}
				if count++; count%rowsInNotice == 0 && t.notify != nil {
					t.notify(count)
				}
				err = t.check(row, count, &widths)
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

// rowWidths counts the rows that are as wide as the header, and those that are wider by empty cells.
type rowWidths struct {
	even, wide int
	lastWide   Row
}

func (t *Table) check(row Row, count int, seen *rowWidths) error {
	if count > MaxRows {
		return TooLargef("the file has more than %d rows: split it", MaxRows)
	}
	width := len(t.Header.Cells)
	switch {
	case t.Format == XLSX:
		return nil
	case len(row.Cells) == width:
		seen.even++
	case len(row.Cells) > width && (Row{Cells: row.Cells[width:]}).filled() > 0:
		return t.shifted(row)
	case len(row.Cells) > width:
		seen.wide, seen.lastWide = seen.wide+1, row
	}
	// Some programs end every row with a separator. In a few rows only, it may be an empty last cell that was pushed out.
	if width > 2 && seen.wide > 0 && seen.even >= seen.wide {
		return t.shifted(seen.lastWide)
	}
	return nil
}

// shifted refuses a row such as one with an unquoted 1,200, which would be read as 1.
func (t *Table) shifted(row Row) error {
	return Invalidf("row %d has %d cells, but the header has %d: name every column, and put quotes around a cell that contains %q",
		row.Number, len(row.Cells), len(t.Header.Cells), t.Separator)
}

// Invalidf returns an ErrInvalid that names a cell's row, column and value, followed by the message.
func (t *Table) Invalidf(row Row, column int, format string, arguments ...any) error {
	return Invalidf("row %d, column %.60q: %.60q %s", row.Number, t.Header.Cell(column), row.Cell(column), fmt.Sprintf(format, arguments...))
}
