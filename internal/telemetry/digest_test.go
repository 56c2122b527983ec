package telemetry_test

import (
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/telemetry"
)

func TestADigestCountsWhatAStormLeavesOut(t *testing.T) {
	var log strings.Builder
	digest := telemetry.NewDigest(slog.New(slog.NewTextHandler(&log, nil)), slog.LevelWarn, "trouble")
	for i := range telemetry.LinesInDigest + 5000 {
		digest.Add(slog.Int("id", i))
	}
	digest.Flush(t.Context())
	require.Equal(t, telemetry.LinesInDigest+1, strings.Count(log.String(), "\n"))
	require.Contains(t, log.String(), "more=5000")

	log.Reset()
	digest.Add(slog.String("id", "later"))
	digest.Flush(t.Context())
	require.Equal(t, 1, strings.Count(log.String(), "\n"))
	require.Contains(t, log.String(), "id=later")
}
