// Package wire is the JSON form of the API's messages.
package wire

import (
	"errors"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Marshal uses the protos' field names, and prints zeros.
func Marshal(message proto.Message) ([]byte, error) {
	return protojson.MarshalOptions{UseProtoNames: true, EmitUnpopulated: true}.Marshal(message)
}

// Unmarshal refuses unknown fields. Its error names the field, and is meant for the caller.
func Unmarshal(text []byte, message proto.Message) error {
	if err := protojson.Unmarshal(text, message); err != nil {
		return errors.New("the JSON does not fit the call: " + explain(err, text, message.ProtoReflect().Descriptor()))
	}
	return nil
}
