package main

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

const violationsShown = 5

var checks = []struct {
	claim string
	check func(*history) (violations []string)
}{
	{"the calls are linearizable, so nothing was oversold", checkLinearizable},
	{"every acknowledged change and push applied exactly once", checkExactlyOnce},
	{"every read shows what its node had acknowledged", checkReads},
	{"the feed has no gap, repeat or reordering", checkFeeds},
	{"ledger:verify and the reconciler found nothing", func(h *history) []string { return h.Findings }},
	{"every failure asked for a repeat", checkFailures},
}

// checkFailures checks that no fault showed as an error that a caller would give up on.
func checkFailures(h *history) (violations []string) {
	for _, c := range h.Calls {
		for _, try := range c.Attempts {
			if !slices.Contains([]string{"", "Unavailable", "DeadlineExceeded"}, try.Failure) {
				violations = append(violations, fmt.Sprintf("%s from node %d: %v", try.Failure, try.Node, c))
			}
		}
	}
	return violations
}

func printVerdicts(h *history) (passed bool) {
	passed = true
	for _, c := range checks {
		violations := c.check(h)
		if len(violations) == 0 {
			fmt.Println("ok    ", c.claim)
			continue
		}
		passed = false
		fmt.Printf("FAILED %s (%d)\n", c.claim, len(violations))
		for _, violation := range violations[:min(len(violations), violationsShown)] {
			fmt.Println("        ", violation)
		}
	}
	return passed
}

func printTallies(h *history) {
	faults, calls := map[string]int{}, map[string]int{}
	for _, s := range h.Faults {
		faults[s.Name]++
	}
	var repeated int
	var longest, end time.Duration
	for _, c := range h.Calls {
		if c.Refusal == "" {
			calls[string(c.Verb)]++
		} else {
			calls[string(c.Verb)+": "+c.Refusal]++
		}
		if c.repeated() {
			repeated++
		}
		longest, end = max(longest, c.last().End-c.first().Start), max(end, c.last().End)
	}
	printTally(fmt.Sprintf("%d faults in %v", len(h.Faults), end.Round(time.Second)), faults)
	printTally(fmt.Sprintf("%d calls, which made %d movements", len(h.Calls), len(h.Ledger)), calls)
	fmt.Printf("%d calls were repeated, and the slowest took %v; %d applied after a repeat was refused\n",
		repeated, longest.Round(100*time.Millisecond), len(h.stragglers()))
}

func printTally(title string, counts map[string]int) {
	fmt.Println(title)
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%8d  %s\n", counts[name], name)
	}
}
