package sheet_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

// withPart returns a small workbook in which write supplies one part.
func withPart(t testing.TB, name string, write func(*zip.Writer) error) string {
	original := written(t, sheet.XLSX)
	parts, err := zip.NewReader(strings.NewReader(original), int64(len(original)))
	require.NoError(t, err)
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, part := range parts.File {
		if part.Name != name {
			require.NoError(t, archive.Copy(part))
		}
	}
	require.NoError(t, write(archive))
	require.NoError(t, archive.Close())
	return file.String()
}

const firstSheet = "xl/worksheets/sheet1.xml"

// withRows returns a workbook with a header, followed by rows as a spreadsheet stores them.
func withRows(t testing.TB, rows string) string {
	return withPart(t, firstSheet, func(archive *zip.Writer) error {
		part, err := archive.Create(firstSheet)
		if err == nil {
			_, err = io.WriteString(part, `<worksheet><sheetData><row><c t="str"><v>sku</v></c><c t="str"><v>n</v></c></row>`+rows+`</sheetData></worksheet>`)
		}
		return err
	})
}

func TestStoredValues(t *testing.T) {
	file := withRows(t, `<row><c><v>6.90123456789E12</v></c><c><v>6.9999999999999991</v></c></row>
		<row r="7"><c t="str"><v>6.90123E+12</v></c><c><v>1.234</v></c></row>`)
	rows, err := readRows(file, sheet.Options{})
	require.NoError(t, err)
	require.Equal(t, []sheet.Row{row(2, "6901234567890", "6.9999999999999991"), row(7, "6.90123E+12", "1.234")}, rows)
	numbers, err := readNumbers(file, sheet.Options{})
	require.NoError(t, err)
	require.Equal(t, "7 1.234", numbers)
}

func TestStoredNumbersSayNothingOfThoseTypedAsText(t *testing.T) {
	_, err := readNumbers(withRows(t, `<row><c/><c t="str"><v>1.200</v></c></row><row><c/><c><v>2.5</v></c></row>`), sheet.Options{})
	require.ErrorContains(t, err, `"1.200" is ambiguous`)
}

func TestSheetsAndNumberFormats(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetCellStr("Sheet1", "A1", "Cover page"))
	padded, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("00000")})
	require.NoError(t, err)
	for _, name := range []string{"Hidden", "North", "South"} {
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(name, "A3", &[]any{"sku", "n"}))
		require.NoError(t, book.SetSheetRow(name, "A5", &[]any{1234, 6.88, name}))
		require.NoError(t, book.SetCellStyle(name, "A5", "B5", padded))
	}
	require.NoError(t, book.SetSheetVisible("Hidden", false))
	file, err := book.WriteToBuffer()
	require.NoError(t, err)

	table, err := sheet.Open(bytes.NewReader(file.Bytes()), sheet.Options{}, skuHeader)
	require.NoError(t, err)
	require.Equal(t, "North", table.Sheet)
	require.Equal(t, []string{"South"}, table.OtherSheets)
	require.NoError(t, table.Close())

	rows, err := readRows(file.String(), sheet.Options{Sheet: "south"})
	require.NoError(t, err)
	require.Equal(t, []sheet.Row{row(5, "01234", "6.88", "South")}, rows)

	_, err = readRows(file.String(), sheet.Options{Sheet: "West"})
	require.ErrorContains(t, err, `no sheet "West"`)
}

// The parts have no content, so only a refusal made before unpacking can be ErrTooLarge.
func TestAWorkbookThatUnpacksPastTheLimit(t *testing.T) {
	for name, size := range map[string]uint64{firstSheet: sheet.MaxUnpackedBytes, "xl/styles.xml": 200 << 20} {
		_, err := readRows(withPart(t, name, func(archive *zip.Writer) error {
			_, err := archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
			return err
		}), sheet.Options{})
		require.ErrorIs(t, err, sheet.ErrTooLarge, name)
	}
}

func TestADamagedSheetIsNotReadInPart(t *testing.T) {
	const good = `<row><c><v>1</v></c></row>`
	for damage, want := range map[string]error{
		`<row><c t="str"><v>R&D</v></c></row>`:   sheet.ErrInvalid,
		strings.Repeat("<c>", 200):               sheet.ErrInvalid,
		strings.Repeat("x", 2*sheet.MaxRowBytes): sheet.ErrTooLarge,
	} {
		_, err := readRows(withRows(t, good+damage+good), sheet.Options{})
		require.ErrorIs(t, err, want)
	}
}

func FuzzWorkbookRows(f *testing.F) {
	f.Add(`<row r="3"><c r="B3" t="s"><v>9</v></c><c s="7"><f>A1</f><v>1E-3</v></c><c t="inlineStr"><is><t>x</t></is></c></row>`)
	f.Fuzz(func(t *testing.T, stored string) {
		if _, err := readRows(withRows(t, stored), sheet.Options{}); err != nil {
			require.ErrorIs(t, err, sheet.ErrInvalid)
		}
	})
}

// The other parts say where the sheets, the shared texts and the formats are.
func FuzzWorkbookParts(f *testing.F) {
	original := written(f, sheet.XLSX)
	parts, err := zip.NewReader(strings.NewReader(original), int64(len(original)))
	require.NoError(f, err)
	for i, part := range parts.File {
		content, err := fs.ReadFile(parts, part.Name)
		require.NoError(f, err)
		f.Add(uint(i), content)
	}
	f.Fuzz(func(t *testing.T, which uint, content []byte) {
		name := parts.File[which%uint(len(parts.File))].Name
		_, err := readRows(withPart(t, name, func(archive *zip.Writer) error {
			part, err := archive.Create(name)
			if err == nil {
				_, err = part.Write(content)
			}
			return err
		}), sheet.Options{})
		if err != nil && !errors.Is(err, sheet.ErrTooLarge) {
			require.ErrorIs(t, err, sheet.ErrInvalid)
		}
	})
}
