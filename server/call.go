package server

import (
	"cmp"
	"context"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/entrepot-inventory/entrepot/internal/cache"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// change is a request that may change something.
type change interface{ GetRequestId() string }

func envelopeOf(ctx context.Context, request change) warehouse.Envelope {
	id := request.GetRequestId()
	if id == "" {
		// The header is a quoted string by its standard, but most clients send it bare.
		id = strings.Trim(incoming(ctx, "idempotency-key"), `"`)
	}
	return warehouse.Envelope{Caller: callerOf(ctx).forRules(), RequestID: warehouse.ID(id)}
}

// submit runs a command for the caller, and shows its answer once it is durable.
func submit[A, M any](ctx context.Context, s *Server, request change, command warehouse.Command[A], show func(A) *M) (*M, error) {
	answer, err := committer.Submit(ctx, s.committer, envelopeOf(ctx, request), command)
	if err != nil {
		return nil, err
	}
	return show(answer), nil
}

// ask answers a query for the caller.
func ask[A any](ctx context.Context, s *Server, query warehouse.Query[A]) (A, error) {
	return cache.Ask(ctx, s.cache, s.loader, callerOf(ctx).forRules(), query)
}

// read answers a query for the caller, and shows the answer.
func read[A, M any](ctx context.Context, s *Server, query warehouse.Query[A], show func(A) *M) (*M, error) {
	answer, err := ask(ctx, s, query)
	if err != nil {
		return nil, err
	}
	return show(answer), nil
}

type paged interface {
	GetPageSize() int32
	GetPageToken() string
}

// list returns the page that a request asks for, and the token of the next.
func list[R any](request paged, fetch func(store.Page) (store.Listing[R], error)) (rows []R, next string, err error) {
	if request.GetPageSize() < 0 {
		return nil, "", warehouse.Refuse(warehouse.Invalid, "page_size is %d: use a number up to %d, or leave it out", request.GetPageSize(), maxPageSize)
	}
	after, err := base64.RawURLEncoding.DecodeString(request.GetPageToken())
	if err != nil || !storable(string(after)) {
		return nil, "", store.ErrPageToken
	}
	found, err := fetch(store.Page{After: string(after), Size: min(cmp.Or(int(request.GetPageSize()), defaultPageSize), maxPageSize)})
	return found.Rows, base64.RawURLEncoding.EncodeToString([]byte(found.Next)), err
}

// filtered is list for a filter that was built from given, whose error comes first.
func filtered[F, R any](ctx context.Context, request paged, given *filters, fetch func(context.Context, F, store.Page) (store.Listing[R], error), filter F) ([]R, string, error) {
	if given.err != nil {
		return nil, "", given.err
	}
	return list(request, func(page store.Page) (store.Listing[R], error) { return fetch(ctx, filter, page) })
}

// storable says whether every database can be asked about the text.
func storable(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// filters turns what a caller has typed into the stored spellings that lists compare with, and keeps the first error.
type filters struct {
	ctx    context.Context
	server *Server
	err    error
}

func (s *Server) filters(ctx context.Context) *filters { return &filters{ctx: ctx, server: s} }

func spelling[A any](f *filters, given string, query warehouse.Query[A]) (found A) {
	if given != "" && f.err == nil {
		found, f.err = ask(f.ctx, f.server, query)
	}
	return found
}

func (f *filters) sku(code string) warehouse.Name {
	return spelling(f, code, warehouse.GetSKU{Code: warehouse.Name(code)}).Code
}

func (f *filters) warehouse(id string) warehouse.Name {
	return spelling(f, id, warehouse.GetWarehouse{ID: warehouse.Name(id)}).ID
}

// workplace is like warehouse, but a confined caller sees only its own.
func (f *filters) workplace(id string) warehouse.Name {
	own := callerOf(f.ctx).Warehouse
	found := f.warehouse(cmp.Or(id, string(own)))
	if f.err == nil && own != "" && found != own {
		f.err = warehouse.Refuse(warehouse.Forbidden, "this key works only in warehouse %q: leave warehouse out", own)
	}
	return found
}

func (f *filters) channel(id string) warehouse.Name {
	return spelling(f, id, warehouse.GetChannel{ID: warehouse.Name(id)}).ID
}

func (f *filters) sale(id string) warehouse.Name {
	return spelling(f, id, warehouse.GetSale{ID: warehouse.Name(id)}).ID
}

func (f *filters) id(field, given string) warehouse.ID {
	id := warehouse.ID(given)
	if id.Key() != "" {
		f.err = cmp.Or(f.err, id.Check(field))
	}
	return warehouse.ID(id.Key())
}
