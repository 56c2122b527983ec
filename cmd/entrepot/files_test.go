package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

// runFileCommand returns the exit status and all that was printed.
func runFileCommand(t *testing.T, node *servertest.Node, input string, arguments ...string) (int, string) {
	var printed strings.Builder
	arguments = append(arguments, "--server", node.URL(), "--key", servertest.AdminKey)
	status := run(t.Context(), arguments, terminal{strings.NewReader(input), &printed, &printed})
	return status, printed.String()
}

func TestImportDatesAFileByItsLastChange(t *testing.T) {
	t.Parallel()
	node, path, counted := servertest.Start(t).Warehouses(), filepath.Join(t.TempDir(), "stock.csv"), time.Now().Add(-time.Hour)
	require.NoError(t, os.WriteFile(path, []byte("Count\r\nSKU;Qty\r\nMUG;10\r\nCUP;\r\n"), 0o600))
	require.NoError(t, os.Chtimes(path, counted, counted))
	node.Adjust("us", "MUG", 2)

	status, printed := runFileCommand(t, node, "", "import", path, "--warehouse", "us", "--basis", "net-of-picking")
	require.Zero(t, status, printed)
	require.Equal(t, fmt.Sprintf(`Read 2 rows of CSV, layout plain: "SKU" as sku, "Qty" as quantity
Skipped: 0 without a SKU, 1 without a quantity, 0 of totals
us, NET_OF_PICKING as of %s: 1 changed, 0 unchanged, 0 outdated, 0 unknown
  MUG: 2 → 12 available
`, counted.Format(time.RFC3339)), printed)

	status, printed = runFileCommand(t, node, "sku,quantity\nMUG,1\n", "import", "-", "--warehouse", "us")
	require.Equal(t, 1, status)
	require.Contains(t, printed, "--as-of")
}

func TestAnExportedFileDoesNotBringBackLaterSales(t *testing.T) {
	t.Parallel()
	node, path := servertest.Start(t).Warehouses(), filepath.Join(t.TempDir(), "stock.xlsx")
	node.Adjust("us", "01234", 5)
	status, printed := runFileCommand(t, node, "", "export", path)
	require.Zero(t, status, printed)
	node.Adjust("us", "01234", -1)
	status, printed = runFileCommand(t, node, "", "import", path)
	require.Zero(t, status, printed)
	require.Contains(t, printed, "0 changed, 1 unchanged")
	require.Equal(t, 4, node.Sellable("01234"))
}

func TestAnImportThatFailsAfterItsProgressSaysWhy(t *testing.T) {
	t.Parallel()
	const progress = "event: progress\ndata: {\"stage\": \"APPLYING\", \"done\": 1, \"total\": 2}\n\n"
	_, err := followImport(strings.NewReader(progress+"event: error\ndata: {\"error\": {\"reason\": \"UNAVAILABLE\", \"message\": \"a: repeat it with the same id\"}}\n\n"), nil)
	require.EqualError(t, err, "a: run it again with the same file to finish it (UNAVAILABLE)")
	_, err = followImport(strings.NewReader(progress), nil)
	require.ErrorContains(t, err, "run it again")
}
