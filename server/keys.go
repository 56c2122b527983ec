package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	pb "github.com/entrepot-inventory/entrepot/api/entrepot/v1"
	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// rootKeyID is the id of the key that --admin-key sets, whose secret may have any form.
	rootKeyID    = "admin"
	secretPrefix = "ek_"
	keyIDLength  = 12
)

func newSecret(id warehouse.ID) string { return secretPrefix + string(id) + "_" + rand.Text() }

// candidateKeyIDs returns the keys that a secret may belong to.
func candidateKeyIDs(secret string) []warehouse.ID {
	rest, issued := strings.CutPrefix(secret, secretPrefix)
	if id, _, _ := strings.Cut(rest, "_"); issued && len(id) == keyIDLength && storable(id) {
		return []warehouse.ID{warehouse.ID(id), rootKeyID}
	}
	return []warehouse.ID{rootKeyID}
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

// newID returns 64 hex digits from which to name what a call creates. A repeat comes to the same, and so finds it.
func (s *Server) newID(ctx context.Context, request change) string {
	return hashSecret(s.shop.Ledger + cmp.Or(envelopeOf(ctx, request).RequestID.Key(), rand.Text()))
}

func (s keyService) CreateKey(ctx context.Context, r *pb.CreateKeyRequest) (*pb.Key, error) {
	id := warehouse.ID(s.newID(ctx, r)[:keyIDLength])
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
