package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
)

func TestAStatementIsPrintedSavedAndCompared(t *testing.T) {
	t.Parallel()
	node, folder := servertest.Start(t).Warehouses(), t.TempDir()
	node.Adjust("us", "TIN", 2)
	for _, call := range [][2]string{
		{"/v1/inbounds", `{"id":"PO-1","warehouse":"sz","lines":[{"sku":"MUG","quantity":10,"unit_cost":"5"},{"sku":"CUP","quantity":1,"unit_cost":"3.3333"}]}`},
		{"/v1/costs", `{"id":"F-1","kind":"FREIGHT","inbound":"PO-1","sku":"MUG","amount":"7"}`},
	} {
		require.Equal(t, http.StatusOK, node.HTTP(http.MethodPost, call[0], call[1]).Status)
	}
	statement := func(status int, says string, flags ...string) {
		t.Helper()
		got, printed := runFileCommand(t, node, "", append([]string{"statement", time.Now().UTC().Format("2006-01")}, flags...)...)
		require.Equal(t, status, got, printed)
		require.Regexp(t, "(?s)"+says, printed)
	}
	statement(0, `MUG .*57\.00 \[10\].*Total .*60\.3333.*2 units have no cost`)
	for _, name := range []string{"ours.csv", "ours.xlsx"} {
		statement(0, "^$", "--by-warehouse", "--output", filepath.Join(folder, name))
		statement(0, "0 of 3 SKUs differ", "--compare", filepath.Join(folder, name))
	}

	finance := filepath.Join(folder, "finance.csv")
	require.NoError(t, os.WriteFile(finance, []byte("SKU;Closing value\ncup;3,33\nJUG\x1b[0m;2,00\nmug;50,00\n"), 0o600))
	statement(1, `^MUG, row 4\n  closing_value: books 57.00, finance 50.00, difference 7.00\n    \S+ FREIGHT F-1.*JUG\\x1b\[0m, row 3, not in the books.*2 of 4 SKUs differ`, "--compare", finance)
	require.NoError(t, os.WriteFile(finance, []byte("what,how much\nmug,50\n"), 0o600))
	statement(1, "no header recognised", "--compare", finance)
}

func TestAStatementAlignsChineseCodes(t *testing.T) {
	var printed strings.Builder
	require.NoError(t, printStatement(&printed, &pb.Statement{Lines: []*pb.StatementLine{{Sku: "搪瓷杯", OpeningValue: "1.00"}, {Sku: "MUG", OpeningValue: "2.00"}}}))
	require.Regexp(t, `\nSKU {5}OPENING.*\n搪瓷杯 {2}1.00.*\nMUG {5}2.00`, printed.String())
}
