package main

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

const sku = "MUG"

// at returns a call that node 0 answered at its first attempt, within the given second.
func at(second int, v verb, id string, units int32, a answer) call {
	start := time.Duration(second) * time.Second
	return call{Verb: v, SKU: sku, ID: id, Units: units, answer: a, Attempts: []attempt{{span: span{start, start + time.Second/2}}}}
}

// since adds an attempt that was given up in an earlier second.
func (c call) since(second int) call {
	lost := at(second, c.Verb, c.ID, c.Units, answer{}).last()
	lost.Failure = "Unavailable"
	c.Attempts = append([]attempt{lost}, c.Attempts...)
	return c
}

func (c call) by(buyer string) call {
	c.Buyer = buyer
	return c
}

func (c call) on(node int) call {
	c.Attempts[len(c.Attempts)-1].Node = node
	return c
}

var (
	held, released, shipped = answer{State: "HELD"}, answer{State: "RELEASED"}, answer{State: "SHIPPED"}
	short, soldOut          = answer{Refusal: "INSUFFICIENT_STOCK"}, answer{Refusal: "SOLD_OUT"}
)

func shows(available, reserved int32) answer {
	return answer{Level: &level{Available: available, Reserved: reserved}}
}

// withFive is a history that begins with five units, and whose ledger goes on with some movements.
func withFive(calls []call, movements ...*pb.Movement) *history {
	h := &history{Calls: append(calls, at(0, adjust, "first", 5, shows(5, 0)))}
	h.Ledger = append([]*pb.Movement{{Cause: pb.Movement_ADJUST, Reason: "first", From: pb.Level_OUTSIDE, To: pb.Level_AVAILABLE, Quantity: 5}}, movements...)
	for i, m := range h.Ledger {
		m.Sku, m.Sequence = sku, int64(i+1)
	}
	return h
}

func hold(id string, units int32) *pb.Movement {
	return &pb.Movement{Cause: pb.Movement_RESERVE, Reference: id, From: pb.Level_AVAILABLE, To: pb.Level_RESERVED, Quantity: units}
}

// verdict is a history, and part of the one violation that it holds, if any.
type verdict struct {
	*history
	violation string
}

func requireVerdicts(t *testing.T, check func(*history) []string, verdicts map[string]verdict) {
	t.Helper()
	for name, v := range verdicts {
		t.Run(name, func(t *testing.T) {
			if violations := check(v.history); v.violation == "" {
				require.Empty(t, violations)
			} else {
				require.Len(t, violations, 1)
				require.Contains(t, violations[0], v.violation)
			}
		})
	}
}

func TestCheckLinearizable(t *testing.T) {
	winners := func(more ...call) []call {
		for i := range saleUnits {
			id := string(rune('a' + i))
			more = append(more, at(1, enterSale, id, 1, held).by(id))
		}
		return more
	}
	requireVerdicts(t, checkLinearizable, map[string]verdict{
		"a race for the last units": {withFive([]call{at(1, reserve, "b", 3, short), at(1, reserve, "a", 3, held)}), ""},
		"oversold":                  {withFive([]call{at(1, reserve, "a", 3, held), at(2, reserve, "b", 3, held)}), `reserve "b"`},
		"refused with stock":        {withFive([]call{at(1, reserve, "a", 3, short), at(2, reserve, "b", 3, held)}), `reserve "a"`},
		"applied before its repeat": {withFive([]call{at(2, reserve, "b", 3, short), at(3, reserve, "a", 3, held).since(1)}), ""},
		"lost":                      {withFive([]call{at(1, reserve, "a", 3, held), at(2, lastRead, "", 0, shows(5, 0))}), "last read"},
		"applied twice":             {withFive([]call{at(2, adjust, "a", 1, shows(7, 0)).since(1), at(3, lastRead, "", 0, shows(7, 0))}), "last read"},
		"shipped before a release":  {withFive([]call{at(1, reserve, "a", 1, held), at(2, release, "a", 1, shipped), at(2, ship, "a", 1, shipped)}), ""},
		"shipped and released":      {withFive([]call{at(1, reserve, "a", 1, held), at(2, release, "a", 1, released), at(2, ship, "a", 1, shipped)}), `"a"`},
		"a sale sells out":          {withFive(winners(at(2, enterSale, "z", 1, soldOut))), ""},
		"a sale is oversold":        {withFive(winners(at(2, enterSale, "z", 1, held).by("z"))), `"z"`},
		"a sale stays sold out":     {withFive(winners(at(2, release, "a", 1, released), at(3, enterSale, "z", 1, soldOut))), `"z"`},
		"a buyer wins twice":        {withFive([]call{at(1, enterSale, "a", 1, held).by("ann"), at(2, enterSale, "b", 1, held).by("ann")}), `"b"`},
		"a gain with less than nothing on hand": {withFive([]call{
			at(1, reserve, "a", 3, held), at(2, adjust, "b", -5, shows(-3, 3)), at(3, ship, "a", 3, shipped), at(4, adjust, "c", 1, shows(-2, 0)),
		}), ""},
		"a straggler": {withFive([]call{
			at(1, reserve, "a", 3, held), at(3, reserve, "b", 3, short).since(2), at(4, release, "a", 3, released), at(5, lastRead, "", 0, shows(2, 3)),
		}, hold("b", 3)), ""},
		"a winner's repeat is refused": {withFive([]call{at(2, reserve, "a", 3, short).since(1)}, hold("a", 3)), `reserve "a"`},
	})
}

