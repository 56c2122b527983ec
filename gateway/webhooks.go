package gateway

import (
	"io"
	"net/http"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func mountWebhooks(mux *http.ServeMux, conn grpc.ClientConnInterface) {
	callbacks := pb.NewCallbackServiceClient(conn)
	mux.Handle("POST /webhooks/standard/{warehouse}", standardWebhook(callbacks))
	mux.Handle("POST /webhooks/1688", push(callbacks))
}

// push takes the form from the query if there is no body, as 1688's own receiver does.
func push(callbacks pb.CallbackServiceClient) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		form, err := readBody(w, r)
		if len(form) == 0 {
			form = []byte(r.URL.RawQuery)
		}
		if err == nil {
			_, err = callbacks.ReceivePush(callContext(r), &pb.ReceivePushRequest{Form: form})
		}
		if err != nil {
			writeError(w, err)
			return
		}
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		_, _ = io.WriteString(w, "success")
	}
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
