package gateway

import (
	"net/http"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func mountWebhooks(mux *http.ServeMux, conn grpc.ClientConnInterface) {
	mux.Handle("POST /webhooks/standard/{warehouse}", standardWebhook(pb.NewCallbackServiceClient(conn)))
}

// standardWebhook passes the body on as bytes, because its signature covers them exactly.
func standardWebhook(callbacks pb.CallbackServiceClient) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := readBody(w, r)
		if err != nil {
			writeError(w, err)
			return
		}
		response, err := callbacks.ReceiveCallback(callContext(r), &pb.ReceiveCallbackRequest{
			Warehouse: r.PathValue("warehouse"), Body: body, WebhookId: r.Header.Get("Webhook-Id"),
			WebhookTimestamp: r.Header.Get("Webhook-Timestamp"), WebhookSignature: r.Header.Get("Webhook-Signature"),
		})
		if err != nil {
			writeError(w, err)
			return
		}
		// The sender gets the answer of the call that its callback stands for, without the wrapper.
		wrapper := response.ProtoReflect()
		writeMessage(w, wrapper.Get(wrapper.WhichOneof(wrapper.Descriptor().Oneofs().Get(0))).Message().Interface())
	}
}
