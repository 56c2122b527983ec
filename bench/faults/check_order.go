package main

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"
)

// saleLag is how long after a unit came back a sale may still refuse an order.
const saleLag = 250 * time.Millisecond

var model = porcupine.Model{
	Init:  func() any { return shelf{} },
	Step:  func(state, input, _ any) (bool, any) { return state.(shelf).step(input.(call)) },
	Equal: func(a, b any) bool { return a.(shelf).equal(b.(shelf)) },
}

// checkLinearizable has Porcupine look, for each SKU, for an order of the calls in which the model gives their answers.
func checkLinearizable(h *history) (violations []string) {
	operations := map[string][]porcupine.Operation{}
	add := func(c call, from, to time.Duration) {
		operations[c.SKU] = append(operations[c.SKU], porcupine.Operation{Input: c, Call: int64(from), Return: int64(to)})
	}
	for _, c := range h.Calls {
		switch {
		case c.Verb == read, c.Verb == push:
			// Neither is promised to take effect before its answer, so each has a check of its own.
		case c.Refusal == "":
			add(c, c.first().Start, c.last().End)
		case c.Verb == enterSale:
			add(c, c.last().Start-saleLag, c.last().End)
		default:
			add(c, c.last().Start, c.last().End)
		}
	}
	for _, c := range h.stragglers() {
		c.answer = answer{}
		add(c, c.last().Start, math.MaxInt64)
	}
	for _, sku := range slices.Sorted(maps.Keys(operations)) {
		switch porcupine.CheckOperationsTimeout(model, operations[sku], patience) {
		case porcupine.Illegal:
			violations = append(violations, fmt.Sprintf("no order of the calls on %s explains %v", sku, firstUnexplained(operations[sku])))
		case porcupine.Unknown:
			violations = append(violations, fmt.Sprintf("no order of the calls on %s was found within %v", sku, patience))
		}
	}
	return violations
}

// firstUnexplained returns the call that ended first of those that the longest valid order leaves out.
func firstUnexplained(operations []porcupine.Operation) call {
	_, info := porcupine.CheckOperationsVerbose(model, operations, patience)
	var longest []int
	for _, explained := range info.PartialLinearizations()[0] {
		if len(explained) > len(longest) {
			longest = explained
		}
	}
	left := slices.Clone(operations)
	for _, i := range longest {
		left[i].Return = math.MaxInt64
	}
	return slices.MinFunc(left, func(a, b porcupine.Operation) int { return cmp.Compare(a.Return, b.Return) }).Input.(call)
}
