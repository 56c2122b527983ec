package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"
)

var (
	// The library varies the space after its prefix on purpose.
	libraryPrefix = regexp.MustCompile(`^proto:[\s\p{Zs}]*`)
	position      = regexp.MustCompile(`\(line (\d+):(\d+)\)`)
)

// explain names the field that protojson stopped at, which its own error often gives as a line and column alone.
func explain(err error, text []byte, message protoreflect.MessageDescriptor) string {
	cause := strings.ToValidUTF8(fmt.Sprintf("%.300s", libraryPrefix.ReplaceAllString(err.Error(), "")), "")
	at := position.FindStringSubmatch(cause)
	if at == nil || !utf8.Valid(text) || !json.Valid(text) {
		return cause
	}
	line, _ := strconv.Atoi(at[1])
	column, _ := strconv.Atoi(at[2])
	walk := walk{json.NewDecoder(bytes.NewReader(text)), offsetOf(text, line, column)}
	walk.UseNumber()
	if fault := walk.value("", slot{message: message}); fault != "" {
		return fault
	}
	return cause
}

// offsetOf turns a line and a column of characters, both from 1, into bytes.
func offsetOf(text []byte, line, column int) int64 {
	offset := 0
	for range line - 1 {
		offset += bytes.IndexByte(text[offset:], '\n') + 1
	}
	for range column - 1 {
		_, size := utf8.DecodeRune(text[offset:])
		offset += size
	}
	return int64(offset)
}

// walk reads well-formed JSON beside its message's description, up to the token at an offset.
type walk struct {
	*json.Decoder
	offset int64
}

func (w walk) next() (token json.Token, atFault bool) {
	token, err := w.Token()
	return token, err != nil || w.InputOffset() > w.offset
}

// value describes the fault, if it lies in the next value.
func (w walk) value(path string, expected slot) (fault string) {
	token, atFault := w.next()
	switch {
	case atFault && path == "":
		return fmt.Sprintf("it is %s; %s", quote(token), expected.advice())
	case atFault:
		return fmt.Sprintf("%s is %s; %s", path, quote(token), expected.advice())
	case token == json.Delim('['):
		expected.list = false
		for i := 0; fault == "" && w.More(); i++ {
			fault = w.value(path+"["+strconv.Itoa(i)+"]", expected)
		}
	case token == json.Delim('{'):
		for fault == "" && w.More() {
			fault = w.member(path, expected.message)
		}
	default:
		return ""
	}
	_, _ = w.Token()
	return fault
}

func (w walk) member(path string, message protoreflect.MessageDescriptor) (fault string) {
	token, atFault := w.next()
	name, _ := token.(string)
	path = strings.TrimPrefix(path+"."+name, ".")
	var field protoreflect.FieldDescriptor
	if message != nil {
		if field = message.Fields().ByJSONName(name); field == nil {
			field = message.Fields().ByTextName(name)
		}
	}
	switch {
	case field == nil:
		return fmt.Sprintf("unknown field %.200q; check its spelling against /docs", path)
	case atFault:
		return path + " is given twice; give it once"
	}
	return w.value(path, slot{field: field, message: field.Message(), list: field.IsList()})
}

func quote(token json.Token) string {
	switch token {
	case nil:
		return "null"
	case json.Delim('['):
		return "a list"
	case json.Delim('{'):
		return "an object"
	}
	if text, isText := token.(string); isText {
		return fmt.Sprintf("%.100q", text)
	}
	return fmt.Sprintf("%.100s", fmt.Sprint(token))
}

// Advice says what a value of a field must look like.
func Advice(field protoreflect.FieldDescriptor) string {
	return slot{field: field, message: field.Message()}.advice()
}

// slot is what a value should be: a list, else a message, else the field's scalar.
type slot struct {
	list    bool
	message protoreflect.MessageDescriptor
	field   protoreflect.FieldDescriptor
}

func (s slot) advice() string {
	switch {
	case s.list:
		return "use a list, in [ ]"
	case s.message == nil:
		return scalarAdvice(s.field)
	case s.message.FullName() == "google.protobuf.Timestamp":
		return `use RFC 3339 with a time zone, such as "2026-11-11T00:00:00+08:00"`
	case s.message.FullName() == "google.protobuf.Duration":
		return `use seconds in quotes, such as "900s"`
	}
	return "use an object, in { }"
}

func scalarAdvice(field protoreflect.FieldDescriptor) string {
	switch field.Kind() {
	case protoreflect.BoolKind:
		return "use true or false, without quotes"
	case protoreflect.StringKind:
		return `use text in quotes, for amounts too: "12.50"`
	case protoreflect.BytesKind:
		return "use base64 in quotes"
	case protoreflect.Int32Kind:
		return "use a whole number of at most 1000000000"
	case protoreflect.Int64Kind:
		return "use a whole number"
	case protoreflect.EnumKind:
		var names []string
		// The first value stands for none.
		for i, values := 1, field.Enum().Values(); i < values.Len(); i++ {
			names = append(names, string(values.Get(i).Name()))
		}
		return "use one of " + strings.Join(names, ", ")
	}
	return "use a number"
}
