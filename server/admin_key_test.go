package server_test

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/server"
)

func TestADeadAdminKeyStaysDeadAcrossRestarts(t *testing.T) {
	t.Parallel()
	testservers.OnEveryDatabase(t, func(t *testing.T, db string) {
		const first, second, third = servertest.AdminKey, "the-second-admin-key", "the-third-admin-key"
		node := servertest.Start(t, servertest.On(db))
		restart := func(key string) (warned bool) {
			require.NoError(t, node.Close())
			log := &logWatch{text: "was revoked or replaced"}
			node = servertest.Start(t, servertest.On(db), func(c *server.Config) { c.AdminKey, c.Log = key, slog.New(slog.NewTextHandler(log, nil)) })
			return log.seen.Load()
		}
		works := func(key string) bool {
			return node.HTTP("GET", "/v1/keys", "", "Authorization", "Bearer "+key).Status == http.StatusOK
		}
		requireDead := func(key, why string) {
			t.Helper()
			require.True(t, restart(key), why)
			require.False(t, works(key), why)
		}

		issued := servertest.Call(t, node.Keys.CreateKey, &pb.CreateKeyRequest{Name: "ann", Role: pb.Key_ADMIN})
		servertest.Call(t, node.Keys.RevokeKey, &pb.RevokeKeyRequest{Id: issued.GetId()})
		requireDead(issued.GetSecret(), "it was revoked under another id")
		servertest.Call(t, node.Keys.RevokeKey, &pb.RevokeKeyRequest{Id: "admin"})
		requireDead(first, "it was revoked")

		require.False(t, restart(second))
		require.True(t, works(second))
		reset, err := server.ResetAdminKey(t.Context(), db)
		require.NoError(t, err)
		requireDead(second, "it was reset away")
		requireDead(first, "it was revoked two keys ago")
		require.True(t, works(reset))

		require.False(t, restart(third))
		listed := func() *pb.ListKeysResponse {
			return servertest.Call(t, node.As(third).Keys.ListKeys, &pb.ListKeysRequest{ShowRevoked: true})
		}
		before := listed()
		require.Len(t, before.GetKeys(), 2, "dead secrets are not keys")
		requireDead(reset, "a new one was given")
		require.False(t, restart(third))
		require.Equal(t, before.String(), listed().String())
	})
}
