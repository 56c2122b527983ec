package console

import (
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"
)

// fill sets a request's fields from the inputs of the same names. Blank inputs set nothing, unless "clear" names them.
// A message that it names is sent empty.
func (v *visit) fill(request proto.Message, inputs url.Values) error {
	message := request.ProtoReflect()
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		target := fields.Get(i)
		if target.IsList() && target.Message() != nil {
			if err := v.fillRows(message.Mutable(target).List(), string(target.Name()), inputs); err != nil {
				return err
			}
			continue
		}
		if target.Message() != nil && inputs.Get("clear") == string(target.Name()) {
			message.Set(target, message.NewField(target))
			continue
		}
		if inner := within(inputs, string(target.Name()), 0); len(inner) > 0 && target.Message() != nil && !target.IsMap() {
			if err := v.fill(message.Mutable(target).Message().Interface(), inner); err != nil {
				return err
			}
		}
		for _, typed := range inputs[string(target.Name())] {
			if strings.TrimSpace(typed) == "" && inputs.Get("clear") != string(target.Name()) {
				continue
			}
			value, err := v.parse(target, strings.TrimSpace(typed))
			if err != nil {
				return err
			}
			if target.IsList() {
				message.Mutable(target).List().Append(value)
			} else {
				message.Set(target, value)
			}
		}
	}
	return nil
}

// within returns the nth value of each input whose name is "name.something", by that something.
func within(inputs url.Values, name string, n int) url.Values {
	inner := url.Values{}
	for key, values := range inputs {
		if rest, inside := strings.CutPrefix(key, name+"."); inside && n < len(values) {
			inner.Set(rest, values[n])
		}
	}
	return inner
}

// fillRows reads the inputs named "lines.sku", "lines.quantity" and so on as the columns of a table, less blank rows.
func (v *visit) fillRows(list protoreflect.List, name string, inputs url.Values) error {
	for i := 0; ; i++ {
		row := within(inputs, name, i)
		if len(row) == 0 {
			return nil
		}
		element := list.NewElement()
		if err := v.fill(element.Message().Interface(), row); err != nil {
			return err
		}
		if proto.Size(element.Message().Interface()) > 0 {
			list.Append(element)
		}
	}
}

// maxMinutes is within what a time.Duration holds.
const maxMinutes = 1e8

func (v *visit) parse(target protoreflect.FieldDescriptor, typed string) (value protoreflect.Value, _ error) {
	misread := func(advice phrase) error { return v.invalidField(string(target.Name()), advice, typed) }
	switch kind := target.Kind(); {
	case kind == protoreflect.StringKind:
		return protoreflect.ValueOfString(strings.ToValidUTF8(typed, "\uFFFD")), nil
	case kind == protoreflect.BoolKind:
		return protoreflect.ValueOfBool(typed == "true"), nil
	case kind == protoreflect.Int32Kind:
		n, err := strconv.ParseInt(typed, 10, 32)
		if err != nil {
			return value, misread("%.40q is not a whole number of at most 1,000,000,000.")
		}
		return protoreflect.ValueOfInt32(int32(n)), nil
	case kind == protoreflect.Int64Kind:
		if n, err := strconv.ParseInt(typed, 10, 64); err == nil {
			return protoreflect.ValueOfInt64(n), nil
		}
	case kind == protoreflect.EnumKind:
		if found := target.Enum().Values().ByName(protoreflect.Name(typed)); found != nil {
			return protoreflect.ValueOfEnum(found.Number()), nil
		}
	case kind == protoreflect.MessageKind && target.Message().Name() == "Duration":
		n, err := strconv.ParseFloat(typed, 64)
		if err != nil || math.IsNaN(n) || math.Abs(n) > maxMinutes {
			return value, misread("%.40q is not a number of minutes, such as 30.")
		}
		return protoreflect.ValueOfMessage(durationpb.New(time.Duration(n * float64(time.Minute)).Round(time.Millisecond)).ProtoReflect()), nil
	case kind == protoreflect.MessageKind && target.Message().Name() == "Timestamp":
		if at, valid := v.parseTime(typed); valid {
			return protoreflect.ValueOfMessage(timestamppb.New(at).ProtoReflect()), nil
		}
	}
	return value, misread("%.40q is not a value that this field takes.")
}

// parseTime reads a datetime-local input, which leaves out seconds that are zero.
func (v *visit) parseTime(typed string) (time.Time, bool) {
	if strings.Count(typed, ":") == 1 {
		typed += ":00"
	}
	at, err := time.ParseInLocation(inputTime, typed, v.zone)
	return at, err == nil
}
