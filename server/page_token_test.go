package server_test

import (
	"encoding/base64"
	"fmt"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// pagedMethods finds every call that takes a page token, so that a new one is fuzzed without being named here.
func pagedMethods() (paged []protoreflect.MethodDescriptor) {
	protoregistry.GlobalFiles.RangeFilesByPackage("entrepot.v1", func(file protoreflect.FileDescriptor) bool {
		for i := range file.Services().Len() {
			methods := file.Services().Get(i).Methods()
			for j := range methods.Len() {
				if method := methods.Get(j); method.Input().Fields().ByName("page_token") != nil {
					paged = append(paged, method)
				}
			}
		}
		return true
	})
	return paged
}

func FuzzPageTokens(f *testing.F) {
	for _, cursor := range []string{
		"1", "-1", "9223372036854775807", "-9223372036854775808", "9223372036854775808", "1 1", "-9223372036854775808 -1",
		"9223372036854775807 0", "1 key", "mug\x1fsz", "\x00", "\xff", "'%_\\",
	} {
		f.Add(cursor)
	}
	node := servertest.Start(f, func(c *server.Config) {
		// A fuzz test's own output may not be written to while a target runs.
		c.Log, c.AllowPrivateAddresses = slog.Default(), true
	}).Warehouses()
	for i := range 3 {
		node.Adjust("sz", fmt.Sprint("MUG", i), 5)
		servertest.Call(f, node.Reservations.CreateReservation, servertest.Order(fmt.Sprint(i), "MUG0", 1))
	}
	require.Equal(f, 200, node.HTTP("PUT", "/v1/sales/noon", `{"sku": "MUG0", "quantity": 1, "start_time": "2020-01-01T00:00:00Z", "end_time": "2020-01-02T00:00:00Z"}`).Status)
	require.Equal(f, 200, node.HTTP("POST", "/v1/scans", `{"request_id": "s", "warehouse": "sz", "code": "MUG0", "action": "COUNT", "reference": "aisle"}`).Status)
	hook := servertest.Call(f, pb.NewFeedServiceClient(node.GRPC).CreateSubscription, &pb.CreateSubscriptionRequest{Url: node.URL() + "/healthz"})
	required := map[protoreflect.Name]string{"month": time.Now().UTC().Format("2006-01"), "id": "noon", "subscription": hook.GetId()}
	methods := pagedMethods()
	require.NotEmpty(f, methods)

	f.Fuzz(func(t *testing.T, cursor string) {
		ctx := metadata.AppendToOutgoingContext(t.Context(), "authorization", "Bearer "+servertest.AdminKey)
		for _, method := range methods {
			for _, token := range []string{base64.RawURLEncoding.EncodeToString([]byte(cursor)), cursor} {
				request, fields := newMessage(t, method.Input()), method.Input().Fields()
				request.Set(fields.ByName("page_token"), protoreflect.ValueOfString(token))
				request.Set(fields.ByName("page_size"), protoreflect.ValueOfInt32(2))
				for name, value := range required {
					if field := fields.ByName(name); field != nil {
						request.Set(field, protoreflect.ValueOfString(value))
					}
				}
				if method.Name() == "ListCountLines" {
					request.Set(fields.ByName("reference"), protoreflect.ValueOfString("aisle"))
				}
				path := fmt.Sprintf("/%s/%s", method.Parent().FullName(), method.Name())
				if err := node.Conn().Invoke(ctx, path, request.Interface(), newMessage(t, method.Output()).Interface()); err != nil {
					require.Equal(t, "INVALID", pb.ErrorInfo(err).GetReason(), "%s: %v", path, err)
					require.ErrorContains(t, err, "page_token", path)
				}
			}
		}
	})
}

func newMessage(t *testing.T, description protoreflect.MessageDescriptor) protoreflect.Message {
	found, err := protoregistry.GlobalTypes.FindMessageByName(description.FullName())
	require.NoError(t, err)
	return found.New()
}
