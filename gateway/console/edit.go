package console

import (
	"net/url"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// keptWhenOmitted are the fields that the API leaves alone unless they are sent, which is safer than sending them back.
var keptWhenOmitted = []protoreflect.FullName{
	"entrepot.v1.PutWarehouseRequest.file_settings", "entrepot.v1.PutWarehouseRequest.sync",
	"entrepot.v1.AmendReservationRequest.amount",
}

// maskedURL is read back as its host alone, so only what was typed may be sent.
const maskedURL protoreflect.FullName = "entrepot.v1.SyncSource.url"

// A browser drops these from an input's value, which is no change of the user's.
var lineBreaks = strings.NewReplacer("\r", "", "\n", "")

// Shown is what the form sends if nothing in it is touched.
func (f form) Shown() string {
	inputs := url.Values{}
	addInputs(inputs, f.Fields)
	return inputs.Encode()
}

func addInputs(inputs url.Values, fields []field) {
	for _, f := range fields {
		switch f.Type {
		case "rows":
			addInputs(inputs, slices.Concat(f.Rows...))
		case "checkboxes":
			for _, o := range f.Options {
				if o.Checked {
					inputs.Add(f.Name, o.Value)
				}
			}
		default:
			inputs.Add(f.Name, lineBreaks.Replace(f.Value))
		}
	}
}

// rebase turns the request of an edit form into what is stored now, with the user's changes on top.
// A form that is sent twice gives the same request, or is refused if someone else has made a change in between.
func (v *visit) rebase(method protoreflect.MethodDescriptor, request proto.Message) error {
	inputs, err := url.ParseQuery(v.r.PostForm.Get("shown"))
	if err != nil {
		return v.invalid("The form is too large, or did not arrive whole.")
	}
	shown, stored := newMessage(method.Input()), newMessage(method.Input())
	if err := v.fill(shown, inputs); err != nil {
		return err
	}
	present, err := v.readStored(method)
	if err != nil {
		return err
	}
	// A request names its fields as its resource does.
	text, err := protojson.Marshal(present)
	if err != nil {
		return err
	}
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(text, stored); err != nil {
		return err
	}
	merge(request.ProtoReflect(), shown.ProtoReflect(), stored.ProtoReflect())
	return nil
}

// merge replaces whatever is in typed as it was shown with what is stored.
func merge(typed, shown, stored protoreflect.Message) {
	for i, fields := 0, typed.Descriptor().Fields(); i < fields.Len(); i++ {
		f := fields.Get(i)
		untouched := typed.Has(f) == shown.Has(f) && typed.Get(f).Equal(shown.Get(f))
		switch {
		case f.FullName() == maskedURL:
		case untouched && (!stored.Has(f) || slices.Contains(keptWhenOmitted, f.FullName())):
			typed.Clear(f)
		case untouched:
			typed.Set(f, stored.Get(f))
		case f.IsList():
			merged := typed.NewField(f)
			for _, row := range mergeRows(rowsOf(typed, f), rowsOf(shown, f), rowsOf(stored, f)) {
				merged.List().Append(row)
			}
			typed.Set(f, merged)
		// An empty message asks for its removal, and a time or a duration is one value.
		case f.Message() != nil && f.Message().ParentFile().Package() == "entrepot.v1" && proto.Size(typed.Get(f).Message().Interface()) > 0:
			merge(typed.Mutable(f).Message(), shown.Get(f).Message(), stored.Get(f).Message())
		}
	}
}

// mergeRows keeps the rows that were added, changed or removed by the user, and takes the others as they are stored.
func mergeRows(typed, shown, stored []protoreflect.Value) (merged []protoreflect.Value) {
	wasTyped, wasShown, isStored := byName(typed), byName(shown), byName(stored)
	for _, row := range typed {
		name := rowName(row)
		if !row.Equal(wasShown[name]) {
			merged = append(merged, row)
		} else if now, remains := isStored[name]; remains {
			merged = append(merged, now)
		}
	}
	for _, row := range stored {
		if name := rowName(row); !wasTyped[name].IsValid() && !wasShown[name].IsValid() {
			merged = append(merged, row)
		}
	}
	return merged
}

func rowsOf(message protoreflect.Message, f protoreflect.FieldDescriptor) (rows []protoreflect.Value) {
	for i, list := 0, message.Get(f).List(); i < list.Len(); i++ {
		rows = append(rows, list.Get(i))
	}
	return rows
}

func byName(rows []protoreflect.Value) map[string]protoreflect.Value {
	named := make(map[string]protoreflect.Value, len(rows))
	for _, row := range rows {
		named[rowName(row)] = row
	}
	return named
}

// rowName is a row's text in any letter case. Its numbers only say how many.
func rowName(row protoreflect.Value) string {
	message, is := row.Interface().(protoreflect.Message)
	if !is {
		return strings.ToLower(row.String())
	}
	var parts []string
	for i, fields := 0, message.Descriptor().Fields(); i < fields.Len(); i++ {
		if f := fields.Get(i); f.Kind() == protoreflect.StringKind {
			parts = append(parts, message.Get(f).String())
		}
	}
	return strings.ToLower(strings.Join(parts, "\x00"))
}
