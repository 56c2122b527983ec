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

func (s *Server) addConsole(context.Context) error {
	zone, err := time.LoadLocation(s.shop.TimeZone)
	if err != nil {
		return err
	}
	s.console = console.New(s.conn, zone)
	s.routes["GET /{$}"], s.routes[console.Prefix] = s.console, s.console
	return nil
}

// SignInLink returns a URL that signs one browser in to the console as an admin, within an hour. It voids any earlier one.
func (s *Server) SignInLink() string {
	return s.URL() + s.console.NewLink(func(ctx context.Context) (string, error) {
		id := warehouse.ID(hashSecret(rand.Text())[:keyIDLength])
		secret := newSecret(id)
		key := warehouse.Key{ID: id, Name: linkKeyName, Role: warehouse.Admin, SecretHash: hashSecret(secret)}
		_, err := committer.Submit(ctx, s.committer, warehouse.Envelope{}, warehouse.IssueKey{Key: key})
		return secret, err
	})
}
