package main

import (
	"fmt"
	"strings"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// toldChanges is how many changes and unknown codes of each report are printed. --json has more.
const toldChanges = 20

// tellImport says what was read as what, and what it did.
func tellImport(result *pb.ImportResult) string {
	lines := tellReading(result.GetReading())
	for _, report := range result.GetReports() {
		lines = append(lines, tellReport(report)...)
	}
	if skus := result.GetCatalogue(); skus != nil {
		lines = append(lines, fmt.Sprintf("SKUs: %d created, %d changed, %d unchanged", skus.GetCreated(), skus.GetChanged(), skus.GetUnchanged()))
	}
	if result.GetDryRun() {
		lines = append(lines, "This was a dry run: nothing was changed.")
	}
	return strings.Join(lines, "\n") + "\n"
}

func tellReading(reading *pb.FileReading) []string {
	read := fmt.Sprintf("Read %d rows of %s", reading.GetRows(), strings.ToUpper(reading.GetFormat()))
	if reading.GetSheet() != "" {
		read += fmt.Sprintf(", sheet %q", reading.GetSheet())
	}
	if reading.GetLayout() != "" {
		read += ", layout " + reading.GetLayout()
	}
	var columns []string
	for _, column := range reading.GetColumns() {
		columns = append(columns, fmt.Sprintf("%q as %s", column.GetHeader(), column.GetField()))
	}
	lines := []string{read + ": " + strings.Join(columns, ", ")}
	if reading.GetBlankSkus()+reading.GetBlankQuantities()+reading.GetTotals() > 0 {
		lines = append(lines, fmt.Sprintf("Skipped: %d without a SKU, %d without a quantity, %d of totals", reading.GetBlankSkus(), reading.GetBlankQuantities(), reading.GetTotals()))
	}
	for _, warning := range reading.GetWarnings() {
		lines = append(lines, "Warning: "+warning)
	}
	if more := reading.GetMoreWarnings(); more > 0 {
		lines = append(lines, fmt.Sprintf("… and %d more warnings", more))
	}
	return lines
}

func tellReport(report *pb.ReportResult) []string {
	lines := []string{fmt.Sprintf("%s, %s as of %s: %d changed, %d unchanged, %d outdated, %d unknown",
		report.GetWarehouse(), report.GetBasis(), report.GetAsOf().AsTime().Local().Format(time.RFC3339),
		report.GetChanged(), report.GetUnchanged(), report.GetOutdated(), report.GetUnknownCount())}
	changes, unknown := report.GetChanges(), report.GetUnknown()
	for _, change := range changes[:min(len(changes), toldChanges)] {
		lines = append(lines, fmt.Sprintf("  %s: %d → %d available", change.GetSku(), change.GetBefore(), change.GetAfter()))
	}
	if more := report.GetChanged() - toldChanges; more > 0 {
		lines = append(lines, fmt.Sprintf("  … and %d more", more))
	}
	if len(unknown) > 0 {
		lines = append(lines, fmt.Sprintf("  Skipped as unknown or bundles, among them: %q", unknown[:min(len(unknown), toldChanges)]))
	}
	if report.GetOutdated() > 0 {
		lines = append(lines, "  Outdated levels have a later report already. If this count is the latest, give its time with --as-of.")
	}
	return lines
}
