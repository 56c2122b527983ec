package wire

import (
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const plainOrder = `{"id":"o1", "sale":"noon","buyer":"安","channel":"app","amount":"9.90","lines":[{"sku":"MUG","quantity":12}]}`

func requireSameAsUnmarshal(t *testing.T, text string) {
	var want pb.CreateReservationRequest
	wantErr := Unmarshal([]byte(text), &want)
	got, err := UnmarshalOrder([]byte(text))
	require.Equal(t, wantErr, err, text)
	require.True(t, err != nil || proto.Equal(&want, got), text)
}

func TestEveryEditOfAPlainOrderReadsAsUnmarshalReadsIt(t *testing.T) {
	require.True(t, (&plain{plainOrder}).order(&pb.CreateReservationRequest{}))
	for at := range len(plainOrder) + 1 {
		before, after := plainOrder[:at], plainOrder[at:]
		requireSameAsUnmarshal(t, before)
		for _, edit := range []string{
			"", " ", "\n", "\f", "\xff", `"`, `\`, `\u0041`, ",", ":", "{", "}", "[", "]", "0", "-", ".", "e1", "9999999999",
			`"id":"",`, `"id":"x",`, `"quantity":0,`, `"quantity":1,`, `"lines":[{"sku":"A"}],`, `{"sku":"A"},`, `"commit":true,`,
		} {
			requireSameAsUnmarshal(t, before+edit+after)
			requireSameAsUnmarshal(t, before+edit+after[min(1, len(after)):])
		}
	}
}

func FuzzUnmarshalOrder(f *testing.F) {
	f.Add(plainOrder)
	f.Fuzz(requireSameAsUnmarshal)
}
