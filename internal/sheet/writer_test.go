package sheet_test

import (
	"io"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

func written(t testing.TB, format sheet.Format, rows ...[]sheet.Cell) string {
	var file strings.Builder
	writer, err := sheet.NewWriter(&file, format, "sku", "n")
	require.NoError(t, err)
	for _, cells := range rows {
		require.NoError(t, writer.Write(cells...))
	}
	require.NoError(t, writer.Close())
	return file.String()
}

func TestFormulasStayTextAndNumbersStayNumbers(t *testing.T) {
	rows := [][]sheet.Cell{{sheet.Text("=1+1"), sheet.Integer(-5)}, {sheet.Text("01234"), sheet.Number(decimal.New(1234, -3))}}
	require.Equal(t, "sku,n\n'=1+1,-5\n01234,1.2340\n", written(t, sheet.FormatOf("stock"), rows...))
	require.Equal(t, "sku\tn\n'=1+1\t-5\n01234\t1.2340\n", written(t, sheet.FormatOf("stock.tsv"), rows...))

	_, err := sheet.NewWriter(io.Discard, sheet.FormatOf("stock.xls"))
	require.ErrorIs(t, err, sheet.ErrInvalid)

	book, err := excelize.OpenReader(strings.NewReader(written(t, sheet.FormatOf("Stock.XLSX"), rows...)))
	require.NoError(t, err)
	const number = excelize.CellTypeUnset
	for cell, want := range map[string]excelize.CellType{"A2": excelize.CellTypeInlineString, "A3": excelize.CellTypeInlineString, "B2": number, "B3": number} {
		got, err := book.GetCellType("Sheet1", cell)
		require.NoError(t, err)
		require.Equal(t, want, got, cell)
	}
}

func FuzzWhatIsWrittenReadsBack(f *testing.F) {
	for i, text := range []string{"01234", "=A1", "-5", "@x", "'", "'01", "''=", `="7"`, `"a", b`, "a\nb", "a\tb", "杯;|", "<&>", "_x0041_"} {
		f.Add(text, int64(1234-1000*i), uint8(i))
	}
	f.Add("more digits than a spreadsheet keeps", int64(1234567890123456789), uint8(4))
	f.Fuzz(func(t *testing.T, text string, coefficient int64, places uint8) {
		unprintable := func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' }
		if text == "" || len(text) > 1000 || text != strings.TrimSpace(text) || !utf8.ValidString(text) || strings.ContainsFunc(text, unprintable) {
			t.Skip()
		}
		number := decimal.New(coefficient, -int32(places%5))
		for _, format := range []sheet.Format{sheet.CSV, sheet.TSV, sheet.XLSX} {
			if format == sheet.TSV && strings.Contains(text, "\t") && strings.Contains(text, "\n") {
				continue
			}
			file := written(t, format, []sheet.Cell{sheet.Text(text), sheet.Number(number)})
			rows, err := readRows(file, sheet.Options{})
			require.NoError(t, err)
			require.Len(t, rows, 1)
			require.Equal(t, text, rows[0].Cell(0), format)
			got, err := readNumbers(file, sheet.Options{})
			require.NoError(t, err)
			require.Equal(t, number.String(), got, format)
		}
	})
}
