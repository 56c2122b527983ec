package attempts

import (
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

func TestACrowdNeitherFillsMemoryNorHidesABot(t *testing.T) {
	var counter Counter
	for i := range 3 * maxBuyers {
		counter.Refused("noon", warehouse.ID(strconv.Itoa(i)))
		if i%(maxBuyers/10) == 0 {
			counter.Refused("noon", "bot")
		}
	}
	require.LessOrEqual(t, len(counter.buyers), maxBuyers)
	highest := counter.takeHighest(time.Now())
	require.Len(t, highest, 1)
	require.EqualValues(t, "bot", highest[0].Buyer)
	require.InDelta(t, 28, highest[0].Refused, 2)
	require.Empty(t, counter.takeHighest(time.Now()))
}
