package warehouse

import (
	"crypto/sha256"
	"encoding/binary"
	"reflect"
)

// digest fingerprints a command's content, to tell a repeat from a reused id.
//
// Digests are stored, so they must stay the same in later releases. Fields count by name and only when set, which
// lets a command gain fields but never rename them. A field tagged `digest:"-"` is left out.
func digest(command decider) int64 {
	value := reflect.Indirect(reflect.ValueOf(command))
	content := appendContent(appendText(make([]byte, 0, 256), value.Type().Name()), value)
	sum := sha256.Sum256(content)
	return int64(binary.BigEndian.Uint64(sum[:]))
}

func appendContent(content []byte, value reflect.Value) []byte {
	switch value.Kind() {
	case reflect.String:
		return appendText(content, canonical(value))
	case reflect.Int, reflect.Int32, reflect.Int64:
		return binary.AppendVarint(content, value.Int())
	case reflect.Bool:
		if value.Bool() {
			return append(content, 1)
		}
		return append(content, 0)
	case reflect.Pointer:
		return appendContent(content, value.Elem())
	case reflect.Slice:
		content = binary.AppendVarint(content, int64(value.Len()))
		for i := range value.Len() {
			content = appendContent(content, value.Index(i))
		}
		return content
	case reflect.Struct:
		for i := range value.NumField() {
			member := value.Field(i)
			if member.IsZero() || member.Kind() == reflect.Slice && member.Len() == 0 {
				continue
			}
			if field := value.Type().Field(i); field.IsExported() && field.Tag.Get("digest") != "-" {
				content = appendContent(appendText(content, field.Name), member)
			}
		}
		return appendText(content, "")
	default:
		panic("a command cannot hold a " + value.Type().String())
	}
}

// canonical makes spellings that mean the same count as the same content.
func canonical(text reflect.Value) string {
	switch text.Type() {
	case reflect.TypeFor[Name]():
		return Name(text.String()).Key()
	case reflect.TypeFor[ID]():
		return ID(text.String()).Key()
	case reflect.TypeFor[Money]():
		if amount, err := Money(text.String()).signed("", ratePlaces); err == nil {
			return string(amount)
		}
	}
	return text.String()
}

func appendText[T ~string](content []byte, text T) []byte {
	return append(binary.AppendVarint(content, int64(len(text))), text...)
}
