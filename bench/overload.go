package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const (
	overloadFactor = 5
	// A connection carries 1,024 calls at once. These many let more through than a node will queue.
	overloadConnections = 32
	maxOutstanding      = overloadConnections * 1000
	// heavyOrderLines makes an order cost the node far more than it costs to send, so that one machine can do both.
	heavyOrderLines = 20
)

func init() { scenarios["overload"] = overload }

// flood is orders that come at a rate of their own, whether or not the earlier ones have been answered.
type flood struct {
	order func(ctx context.Context, caller int) error

	mutex             sync.Mutex
	accepted, refused []time.Duration
	failure           error
}

func (f *flood) call(ctx context.Context, caller int) {
	start := time.Now()
	err := f.order(ctx, caller)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch {
	case err == nil:
		f.accepted = append(f.accepted, time.Since(start))
	case pb.ErrorInfo(err).GetReason() == "UNAVAILABLE":
		f.refused = append(f.refused, time.Since(start))
	case f.failure == nil:
		f.failure = fmt.Errorf("an order failed with something other than UNAVAILABLE: %w", err)
	}
}

// run sends for a time, and returns how many it sent and a function that waits for their answers.
func (f *flood) run(ctx context.Context, rate float64, length time.Duration) (sent int, wait func()) {
	var calls sync.WaitGroup
	outstanding := make(chan struct{}, maxOutstanding)
	for start := time.Now(); time.Since(start) < length && ctx.Err() == nil; sent++ {
		time.Sleep(time.Until(start.Add(time.Duration(float64(sent) / rate * float64(time.Second)))))
		outstanding <- struct{}{}
		caller := sent
		calls.Go(func() {
			f.call(ctx, caller)
			<-outstanding
		})
	}
	return sent, calls.Wait
}

// overload finds a node's capacity, offers it five times that, and then measures its capacity again.
func overload(ctx context.Context, b *bench) error {
	n, err := b.startNode(ctx, "")
	if err != nil {
		return err
	}
	defer n.close()
	skus := skuNames(heavyOrderLines)
	if err := n.buy(ctx, skus, ample, "12.50"); err != nil {
		return err
	}
	conns := make([]*grpc.ClientConn, overloadConnections)
	for i := range conns {
		if conns[i], err = dial(n.GRPC); err != nil {
			return err
		}
		defer func() { _ = conns[i].Close() }()
	}
	lines := make([]*pb.Line, len(skus))
	for i, sku := range skus {
		lines[i] = &pb.Line{Sku: sku, Quantity: 1}
	}
	var numbers, acknowledged atomic.Int64
	shop := withKey(ctx, n.storefrontKey)
	order := func(ctx context.Context, caller int) error {
		request := &pb.CreateReservationRequest{Id: fmt.Sprintf("SO-%012d", numbers.Add(1)), Lines: lines}
		_, err := pb.NewReservationServiceClient(conns[caller%len(conns)]).CreateReservation(ctx, request)
		if err == nil {
			acknowledged.Add(1)
		}
		return err
	}
	capacity := func() (sample, error) {
		return b.load(shop, b.Callers, func(ctx context.Context, caller int, _ int64) error { return order(ctx, caller) })
	}

	before, err := capacity()
	if err != nil || before.rate == 0 {
		return errors.Join(errors.New("the node's capacity could not be measured"), err)
	}
	before.memory = n.peakMemory()
	f, length, earlier := &flood{order: order}, 3*b.Duration, acknowledged.Load()
	sent, wait := f.run(shop, overloadFactor*before.rate, length)
	ended, taken := time.Now(), acknowledged.Load()-earlier
	wait()
	drained, peak := time.Since(ended), n.peakMemory()
	if f.failure != nil {
		return f.failure
	}
	after, err := capacity()
	if err != nil {
		return fmt.Errorf("the node has not recovered: %w", err)
	}

	accepted, refused := sampleOf(f.accepted, length), sampleOf(f.refused, length)
	fmt.Printf("orders of %d lines, for %v; capacity is %.0f a second\n", heavyOrderLines, length, before.rate)
	fmt.Printf("accepted: %d, p50 %s, p99 %s\n", accepted.calls, milliseconds(accepted.p50), milliseconds(accepted.p99))
	fmt.Printf("refused with UNAVAILABLE: %d, p50 %s, p99 %s\n", refused.calls, milliseconds(refused.p50), milliseconds(refused.p99))
	fmt.Printf("peak memory: %d MiB at capacity, %d MiB under overload\n", before.memory>>20, peak>>20)
	fmt.Printf("recovery: the last order was answered %s after the flood ended\n", milliseconds(drained))
	ratio("its capacity was offered", float64(sent)/length.Seconds(), before.rate)
	ratio("its capacity was taken meanwhile", float64(taken)/length.Seconds(), before.rate)
	ratio("its peak memory at capacity", peak, before.memory)
	ratio("its capacity, afterwards", after.rate, before.rate)
	if refused.calls == 0 {
		fmt.Println("nothing was refused, since the queue never filled: use a longer --duration")
	}
	// A refused order must have left no trace.
	return n.check(ctx, acknowledged.Load()*heavyOrderLines)
}
