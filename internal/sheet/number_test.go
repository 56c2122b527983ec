package sheet_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
)

// readNumbers returns the numbers in a file's second column.
func readNumbers(content string, options sheet.Options) (string, error) {
	var numbers []string
	err := visit(strings.NewReader(content), options, func(table *sheet.Table, row sheet.Row) error {
		number, err := table.Number(row, 1)
		numbers = append(numbers, number.String())
		return err
	})
	return strings.Join(numbers, " "), err
}

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for want, cells := range map[string][]string{
		"1200":    {"1200", "+1200", "01200", "1 200", "1\u202f200", "1'200", "1’200", "1,200.00", "1.200,00", "１２００", "1.2E+03", "1.200E+03", "1,200E+03", "1200."},
		"1234567": {"1,234,567", "1.234.567", "12,34,567"},
		"12.5":    {"12,5", "$12.50", "12,50 €", "US$ 12.50", "￥12.5", "12.5元", "RMB 12.5", "12.5000"},
		"-12.5":   {"-12.5", "−12,5", "12.5-", "(12.50)", "($12.50)", "$ (12.50)", "-$12.50", "$-12.50"},
		"0.125":   {"0.125", "0,125", ".125"},
	} {
		for _, cell := range cells {
			got, err := readNumbers("sku;n\nA;"+cell, sheet.Options{})
			require.NoError(t, err, cell)
			require.Equal(t, want, got, cell)
		}
	}
	for _, cell := range []string{"lots", "1-2", "12%", "1,2,3", "24.12.2026", "1 2", "5k", "(5", "--5", "NaN", "0x10", "1e999999999", ".", "$"} {
		_, err := readNumbers("sku;n\nA;"+cell, sheet.Options{})
		require.ErrorIs(t, err, sheet.ErrInvalid, cell)
		require.ErrorContains(t, err, `row 2, column "n": "`+cell+`" is not a number`)
	}
}

func TestAmbiguousNumbers(t *testing.T) {
	for name, test := range map[string]struct{ content, mark, want string }{
		"a comma in a comma file":  {content: "sku,n\nA,\"1,200\"", want: "1200"},
		"unless the file objects":  {content: "sku,n\nA,\"1,200\"\nB,\"0,5\"", want: "1.2 0.5"},
		"a later decimal comma":    {content: "sku;n\nA;1.234\nB;2,5", want: "1234 2.5"},
		"an earlier decimal point": {content: "sku;n\nA;2.5\nB;1.234\nC;1,234", want: "2.5 1.234 1234"},
		"another column":           {content: "sku;n;cost\nA;1.234;9,90", want: "1234"},
		"its own column first":     {content: "sku;n;size\nA;1.234;9.5\nB;0,5;9", want: "1234 0.5"},
		"the user's word":          {content: "sku;n\nA;1.234", mark: ",", want: "1234"},
		"nothing to go by":         {content: "sku;n\nA;1.234\nB;7"},
		"both marks":               {content: "sku;n\nA;1.234\nB;2,5\nC;2.5"},
		"a column of text":         {content: "sku;n;size\nA;1.234;XL\nB;7;2.5"},
		"a column of codes":        {content: "sku;n\n1.1;1.234\n1.2;7"},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := readNumbers(test.content, sheet.Options{DecimalMark: test.mark})
			if test.want == "" {
				require.ErrorIs(t, err, sheet.ErrInvalid)
				require.ErrorContains(t, err, `row 2, column "n": "1.234" is ambiguous`)
				require.ErrorContains(t, err, "write 1234 or 1.2340")
				return
			}
			require.NoError(t, err)
			require.Equal(t, test.want, got)
		})
	}
}

func FuzzNumber(f *testing.F) {
	for _, cell := range []string{"1 200", "1.200,00", "１２００", "1.2E+03", "12,34,567", "($12.50)", "12.5元", "12.5-", ".125", "1e99"} {
		f.Add(cell, true)
	}
	f.Fuzz(func(t *testing.T, cell string, comma bool) {
		read := func(cell, mark string) (string, error) {
			return readNumbers("sku;n\nA;\""+strings.ReplaceAll(cell, `"`, `""`)+`"`, sheet.Options{DecimalMark: mark})
		}
		number, err := read(cell, map[bool]string{true: ",", false: "."}[comma])
		if err != nil {
			require.ErrorIs(t, err, sheet.ErrInvalid)
			return
		}
		// A short cell must not stand for a number that fills the memory.
		require.Less(t, len(number), len(cell)+1100)
		again, err := read(number, ".")
		if len(number) < 20 {
			require.NoError(t, err)
			require.Equal(t, number, again)
		}
	})
}
