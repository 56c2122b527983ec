package warehouse

import "cmp"

// Role is a set of rights.
type Role string

// The roles that a key can have.
const (
	Admin      Role = "ADMIN"
	Reader     Role = "READER"
	Storefront Role = "STOREFRONT"
	Scanner    Role = "SCANNER"
)

var keys = watchedTable("api_keys")

// Key lets a caller in. Only a hash of its secret is kept.
type Key struct {
	ID         ID     `json:"id"`
	Name       string `json:"name"`
	Role       Role   `json:"role"`
	Warehouse  Name   `json:"warehouse"`
	SecretHash string `json:"secret_hash" digest:"-"`
	CreateTime Time   `json:"create_time"`
	RevokeTime Time   `json:"revoke_time"`
}

// Address implements Row.
func (k Key) Address() Address { return Address{keys, k.ID.Key()} }

// tombstone is the row that says that the key's secret is dead. It has no role, which keeps it out of lists.
func (k Key) tombstone() Key { return Key{ID: ID("dead:" + k.SecretHash)} }

// bury keeps a key's secret from being issued again, whatever becomes of the key's own row.
func (tx *Tx) bury(key Key) {
	if tombstone, found := get(tx, key.tombstone()); !found {
		tombstone.CreateTime, tombstone.RevokeTime = tx.now, tx.now
		tx.put(tombstone)
	}
}

// GetKey is the query for one key, revoked or not.
type GetKey struct{ ID ID }

// Answer implements Query.
func (q GetKey) Answer(tx *Tx) (Key, error) {
	if err := q.ID.Check("id"); err != nil {
		return Key{}, err
	}
	key, found := get(tx, Key{ID: q.ID})
	if !found {
		return Key{}, refuseUnknown("key", q.ID)
	}
	return key, nil
}

// IssueKey stores a key. One that has the same id already is kept, unless Replace is set and the secret has
// never been revoked or replaced.
type IssueKey struct {
	Key     Key
	Replace bool
}

// Decide implements Command.
func (c IssueKey) Decide(tx *Tx) error {
	key := c.Key
	key.Name, key.CreateTime = ID(key.Name).Key(), tx.now
	if err := cmp.Or(ID(key.Name).Check("name"), checkOneOf("role", key.Role, Admin, Reader, Storefront, Scanner)); err != nil {
		return err
	}
	if key.Role == Scanner {
		home, err := tx.warehouse("warehouse", key.Warehouse)
		if err != nil {
			return err
		}
		key.Warehouse = home.ID
	} else if key.Warehouse != "" {
		return Refuse(Invalid, "warehouse confines only SCANNER keys: leave it out for role %s", key.Role)
	}
	earlier, found := get(tx, key)
	if !found {
		tx.put(key)
	} else if c.Replace && earlier.SecretHash != key.SecretHash {
		if _, dead := get(tx, key.tombstone()); !dead {
			tx.bury(earlier)
			tx.put(key)
		}
	}
	return nil
}

// Answer implements Query.
func (c IssueKey) Answer(tx *Tx) (Key, error) { return GetKey{c.Key.ID}.Answer(tx) }

// RevokeKey makes a key stop working.
type RevokeKey struct{ GetKey }

// Decide implements Command.
func (c RevokeKey) Decide(tx *Tx) error {
	key, err := c.Answer(tx)
	if err == nil && key.RevokeTime == 0 {
		key.RevokeTime = tx.now
		tx.put(key)
		tx.bury(key)
	}
	return err
}
