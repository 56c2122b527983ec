package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"
)

// Format is a kind of file, named as its extension.
type Format string

// The formats that are read and written.
const (
	CSV  Format = "csv"
	TSV  Format = "tsv"
	XLSX Format = "xlsx"
)

// FormatOf returns the format that a file name's extension stands for, or CSV. That of a spreadsheet which can't be
// written is returned too, for NewWriter to refuse.
func FormatOf(name string) Format {
	switch format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))); format {
	case TSV, XLSX, "xls", "xlsm", "ods":
		return format
	}
	return CSV
}

// Cell is a value to write. The zero Cell is empty.
type Cell struct {
	text   string
	number decimal.NullDecimal
}

// Text is a cell that is never taken for a formula and, in a workbook, never for a number.
func Text(text string) Cell { return Cell{text: text} }

// Number is a cell that a spreadsheet can calculate with.
func Number(value decimal.Decimal) Cell { return Cell{number: decimal.NewNullDecimal(value)} }

// Integer is Number for a whole number.
func Integer(value int64) Cell { return Number(decimal.NewFromInt(value)) }

// String returns the cell as it is written to CSV and TSV.
func (c Cell) String() string {
	if !c.number.Valid {
		return guard(c.text)
	}
	text := c.number.Decimal.String()
	if _, fraction, _ := strings.Cut(text, "."); len(fraction) == 3 {
		return text + "0" // 1.234 could be read as a thousand and more; 1.2340 cannot
	}
	return text
}

// Writer writes a table that Open reads back unchanged. The file is whole only after Close, which must be called.
type Writer interface {
	Write(cells ...Cell) error
	Close() error
}

// NewWriter starts a table with its header. CSV and TSV are UTF-8 without a byte order mark.
func NewWriter(file io.Writer, format Format, header ...string) (Writer, error) {
	var writer Writer
	switch format {
	case CSV, TSV:
		text := csv.NewWriter(file)
		if format == TSV {
			text.Comma = '\t'
		}
		writer = textWriter{text}
	case XLSX:
		workbook := &workbookWriter{file: file, book: excelize.NewFile()}
		if err := workbook.start(len(header)); err != nil {
			return nil, errors.Join(err, workbook.book.Close())
		}
		writer = workbook
	default:
		return nil, Invalidf("the format is csv, tsv or xlsx, not %.20q", format)
	}
	cells := make([]Cell, len(header))
	for i, name := range header {
		cells[i] = Text(name)
	}
	if err := writer.Write(cells...); err != nil {
		return nil, errors.Join(err, writer.Close())
	}
	return writer, nil
}

type textWriter struct{ text *csv.Writer }

func (w textWriter) Write(cells ...Cell) error {
	record := make([]string, len(cells))
	for i, cell := range cells {
		record[i] = cell.String()
		if w.text.Comma == '\t' && strings.Contains(cell.text, "\t") && strings.ContainsAny(cell.text, "\r\n") {
			return Invalidf("%.60q has both a tab and a line break, which TSV cannot tell from the next row: use CSV or XLSX", cell.text)
		}
	}
	return w.text.Write(record)
}

func (w textWriter) Close() error {
	w.text.Flush()
	return w.text.Error()
}

type workbookWriter struct {
	file      io.Writer
	book      *excelize.File
	stream    *excelize.StreamWriter
	textStyle int
	rows      int
}

func (w *workbookWriter) start(columns int) (err error) {
	// The built-in format "@" keeps 01234 as text even after someone edits the cell.
	const textFormat, columnWidth = 49, 20
	if w.textStyle, err = w.book.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return err
	}
	if w.stream, err = w.book.NewStreamWriter(w.book.GetSheetName(0)); err != nil {
		return err
	}
	return w.stream.SetColWidth(1, max(columns, 1), columnWidth)
}

func (w *workbookWriter) Write(cells ...Cell) error {
	if w.rows++; w.rows > excelize.TotalRows {
		return TooLargef("a workbook holds at most %d rows: use CSV", excelize.TotalRows)
	}
	values := make([]any, len(cells))
	for i, cell := range cells {
		switch number := cell.number.Decimal; {
		case cell.number.Valid && len(strings.Trim(strings.Replace(number.String(), ".", "", 1), "-0")) <= spreadsheetDigits:
			values[i] = number.InexactFloat64()
		case cell.number.Valid:
			values[i] = cell.String() // as a number it would lose digits
		case utf8.RuneCountInString(cell.text) > excelize.TotalCellChars:
			return TooLargef("a workbook's cell holds at most %d characters: use CSV", excelize.TotalCellChars)
		case cell.text != "":
			values[i] = excelize.Cell{StyleID: w.textStyle, Value: cell.text}
		}
	}
	start, err := excelize.CoordinatesToCellName(1, w.rows)
	if err != nil {
		return err
	}
	return w.stream.SetRow(start, values)
}

func (w *workbookWriter) Close() error {
	err := w.stream.Flush()
	if err == nil {
		err = w.book.Write(w.file)
	}
	return errors.Join(err, w.book.Close())
}
