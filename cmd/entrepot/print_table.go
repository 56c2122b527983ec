package main

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// maxAlignedRows is how many rows wait in memory to be aligned. After them a column may widen.
const maxAlignedRows = 10_000

// briefly names the columns of the resources that have too many fields for a line. Any other shows them all.
var briefly = map[protoreflect.Name][]protoreflect.Name{
	"Stock":        {"sku", "sellable", "in_transit", "next_arrival_time", "name"},
	"Level":        {"sku", "warehouse", "sellable", "available", "reserved", "committed", "picking", "damaged", "in_transit", "stale", "frozen"},
	"Warehouse":    {"id", "kind", "priority", "country", "paused", "stale", "report_time", "name"},
	"Reservation":  {"id", "state", "create_time", "buyer", "channel", "sale", "amount", "lines"},
	"Inbound":      {"id", "state", "warehouse", "from_warehouse", "arrival_time", "lines"},
	"Movement":     {"sequence", "occur_time", "sku", "warehouse", "quantity", "from", "to", "reference", "actor", "reason"},
	"Sale":         {"id", "sku", "quantity", "sold", "remaining", "per_buyer", "start_time", "end_time", "exclusive"},
	"Incident":     {"id", "severity", "state", "kind", "create_time", "summary"},
	"Compensation": {"id", "state", "sku", "warehouse", "buyer", "amount", "paid", "reason"},
}

type column struct {
	field protoreflect.FieldDescriptor
	width int
}

// table prints messages of one kind in columns, aligned by the width that their text has on a terminal.
type table struct {
	out     io.Writer
	columns []column
	waiting []protoreflect.Message
	begun   bool
}

func newTable(out io.Writer, kind protoreflect.MessageDescriptor) *table {
	t, fields := &table{out: out}, kind.Fields()
	for _, name := range briefly[kind.Name()] {
		t.columns = append(t.columns, column{field: fields.ByName(name)})
	}
	if t.columns == nil {
		for i := range fields.Len() {
			t.columns = append(t.columns, column{field: fields.Get(i)})
		}
	}
	return t
}

func (t *table) add(row protoreflect.Message) error {
	if t.waiting = append(t.waiting, row); len(t.waiting) < maxAlignedRows {
		return nil
	}
	return t.flush()
}

// end leaves out the columns in which there is nothing, if it has seen every row.
func (t *table) end() error {
	if !t.begun && len(t.waiting) > 0 {
		t.columns = slices.DeleteFunc(t.columns, func(c column) bool {
			return !slices.ContainsFunc(t.waiting, func(row protoreflect.Message) bool { return cell(row, c.field) != "" })
		})
	}
	return t.flush()
}

func (t *table) flush() error {
	var rows [][]string
	if !t.begun {
		rows = append(rows, t.measure(func(field protoreflect.FieldDescriptor) string { return strings.ToUpper(label(field)) }))
	}
	for _, row := range t.waiting {
		rows = append(rows, t.measure(func(field protoreflect.FieldDescriptor) string { return cmp.Or(cell(row, field), "-") }))
	}
	t.begun, t.waiting = true, nil

	var text strings.Builder
	for _, cells := range rows {
		for i, column := range t.columns {
			if padding := strings.Repeat(" ", column.width-uniseg.StringWidth(cells[i])); isNumber(column.field) {
				cells[i] = padding + cells[i]
			} else {
				cells[i] += padding
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	_, err := io.WriteString(t.out, text.String())
	return err
}

// measure returns a row's cells, and widens the columns to hold them.
func (t *table) measure(text func(protoreflect.FieldDescriptor) string) []string {
	cells := make([]string, len(t.columns))
	for i, column := range t.columns {
		cells[i] = text(column.field)
		t.columns[i].width = max(column.width, uniseg.StringWidth(cells[i]))
	}
	return cells
}
