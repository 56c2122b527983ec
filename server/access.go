package server

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"

	"google.golang.org/grpc/metadata"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// rights says who may call a method. An admin may call any that has rights at all.
type rights uint8

const (
	admin rights = 1 << iota
	reader
	storefront
	scanner
	// public lets in callers without a key under --public-stock, and anyone always does.
	public
	anyone

	everyKey = reader | storefront | scanner
)

var rightsOfRole = map[warehouse.Role]rights{
	warehouse.Admin: ^rights(0), warehouse.Reader: reader, warehouse.Storefront: storefront, warehouse.Scanner: scanner,
}

// caller is the key behind a call. It is the zero Key for a call without one.
type caller struct{ warehouse.Key }

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	found, _ := ctx.Value(callerKey{}).(caller)
	return found
}

func (c caller) anonymous() bool { return c.ID == "" }
func (c caller) seesCosts() bool { return c.Role == warehouse.Admin || c.Role == warehouse.Reader }

func (c caller) forRules() warehouse.Caller {
	return warehouse.Caller{Name: c.Name, Warehouse: c.Warehouse}
}

var (
	errNoKey    = warehouse.Refuse(warehouse.Unauthenticated, `this call needs a key: send the header "Authorization: Bearer KEY"`)
	errWrongKey = warehouse.Refuse(warehouse.Unauthenticated, "the key is not known or has been revoked: check it, or ask an admin for a new one")
)

// admit is the one place where a call's key and rights are checked, whichever protocol it came by.
// request is nil for a stream.
func (s *Server) admit(ctx context.Context, method string, request any) (who caller, err error) {
	defer func() {
		if err != nil && warehouse.ReasonOf(err) != "" {
			s.observeTurnedAway(method, who, warehouse.ReasonOf(err))
		}
	}()
	allowed := s.rights[method]
	header := incoming(ctx, "authorization")
	if allowed&anyone != 0 || header == "" && allowed&public != 0 && s.config.PublicStock {
		return caller{}, nil
	}
	if who, err = s.authenticate(ctx, header); err != nil {
		return who, err
	}
	if rightsOfRole[who.Role]&allowed == 0 {
		return who, warehouse.Refuse(warehouse.Forbidden, "a %s key may not call %s: use a key with another role", who.Role, shortName(method))
	}
	if order, ok := request.(interface{ GetAllowOversell() bool }); ok && order.GetAllowOversell() && who.Role != warehouse.Admin {
		return who, warehouse.Refuse(warehouse.Forbidden, "allow_oversell needs an ADMIN key, and this is a %s key", who.Role)
	}
	return who, nil
}

func (s *Server) authenticate(ctx context.Context, header string) (caller, error) {
	scheme, secret, _ := strings.Cut(header, " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return caller{}, errNoKey
	}
	hash := hashSecret(secret)
	for _, id := range candidateKeyIDs(secret) {
		row, err := s.cache.Get(ctx, s.store, warehouse.Key{ID: id}.Address())
		if err != nil {
			return caller{}, err
		}
		if key, found := row.(warehouse.Key); found && key.RevokeTime == 0 && subtle.ConstantTimeCompare([]byte(key.SecretHash), []byte(hash)) == 1 {
			return caller{key}, nil
		}
	}
	return caller{}, errWrongKey
}

// A secret holds 128 random bits, so a slow hash would add nothing but time to every call.
func hashSecret(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func incoming(ctx context.Context, header string) string {
	if values := metadata.ValueFromIncomingContext(ctx, header); len(values) > 0 {
		return values[0]
	}
	return ""
}
