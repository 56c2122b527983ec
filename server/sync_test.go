package server_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/servertest"
	"github.com/entrepot-inventory/entrepot/server"
)

// syncOnce sets a source, which makes it due, and returns the warehouse once that has been tried.
func syncOnce(t *testing.T, node *servertest.Node, source *pb.SyncSource) (home *pb.Warehouse) {
	t.Helper()
	due := servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "us", Sync: source}).GetSyncStatus().GetDueTime().AsTime()
	servertest.Eventually(t, "the source is tried", func() bool {
		home = servertest.Call(t, node.Catalog.GetWarehouse, &pb.GetWarehouseRequest{Id: "us"})
		return home.GetSyncStatus().GetDueTime().AsTime().After(due)
	})
	return home
}

func TestADropFolderIsImportedAsOfItsNewestFile(t *testing.T) {
	t.Parallel()
	root, outside := t.TempDir(), t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(root, "us"), 0o700))
	drop := func(path, content string, age time.Duration) time.Time {
		at := time.Now().Add(-age).Truncate(time.Second)
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		require.NoError(t, os.Chtimes(path, at, at))
		return at
	}
	node := servertest.Start(t, func(c *server.Config) { c.SyncRoot = root }).Warehouses()
	source := &pb.SyncSource{Folder: "us", CreateSkus: true}
	drop(filepath.Join(root, "us", "z.csv"), "sku,quantity\nMUG,1\n", 3*time.Hour)
	counted := drop(filepath.Join(root, "us", "a.CSV"), "sku,quantity\nMUG,9\n", 2*time.Hour)
	drop(filepath.Join(root, "us", "~$a.xlsx"), "lock", time.Hour)
	require.Contains(t, syncOnce(t, node, &pb.SyncSource{Folder: "us"}).GetSyncStatus().GetFailure(), `a.CSV: none of its codes is known, such as ["MUG"]`)
	require.Equal(t, counted.UTC(), syncOnce(t, node, source).GetReportTime().AsTime())
	require.Equal(t, 9, node.Sellable("MUG"))

	drop(filepath.Join(root, "us", "copy.csv"), "sku,quantity\nMUG,9\n", time.Hour)
	require.Equal(t, counted.UTC(), syncOnce(t, node, source).GetReportTime().AsTime(), "the same file is no news")

	drop(filepath.Join(root, "us", "bad.csv"), "sku,quantity\nMUG,lots\n", time.Minute)
	status := syncOnce(t, node, source).GetSyncStatus()
	require.Contains(t, status.GetFailure(), "bad.csv: row 2")
	require.Equal(t, time.Minute, status.GetDueTime().AsTime().Sub(status.GetAttemptTime().AsTime()))

	for _, folder := range []string{"../us", outside} {
		servertest.Refused(t, "INVALID", node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "us", Sync: &pb.SyncSource{Folder: folder}})
	}
	drop(filepath.Join(outside, "stock.csv"), "sku,quantity\nMUG,50\n", time.Minute)
	require.NoError(t, os.Symlink(outside, filepath.Join(root, "link")))
	status = syncOnce(t, node, &pb.SyncSource{Folder: "link"}).GetSyncStatus()
	require.Contains(t, status.GetFailure(), "cannot be opened")
	require.Equal(t, 2*time.Minute, status.GetDueTime().AsTime().Sub(status.GetAttemptTime().AsTime()))
	require.Equal(t, 9, node.Sellable("MUG"))
	require.Nil(t, servertest.Call(t, node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "us", Sync: &pb.SyncSource{}}).GetSync())
}

func TestAURLIsImportedOnceAndItsFailuresShow(t *testing.T) {
	t.Parallel()
	partner := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/cut":
			w.Header().Set("Content-Length", "1000")
			_, _ = fmt.Fprint(w, "sku,quantity\nMUG,1\n")
		case "/huge":
			w.Header().Set("Content-Length", fmt.Sprint(1<<30))
		default:
			_, _ = fmt.Fprint(w, "sku,quantity\nMUG,9\n")
		}
	}))
	defer partner.Close()
	node := servertest.Start(t, func(c *server.Config) { c.AllowPrivateAddresses = true }).Warehouses()
	fetch := func(path string) *pb.Warehouse {
		home := syncOnce(t, node, &pb.SyncSource{Url: partner.URL + path + "?token=hush", CreateSkus: true})
		require.NotContains(t, home.String(), "hush")
		return home
	}
	require.Empty(t, fetch("/stock").GetSyncStatus().GetFailure())
	node.Adjust("us", "MUG", -2)
	require.Contains(t, fetch("/cut").GetSyncStatus().GetFailure(), "did not arrive whole")
	require.Contains(t, fetch("/huge").GetSyncStatus().GetFailure(), "larger than 256 MiB")
	home := fetch("/stock")
	require.Empty(t, home.GetSyncStatus().GetFailure())
	require.Equal(t, 7, node.Sellable("MUG"), "the same file must not bring back what was sold since")
	servertest.Refused(t, "INVALID", node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "us", Sync: home.GetSync()})
}

func TestPrivateAddressesAndFoldersNeedTheirFlags(t *testing.T) {
	t.Parallel()
	var called atomic.Bool
	partner := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { called.Store(true) }))
	defer partner.Close()
	node := servertest.Start(t).Warehouses()
	require.Contains(t, syncOnce(t, node, &pb.SyncSource{Url: partner.URL}).GetSyncStatus().GetFailure(), "--allow-private-addresses")
	require.False(t, called.Load())
	err := servertest.Refused(t, "INVALID", node.Catalog.PutWarehouse, &pb.PutWarehouseRequest{Id: "us", Sync: &pb.SyncSource{Folder: "us"}})
	require.ErrorContains(t, err, "--sync-root")
}
