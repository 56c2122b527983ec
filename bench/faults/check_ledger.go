package main

import (
	"fmt"
	"strconv"

	"google.golang.org/protobuf/proto"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// trace ties a call to the one movement that it makes.
type trace struct {
	cause   pb.Movement_Cause
	sku, id string
}

var causes = map[verb]pb.Movement_Cause{
	reserve: pb.Movement_RESERVE, enterSale: pb.Movement_RESERVE, commit: pb.Movement_COMMIT, release: pb.Movement_RELEASE,
	ship: pb.Movement_SHIP, adjust: pb.Movement_ADJUST, purchase: pb.Movement_PURCHASE, receive: pb.Movement_RECEIVE,
	cancel: pb.Movement_CLOSE, push: pb.Movement_CORRECT,
}

func (c call) trace() trace { return trace{causes[c.Verb], c.SKU, c.ID} }

// changed says whether the call was acknowledged as a change. Releasing an order that has shipped is none.
func (c call) changed() bool {
	_, writes := causes[c.Verb]
	return writes && c.Refusal == "" && (c.Verb != release || c.State != "SHIPPED")
}

func traceOf(m *pb.Movement) trace {
	t := trace{m.GetCause(), m.GetSku(), m.GetReference()}
	switch t.cause {
	case pb.Movement_ADJUST:
		t.id = m.GetReason()
	case pb.Movement_CORRECT:
		t.id = strconv.Itoa(int(m.GetAvailableAfter()))
	}
	return t
}

func (h *history) movementsByTrace() map[trace][]*pb.Movement {
	movements := map[trace][]*pb.Movement{}
	for _, m := range h.Ledger {
		movements[traceOf(m)] = append(movements[traceOf(m)], m)
	}
	return movements
}

// mayStraggle says whether an attempt that was given up could still apply. A refusal leaves no trace that would stop it.
func (c call) mayStraggle() bool { return c.Refusal != "" && c.repeated() }

// stragglers returns the calls that were refused, and that an earlier attempt applied all the same.
func (h *history) stragglers() (calls []call) {
	movements := h.movementsByTrace()
	for _, c := range h.Calls {
		if c.mayStraggle() && len(movements[c.trace()]) > 0 {
			calls = append(calls, c)
		}
	}
	return calls
}

// checkExactlyOnce pairs the acknowledged changes with the ledger's movements.
func checkExactlyOnce(h *history) (violations []string) {
	unclaimed := h.movementsByTrace()
	for _, c := range h.Calls {
		if !c.changed() && !c.mayStraggle() {
			continue
		}
		switch made := unclaimed[c.trace()]; {
		case len(made) == 0 && c.changed():
			violations = append(violations, fmt.Sprintf("lost: %v", c))
		case len(made) > 1:
			violations = append(violations, fmt.Sprintf("applied %d times: %v", len(made), c))
		case len(made) == 1 && made[0].GetQuantity() != max(c.Units, -c.Units):
			violations = append(violations, fmt.Sprintf("moved %d units: %v", made[0].GetQuantity(), c))
		}
		delete(unclaimed, c.trace())
	}
	for _, m := range h.Ledger {
		if t := traceOf(m); unclaimed[t] != nil {
			violations = append(violations, fmt.Sprintf("never acknowledged: movement %d, %v %q of %s", m.GetSequence(), t.cause, t.id, t.sku))
		}
	}
	return violations
}

// checkFeeds checks that the ledger counts 1, 2, 3, and that each reader was sent exactly that.
func checkFeeds(h *history) (violations []string) {
	for i, m := range h.Ledger {
		if m.GetSequence() != int64(i+1) {
			return []string{fmt.Sprintf("the ledger has movement %d in place of %d", m.GetSequence(), i+1)}
		}
	}
	for reader, feed := range h.Feeds {
		same := 0
		for same < min(len(feed), len(h.Ledger)) && proto.Equal(feed[same], h.Ledger[same]) {
			same++
		}
		if same < max(len(feed), len(h.Ledger)) {
			violations = append(violations, fmt.Sprintf("reader %d was sent %d movements, which part from the ledger's %d after %d", reader, len(feed), len(h.Ledger), same))
		}
	}
	return violations
}
