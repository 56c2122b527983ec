package stockfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/stockfile"
)

const figuresFile = `Stock ledger, November
SKU,Closing Value (CNY),COGS,Adjustments,ending_qty
MUG,"12,345,678,901,234.5678",¥ -,"(1,200.50)",7
PAN,0.1,,,
LID,,,,
Grand Total:,1,2,3,4
`

func TestFigures(t *testing.T) {
	chinese := strings.NewReplacer("SKU", "存货编码", "Closing Value", "期末金额", "COGS", "销售成本", "Adjustments", "盘盈盘亏", "ending_qty", "期末数量", "Grand Total", "合 计")
	for _, content := range []string{figuresFile, chinese.Replace(figuresFile)} {
		figures, err := stockfile.ReadFigures(strings.NewReader(content), sheet.Options{})
		require.NoError(t, err)
		require.Equal(t,
			"[{3 MUG [{cost_of_sales 0} {adjusted_value -1200.5} {closing_quantity 7} {closing_value 12345678901234.5678}]} {4 PAN [{cost_of_sales 0} {adjusted_value 0} {closing_quantity 0} {closing_value 0.1}]}]",
			fmt.Sprint(figures.Lines))
		require.Equal(t, stockfile.Skipped{BlankQuantity: 1, Totals: 1}, figures.Skipped)
	}
}

func TestFiguresRefusals(t *testing.T) {
	for cause, content := range map[string]string{
		`row 2, column "cogs": "#REF!" is not a number`: "sku,cogs\nMUG,#REF!\n",
		"one of opening_quantity, ":                     "sku,colour\nMUG,red\n",
	} {
		_, err := stockfile.ReadFigures(strings.NewReader(content), sheet.Options{})
		require.ErrorIs(t, err, sheet.ErrInvalid)
		require.ErrorContains(t, err, cause)
	}
}
