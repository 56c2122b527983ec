package stockfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/sheet"
	"github.com/entrepot-inventory/entrepot/internal/stockfile"
)

const catalogueFile = `SKU,Product name,Unit cost (CNY),Aliases,Barcode,Alias units,Alias warehouse
MUG,Tea mug,12.50,X01; 42:77,0123456789012,,
MUG,,,CARTON,CARTON,12,us
Exported on Monday
`

func TestCatalogue(t *testing.T) {
	chinese := "商品编码,商品名称,成本价,别名,条码,别名数量,别名仓库" + catalogueFile[strings.Index(catalogueFile, "\n"):]
	for _, content := range []string{catalogueFile, chinese} {
		catalogue, err := stockfile.ReadCatalogue(strings.NewReader(content), sheet.Options{}, "CNY")
		require.NoError(t, err)
		require.Equal(t, []stockfile.Entry{
			{Row: 2, SKU: "MUG", Name: "Tea mug", UnitCost: "12.5", Aliases: []string{"X01", "42:77", "0123456789012"}, AliasUnits: 1},
			{Row: 3, SKU: "MUG", Aliases: []string{"CARTON"}, AliasUnits: 12, AliasWarehouse: "us"},
		}, catalogue.Entries)
		require.Len(t, catalogue.Warnings, 1)
		require.Contains(t, catalogue.Warnings[0], "taken for a note")
	}
}

func TestCatalogueRefusals(t *testing.T) {
	for cause, content := range map[string]string{
		"is a long code":        "sku;ean\nMUG;6,90123E+12\n",
		"is not a whole number": "sku,alias,alias_units\nMUG,BOX,0\n",
		"no header recognised":  "sku,colour\nMUG,red\n",
	} {
		_, err := stockfile.ReadCatalogue(strings.NewReader(content), sheet.Options{}, "CNY")
		require.ErrorIs(t, err, sheet.ErrInvalid)
		require.ErrorContains(t, err, cause)
	}
}
