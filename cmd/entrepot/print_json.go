package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/entrepot-inventory/entrepot/internal/wire"
)

// jsonLine is a message as the API sends it, with the control characters that JSON allows escaped too.
func jsonLine(message proto.Message) ([]byte, error) {
	text, err := wire.Marshal(message)
	if err != nil {
		return nil, err
	}
	var line bytes.Buffer
	err = json.Compact(&line, []byte(escapeControls(string(text), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) })))
	return line.Bytes(), err
}

func printJSON(w io.Writer, message proto.Message) error {
	line, err := jsonLine(message)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(json.RawMessage(line))
}

// jsonArray prints a row on each line. A list that breaks off is left unclosed, so that it cannot pass for whole.
type jsonArray struct {
	out   io.Writer
	begun bool
}

func (a *jsonArray) add(row protoreflect.Message) error {
	line, err := jsonLine(row.Interface())
	if err != nil {
		return err
	}
	before := ","
	if !a.begun {
		before, a.begun = "[", true
	}
	_, err = fmt.Fprintf(a.out, "%s\n  %s", before, line)
	return err
}

func (a *jsonArray) flush() error { return nil }

func (a *jsonArray) end() error {
	closing := "[]\n"
	if a.begun {
		closing = "\n]\n"
	}
	_, err := io.WriteString(a.out, closing)
	return err
}

// jsonLines prints a list that has no end.
type jsonLines struct{ out io.Writer }

func (l jsonLines) add(row protoreflect.Message) error {
	line, err := jsonLine(row.Interface())
	if err == nil {
		_, err = fmt.Fprintf(l.out, "%s\n", line)
	}
	return err
}

func (jsonLines) flush() error { return nil }
func (jsonLines) end() error   { return nil }
