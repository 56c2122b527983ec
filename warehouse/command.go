package warehouse

import (
	"fmt"
	"runtime/debug"
)

// Query reads rows and changes none.
type Query[A any] interface {
	Answer(*Tx) (A, error)
}

// Command is a change together with the query that answers it. A repeat is answered without being decided again.
type Command[A any] interface {
	Decide(*Tx) error
	Query[A]
}

// LongCommand is a slice of some long work.
type LongCommand[A any] interface {
	Command[A]
	// Needs names stored rows that it is sure to read, so that it is not first decided without them.
	Needs() []Address
}

// Nothing is the answer of a command that has none. Embedding it gives a command that answer.
type Nothing struct{}

// Answer implements Query.
func (Nothing) Answer(*Tx) (Nothing, error) { return Nothing{}, nil }

// Caller is who a command runs for.
type Caller struct {
	// Name is recorded as the actor of each movement.
	Name string
	// Warehouse, if set, is the only one that the caller may work in.
	Warehouse Name
	// Outsider marks a supplier or 3PL. It speaks in aliases, has request ids of its own, creates no SKUs, and is
	// not told that other warehouses' documents exist.
	Outsider bool
}

// Envelope is what every command has in common.
type Envelope struct {
	Caller    Caller
	RequestID ID
	// DryRun answers as the command would, and changes nothing.
	DryRun bool
	// Callback, if set, is recorded as applied together with the command.
	Callback *Callback
}

var requests = &Table{Name: "requests"}

// Request remembers a request id, so that a repeat is recognised.
type Request struct {
	Key        string `json:"id"`
	Digest     int64  `json:"digest"`
	CreateTime Time   `json:"create_time"`
}

// Address implements Row.
func (r Request) Address() Address { return Address{requests, r.Key} }

// Run decides and answers one command. If it is refused or panics, the Tx is left as it was.
func Run[A any](tx *Tx, envelope Envelope, command Command[A]) (answer A, err error) {
	mark := tx.Mark()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%T panicked: %v\n%s", command, cause, debug.Stack())
		}
		if err != nil || envelope.DryRun {
			tx.Undo(mark)
		}
	}()
	// Each command has a time of its own, or a movement could pass for one that its batch mate's report had counted.
	tx.now++
	tx.envelope = envelope

	before := tx.sequence()
	repeat, err := tx.claimRequest(command)
	if err == nil && !repeat {
		err = command.Decide(tx)
	}
	if err != nil {
		return answer, err
	}
	if !envelope.DryRun {
		tx.book(tx.movements[mark.movements:])
	}
	if envelope.Callback != nil {
		tx.noteApplied(*envelope.Callback, before)
	}
	return command.Answer(tx)
}

type decider interface{ Decide(*Tx) error }

// claimRequest records the envelope's request id, or finds that it has been used before.
func (tx *Tx) claimRequest(command decider) (repeat bool, err error) {
	id := tx.envelope.RequestID
	if id == "" {
		return false, nil
	}
	if err := id.Check("request_id"); err != nil {
		return false, err
	}
	request := Request{Key: id.Key(), Digest: digest(command), CreateTime: tx.now}
	if caller := tx.envelope.Caller; caller.Outsider {
		request.Key = caller.Warehouse.Key() + keySeparator + request.Key
	}
	if earlier, found := get(tx, request); found {
		return true, checkRepeat("request_id", id, earlier.Digest, request.Digest)
	}
	tx.put(request)
	return false, nil
}

func checkRepeat(field string, id ID, earlier, now int64) error {
	if earlier != now {
		return Refuse(IDReused, "%s %q was already used with other content: repeat that call exactly, or choose a new %[1]s", field, id.Key())
	}
	return nil
}

// requireRequestID guards a command that would change stock again if it were repeated.
func (tx *Tx) requireRequestID() error {
	if tx.envelope.RequestID == "" {
		return Refuse(Invalid, "request_id is required, so that a retry cannot apply twice: send a unique one, or an Idempotency-Key header")
	}
	return nil
}

// confine refuses a caller that may not work in the warehouse.
func (tx *Tx) confine(warehouse Name) error {
	if own := tx.envelope.Caller.Warehouse; own != "" && own.Key() != warehouse.Key() {
		return Refuse(Forbidden, "this key works only in warehouse %q, not in %q: use that warehouse's key", own, warehouse.trimmed())
	}
	return nil
}

// refuseForeign refuses a confined caller a document that does not concern its warehouse.
func (tx *Tx) refuseForeign(kind string, id ID) error {
	if caller := tx.envelope.Caller; !caller.Outsider {
		return Refuse(Forbidden, "%s %q has nothing in warehouse %q, the only one that this key works in", kind, id.Key(), caller.Warehouse)
	}
	return refuseUnknown(kind, id.Key())
}

func refuseUnknown[N ~string](kind string, name N) error {
	return Refuse(NotFound, "there is no %s %q: check the spelling, or create it first", kind, Name(name).trimmed())
}

// Ask answers a query for a caller.
func Ask[A any](source Source, now Time, caller Caller, query Query[A]) (A, error) {
	return query.Answer(&Tx{source: source, now: now, envelope: Envelope{Caller: caller}})
}
