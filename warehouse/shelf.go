package warehouse

import (
	"strconv"
	"strings"
)

// Basis says what a report counted.
type Basis string

// The bases of a report.
const (
	OnHand       Basis = "ON_HAND"
	NetOfPicking Basis = "NET_OF_PICKING"
)

// counted is the sum that a report on this basis measures.
func (q Quantities) counted(basis Basis) int64 {
	if basis == NetOfPicking {
		return q.OnHand() - q.Picking
	}
	return q.OnHand()
}

// hasCounted says whether the level's latest report already saw what happened at this time.
func (l Level) hasCounted(occurred Time) bool { return occurred != 0 && occurred <= l.ReportTime }

// offsetCounted books an opposite correction for as much of a movement as a report has already brought in.
// change is what the movement did to the counted sum.
func (tx *Tx) offsetCounted(level *Level, change int64, movement why) {
	isReceipt := movement.cause == CauseReceive
	switch {
	case level.hasCounted(movement.occurred):
	case isReceipt && movement.occurred == 0:
		change = min(change, level.Found)
	default:
		return
	}
	if isReceipt {
		level.Found -= min(change, level.Found)
	}
	tx.correct(level, -change, why{reason: "already counted by a report", reference: movement.reference, occurred: movement.occurred})
}

func (tx *Tx) correct(level *Level, delta int64, why why) {
	if delta != 0 {
		why.cause = CauseCorrect
		from, to, quantity := signedMove(delta)
		tx.record(level, from, to, quantity, why)
	}
}

var flows = &Table{Name: "flows"}

// Flow is the net of the shelf movements of one level that occurred after some time.
// It is summed from the ledger when it is asked for, and never written.
type Flow struct {
	Level string
	After Time
	Net   Quantities
}

// Address implements Row.
func (f Flow) Address() Address {
	return Address{flows, strconv.FormatInt(int64(f.After), 10) + " " + f.Level}
}

// FlowAt returns the empty flow that a key stands for.
func FlowAt(key string) Flow {
	after, level, _ := strings.Cut(key, " ")
	microseconds, _ := strconv.ParseInt(after, 10, 64)
	return Flow{Level: level, After: Time(microseconds)}
}
