package console

import (
	"io"
	"net/http"
	"net/url"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// watching is the address of the stream of changes to some SKUs or, without any, to all.
func watching(skus ...string) string { return address("live") + "?" + url.Values{"sku": skus}.Encode() }

// streamChanges tells a page to fetch itself again. The first event covers what changed before the stream opened.
func (v *visit) streamChanges() {
	stream, err := v.stock().WatchStock(v.ctx, &pb.WatchStockRequest{Skus: v.r.URL.Query()["sku"]})
	if err != nil {
		v.refuse(err)
		return
	}
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")
	control := http.NewResponseController(v.w)
	for first := true; ; first = false {
		news, err := stream.Recv()
		if err != nil {
			return
		}
		event := ": nothing new\n\n"
		if first || news.GetResync() || len(news.GetStock()) > 0 {
			event = "data: changed\n\n"
		}
		_ = control.SetWriteDeadline(time.Now().Add(transferTimeout))
		if _, err := io.WriteString(v.w, event); err != nil || control.Flush() != nil {
			return
		}
	}
}
