package simulation

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// request is a command that a client sends under one id, as often as it likes.
type request struct {
	kind     string
	envelope warehouse.Envelope
	decide   func(*warehouse.Tx) error
	answer   func(*warehouse.Tx) (string, error)
	// applied counts the durable batches in which it was decided and not refused.
	applied  int
	answered bool
}

func command[A any](c warehouse.Command[A]) *request {
	return &request{kind: reflect.TypeOf(c).Name(), decide: c.Decide, answer: func(tx *warehouse.Tx) (string, error) {
		answer, err := c.Answer(tx)
		return show(answer), err
	}}
}

// attempt is one sending of a request. It is the command that the committer gets, and notes when it is run.
type attempt struct {
	*request
	on *node
	// at is the ledger's time for its latest run, in which it was decided unless it was a repeat.
	at       warehouse.Time
	deciding bool

	// expected is the model's outcome, once the attempt has been in a batch that stands.
	expected, got    string
	changed, arrived bool
	err              error
}

func (a *attempt) enter(tx *warehouse.Tx) {
	// Each round of loads moves a batch's clock on, and the rules show it to nobody.
	hidden := reflect.ValueOf(tx).Elem()
	a.at = warehouse.Time(hidden.FieldByName("now").Int())
	head := warehouse.Hash(hidden.FieldByName("head").FieldByName("Hash").String())
	if latest := a.on.drafts[head]; latest.tx != tx {
		a.on.drafts[head] = draft{tx, []*attempt{a}}
	} else if !slices.Contains(latest.attempts, a) {
		a.on.drafts[head] = draft{tx, append(latest.attempts, a)}
	}
}

func (a *attempt) Decide(tx *warehouse.Tx) error {
	a.enter(tx)
	err := a.decide(tx)
	a.deciding = err == nil
	return err
}

func (a *attempt) Answer(tx *warehouse.Tx) (string, error) {
	if !a.deciding {
		a.enter(tx)
	}
	a.deciding = false
	return a.answer(tx)
}

func outcome(answer string, err error) string {
	if err != nil {
		return "refused: " + err.Error()
	}
	return answer
}

func (w *world) send(n *node, r *request) {
	if r.envelope.RequestID == "" {
		w.requests = append(w.requests, r)
		r.envelope.RequestID = warehouse.ID(fmt.Sprint("r", len(w.requests)))
	}
	w.note("%s is sent %s %s", n.name, r.kind, r.envelope.RequestID)
	a := &attempt{request: r, on: n}
	w.attempts = append(w.attempts, a)
	go func() {
		a.got, a.err = committer.Submit(w.t.Context(), n.committer, r.envelope, a)
		a.arrived = true
	}()
	w.rest()
}

// do sends a request, and lets it and all else come to an end.
func (w *world) do(n *node, r *request) {
	w.send(n, r)
	w.drain()
}

// settled checks an attempt's answer, if it has come.
func (a *attempt) settled() bool {
	if !a.arrived {
		return false
	}
	t, name := a.on.t, fmt.Sprint(a.kind, " ", a.envelope.RequestID)
	if warehouse.ReasonOf(a.err) == warehouse.Unavailable {
		a.on.note("%s is unavailable", name)
		assert.True(t, !a.changed || strings.Contains(a.err.Error(), "may or may not"), "%s applied, but its caller was told: %v", name, a.err)
		return true
	}
	a.answered = true
	a.on.note("%s is answered %.150s", name, outcome(a.got, a.err))
	assert.Equal(t, a.expected, outcome(a.got, a.err), "the answer to %s is not that of a batch that stands", name)
	if a.err == nil {
		assert.Equal(t, 1, a.applied, "how often %s applied", name)
	} else {
		assert.NotContains(t, a.err.Error(), "panicked")
	}
	return true
}
