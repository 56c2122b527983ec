package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
	"golang.org/x/net/html/charset"
)

const (
	// maxResidentBytes bounds the parts of a workbook that excelize holds in memory: pictures, styles and small sheets.
	maxResidentBytes = 128 << 20
	// spillBytes is the size above which it keeps a sheet or the shared strings on disk instead.
	spillBytes = 4 << 20
	// maxCells counts empty cells too. They take no room in the file, but time to read.
	maxCells = 100 * MaxRows
	// maxDepth bounds the nesting of XML elements.
	maxDepth = 100
)

func (t *Table) openWorkbook(size int64, wanted string) (views []view, err error) {
	defer blameWorkbook(&err)
	archive, err := zip.NewReader(t.spool, size)
	if err != nil {
		return nil, err
	}
	if err := checkUnpackedSize(archive); err != nil {
		return nil, err
	}
	for _, part := range archive.File {
		if holdsCells(part) {
			if err := checkWellFormed(part); err != nil {
				return nil, fmt.Errorf("%s: %w", part.Name, err)
			}
		}
	}
	book, err := excelize.OpenFile(t.spool.Name(), excelize.Options{UnzipSizeLimit: MaxUnpackedBytes, UnzipXMLSizeLimit: spillBytes})
	if book != nil {
		t.workbook = book
	}
	if err != nil {
		return nil, err
	}
	names := book.GetSheetList()
	if len(names) == 0 {
		return nil, errors.New("it has no sheets")
	}
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); wanted == "" && visible || strings.EqualFold(name, wanted) {
			views = append(views, view{sheet: name, rows: sheetRows(book, name)})
		}
	}
	if len(views) == 0 && wanted != "" {
		return nil, Invalidf("the workbook has no sheet %.60q, only %.300q", wanted, strings.Join(names, ", "))
	}
	return views, nil
}

// checkUnpackedSize needs only the archive's directory: archive/zip fails on a part that outgrows its declared size.
func checkUnpackedSize(archive *zip.Reader) error {
	var total, resident uint64
	for _, part := range archive.File {
		size := min(part.UncompressedSize64, MaxUnpackedBytes+1)
		total += size
		if !holdsCells(part) || size <= spillBytes {
			resident += size
		}
	}
	switch {
	case total > MaxUnpackedBytes:
		return TooLargef("the workbook unpacks to more than %d MiB: split it, or save the sheet as CSV", MaxUnpackedBytes>>20)
	case resident > maxResidentBytes:
		return TooLargef("the workbook's pictures, styles and other parts unpack to more than %d MiB: save the sheet as CSV", maxResidentBytes>>20)
	}
	return nil
}

// holdsCells tells the parts that excelize streams, by the names that it goes by.
func holdsCells(part *zip.File) bool {
	name := strings.ToLower(part.Name)
	return name == "xl/sharedstrings.xml" || strings.HasPrefix(name, "xl/worksheets/sheet")
}

// checkWellFormed is needed because excelize takes broken XML for the end of a sheet, and would drop the rows after it.
func checkWellFormed(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	limited := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(limited)
	decoder.CharsetReader = charset.NewReaderLabel
	for depth := 0; depth <= maxDepth; {
		limited.N = MaxRowBytes
		token, err := decoder.Token()
		switch {
		case limited.N == 0:
			return TooLargef("a value is longer than %d MiB: shorten it", MaxRowBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
	}
	return fmt.Errorf("elements nest more than %d deep", maxDepth)
}

// blameWorkbook, when deferred, turns what excelize makes of a damaged file, a panic included, into a refusal.
func blameWorkbook(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	var refused refusal
	var disk *fs.PathError
	if *err != nil && !errors.As(*err, &refused) && !errors.As(*err, &disk) {
		*err = Invalidf("the file is not a readable XLSX workbook (%.200v): save it again as XLSX or CSV", *err)
	}
}

func sheetRows(book *excelize.File, name string) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		cursor := cursor{book: book, sheet: name}
		defer cursor.close()
		for number, total := 1, 0; ; number++ {
			cells, more, err := cursor.next()
			if total += len(cells); total > maxCells {
				err = TooLargef("sheet %q has more than %d cells: delete the columns that are not needed", name, maxCells)
			}
			if err != nil {
				yield(Row{}, err)
				return
			}
			if row := (Row{number, cells}); !more || row.filled() > 0 && !yield(row, nil) {
				return
			}
		}
	}
}

// A cursor reads values as they are stored, since a number format may round them. The exception is a code such as
// 01234 that is stored as 1234 and padded by its format; only a workbook with such a format is read both ways.
type cursor struct {
	book          *excelize.File
	sheet         string
	stored, shown *excelize.Rows
}

func (c *cursor) open() (err error) {
	if c.stored, err = c.book.Rows(c.sheet); err != nil || c.book.Styles == nil || c.book.Styles.NumFmts == nil {
		return err
	}
	for _, format := range c.book.Styles.NumFmts.NumFmt {
		if strings.HasPrefix(format.FormatCode, "00") {
			c.shown, err = c.book.Rows(c.sheet)
			break
		}
	}
	return err
}

func (c *cursor) next() (cells []string, more bool, err error) {
	defer blameWorkbook(&err)
	if c.stored == nil {
		if err := c.open(); err != nil {
			return nil, false, err
		}
	}
	if !c.stored.Next() {
		return nil, false, c.stored.Error()
	}
	if cells, err = c.stored.Columns(excelize.Options{RawCellValue: true}); err != nil {
		return nil, false, err
	}
	var shown Row
	if c.shown != nil && c.shown.Next() {
		shown.Cells, err = c.shown.Columns()
	}
	for i, cell := range cells {
		cells[i] = plainDigits(trim(cell))
		if padded := shown.Cell(i); cell != "" && strings.TrimLeft(padded, "0") == cells[i] {
			cells[i] = padded
		}
	}
	return cells, true, err
}

func (c *cursor) close() {
	for _, rows := range []*excelize.Rows{c.stored, c.shown} {
		if rows != nil {
			_ = rows.Close() // only read from
		}
	}
}

// storedInteger is how some programs store a long whole number, such as a barcode, with every digit intact. It does
// not match the six digits that a spreadsheet shows of one, as in 6.90123E+12.
var storedInteger = regexp.MustCompile(`^[1-9]\.(?:\d+E(?:[7-9]|1[0-4])|\d{6,}E\+0?1[0-4])$`)

func plainDigits(cell string) string {
	if len(cell) > 1 && cell[1] == '.' && storedInteger.MatchString(cell) {
		if value, err := strconv.ParseFloat(cell, 64); err == nil {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return cell
}
