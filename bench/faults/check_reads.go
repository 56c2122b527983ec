package main

import (
	"fmt"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

// moment is a level as a movement left it, and the call that made the movement, if it is known.
type moment struct {
	level
	by *call
}

// checkReads checks that each read shows its level as it once was: after every change that the same node had
// acknowledged, and before any that had not been asked for yet.
func checkReads(h *history) (violations []string) {
	moments := h.replay()
	for _, c := range h.Calls {
		if c.Verb == read && (c.Level == nil || !couldShow(moments[c.SKU], c)) {
			violations = append(violations, fmt.Sprintf("stale or made up: %v", c))
		}
	}
	return violations
}

func couldShow(moments []moment, read call) (shown bool) {
	asked := read.last()
	for _, m := range moments {
		if m.by != nil && m.by.first().Start > asked.End {
			break
		}
		if m.by != nil && m.by.changed() && m.by.last().Node == asked.Node && m.by.last().End < asked.Start {
			shown = false
		}
		shown = shown || m.level == *read.Level
	}
	return shown
}

// replay returns what each SKU's level went through, by the ledger.
func (h *history) replay() map[string][]moment {
	calls := map[trace]*call{}
	for _, c := range h.Calls {
		calls[c.trace()] = &c
	}
	moments, levels := map[string][]moment{}, map[string]level{}
	for _, m := range h.Ledger {
		l := levels[m.GetSku()]
		l.add(m.GetFrom(), -m.GetQuantity())
		l.add(m.GetTo(), m.GetQuantity())
		levels[m.GetSku()] = l
		moments[m.GetSku()] = append(moments[m.GetSku()], moment{l, calls[traceOf(m)]})
	}
	return moments
}

func (l *level) add(state pb.Level_State, units int32) {
	switch state {
	case pb.Level_IN_TRANSIT:
		l.InTransit += units
	case pb.Level_AVAILABLE:
		l.Available += units
	case pb.Level_RESERVED:
		l.Reserved += units
	case pb.Level_COMMITTED:
		l.Committed += units
	}
}
