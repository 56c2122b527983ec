package console

import (
	"crypto/rand"
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// form is the request of one call, whose fields it names. Among a page's actions it is a button that opens a dialog.
type form struct {
	Label, Submit phrase
	// Subject says what the form is about, in the dialog's title.
	Subject string
	Note    phrase
	// Call is a gRPC method's full name. A form that is no single call has a Path instead.
	Call, Path      string
	For             roles
	Fields          []field
	Primary, Danger bool
	// Edits says that the call replaces something stored, of which only what the user changes may change.
	Edits bool
	// Upload sends a file along, and Eager sends the form whenever it changes.
	Upload, Eager bool
	// Next is where success leads, if not back to the same page. One that ends in "=" is given the answer's id.
	Next string
}

// RequestID is new in each copy of a form that is sent out, and the same each time that copy is submitted.
func (form) RequestID() string { return rand.Text() }

type field struct {
	Name  string
	Label phrase
	Hint  phrase
	// Type is an input's type, or "select", "checkboxes", "decimal" or "rows".
	Type            string
	Value, Example  string
	Required, Focus bool
	Half            bool
	// Now has the script set a time to the present when its dialog opens, or to that of a file when one is chosen.
	Now     bool
	Options []option
	// Rows are the elements of a repeated message, each a list of fields.
	Rows [][]field
}

type option struct {
	Value   string
	Label   phrase
	Text    string
	Checked bool
}

// offered keeps the forms that the key's role is likely to be allowed.
func (v *visit) offered(forms ...form) []form {
	return slices.DeleteFunc(forms, func(f form) bool { return !v.among(f.For) })
}

// buttons is a cell of forms.
func (v *visit) buttons(forms ...form) cell { return cell{Forms: v.offered(forms...), Number: true} }

func hidden(name, value string) field { return field{Name: name, Type: "hidden", Value: value} }

func input(name string, label phrase, value string) field {
	return field{Name: name, Label: label, Type: "text", Value: value}
}

// count is a whole number, which is blank for zero.
func count(name string, label phrase, value int32) field {
	f := field{Name: name, Label: label, Type: "number", Half: true}
	if value != 0 {
		f.Value = strconv.Itoa(int(value))
	}
	return f
}

func decimal(name string, label phrase, value string) field {
	return field{Name: name, Label: label, Type: "decimal", Value: value, Half: true}
}

// minutes is a duration.
func minutes(name string, label phrase, value *durationpb.Duration) field {
	f := decimal(name, label, "")
	if value != nil {
		f.Value = strconv.FormatFloat(value.AsDuration().Minutes(), 'f', -1, 64)
	}
	return f
}

func moment(name string, label phrase) field {
	return field{Name: name, Label: label, Type: "datetime-local", Half: true}
}

const inputTime = "2006-01-02T15:04:05"

func (v *visit) at(f field, value *timestamppb.Timestamp) field {
	if value != nil {
		f.Value = value.AsTime().In(v.zone).Format(inputTime)
	}
	return f
}

func (v *visit) now(name string, label phrase) field {
	f := v.at(moment(name, label), timestamppb.Now()).required()
	f.Now = true
	return f
}

// newNumber suggests an id for a document.
func (v *visit) newNumber(prefix string) string {
	return prefix + time.Now().In(v.zone).Format("-060102-") + rand.Text()[:5]
}

func checkbox(name string, label phrase, checked bool) field {
	return field{Name: name, Type: "checkboxes", Options: []option{{Value: "true", Label: label, Checked: checked}}}
}

// removal offers to empty a field that a blank input would keep.
func removal(name string, label phrase) field {
	return field{Name: "clear", Type: "checkboxes", Options: []option{{Value: name, Label: label}}}
}

func choice(name string, label phrase, value string, options ...option) field {
	return field{Name: name, Label: label, Type: "select", Value: value, Options: options, Half: true}
}

// rows is a repeated message, with a row of fields for each item, or else one blank row.
func rows[T any](label phrase, items []*T, row func(*T) []field) field {
	if len(items) == 0 {
		items = []*T{nil}
	}
	return field{Label: label, Type: "rows", Rows: each(items, row)}
}

func (f field) required() field {
	f.Required = true
	return f
}

func (f field) half() field {
	f.Half = true
	return f
}

func (f field) focused() field {
	f.Focus = true
	return f
}

func (f field) hint(text phrase) field {
	f.Hint = text
	return f
}

// or offers to leave a choice unmade.
func (f field) or(label phrase) field {
	f.Options = append([]option{{Label: label}}, f.Options...)
	return f
}

// optionsOf lists the values of an enum's type.
func optionsOf(enum protoreflect.Enum) (options []option) {
	values := enum.Descriptor().Values()
	for i := 1; i < values.Len(); i++ {
		name := string(values.Get(i).Name())
		options = append(options, option{Value: name, Label: wordFor(name)})
	}
	return options
}

func warehouseChoice(name string, label phrase, value string, warehouses []*pb.Warehouse) field {
	return choice(name, label, value, each(warehouses, func(w *pb.Warehouse) option {
		if w.GetName() == "" {
			return option{Value: w.GetId(), Text: w.GetId()}
		}
		return option{Value: w.GetId(), Text: w.GetId() + " · " + w.GetName()}
	})...)
}

// search is a filter that is typed.
func (v *visit) search(name string, label phrase) field {
	return field{Name: name, Label: label, Type: "search", Value: v.query(name)}
}

func (v *visit) warehouseFilter(warehouses []*pb.Warehouse) field {
	return warehouseChoice("warehouse", "Warehouse", v.query("warehouse"), warehouses).or("All warehouses")
}

// keep carries a parameter of the query through a change of filters.
func (v *visit) keep(name string) field { return hidden(name, v.query(name)) }

func lineRows(name string, label phrase, lines []*pb.Line) field {
	return rows(label, lines, func(l *pb.Line) []field {
		return []field{input(name+".sku", "SKU", l.GetSku()), count(name+".quantity", "Quantity", l.GetQuantity())}
	})
}

func receiptRows(lines []*pb.ReceiptLine) field {
	return rows("Lines", lines, func(l *pb.ReceiptLine) []field {
		return []field{input("lines.sku", "SKU", l.GetSku()), count("lines.quantity", "Good", l.GetQuantity()), count("lines.damaged", "Damaged", 0)}
	})
}
