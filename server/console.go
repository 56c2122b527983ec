package server

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/entrepot-inventory/entrepot/gateway/console"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// linkKeyName is the name of the key that a sign-in link makes, which can be revoked like any other.
const linkKeyName = "console"

// consoleRoute is the console with what the node knew before it made its admin key.
type consoleRoute struct {
	*console.Console
	firstStart bool
}

func (s *Server) addConsole(ctx context.Context) error {
	s.addSearch()
	zone, err := time.LoadLocation(s.shop.TimeZone)
	if err != nil {
		return err
	}
	rootKey, err := ask(ctx, s, warehouse.Lookup[warehouse.Key]{Blank: warehouse.Key{ID: rootKeyID}})
	route := consoleRoute{console.New(s.conn, zone), rootKey == nil}
	s.routes["GET /{$}"], s.routes[console.Prefix] = route, route
	return err
}

func (s *Server) console() consoleRoute { return s.routes[console.Prefix].(consoleRoute) }

// FirstStart says whether this start was the database's first.
func (s *Server) FirstStart() bool { return s.console().firstStart }

// SignInLink returns a URL that signs one browser in to the console as an admin, within an hour. It voids any earlier one.
func (s *Server) SignInLink() string {
	return s.URL() + s.console().NewLink(func(ctx context.Context) (string, error) {
		id := warehouse.ID(hashSecret(rand.Text())[:keyIDLength])
		secret := newSecret(id)
		key := warehouse.Key{ID: id, Name: linkKeyName, Role: warehouse.Admin, SecretHash: hashSecret(secret)}
		_, err := committer.Submit(ctx, s.committer, warehouse.Envelope{}, warehouse.IssueKey{Key: key})
		return secret, err
	})
}
