package server

import (
	"context"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// searchSKUs returns a page of the SKUs that some text finds, or of all.
func (s *Server) searchSKUs(ctx context.Context, request paged, text string) (rows []warehouse.SKU, next string, err error) {
	given := s.filters(ctx)
	return filtered(ctx, request, given, s.store.SKUs, string(given.id("search", text)))
}
