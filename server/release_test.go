package server_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/backup"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
)

// recordedCall is a call that a release answered on its sample shop. Those that change something are repeats.
type recordedCall struct {
	Method, Path, Key string
	Body              json.RawMessage
	Answer            any
}

func TestTheShopOfEveryReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	samples, err := filepath.Glob("testdata/releases/*.db.gz")
	require.NoError(t, err)
	require.NotEmpty(t, samples)
	for _, sample := range samples {
		var calls []recordedCall
		text, err := os.ReadFile(strings.TrimSuffix(sample, ".db.gz") + ".json")
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &calls))
		require.NotEmpty(t, calls)

		t.Run(filepath.Base(sample), func(t *testing.T) { replay(t, unpack(t, sample), calls) })
		t.Run(filepath.Base(sample)+" restored", func(t *testing.T) {
			testservers.OnServers(t, func(t *testing.T, location string) {
				_, err := backup.Restore(t.Context(), unpack(t, sample), location)
				require.NoError(t, err)
				replay(t, location, calls)
			})
		})
	}
}

func unpack(t *testing.T, sample string) string {
	packed, err := os.Open(sample)
	require.NoError(t, err)
	defer func() { require.NoError(t, packed.Close()) }()
	reader, err := gzip.NewReader(packed)
	require.NoError(t, err)
	content, err := io.ReadAll(reader)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "sample.db")
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func replay(t *testing.T, location string, calls []recordedCall) {
	node := servertest.Start(t, servertest.On(location))
	node.Verify()
	for _, call := range calls {
		reply := node.HTTP(call.Method, call.Path, string(call.Body), "Authorization", "Bearer "+call.Key)
		require.Equal(t, http.StatusOK, reply.Status, "%s: %s", call.Path, reply.Body)
		var answer any
		require.NoError(t, json.Unmarshal([]byte(reply.Body), &answer))
		requireHolds(t, call.Path, call.Answer, answer)
	}
	servertest.Eventually(t, "the sample's hold has expired", func() bool {
		return strings.Contains(node.HTTP(http.MethodGet, "/v1/reservations/left-held", "").Body, `"EXPIRED"`)
	})
	servertest.Call(t, node.Reservations.CreateReservation, servertest.Order("after-the-upgrade", "LAMP", 1))
	node.Verify()
}

// requireHolds allows fields that later releases have added.
func requireHolds(t *testing.T, path string, recorded, answer any) {
	require.IsType(t, recorded, answer, path)
	switch recorded := recorded.(type) {
	case map[string]any:
		for name, field := range recorded {
			requireHolds(t, path+"."+name, field, answer.(map[string]any)[name])
		}
	case []any:
		require.Len(t, answer, len(recorded), path)
		for i, entry := range recorded {
			requireHolds(t, fmt.Sprintf("%s[%d]", path, i), entry, answer.([]any)[i])
		}
	default:
		require.Equal(t, recorded, answer, path)
	}
}
