package warehouse

import "cmp"

// Outcome is what became of a callback.
type Outcome string

// The outcomes of a callback.
const (
	// CallbackPending is stored and waits to be applied.
	CallbackPending Outcome = "PENDING"
	CallbackApplied Outcome = "APPLIED"
	CallbackRefused Outcome = "REFUSED"
	// CallbackUnmatched names an offer or order that we do not know.
	CallbackUnmatched Outcome = "UNMATCHED"
	// CallbackIgnored is of a topic that means nothing for stock.
	CallbackIgnored Outcome = "IGNORED"
)

// Check is the result of checking the levels that a callback changed.
type Check string

// The states of a check. A callback that changed no stock has none.
const (
	CheckDue    Check = "DUE"
	CheckPassed Check = "PASSED"
	CheckFailed Check = "FAILED"
)

var callbacks = &Table{Name: "callbacks"}

// Callback is a signed message from a supplier or 3PL.
type Callback struct {
	// Key is CallbackKey of the sender and MessageID.
	Key       string  `json:"id"`
	MessageID ID      `json:"message_id"`
	Warehouse Name    `json:"warehouse"`
	Type      string  `json:"type"`
	Body      string  `json:"body"`
	Outcome   Outcome `json:"outcome"`
	Reason    Reason  `json:"reason"`
	Message   string  `json:"message"`
	// Its movements are those of Actor from FirstSequence to LastSequence.
	Actor         string   `json:"actor"`
	FirstSequence int64    `json:"first_sequence"`
	LastSequence  int64    `json:"last_sequence"`
	Check         Check    `json:"check_state"`
	Findings      []string `json:"findings"`
	CreateTime    Time     `json:"create_time"`
}

// CallbackKey makes a message's id unique among senders. It is also the id that callers know the callback by.
func CallbackKey(sender string, messageID ID) string {
	return string(hashOf(appendText(appendText(nil, sender), messageID.Key())))
}

// Address implements Row.
func (c Callback) Address() Address { return Address{callbacks, c.Key} }

// noteApplied records the callback that the running command stands for. before is the sequence that it began at.
func (tx *Tx) noteApplied(callback Callback, before int64) {
	callback.CreateTime = tx.now
	if earlier, _ := get(tx, callback); earlier.Outcome == CallbackApplied {
		if tx.sequence() == before {
			return
		}
		callback = earlier
	} else {
		callback.CreateTime = earlier.CreateTime
	}
	callback.Outcome, callback.Reason, callback.Message = CallbackApplied, "", ""
	tx.put(callback.movedBetween(tx.envelope.Caller.Name, before, tx.sequence()))
}

// movedBetween returns the callback with a check due, if it made the movements between two sequences.
func (c Callback) movedBetween(actor string, before, after int64) Callback {
	if after > before {
		c.Actor, c.Check = actor, CheckDue
		c.FirstSequence, c.LastSequence = cmp.Or(c.FirstSequence, before+1), after
	}
	return c
}

// GetCallback is the query for one callback.
type GetCallback struct{ Key ID }

// Answer implements Query.
func (q GetCallback) Answer(tx *Tx) (Callback, error) {
	if err := q.Key.Check("id"); err != nil {
		return Callback{}, err
	}
	callback, found := get(tx, Callback{Key: q.Key.Key()})
	if !found {
		return Callback{}, Refuse(NotFound, "there is no callback %q: it may have been pruned", q.Key.Key())
	}
	return callback, nil
}

// NoteCallback records a callback that was not applied. The record of one that was stays.
type NoteCallback struct {
	Nothing
	Callback Callback
}

// Decide implements Command.
func (c NoteCallback) Decide(tx *Tx) error {
	callback := c.Callback
	callback.CreateTime = tx.now
	if earlier, _ := get(tx, callback); earlier.Outcome != CallbackApplied {
		callback.CreateTime = earlier.CreateTime
		tx.put(callback)
	}
	return nil
}

// NoteChecks records what the checks of some callbacks found.
type NoteChecks struct {
	Nothing
	Checked []Callback
}

// Decide implements Command.
func (c NoteChecks) Decide(tx *Tx) error {
	for _, checked := range c.Checked {
		// One that has moved more stock since is still due.
		if callback, found := get(tx, checked); found && callback.LastSequence == checked.LastSequence {
			if callback.Check, callback.Findings = CheckPassed, checked.Findings; len(checked.Findings) > 0 {
				callback.Check = CheckFailed
			}
			tx.put(callback)
		}
	}
	return nil
}
