// Package wire is the JSON form of the API's messages.
package wire

import (
	"errors"
	"regexp"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Marshal uses the protos' field names, and prints zeros.
func Marshal(message proto.Message) ([]byte, error) {
	return protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(message)
}

// The library varies the space after its prefix on purpose, and says more than a caller needs of its own types.
var libraryWords = regexp.MustCompile(`^proto:\P{L}*?(\(line|syntax|unexp|inval)|google\.protobuf\.`)

const maxErrorLength = 300

// Unmarshal refuses unknown fields. Its error names the field, and is meant for the caller.
func Unmarshal(text []byte, message proto.Message) error {
	err := protojson.Unmarshal(text, message)
	if err == nil {
		return nil
	}
	cause := libraryWords.ReplaceAllString(err.Error(), "$1")
	cause = strings.ToValidUTF8(cause[:min(len(cause), maxErrorLength)], "")
	return errors.New("the JSON does not fit the call: " + cause + adviceFor(cause))
}

func adviceFor(cause string) string {
	for _, hint := range [][2]string{
		{"unknown field", "check its spelling against /docs"},
		{"Timestamp", `use RFC 3339 with a time zone, such as "2026-11-11T00:00:00+08:00"`},
		{"Duration", `use seconds, such as "900s"`},
		{"int32 field", "use a whole number of at most 1000000000"},
		{"int64 field", "use a whole number"},
		{"string field", `put it in quotes, amounts too: "12.50"`},
		{"enum field", "use one of the values in /docs, in capitals"},
	} {
		if strings.Contains(cause, hint[0]) {
			return "; " + hint[1]
		}
	}
	return ""
}
