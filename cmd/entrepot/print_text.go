package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// printable escapes whatever a terminal would obey instead of showing.
func printable(text string) string {
	return escapeControls(text, func(r rune) string { return strings.Trim(strconv.QuoteRune(r), "'") })
}

func escapeControls(text string, escape func(rune) string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			safe.WriteString(escape(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

// label names a field for people.
func label(field protoreflect.FieldDescriptor) string {
	return strings.ReplaceAll(string(field.Name()), "_", " ")
}

func isNumber(field protoreflect.FieldDescriptor) bool {
	return field.Kind() == protoreflect.Int32Kind || field.Kind() == protoreflect.Int64Kind
}

// listedInCell is how many members of a list fit in a table's cell.
const listedInCell = 3

// cell shows a field on one line. It is empty for a field that is not set, unless that means 0.
func cell(message protoreflect.Message, field protoreflect.FieldDescriptor) string {
	if !message.Has(field) && (!isNumber(field) || field.HasPresence()) {
		return ""
	}
	if !field.IsList() {
		return printable(inWords(field, message.Get(field)))
	}
	var members []string
	list := message.Get(field).List()
	for i := range min(list.Len(), listedInCell) {
		members = append(members, inWords(field, list.Get(i)))
	}
	if more := list.Len() - listedInCell; more > 0 {
		members = append(members, fmt.Sprintf("and %d more", more))
	}
	return printable(strings.Join(members, ", "))
}

func inWords(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch value := value.Interface().(type) {
	case bool:
		return "yes"
	case protoreflect.EnumNumber:
		if known := field.Enum().Values().ByNumber(value); known != nil {
			return string(known.Name())
		}
	case protoreflect.Message:
		switch message := value.Interface().(type) {
		case *timestamppb.Timestamp:
			return message.AsTime().Local().Format(time.DateTime)
		case *durationpb.Duration:
			return message.AsDuration().Round(time.Second).String()
		case *pb.Alias:
			return message.GetCode()
		case interface {
			GetSku() string
			GetQuantity() int32
		}:
			return fmt.Sprintf("%s=%d", message.GetSku(), message.GetQuantity())
		default:
			return fmt.Sprint(message)
		}
	}
	return value.String()
}
