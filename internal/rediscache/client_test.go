package rediscache

import (
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/alicebob/miniredis/v2"
	miniserver "github.com/alicebob/miniredis/v2/server"
	"github.com/stretchr/testify/require"
)

func TestAClusterIsOutOfUseUntilItsDeadMasterIsReplaced(t *testing.T) {
	steady, dying, heir := miniredis.RunT(t), miniredis.RunT(t), miniredis.RunT(t)
	var masterPort atomic.Int64
	masterPort.Store(int64(dying.Server().Addr().Port))
	for _, node := range []*miniredis.Miniredis{steady, dying, heir} {
		node.Server().SetPreHook(func(peer *miniserver.Peer, command string, arguments ...string) bool {
			if command != "CLUSTER" {
				return false
			}
			if !strings.EqualFold(arguments[0], "SLOTS") {
				peer.WriteError("ERR unknown subcommand")
				return true
			}
			peer.WriteLen(2)
			for _, slots := range [][3]int{{0, 0, steady.Server().Addr().Port}, {1, 16383, int(masterPort.Load())}} {
				peer.WriteLen(3)
				peer.WriteInt(slots[0])
				peer.WriteInt(slots[1])
				peer.WriteLen(2)
				peer.WriteBulk("127.0.0.1")
				peer.WriteInt(slots[2])
			}
			return true
		})
	}
	link, err := Open("redis+cluster://"+steady.Addr(), "L", time.Minute, slog.Default())
	require.NoError(t, err)
	defer func() { _ = link.Close() }()
	link.Probe(t.Context())
	link.Limit(t.Context(), "ann", 0.001)
	require.Len(t, dying.Keys(), 1)

	dying.Close()
	for range 5 {
		link.Probe(t.Context())
		require.True(t, link.down.Load())
	}
	masterPort.Store(int64(heir.Server().Addr().Port))
	link.Probe(t.Context())
	link.Limit(t.Context(), "ann", 0.001)
	require.Len(t, heir.Keys(), 1)
}
