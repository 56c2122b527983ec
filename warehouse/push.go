package warehouse

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// PushSender is who sends pushes: the actor of their movements, and the sender in their callbacks' keys.
const PushSender = "1688"

// Push is what a stored 1688 message says. It has at most one of Fault, Levels and Order.
type Push struct {
	// Key is its callback's.
	Key string
	// Fault says why it could not be read.
	Fault  string
	Levels []PushedLevel
	Order  *OrderNews
}

// PushedLevel is what a supplier has on sale under one code.
type PushedLevel struct {
	Code     Name
	Quantity int64
	// Time is zero if the message does not say, and then its arrival counts.
	Time Time
	// Warehouses are those that had an alias of this code when they were searched for.
	Warehouses []Name
}

// ApplyPushes applies stored messages in turn, each together with its outcome, so that none can apply twice.
type ApplyPushes struct {
	Nothing
	Pushes []Push
	// Again also applies those that have been tried, if something of them was left.
	Again bool
}

// outcome gathers what became of the parts of one push.
type outcome struct {
	applied   bool
	warehouse Name
	unmatched []string
	refusal   error
}

// try runs one part of a push, and leaves no trace of one that is refused. Any other error ends the command.
func (o *outcome) try(tx *Tx, warehouse Name, part func() error) error {
	mark := tx.Mark()
	err := part()
	if o.warehouse = cmp.Or(o.warehouse, warehouse); ReasonOf(err) != "" {
		tx.Undo(mark)
		o.refusal, err = cmp.Or(o.refusal, err), nil
	}
	o.applied = o.applied || tx.Mark() != mark
	return err
}

// Decide implements Command.
func (c ApplyPushes) Decide(tx *Tx) error {
	for _, push := range c.Pushes {
		callback, found := get(tx, Callback{Key: push.Key})
		if !found || callback.Outcome != CallbackPending && (!c.Again || callback.Message == "") {
			continue
		}
		// Each push has a time of its own, as each command has.
		tx.now++
		tx.envelope = Envelope{Caller: Caller{Name: PushSender}, RequestID: callback.MessageID}
		var (
			before = tx.sequence()
			result outcome
			err    error
		)
		switch {
		case push.Fault != "":
			result.refusal = Refuse(Invalid, "%s", push.Fault)
		case push.Order != nil:
			err = push.Order.apply(tx, &result)
		default:
			err = tx.reportPushedLevels(callback, push.Levels, &result)
		}
		if err != nil {
			return err
		}
		tx.put(result.settle(callback).movedBetween(PushSender, before, tx.sequence()))
	}
	return nil
}

func (o outcome) settle(callback Callback) Callback {
	var left []string
	if o.refusal != nil {
		left = append(left, o.refusal.Error())
	}
	left = append(left, o.unmatched[:min(len(o.unmatched), maxListedInMessage)]...)
	if more := len(o.unmatched) - maxListedInMessage; more > 0 {
		left = append(left, fmt.Sprintf("and %d more", more))
	}
	callback.Warehouse, callback.Reason, callback.Message = cmp.Or(callback.Warehouse, o.warehouse), ReasonOf(o.refusal), strings.Join(left, "; ")
	switch {
	case o.applied || callback.Outcome == CallbackApplied:
		callback.Outcome = CallbackApplied
	case o.refusal != nil:
		callback.Outcome = CallbackRefused
	case len(o.unmatched) > 0:
		callback.Outcome = CallbackUnmatched
	default:
		callback.Outcome = CallbackIgnored
	}
	return callback
}

// reportPushedLevels makes one report for each warehouse that has aliases for the levels. It skips the guard against an
// emptied warehouse: a push names its offers one by one, so it cannot be a file cut short.
func (tx *Tx) reportPushedLevels(callback Callback, levels []PushedLevel, result *outcome) error {
	var (
		homes []Name
		lines = map[Name][]ReportLine{}
	)
	for _, level := range latestLevels(levels) {
		matched := false
		for _, home := range level.Warehouses {
			alias, found := get(tx, Alias{Code: level.Code, Warehouse: home})
			if !found {
				continue
			}
			if matched = true; lines[home] == nil {
				homes = append(homes, home)
			}
			// Suppliers list nominal millions, which cartons must not take past the limit.
			quantity := min(level.Quantity, maxQuantity/alias.Units)
			lines[home] = append(lines[home], ReportLine{Code: level.Code, Quantity: quantity, AsOf: cmp.Or(level.Time, min(callback.CreateTime, tx.now))})
		}
		if !matched {
			result.unmatched = append(result.unmatched, fmt.Sprintf("no warehouse has the alias %.128q", level.Code))
		}
	}
	for _, home := range homes {
		if err := result.try(tx, home, func() error { return tx.reportPushed(callback.MessageID, home, lines[home]) }); err != nil {
			return err
		}
	}
	return nil
}

// latestLevels keeps one level for each code. Two are the same stock at two times, not two bins.
func latestLevels(levels []PushedLevel) (latest []PushedLevel) {
	positions := map[Name]int{}
	for _, level := range levels {
		if i, seen := positions[level.Code]; !seen {
			positions[level.Code], latest = len(latest), append(latest, level)
		} else if level.Time >= latest[i].Time {
			latest[i] = level
		}
	}
	return latest
}

func (tx *Tx) reportPushed(message ID, home Name, lines []ReportLine) error {
	// Reports are listed by the time of their records, which must differ.
	tx.now++
	newest := slices.MaxFunc(lines, func(a, b ReportLine) int { return cmp.Compare(a.AsOf, b.AsOf) })
	report, err := CheckReport{Report{Warehouse: home, AsOf: newest.AsOf, Basis: NetOfPicking, Source: PushSender + " message " + message.Key()}}.Answer(tx)
	if err != nil {
		return err
	}
	resolved, resolveErr := ResolveLines{Report: report, Lines: lines}.Answer(tx)
	summed, sumErr := SumCounts(resolved.Counts)
	if err := cmp.Or(resolveErr, sumErr); err != nil {
		return err
	}
	if len(summed) == 0 {
		return Refuse(Invalid, "alias %q stands for a bundle, which holds no stock: give it to a stocked SKU", newest.Code)
	}
	record := report.Record(message, ChainLines(PushSender, lines))
	record.UnknownCodes = int64(len(resolved.Unknown))
	return ReportSlice{Record: record, Counts: summed, Last: true}.Decide(tx)
}
