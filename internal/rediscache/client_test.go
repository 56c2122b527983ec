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

// writeShards answers as Redis 7 does, which keeps a replaced master as a shard without slots.
// Each of owned is a first slot, a last slot and a port.
func writeShards(peer *miniserver.Peer, owned [][3]int, formerPort int) {
	shard := func(port int, health string, slots ...int) {
		peer.WriteMapLen(2)
		peer.WriteBulk("slots")
		peer.WriteLen(len(slots))
		for _, slot := range slots {
			peer.WriteInt(slot)
		}
		peer.WriteBulk("nodes")
		peer.WriteLen(1)
		peer.WriteMapLen(5)
		for _, word := range []string{"ip", "127.0.0.1", "endpoint", "127.0.0.1", "role", "master", "health", health, "port"} {
			peer.WriteBulk(word)
		}
		peer.WriteInt(port)
	}
	if owned[len(owned)-1][2] == formerPort {
		peer.WriteLen(len(owned))
	} else {
		peer.WriteLen(len(owned) + 1)
		shard(formerPort, "fail")
	}
	for _, slots := range owned {
		shard(slots[2], "online", slots[0], slots[1])
	}
}

func TestAClusterIsOutOfUseUntilItsDeadMasterIsReplaced(t *testing.T) {
	steady, dying, heir := miniredis.RunT(t), miniredis.RunT(t), miniredis.RunT(t)
	var masterPort atomic.Int64
	dyingPort := dying.Server().Addr().Port
	masterPort.Store(int64(dyingPort))
	for _, node := range []*miniredis.Miniredis{steady, dying, heir} {
		node.Server().SetPreHook(func(peer *miniserver.Peer, command string, arguments ...string) bool {
			if command != "CLUSTER" {
				return false
			}
			owned := [][3]int{{0, 0, steady.Server().Addr().Port}, {1, 16383, int(masterPort.Load())}}
			if strings.EqualFold(arguments[0], "SHARDS") {
				writeShards(peer, owned, dyingPort)
				return true
			}
			peer.WriteLen(len(owned))
			for _, slots := range owned {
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
