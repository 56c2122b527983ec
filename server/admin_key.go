package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"regexp"

	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

var usableAdminKey = regexp.MustCompile(`^[!-~]{16,}$`)

func issueRootKey(ctx context.Context, ledger *committer.Committer, secret string, replace bool) (stands bool, err error) {
	key := warehouse.Key{ID: rootKeyID, Name: rootKeyID, Role: warehouse.Admin, SecretHash: hashSecret(secret)}
	stored, err := committer.Submit(ctx, ledger, warehouse.Envelope{}, warehouse.IssueKey{Key: key, Replace: replace})
	return stored.SecretHash == key.SecretHash && stored.RevokeTime == 0, err
}

func (s *Server) ensureAdminKey(ctx context.Context) error {
	secret, given := s.config.AdminKey, s.config.AdminKey != ""
	if !given {
		secret = newSecret(rootKeyID)
	} else if !usableAdminKey.MatchString(secret) {
		return errors.New("--admin-key is too easy to guess or cannot go in a header: use 16 or more ASCII characters without spaces")
	}
	earlier, err := s.cache.Get(ctx, s.store, warehouse.Key{ID: rootKeyID}.Address())
	if err != nil {
		return err
	}
	s.firstStart = earlier == nil
	stands, err := issueRootKey(ctx, s.committer, secret, given)
	if stands {
		s.adminKey = secret
	} else if given && err == nil {
		// Refusing to start would let a rolling restart take the shop down.
		s.log.Warn("the key in --admin-key or ENTREPOT_ADMIN_KEY was revoked or replaced, and stays refused: give the current key, a new one, or none")
	}
	return err
}

// FirstStart says whether this start was the database's first.
func (s *Server) FirstStart() bool { return s.firstStart }

// AdminKey returns the admin key if this start made it or was given one that works. Otherwise only its hash is known.
func (s *Server) AdminKey() string { return s.adminKey }

// ResetAdminKey replaces a lost admin key, and returns the new one. Nodes may be serving meanwhile.
func ResetAdminKey(ctx context.Context, db string) (secret string, err error) {
	ledger, err := store.OpenExisting(ctx, db)
	if err != nil {
		return "", fmt.Errorf("cannot open the database: %w", err)
	}
	defer func() { err = errors.Join(err, ledger.Close()) }()
	writer := committer.New(ledger, slog.Default())
	defer start(ctx, writer.Run)()
	secret = newSecret(rootKeyID)
	_, err = issueRootKey(ctx, writer, secret, true)
	return secret, err
}
