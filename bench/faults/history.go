package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

type verb string

const (
	reserve   verb = "reserve"
	enterSale verb = "order in a sale"
	commit    verb = "commit"
	release   verb = "release"
	ship      verb = "ship"
	adjust    verb = "adjust"
	purchase  verb = "purchase"
	receive   verb = "receive"
	cancel    verb = "close a purchase"
	push      verb = "1688 push"
	read      verb = "read"
	// lastRead is made once all is quiet, so it may not lag.
	lastRead verb = "last read"
)

// history is everything that a run saw. Its times count from the start of the load.
type history struct {
	Faults []strike
	Calls  []call
	// Feeds holds what each reader of the change feed was sent, across all its connections.
	Feeds [][]*pb.Movement
	// Ledger is the movements as they were listed at the end.
	Ledger []*pb.Movement
	// Findings is what ledger:verify and the reconciler said of the ledger.
	Findings []string
}

type strike struct {
	Name string
	span
}

type span struct{ Start, End time.Duration }

// call is one wish of a caller's, sent under one id until it was answered.
type call struct {
	Verb verb
	SKU  string
	// ID names the reservation, inbound, adjustment or message.
	ID    string `json:",omitempty"`
	Units int32  `json:",omitempty"`
	Buyer string `json:",omitempty"`
	// The outcome of all attempts but the last is unknown.
	Attempts []attempt
	answer
}

type attempt struct {
	Node int
	span
	// Failure is the status code that left the outcome unknown.
	Failure string `json:",omitempty"`
}

type answer struct {
	// Refusal is the error's reason, and empty on success.
	Refusal string `json:",omitempty"`
	// State is the reservation's, and Level the level's, where the answer shows one.
	State string `json:",omitempty"`
	Level *level `json:",omitempty"`
}

type level struct{ InTransit, Available, Reserved, Committed int32 }

func (c call) first() attempt { return c.Attempts[0] }
func (c call) last() attempt  { return c.Attempts[len(c.Attempts)-1] }
func (c call) repeated() bool { return len(c.Attempts) > 1 }

func (c call) String() string {
	answer, _ := json.Marshal(c.answer)
	return fmt.Sprintf("%s %q of %d %s (%v to %v, %d attempts, answered %s by node %d)", c.Verb, c.ID, c.Units, c.SKU,
		c.first().Start.Round(time.Millisecond), c.last().End.Round(time.Millisecond), len(c.Attempts), answer, c.last().Node)
}

func (h *history) save(path string) error {
	text, err := json.Marshal(h)
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}
