package telemetry_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/telemetry"
)

func TestTallyKeepsOneDayByTheMinute(t *testing.T) {
	noon := time.Date(2026, 11, 11, 12, 0, 0, 0, time.UTC)
	minute := func(n int) time.Time { return noon.Add(time.Duration(n) * time.Minute) }
	tally := telemetry.NewTally(noon.Add(30 * time.Second))
	tally.Add(noon.Add(31*time.Second), true)
	tally.Add(noon.Add(59*time.Second), false)
	tally.Add(minute(2), true)
	require.Equal(t, []telemetry.Minute{
		{Start: noon, Accepted: 1, Refused: 1}, {Start: minute(1)}, {Start: minute(2), Accepted: 1},
	}, tally.Last(minute(2), 60))

	// A day later, the same slots must not show yesterday's counts.
	tally.Add(minute(telemetry.MinutesKept), false)
	day := tally.Last(minute(telemetry.MinutesKept+2), 5000)
	require.Len(t, day, telemetry.MinutesKept)
	require.Equal(t, []telemetry.Minute{
		{Start: minute(telemetry.MinutesKept), Refused: 1}, {Start: minute(telemetry.MinutesKept + 1)}, {Start: minute(telemetry.MinutesKept + 2)},
	}, day[len(day)-3:])
}
