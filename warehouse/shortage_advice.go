package warehouse

import (
	"fmt"
	"slices"
	"strings"
)

const (
	// An order of thousands of lines could have as many frozen levels.
	maxStopsTold = 3
	orderFewer   = "order fewer, or wait for more"
)

// adviseOnShortage gives the way out for an order that is short, which may be of units that are there and not for sale.
func adviseOnShortage(supplies []supply) string {
	var stops []string
	lacking := false
	for _, line := range supplies {
		missing := line.Quantity - line.sellable
		if missing <= 0 {
			continue
		}
		for _, source := range line.sources {
			if withheld := source.spare() - source.Sellable; withheld > 0 {
				missing -= withheld
				for _, stop := range source.stops() {
					if len(stops) <= maxStopsTold && !slices.Contains(stops, stop) {
						stops = append(stops, stop)
					}
				}
			}
		}
		lacking = lacking || missing > 0
	}
	if len(stops) == 0 {
		return orderFewer
	}
	if len(stops) > maxStopsTold {
		stops[maxStopsTold] = "more is stopped besides"
	}
	if lacking {
		stops = append(stops, "even then there is too little, so "+orderFewer)
	}
	return strings.Join(stops, "; ")
}

// stops says what keeps the level from selling, each with its way out.
func (l *LevelStock) stops() (told []string) {
	if l.home.Paused {
		told = append(told, fmt.Sprintf("warehouse %q has units but is paused, so set its paused to false", l.Warehouse))
	}
	if l.Stale {
		told = append(told, fmt.Sprintf("warehouse %q has units but no report within its stale_after of %v, so send it one", l.Warehouse, l.home.StaleAfter))
	}
	if l.Frozen {
		told = append(told, fmt.Sprintf("the level of %q in %q has units but is frozen, so rebuild it", l.SKU, l.Warehouse))
	}
	return told
}
