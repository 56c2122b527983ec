package station

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
)

func TestAFullQueueRefusesScansUntilOneIsAnswered(t *testing.T) {
	queue, err := OpenQueue(t.Context(), filepath.Join(t.TempDir(), "a queue?.db"))
	require.NoError(t, err)
	defer func() { require.NoError(t, queue.Close()) }()
	queue.limit = 2
	add := func(code string) error { return queue.add(t.Context(), &pb.ScanRequest{Code: code}) }
	require.NoError(t, add("first"))
	require.NoError(t, add("second"))
	require.ErrorContains(t, add("third"), "holds 2 scans")

	position, scan, err := queue.first(t.Context())
	require.NoError(t, err)
	require.Equal(t, "first", scan.GetCode())
	require.NoError(t, queue.remove(t.Context(), position))
	require.NoError(t, add("third"))
}