func TestCheckExactlyOnce(t *testing.T) {
	order := []call{at(1, reserve, "a", 2, held)}
	pushes := []call{at(1, push, "1", 1, answer{}), at(2, push, "2", 1, answer{})}
	pushed := func(figure int32) *pb.Movement {
		return &pb.Movement{Cause: pb.Movement_CORRECT, Quantity: 1, AvailableAfter: figure}
	}
	requireVerdicts(t, checkExactlyOnce, map[string]verdict{
		"once":                 {withFive(order, hold("a", 2)), ""},
		"lost":                 {withFive(order), "lost"},
		"twice":                {withFive(order, hold("a", 2), hold("a", 2)), "applied 2 times"},
		"other units":          {withFive(order, hold("a", 3)), "moved 3 units"},
		"refused, and applied": {withFive([]call{at(1, reserve, "a", 2, short)}, hold("a", 2)), "never acknowledged"},
		"a straggler":          {withFive([]call{at(2, reserve, "a", 2, short).since(1)}, hold("a", 2)), ""},
		"pushes":               {withFive(pushes, pushed(1), pushed(2)), ""},
		"a push is lost":       {withFive(pushes, pushed(1)), `lost: 1688 push "2"`},
	})
}

func TestCheckReads(t *testing.T) {
	reading := func(c call) *history { return withFive([]call{at(2, reserve, "a", 2, held), c}, hold("a", 2)) }
	requireVerdicts(t, checkReads, map[string]verdict{
		"fresh":                   {reading(at(3, read, "", 0, shows(3, 2))), ""},
		"during the change":       {reading(at(2, read, "", 0, shows(5, 0))), ""},
		"stale on another node":   {reading(at(3, read, "", 0, shows(5, 0)).on(1)), ""},
		"stale on the same node":  {reading(at(3, read, "", 0, shows(5, 0))), "read"},
		"ahead of the change":     {reading(at(1, read, "", 0, shows(3, 2))), "read"},
		"a level that never was":  {reading(at(3, read, "", 0, shows(3, 0)).on(1)), "read"},
		"a level that is unknown": {reading(at(3, read, "", 0, answer{Refusal: "NOT_FOUND"})), "read"},
	})
}

func TestCheckFeeds(t *testing.T) {
	sent := func(positions ...int) *history {
		h := withFive(nil, hold("a", 1), hold("b", 1))
		h.Feeds = [][]*pb.Movement{nil}
		for _, position := range positions {
			h.Feeds[0] = append(h.Feeds[0], h.Ledger[position-1])
		}
		return h
	}
	gapped, rewritten := sent(), sent(1, 2, 3)
	gapped.Ledger = slices.Delete(gapped.Ledger, 1, 2)
	rewritten.Feeds[0][2] = withFive(nil, hold("a", 1), hold("c", 1)).Ledger[2]
	requireVerdicts(t, checkFeeds, map[string]verdict{
		"whole":               {sent(1, 2, 3), ""},
		"a gap":               {sent(1, 3), "after 1"},
		"reordered":           {sent(1, 3, 2), "after 1"},
		"a repeat":            {sent(1, 2, 3, 3), "after 3"},
		"short":               {sent(1, 2), "after 2"},
		"rewritten":           {rewritten, "after 2"},
		"a gap in the ledger": {gapped, "3 in place of 2"},
	})
}

func TestCheckFailures(t *testing.T) {
	odd := at(2, reserve, "a", 1, held).since(1)
	odd.Attempts[0].Failure = "Internal"
	requireVerdicts(t, checkFailures, map[string]verdict{
		"unavailable": {withFive([]call{at(2, reserve, "a", 1, held).since(1)}), ""},
		"internal":    {withFive([]call{odd}), "Internal"},
	})
}

func TestTheBugsCanStillBePlanted(t *testing.T) {
	for name, b := range bugs {
		_, err := b.writeOverlay(t.Context(), t.TempDir())
		require.NoError(t, err, name)
	}
}

func TestASeedDecidesThePlan(t *testing.T) {
	c := &cluster{nodes: []*node{{}}}
	names := func(seed uint64) (names []string) {
		for _, f := range plan(c, nil, seed, 25) {
			names = append(names, f.name)
		}
		return names
	}
	require.Len(t, names(1), 25)
	require.Equal(t, names(1), names(1))
	require.NotEqual(t, names(1), names(2))
}
