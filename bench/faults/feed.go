package main

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// feedReader follows the change feed, and keeps whatever it is sent.
type feedReader struct {
	mutex     sync.Mutex
	movements []*pb.Movement
	// refused is set when a node says that the ledger no longer holds what the reader was sent.
	refused bool
}

// follow resumes on the next node whenever its stream breaks.
func (f *feedReader) follow(ctx context.Context, nodes []*node, node int) {
	resume := &pb.WatchMovementsRequest{AfterSequence: new(int64)}
	for ; ctx.Err() == nil; node++ {
		stream, err := pb.NewFeedServiceClient(nodes[node%len(nodes)].conn).WatchMovements(ctx, resume)
		for err == nil {
			var message *pb.WatchMovementsResponse
			if message, err = stream.Recv(); err == nil {
				resume = &pb.WatchMovementsRequest{AfterSequence: new(message.GetSequence()), AfterHash: message.GetHash()}
			}
			f.mutex.Lock()
			f.movements = append(f.movements, message.GetMovements()...)
			f.mutex.Unlock()
		}
		if status.Code(err) == codes.FailedPrecondition {
			f.mutex.Lock()
			defer f.mutex.Unlock()
			f.refused = true
			return
		}
		sleep(ctx, 50*time.Millisecond)
	}
}

// upTo returns what the reader has been sent, and whether that is all that it will get of so many movements.
func (f *feedReader) upTo(count int) (_ []*pb.Movement, final bool) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.movements, f.refused || len(f.movements) >= count
}
