package sheet_test

import (
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

var skuHeader = sheet.Header{Wanted: "a sku column", Matches: func(cells []string) bool {
	return len(cells) > 1 && slices.Contains(cells, "sku")
}}

func row(number int, cells ...string) sheet.Row { return sheet.Row{Number: number, Cells: cells} }

// visit opens a file, and calls each for the rows below its header.
func visit(file io.Reader, options sheet.Options, each func(*sheet.Table, sheet.Row) error) (err error) {
	table, err := sheet.Open(file, options, skuHeader)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Close()) }()
	table.HoldsCodes(0)
	for row, err := range table.Rows() {
		if err == nil {
			err = each(table, row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readRows(content string, options sheet.Options) (rows []sheet.Row, err error) {
	err = visit(strings.NewReader(content), options, func(_ *sheet.Table, row sheet.Row) error {
		rows = append(rows, row)
		return nil
	})
	return rows, err
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	clean := []sheet.Row{row(2, "A", "1"), row(3, "B", "2")}
	for name, test := range map[string]struct {
		content, encoding string
		want              []sheet.Row
	}{
		"commas":              {content: "sku,n\nA,1\nB,2\n", want: clean},
		"semicolons and CRLF": {content: "sku;n\r\nA;1\r\nB;2\r\n", want: clean},
		"tabs and CR":         {content: "sku\tn\rA\t1\rB\t2", want: clean},
		"bars and spaces":     {content: " sku | n\nA | \"1\" \n\u00a0B|2", want: clean},
		"sep line":            {content: "\ufeffsep=^\r\nsku^n\r\nA^1\r\nB^2\r\n", want: clean},
		"UTF-16":              {content: "\xff\xfes\x00k\x00u\x00\t\x00n\x00\n\x00A\x00\t\x001\x00", encoding: "gbk", want: clean[:1]},
		"GB18030":             {content: "sku,n\n\xb1\xad,1", encoding: "GB18030", want: []sheet.Row{row(2, "杯", "1")}},
		"U+FFFD in UTF-8":     {content: "sku,n\nA,\ufffd", want: []sheet.Row{row(2, "A", "\ufffd")}},
		"title and gaps":      {content: "Stock, north, May\n\nsku;n\n;\nA;1,5\n\nsku;n\nB;2", want: []sheet.Row{row(5, "A", "1,5"), row(8, "B", "2")}},
		"quoted cells":        {content: "sku,n\n\"A,\n\"\"a\"\"\",1\nB,2", want: []sheet.Row{row(2, "A,\n\"a\"", "1"), clean[1]}},
		"inches":              {content: "sku,n\n12\" pan,1\n\"Best\" pan,2", want: []sheet.Row{row(2, `12" pan`, "1"), row(3, `"Best" pan`, "2")}},
		"bare quotes in TSV":  {content: "sku\tn\n\"Big\t1\npan 12\"\t2", want: []sheet.Row{row(2, `"Big`, "1"), row(3, `pan 12"`, "2")}},
		"spare tabs":          {content: "sku\tn\nA\t1\t\t\n", want: []sheet.Row{row(2, "A", "1", "", "")}},
		"cells kept as text":  {content: "sku,n\n'01234,=\"007\"\n'tis,'=1", want: []sheet.Row{row(2, "01234", "007"), row(3, "'tis", "=1")}},
	} {
		t.Run(name, func(t *testing.T) {
			rows, err := readRows(test.content, sheet.Options{Encoding: test.encoding})
			require.NoError(t, err)
			require.Equal(t, test.want, rows)
		})
	}
}

func TestRowsAcrossTheEndOfTheBuffer(t *testing.T) {
	const line, count = "\"a\"\"\r\nb\",1\r\n", 6000
	for shift := range len(line) {
		rows, err := readRows(strings.Repeat(" ", shift)+"sku,n\r\n"+strings.Repeat(line, count), sheet.Options{})
		require.NoError(t, err)
		require.Len(t, rows, count)
		require.Equal(t, row(count+1, "a\"\r\nb", "1"), rows[count-1])
	}
}

func TestRefusals(t *testing.T) {
	for cause, test := range map[string]struct {
		content string
		options sheet.Options
	}{
		"the file is empty": {content: "\n\n"},
		"row 3 is not valid UTF-8 text: name the file's encoding with --encoding": {content: "sku,n\nA,1\n\xb1\xad,1"},
		"row 2 is not valid UTF-8":              {content: "\ufeffsku,n\n\xff,1"},
		"row 1 contains a NUL byte":             {content: "s\x00k\x00u\x00"},
		"row 2 is not valid shift_jis":          {"sku,n\nA,\x81", sheet.Options{Encoding: "shift_jis"}},
		`--encoding "klingon" is unknown`:       {"sku,n", sheet.Options{Encoding: "klingon"}},
		`the decimal mark is "." or ","`:        {"sku,n", sheet.Options{DecimalMark: ";"}},
		"row 2 opens a quote":                   {content: "sku,n\n\"A,1\nB,2\n"},
		"row 3 opens a quote":                   {content: "sku,n\nA,1\n\"B,1\n\"C\",2\n"},
		"row 2 has 3 cells, but the header has": {content: "sku,n\nA,1,200\n"},
		"old XLS workbook":                      {content: "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"},
		"not a readable XLSX":                   {content: "PK\x03\x04 cut short"},
	} {
		t.Run(cause, func(t *testing.T) {
			_, err := readRows(test.content, test.options)
			require.ErrorIs(t, err, sheet.ErrInvalid)
			require.ErrorContains(t, err, cause)
		})
	}
}

func TestAnUnknownHeaderIsHandedBack(t *testing.T) {
	_, err := readRows("Lager, Mai\n\nArtikel;Menge;Preis\nA;1;2,50\n", sheet.Options{})
	var unknown *sheet.HeaderError
	require.ErrorAs(t, err, &unknown)
	require.ErrorIs(t, err, sheet.ErrInvalid)
	require.Equal(t, row(3, "Artikel", "Menge", "Preis"), unknown.Header)
}

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestLimits(t *testing.T) {
	ignore := func(*sheet.Table, sheet.Row) error { return nil }
	full := "sku,n\n" + strings.Repeat("A\n", sheet.MaxRows)
	require.NoError(t, visit(strings.NewReader(full), sheet.Options{}, ignore))
	for cause, file := range map[string]io.Reader{
		"more than 1000000 rows": strings.NewReader(full + "A\n"),
		"row 2 is longer":        strings.NewReader("sku,n\n" + strings.Repeat("A", sheet.MaxRowBytes+1)),
		"larger than 256 MiB":    endless{},
	} {
		err := visit(file, sheet.Options{}, ignore)
		require.ErrorIs(t, err, sheet.ErrTooLarge)
		require.NotErrorIs(t, err, sheet.ErrInvalid)
		require.ErrorContains(t, err, cause)
	}
}

func TestABrokenUploadIsNotTheFilesFaultAndLeavesNothing(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	_, err := sheet.Open(iotest.ErrReader(io.ErrUnexpectedEOF), sheet.Options{}, skuHeader)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.NotErrorIs(t, err, sheet.ErrInvalid)
	left, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestALongFileTellsHowFarItHasBeenRead(t *testing.T) {
	var told []int
	_, err := readRows("sku,n\n"+strings.Repeat("A,1\n\n", 2500), sheet.Options{Notify: func(rows int) { told = append(told, rows) }})
	require.NoError(t, err)
	require.Equal(t, []int{1000, 2000}, told)
}

func FuzzTextInAnyEncoding(f *testing.F) {
	encodings := []string{"", "gbk", "gb18030", "big5", "shift_jis", "windows-1252", "utf-16le", "utf-16be"}
	for i, content := range []string{"sep=;\r\nsku;n\r\n\"a\"\"b\";1\r\n", "sku,n\n\xb1\xad,1\n", "\xff\xfes\x00k\x00u\x00\t\x00n\x00\n\x00A\x00", "\xef\xbb\xbfsku|n\r=\"01\"|2"} {
		f.Add(content, uint(i))
	}
	f.Fuzz(func(t *testing.T, content string, encoding uint) {
		last := 0
		err := visit(strings.NewReader(content), sheet.Options{Encoding: encodings[encoding%uint(len(encodings))]}, func(_ *sheet.Table, row sheet.Row) error {
			require.Greater(t, row.Number, last)
			last = row.Number
			for _, cell := range row.Cells {
				require.True(t, utf8.ValidString(cell), "%q", cell)
			}
			return nil
		})
		if err != nil {
			require.ErrorIs(t, err, sheet.ErrInvalid)
		}
	})
}
