package server

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/committer"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// rootKeyID is the id of the key that --admin-key sets, whose secret may have any form.
	rootKeyID    = "admin"
	secretPrefix = "ek_"
	keyIDLength  = 12
)

var usableAdminKey = regexp.MustCompile(`^[!-~]{16,}$`)

func newSecret(id warehouse.ID) string { return secretPrefix + string(id) + "_" + rand.Text() }

// candidateKeyIDs returns the keys that a secret may belong to.
func candidateKeyIDs(secret string) []warehouse.ID {
	rest, issued := strings.CutPrefix(secret, secretPrefix)
	if id, _, _ := strings.Cut(rest, "_"); issued && len(id) == keyIDLength && storable(id) {
		return []warehouse.ID{warehouse.ID(id), rootKeyID}
	}
	return []warehouse.ID{rootKeyID}
}

func issueRootKey(ctx context.Context, ledger *committer.Committer, secret string, replace bool) (stands bool, err error) {
	key := warehouse.Key{ID: rootKeyID, Name: rootKeyID, Role: warehouse.Admin, SecretHash: hashSecret(secret)}
	stored, err := committer.Submit(ctx, ledger, warehouse.Envelope{}, warehouse.IssueKey{Key: key, Replace: replace})
	return stored.SecretHash == key.SecretHash, err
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
	}
	return err
}

// FirstStart says whether this start was the database's first.
func (s *Server) FirstStart() bool { return s.firstStart }

// AdminKey returns the admin key if this start made it or was given it. Otherwise only its hash is known.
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

type keyService struct {
	pb.UnimplementedKeyServiceServer
	*Server
}

func (s *Server) addKeys(context.Context) error {
	register(s, &pb.KeyService_ServiceDesc, keyService{Server: s}, pb.NewKeyServiceClient, pb.RegisterKeyServiceHandlerClient, map[string]rights{
		"CreateKey": admin, "RevokeKey": admin, "GetKey": reader, "ListKeys": reader,
	})
	return nil
}

func (s keyService) CreateKey(ctx context.Context, r *pb.CreateKeyRequest) (*pb.Key, error) {
	// A repeat must come to the same id, to find the key that it made before.
	seed := envelopeOf(ctx, r).RequestID.Key()
	if seed == "" {
		seed = rand.Text()
	}
	id := warehouse.ID(hashSecret(s.shop.Ledger + seed)[:keyIDLength])
	secret := newSecret(id)
	key := warehouse.Key{ID: id, Name: r.GetName(), Role: word[warehouse.Role](r.GetRole()), Warehouse: warehouse.Name(r.GetWarehouse()), SecretHash: hashSecret(secret)}
	return submit(ctx, s.Server, r, warehouse.IssueKey{Key: key}, func(stored warehouse.Key) *pb.Key {
		shown := showKey(stored)
		if stored.SecretHash == key.SecretHash {
			shown.Secret = secret
		}
		return shown
	})
}

func (s keyService) GetKey(ctx context.Context, r *pb.GetKeyRequest) (*pb.Key, error) {
	return read(ctx, s.Server, warehouse.GetKey{ID: warehouse.ID(r.GetId())}, showKey)
}

func (s keyService) ListKeys(ctx context.Context, r *pb.ListKeysRequest) (*pb.ListKeysResponse, error) {
	rows, next, err := list(r, func(page store.Page) (store.Listing[warehouse.Key], error) {
		return s.store.Keys(ctx, word[warehouse.Role](r.GetRole()), r.GetShowRevoked(), page)
	})
	return &pb.ListKeysResponse{Keys: each(rows, showKey), NextPageToken: next}, err
}

func (s keyService) RevokeKey(ctx context.Context, r *pb.RevokeKeyRequest) (*pb.Key, error) {
	return submit(ctx, s.Server, r, warehouse.RevokeKey{GetKey: warehouse.GetKey{ID: warehouse.ID(r.GetId())}}, showKey)
}

func showKey(key warehouse.Key) *pb.Key {
	return &pb.Key{
		Id: string(key.ID), Name: key.Name, Role: enum[pb.Key_Role](pb.Key_Role_value, key.Role), Warehouse: string(key.Warehouse),
		CreateTime: showTime(key.CreateTime), RevokeTime: showTime(key.RevokeTime),
	}
}
