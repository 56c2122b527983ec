package main

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// decodeInteger reads a number or a value of one of the API's enums. kong itself would take -3 for a flag.
func decodeInteger(ctx *kong.DecodeContext, target reflect.Value) error {
	token := ctx.Scan.Pop()
	if token.IsEOL() {
		return errors.New("it needs a value")
	}
	text := fmt.Sprint(token.Value)
	if names := choices(target); names != nil {
		index := slices.Index(names, choiceName(text))
		if index < 0 {
			return fmt.Errorf("%q is not one of %s", text, strings.Join(names, ", "))
		}
		target.SetInt(int64(enumValues(target).Get(index + 1).Number()))
		return nil
	}
	number, err := strconv.ParseInt(text, 10, target.Type().Bits())
	if err != nil {
		return fmt.Errorf("%q is not a whole number, or is too large", text)
	}
	target.SetInt(number)
	return nil
}

func enumValues(target reflect.Value) protoreflect.EnumValueDescriptors {
	if enum, is := reflect.TypeAssert[protoreflect.Enum](target); is {
		return enum.Descriptor().Values()
	}
	return nil
}

// choices names an enum's values after the first, which means none. It is nil for any other type.
func choices(target reflect.Value) (names []string) {
	for i, values := 1, enumValues(target); values != nil && i < values.Len(); i++ {
		names = append(names, choiceName(string(values.Get(i).Name())))
	}
	return names
}

func choiceName(text string) string { return strings.ToLower(strings.ReplaceAll(text, "_", "-")) }

// moment is a time that was typed. There is no "now", which would make a repeat differ from the first try.
type moment struct{ stamp *timestamppb.Timestamp }

func (m *moment) UnmarshalText(text []byte) error {
	for _, layout := range []string{time.RFC3339, time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if parsed, err := time.ParseInLocation(layout, string(text), time.Local); err == nil {
			m.stamp = timestamppb.New(parsed)
			return nil
		}
	}
	return fmt.Errorf(`%q is not a time such as 2026-11-11, "2026-11-11 08:00" or 2026-11-11T08:00:00+08:00`, text)
}

// span is a duration that was typed.
type span struct{ duration *durationpb.Duration }

func (s *span) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil {
		return fmt.Errorf("%q is not a duration such as 90s, 15m or 48h", text)
	}
	s.duration = durationpb.New(parsed)
	return nil
}

// occurrence is the flag of a change that can be booked late.
type occurrence struct {
	At moment `placeholder:"TIME" help:"When it happened, if not now."`
}

// line is SKU=QUANTITY, or a SKU alone for one unit. The last = counts, since a SKU may hold one.
type line struct {
	sku      string
	quantity int32
}

func (l *line) UnmarshalText(text []byte) error {
	sku, quantity := splitLine(string(text))
	number, err := strconv.ParseInt(quantity, 10, 32)
	if err != nil {
		return fmt.Errorf("%q needs a whole number after its =, as in MUG=2", text)
	}
	*l = line{sku, int32(number)}
	return nil
}

func splitLine(text string) (sku, quantity string) {
	if at := strings.LastIndex(text, "="); at >= 0 {
		return text[:at], text[at+1:]
	}
	return text, "1"
}

type lines []line

func (all lines) messages() (messages []*pb.Line) {
	for _, l := range all {
		messages = append(messages, &pb.Line{Sku: l.sku, Quantity: l.quantity})
	}
	return messages
}

// purchaseLine is a line that may end in @COST.
type purchaseLine struct {
	line
	unitCost string
}

func (l *purchaseLine) UnmarshalText(text []byte) error {
	sku, rest := splitLine(string(text))
	quantity, cost, _ := strings.Cut(rest, "@")
	l.unitCost = cost
	return l.line.UnmarshalText([]byte(sku + "=" + quantity))
}

// receipt is the arguments of a command that takes units in.
type receipt struct {
	Lines   lines `arg:"" optional:"" name:"sku=quantity" help:"The good units. With neither these nor --damaged, everything."`
	Damaged lines `sep:"none" placeholder:"SKU=QUANTITY" help:"Further units that came damaged. Repeat it for more SKUs."`
}

func (r receipt) messages() (messages []*pb.ReceiptLine) {
	for _, l := range r.Lines {
		messages = append(messages, &pb.ReceiptLine{Sku: l.sku, Quantity: l.quantity})
	}
	for _, l := range r.Damaged {
		messages = append(messages, &pb.ReceiptLine{Sku: l.sku, Damaged: l.quantity})
	}
	return messages
}

// given returns a flag's value, or the present one if the flag was left out.
func given[T any](flag *T, present T) T {
	if flag == nil {
		return present
	}
	return *flag
}
