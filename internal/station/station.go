// Package station is a scanning station: it writes each scan to a queue on disk, and sends the queue to the service
// in order. A scan gets its id and time when it is read, so it applies once and as of then, however late it is sent.
package station

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const reconnectPause = 500 * time.Millisecond

// Display is told what happens. Its methods may be called at the same time.
type Display interface {
	// Answered sees each scan before it leaves the queue, which it does only if Answered succeeds.
	Answered(*pb.ScanRequest, *pb.ScanResponse) error
	// Refused sees each line that makes no sense.
	Refused(line string, cause error)
	// Offline is called when the service stops answering, and not again until it has answered.
	Offline(cause error)
}

// Station joins a keyboard to the service.
type Station struct {
	Service  pb.ScanServiceClient
	Queue    *Queue
	Keyboard Keyboard
	Display  Display
	// Patience is how long to wait for each answer once the input has ended.
	Patience time.Duration

	offline bool
}

// Run works until the input has ended and the queue is empty, patience runs out, or ctx ends.
// None of those is an error: what was not answered stays in the queue.
func (s *Station) Run(ctx context.Context, input io.Reader) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	read, sent := make(chan error, 1), make(chan error, 1)
	ended, answered := make(chan struct{}), make(chan struct{}, 1)
	// Nothing can interrupt a read from a terminal, so nobody waits for this one.
	go func() { read <- s.read(ctx, input) }()
	go func() { sent <- s.send(ctx, ended, answered) }()

	var readErr error
	select {
	case err := <-sent:
		return err
	case readErr = <-read:
		close(ended)
	}
	for {
		select {
		case err := <-sent:
			return errors.Join(readErr, err)
		case <-answered:
		case <-time.After(s.Patience):
			stop()
		}
	}
}

func (s *Station) read(ctx context.Context, input io.Reader) error {
	lines := bufio.NewScanner(input)
	lines.Split(splitScans)
	for lines.Scan() && ctx.Err() == nil {
		scan, err := s.Keyboard.read(lines.Text())
		if err != nil {
			s.Display.Refused(lines.Text(), err)
		} else if scan != nil {
			if err := s.Queue.add(context.WithoutCancel(ctx), scan); err != nil {
				return fmt.Errorf("the scan of %q was not kept: %w", scan.GetCode(), err)
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line has more than %d bytes, which no barcode has: send one scan a line", bufio.MaxScanTokenSize)
	}
	return lines.Err()
}

// send opens one stream after another, for as long as trying again can help.
func (s *Station) send(ctx context.Context, ended <-chan struct{}, answered chan<- struct{}) error {
	for {
		err := s.converse(ctx, ended, answered)
		if err == nil || ctx.Err() != nil {
			return nil
		}
		failure, fromService := status.FromError(err)
		if code := failure.Code(); !fromService || code == codes.Unauthenticated || code == codes.PermissionDenied || code == codes.Unimplemented {
			return errors.New(failure.Message())
		}
		if !s.offline {
			s.offline = true
			s.Display.Offline(errors.New(failure.Message()))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(reconnectPause):
		}
	}
}

// converse sends the queue over one stream. It returns nil when the input has ended and the queue is empty.
func (s *Station) converse(ctx context.Context, ended <-chan struct{}, answered chan<- struct{}) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	var stream pb.ScanService_StreamScansClient
	for {
		position, scan, err := s.next(ctx, ended)
		if err != nil || scan == nil {
			return err
		}
		if stream == nil {
			if stream, err = s.Service.StreamScans(ctx); err != nil {
				return err
			}
		}
		// Why a stream has ended is told by Recv.
		if err := stream.Send(scan); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		answer, err := stream.Recv()
		if err != nil {
			return err
		}
		s.offline = false
		if err := s.Display.Answered(scan, answer); err != nil {
			return err
		}
		if err := s.Queue.remove(context.WithoutCancel(ctx), position); err != nil {
			return err
		}
		select {
		case answered <- struct{}{}:
		default:
		}
	}
}

// next waits for the oldest scan. It returns nil once there will be no more.
func (s *Station) next(ctx context.Context, ended <-chan struct{}) (int64, *pb.ScanRequest, error) {
	for {
		position, scan, err := s.Queue.first(ctx)
		if err != nil || scan != nil {
			return position, scan, err
		}
		select {
		case <-s.Queue.added:
		case <-ended:
			return s.Queue.first(ctx)
		case <-ctx.Done():
			return 0, nil, ctx.Err()
		}
	}
}
