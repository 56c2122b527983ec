package server

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/importer"
	"github.com/entrepot-inventory/entrepot/internal/outbound"
	"github.com/entrepot-inventory/entrepot/internal/pickup"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	syncPoll        = time.Second
	maxRunningSyncs = 16
	maxFailureBytes = 1000
	maxSourceBytes  = 255
)

// syncConfig holds the settings for fetching stock files.
type syncConfig struct {
	SyncRoot string `placeholder:"FOLDER" help:"The folder under which warehouses' drop folders lie. Without it, files are fetched from URLs only."`
}

// syncer fetches and imports the files of the warehouses that name a source.
type syncer struct {
	*Server
	client  *http.Client
	imports *turnstile
}

func (s *Server) addSync(imports *turnstile) error {
	if root := s.config.SyncRoot; root != "" {
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			return fmt.Errorf("--sync-root is %q: name a folder that exists", root)
		}
	}
	client := outbound.NewClient(outbound.Options{AllowPrivate: s.config.AllowPrivateAddresses, Timeout: pickup.Timeout})
	s.onClose(func() error { client.CloseIdleConnections(); return nil })
	s.onLeader("fetch stock files", syncPoll, syncer{s, client, imports}.run)
	return nil
}

// run starts each sync that is due, so that a slow source holds up no other.
func (s syncer) run(ctx context.Context) error {
	var attempts sync.WaitGroup
	defer attempts.Wait()
	running, ended := map[warehouse.Name]bool{}, make(chan warehouse.Name, maxRunningSyncs)
	for {
		for len(ended) > 0 {
			delete(running, <-ended)
		}
		synced, err := s.store.SyncedWarehouses(ctx)
		if err != nil {
			return err
		}
		for _, home := range synced {
			if !running[home.ID] && len(running) < maxRunningSyncs && home.Sync.DueTime.Time().Before(time.Now()) {
				running[home.ID] = true
				attempts.Go(func() { s.attempt(ctx, home); ended <- home.ID })
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(syncPoll):
		}
	}
}

// attempt syncs one warehouse, and notes on it how that went. One that is cut short stays due.
func (s syncer) attempt(ctx context.Context, home warehouse.Warehouse) {
	note := warehouse.NoteSync{Warehouse: home.ID, Due: home.Sync.DueTime}
	applied, err := s.importLatest(ctx, home)
	if ctx.Err() != nil {
		return
	}
	if note.Applied = applied; err != nil {
		note.Failure = printable([]byte(err.Error()), maxFailureBytes)
		s.log.Warn("a stock file was not imported", "warehouse", home.ID, "error", note.Failure)
	}
	if _, err := committer.Submit(ctx, s.committer, warehouse.Envelope{}, note); err != nil && ctx.Err() == nil {
		s.log.Error("a sync could not be noted, and will run again", "warehouse", home.ID, "error", err)
	}
}

// importLatest returns the file that it applied, if there was a new one.
func (s syncer) importLatest(ctx context.Context, home warehouse.Warehouse) (none warehouse.SyncedFile, err error) {
	defer recoverInto(&err)
	file, err := s.fetch(ctx, home.Sync.SyncSource)
	if err != nil {
		return none, err
	}
	defer func() { _ = file.Close() }()
	fetched := warehouse.SyncedFile{Time: warehouse.TimeOf(file.Time), Hash: warehouse.Hash(file.Hash)}
	if !home.Sync.IsNew(fetched) {
		return none, nil
	}
	if fetched, err = committer.Submit(ctx, s.committer, warehouse.Envelope{}, warehouse.NoteFetched{Warehouse: home.ID, File: fetched}); err != nil {
		return none, err
	}
	leave, err := s.imports.enter(ctx)
	if err != nil {
		return none, err
	}
	defer leave()
	name := printable([]byte(file.Name), maxSourceBytes)
	result, err := s.importer().Stock(ctx, importer.Request{
		Envelope: warehouse.Envelope{Caller: warehouse.Caller{Name: "sync " + string(home.ID), Warehouse: home.ID}},
		Content:  file, Name: name, Warehouse: string(home.ID), AsOf: fetched.Time.String(),
		Complete: home.Sync.Complete, CreateSKUs: home.Sync.CreateSKUs,
	})
	if err != nil {
		return none, fmt.Errorf("%s: %w", name, err)
	}
	if len(result.Reports) == 0 {
		return none, fmt.Errorf("%s: the file has no quantities", name)
	}
	if report := result.Reports[0]; report.Tally == (warehouse.Tally{}) {
		return none, fmt.Errorf("%s: none of its codes is known, such as %q: add them as aliases, or set create_skus", name, report.Unknown[:min(len(report.Unknown), 3)])
	}
	return fetched, nil
}

func (s syncer) fetch(ctx context.Context, source warehouse.SyncSource) (*pickup.File, error) {
	if source.URL != "" {
		return pickup.FromURL(ctx, s.client, source.URL)
	}
	return pickup.FromFolder(ctx, s.config.SyncRoot, source.Folder)
}
