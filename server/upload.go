package server

import (
	"context"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// Each upload is held in memory while it is checked, so only a few run at once.
	maxRunningUploads, maxWaitingUploads = 4, 60
	fileStall                            = time.Minute
)

var (
	errBusy    = warehouse.Refuse(warehouse.Unavailable, "%d files or long reports are in progress, which is the limit: repeat the call after a pause", maxRunningUploads+maxWaitingUploads)
	errStalled = warehouse.Refuse(warehouse.Invalid, "nothing more arrived for %v, so nothing was applied: send it again, and close the stream at its end", fileStall)
)

// turnstile lets a few uploads run and some more wait, and refuses the rest.
type turnstile struct{ admitted, running chan struct{} }

func newTurnstile() *turnstile {
	return &turnstile{make(chan struct{}, maxRunningUploads+maxWaitingUploads), make(chan struct{}, maxRunningUploads)}
}

func (t *turnstile) enter(ctx context.Context) (leave func(), err error) {
	select {
	case t.admitted <- struct{}{}:
	default:
		return nil, errBusy
	}
	select {
	case t.running <- struct{}{}:
		return func() { <-t.running; <-t.admitted }, nil
	case <-ctx.Done():
		<-t.admitted
		return nil, ctx.Err()
	}
}

// receivePart ends a stream whose client has gone quiet, so that it gives up its turn.
func receivePart[M any](ctx context.Context, receive func() (M, error)) (M, error) {
	defer time.AfterFunc(fileStall, func() { endStream(ctx, errStalled) }).Stop()
	return receive()
}

// upload reads the content of the parts of a stream.
type upload struct {
	stream pb.FileService_ImportFileServer
	unread []byte
}

func (u *upload) Read(into []byte) (int, error) {
	for len(u.unread) == 0 {
		part, err := receivePart(u.stream.Context(), u.stream.Recv)
		if err != nil {
			return 0, err
		}
		if part.GetOptions() != nil {
			return 0, warehouse.Refuse(warehouse.Invalid, "options must be in the first message and in no other")
		}
		u.unread = part.GetContent()
	}
	count := copy(into, u.unread)
	u.unread = u.unread[count:]
	return count, nil
}
