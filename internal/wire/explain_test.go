package wire

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func TestAnErrorNamesTheFieldItsValueAndTheWayOut(t *testing.T) {
	for text, wanted := range map[string]string{
		`{"ttl": 900}`: `ttl is 900; use seconds in quotes, such as "900s"`,
		"{\"buyer\": \"安安\",\r\n \"id\": \"杯子\", \"ttl\":\"15m\"}": `ttl is "15m"; use seconds`,
		`{"lines": [{"sku": "A"}, {"quantity": 1.5}]}`:             "lines[1].quantity is 1.5; use a whole number",
		`{"lines": [{"sku": "A"}], "commit": "yes"}`:               `commit is "yes"; use true or false`,
		`{"lines": [{"qty": 1}]}`:                                  `unknown field "lines[0].qty"`,
		`{"lines": {"sku": "A"}}`:                                  "lines is an object; use a list",
		`{"lines": ["A"]}`:                                         `lines[0] is "A"; use an object`,
		`{"lines": [null]}`:                                        "lines[0] is null; use an object",
		`{"allowOversell": 1}`:                                     "allowOversell is 1; use true or false",
		`{"strategy": "single"}`:                                   "use one of PREFER_SINGLE, PRIORITY, SINGLE",
		`{"id": "a", "id": "b"}`:                                   "id is given twice",
		`[]`:                                                       "it is a list; use an object",
		`{"id": "a",}`:                                             "call: syntax error (line 1:12)",
	} {
		require.ErrorContains(t, Unmarshal([]byte(text), &pb.CreateReservationRequest{}), wanted, text)
	}
}

func TestEveryFieldIsNamedWhenItsValueHasTheWrongType(t *testing.T) {
	protoregistry.GlobalTypes.RangeMessages(func(kind protoreflect.MessageType) bool {
		if kind.Descriptor().ParentFile().Package() != "entrepot.v1" {
			return true
		}
		for i, fields := 0, kind.Descriptor().Fields(); i < fields.Len(); i++ {
			name := string(fields.Get(i).Name())
			for _, value := range []string{`900`, `1.5`, `"a b"`, `true`, `{}`, `[]`, `[[]]`, `[null]`, `{"?": 1}`} {
				if err := Unmarshal(fmt.Appendf(nil, `{%q: %s}`, name, value), kind.New().Interface()); err != nil {
					require.Regexp(t, `call: (unknown field ")?`+name+`\b.*; (use|check) `, err.Error())
				}
			}
		}
		return true
	})
}
