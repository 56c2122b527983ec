package server

import (
	"context"
	"errors"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/search"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// maxIndexedBytes is the text of about a million SKUs. The database searches a larger catalogue, row by row.
const maxIndexedBytes = 64 << 20

func (s *Server) addSearch(context.Context) error {
	s.search = search.New(s.store, maxIndexedBytes)
	s.followers = append(s.followers, s.search)
	// The follower would come too late for a search that follows this node's own write.
	s.committer.OnCommit(func(commit committer.Commit) { s.search.Note(commit.Entry) })
	return nil
}

// searchSKUs returns a page of the SKUs that some text finds, or of all.
func (s *Server) searchSKUs(ctx context.Context, request paged, text string) (rows []warehouse.SKU, next string, err error) {
	given := s.filters(ctx)
	return filtered(ctx, request, given, s.findSKUs, string(given.id("search", text)))
}

func (s *Server) findSKUs(ctx context.Context, text string, page store.Page) (found store.Listing[warehouse.SKU], err error) {
	if text == "" {
		return s.store.SKUs(ctx, text, page)
	}
	// A search that is given up, as each is while someone types, must not take the half-built index with it.
	keys, err := s.search.Find(s.stopping, text, page.After, page.Size+1)
	if errors.Is(err, search.ErrTooLarge) {
		return s.store.SKUs(ctx, text, page)
	}
	if err != nil {
		return found, err
	}
	if len(keys) > page.Size {
		keys, found.Next = keys[:page.Size], keys[page.Size-1]
	}
	found.Rows, err = s.store.SKUsAt(ctx, keys)
	return found, err
}
