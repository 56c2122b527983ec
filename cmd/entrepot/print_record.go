package main

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// printRecord prints one resource whole: a line for each plain field, then a section for each of the others.
func printRecord(w io.Writer, record protoreflect.Message) error {
	var plain, sections strings.Builder
	aligned := tabwriter.NewWriter(&plain, 0, 0, 2, ' ', 0)
	for i, fields := 0, record.Descriptor().Fields(); i < fields.Len(); i++ {
		field := fields.Get(i)
		nested := field.IsList() || field.Message() != nil && field.Message().ParentFile().Package() != "google.protobuf"
		if !nested {
			if text := cell(record, field); text != "" {
				_, _ = fmt.Fprintf(aligned, "%s\t%s\n", label(field), text)
			}
		} else if record.Has(field) {
			var section strings.Builder
			if err := printSection(&section, field, record.Get(field)); err != nil {
				return err
			}
			fmt.Fprintf(&sections, "\n%s\n%s", label(field), indented(section.String()))
		}
	}
	if err := aligned.Flush(); err != nil {
		return err
	}
	_, err := io.WriteString(w, strings.TrimPrefix(plain.String()+sections.String(), "\n"))
	return err
}

func printSection(w *strings.Builder, field protoreflect.FieldDescriptor, value protoreflect.Value) error {
	if !field.IsList() {
		return printRecord(w, value.Message())
	}
	members := value.List()
	if field.Message() == nil {
		for i := range members.Len() {
			fmt.Fprintln(w, printable(inWords(field, members.Get(i))))
		}
		return nil
	}
	rows := newTable(w, field.Message())
	for i := range members.Len() {
		if err := rows.add(members.Get(i).Message()); err != nil {
			return err
		}
	}
	return rows.end()
}

func indented(text string) string {
	var result strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			result.WriteString("  ")
		}
		result.WriteString(line)
	}
	return result.String()
}
