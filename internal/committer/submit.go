package committer

import (
	"context"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

type job struct {
	// caller is only asked whether anyone still waits. Batches run on the committer's own context.
	caller context.Context
	run    func(*warehouse.Tx) error
	// long gives the job a batch of its own: no order shares its write, and the next slice is drafted meanwhile.
	long bool
	// needs are loaded before a long job first runs.
	needs []warehouse.Address
	err   error
	done  chan struct{}
	// repeatOf is the head that the command was decided on, if it changed nothing.
	repeatOf *warehouse.Head
}

// Pending is a command that has been queued.
type Pending[A any] struct {
	job
	committer *Committer
	answer    A
}

// Submit runs a command, and returns its answer or refusal once the batch that it was decided in is durable.
// If ctx ends first, the command may still apply.
func Submit[A any](ctx context.Context, c *Committer, envelope warehouse.Envelope, command warehouse.Command[A]) (A, error) {
	return Queue(ctx, c, envelope, command).Wait()
}

// Queue is Submit without the wait. Commands are decided in the order in which they were queued, but one may apply
// though the one before it has failed.
func Queue[A any](ctx context.Context, c *Committer, envelope warehouse.Envelope, command warehouse.Command[A]) *Pending[A] {
	return enqueue(c, envelope, command, job{caller: ctx})
}

// QueueLong queues a slice of some long work, which gets a batch of its own.
func QueueLong[A any](ctx context.Context, c *Committer, envelope warehouse.Envelope, command warehouse.LongCommand[A]) *Pending[A] {
	return enqueue(c, envelope, command, job{caller: ctx, long: true, needs: command.Needs()})
}

func enqueue[A any](c *Committer, envelope warehouse.Envelope, command warehouse.Command[A], j job) *Pending[A] {
	p := &Pending[A]{job: j, committer: c}
	p.done = make(chan struct{})
	p.run = func(tx *warehouse.Tx) (err error) {
		p.answer, err = warehouse.Run(tx, envelope, command)
		return err
	}
	select {
	case c.queue <- &p.job:
	default:
		p.err = errOverloaded
		close(p.done)
	}
	return p
}

// Wait returns the command's answer or refusal, as Submit does.
func (p *Pending[A]) Wait() (none A, err error) {
	select {
	case <-p.done:
	case <-p.caller.Done():
		return none, p.caller.Err()
	case <-p.committer.stopped:
		select {
		case <-p.done:
		default:
			return none, errStopped
		}
	}
	if err = p.err; err == nil && p.repeatOf != nil && p.committer.onRepeat != nil {
		err = p.committer.onRepeat(p.caller, *p.repeatOf)
	}
	if err != nil {
		return none, err
	}
	return p.answer, nil
}
