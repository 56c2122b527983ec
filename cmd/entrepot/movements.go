package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const (
	reconnectPause    = time.Second
	reconnectPatience = 5 * time.Minute
)

type movementsCommand struct {
	reading
	SKU       string `name:"sku" placeholder:"SKU" help:"Only this SKU's."`
	Warehouse string `short:"w" placeholder:"ID" help:"Only this warehouse's."`
	Reference string `placeholder:"ID" help:"Only this order's or inbound's."`
	Last      *int32 `xor:"start" placeholder:"N" help:"Begin with the last N, up to 1000: 50 by default."`
	After     *int64 `xor:"start" placeholder:"SEQUENCE" help:"Begin after this movement, and list all since. 0 is the whole ledger."`
	Follow    bool   `short:"f" help:"Go on printing movements as they are booked. With --json, each is a line."`
}

func (c movementsCommand) Validate() error {
	if last := given(c.Last, 0); last < 0 || last > maxPageSize {
		return fmt.Errorf("--last must be from 0 to %d: for more, use --after", maxPageSize)
	}
	return nil
}

func (c movementsCommand) Run(ctx context.Context, t terminal) error {
	reader := ledgerReader{
		reading: c.reading, printer: c.rowPrinter(t, (*pb.Movement)(nil).ProtoReflect().Descriptor()),
		unread: &pb.ListMovementsRequest{Sku: c.SKU, Warehouse: c.Warehouse, Reference: c.Reference, AfterSequence: given(c.After, 0)},
	}
	if c.Follow && c.JSON {
		reader.printer = jsonLines{t.out}
	}
	var err error
	if c.After != nil {
		err = reader.printUnread(ctx)
	} else {
		err = reader.printLast(ctx, t, given(c.Last, 50), c.Last == nil && !c.Follow)
	}
	if err != nil {
		return err
	}
	if c.Follow {
		return reader.follow(ctx, t)
	}
	return reader.printer.end()
}

// ledgerReader prints each movement once, in order.
type ledgerReader struct {
	reading
	printer rowPrinter
	unread  *pb.ListMovementsRequest
	// resume is where the stream of movements has got to.
	resume pb.WatchMovementsRequest
}

func sequenceOf(movement protoreflect.Message) int64 {
	return movement.Interface().(*pb.Movement).GetSequence()
}

func (r *ledgerReader) printLast(ctx context.Context, t terminal, count int32, mentionEarlier bool) error {
	var last []protoreflect.Message
	newest := &pb.ListMovementsRequest{Sku: r.unread.GetSku(), Warehouse: r.unread.GetWarehouse(), Reference: r.unread.GetReference(), NewestFirst: true}
	for movement, err := range r.rows(ctx, "/v1/movements", newest, &pb.ListMovementsResponse{}, count+1) {
		if err != nil {
			return err
		}
		r.unread.AfterSequence = max(r.unread.GetAfterSequence(), sequenceOf(movement))
		if len(last) == int(count) {
			if mentionEarlier {
				t.tell("these are the last %d: --after 0 lists all", count)
			}
			break
		}
		last = append(last, movement)
	}
	for _, movement := range slices.Backward(last) {
		if err := r.printer.add(movement); err != nil {
			return err
		}
	}
	return nil
}

func (r *ledgerReader) printUnread(ctx context.Context) error {
	for movement, err := range r.rows(ctx, "/v1/movements", r.unread, &pb.ListMovementsResponse{}, maxPageSize) {
		if err == nil {
			err = r.printer.add(movement)
		}
		if err != nil {
			return err
		}
		r.unread.AfterSequence = sequenceOf(movement)
	}
	return nil
}

// follow prints movements until it is told to stop, and outlasts a restart of the service.
func (r *ledgerReader) follow(ctx context.Context, t terminal) error {
	var lostAt time.Time
	for {
		err := r.watch(ctx, func() { lostAt = time.Time{} })
		if flushErr := r.printer.flush(); flushErr != nil || ctx.Err() != nil {
			return flushErr
		}
		_, interrupted := errors.AsType[interruption](err)
		_, away := errors.AsType[unreachable](err)
		switch {
		case !interrupted && !away:
			return err
		case lostAt.IsZero():
			lostAt = time.Now()
			t.tell("%v: trying again for %s", err, reconnectPatience)
		case time.Since(lostAt) > reconnectPatience:
			return fmt.Errorf("%w\nto go on from here, use --after %d", err, r.unread.GetAfterSequence())
		}
		select {
		case <-ctx.Done():
		case <-time.After(reconnectPause):
		}
	}
}

// watch takes the stream only as a sign that there is more to list, since the service alone knows which names match.
func (r *ledgerReader) watch(ctx context.Context, caughtUp func()) error {
	response, err := r.send(ctx, http.MethodGet, "/v1/movements:watch", queryOf(&r.resume), nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	for events := bufio.NewReader(response.Body); ; {
		line, err := events.ReadBytes('\n')
		// If the cause lasts, such as a revoked key, the next call is refused for it.
		if err != nil || bytes.HasPrefix(line, []byte("event: error")) {
			return interruption{errors.New("the stream of movements has ended")}
		}
		data, isData := bytes.CutPrefix(line, []byte("data: "))
		if !isData {
			continue
		}
		event := &pb.WatchMovementsResponse{}
		if err := decode(data, event); err != nil {
			return err
		}
		if event.GetSequence() > r.unread.GetAfterSequence() {
			if err := r.printUnread(ctx); err != nil {
				return err
			}
			r.unread.AfterSequence = max(r.unread.GetAfterSequence(), event.GetSequence())
		}
		r.resume.AfterSequence, r.resume.AfterHash = &event.Sequence, event.GetHash()
		if err := r.printer.flush(); err != nil {
			return err
		}
		caughtUp()
	}
}
