package warehouse

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"slices"
)

// Hash is a link of a chain: the first 128 bits of a SHA-256, in hex.
type Hash string

func hashOf(content []byte) Hash {
	sum := sha256.Sum256(content)
	return Hash(hex.EncodeToString(sum[:16]))
}

// Cause says which kind of step made a movement.
type Cause string

// The causes of movements.
const (
	CauseAdjust     Cause = "ADJUST"
	CauseMove       Cause = "MOVE"
	CauseReserve    Cause = "RESERVE"
	CauseCommit     Cause = "COMMIT"
	CauseRelease    Cause = "RELEASE"
	CauseExpire     Cause = "EXPIRE"
	CauseReallocate Cause = "REALLOCATE"
	CausePick       Cause = "PICK"
	CauseUnpick     Cause = "UNPICK"
	CauseMissing    Cause = "MISSING"
	CauseShip       Cause = "SHIP"
	CauseReturn     Cause = "RETURN"
	CausePurchase   Cause = "PURCHASE"
	CauseTransfer   Cause = "TRANSFER"
	CauseReceive    Cause = "RECEIVE"
	CauseClose      Cause = "CLOSE"
	CauseCorrect    Cause = "CORRECT"
	CauseSendBack   Cause = "SEND_BACK"
)

// Movement is some units of one level going from one state to another. Movements never change.
type Movement struct {
	Sequence int64 `json:"id"`
	Place
	From           State  `json:"from_state"`
	To             State  `json:"to_state"`
	Quantity       int64  `json:"quantity"`
	AvailableAfter int64  `json:"available_after"`
	Cause          Cause  `json:"cause"`
	Reason         string `json:"reason"`
	Reference      ID     `json:"reference"`
	Actor          string `json:"actor"`
	UnitCost       Money  `json:"unit_cost"`
	OccurTime      Time   `json:"occur_time"`
	CreateTime     Time   `json:"create_time"`
	// Shelf is the level's key if the movement changes what a count there would find. Only those are indexed by time.
	Shelf string `json:"shelf"`
	Hash  Hash   `json:"hash"`
}

// Chain returns the hash that the movement has when it follows previous.
func (m *Movement) Chain(previous Hash) Hash {
	content := appendText(make([]byte, 0, 256), previous)
	for _, number := range [...]int64{m.Sequence, m.Quantity, m.AvailableAfter, int64(m.OccurTime), int64(m.CreateTime)} {
		content = binary.AppendVarint(content, number)
	}
	for _, text := range [...]string{
		string(m.SKU), string(m.Warehouse), string(m.From), string(m.To), string(m.Cause),
		m.Reason, string(m.Reference), m.Actor, string(m.UnitCost), m.Shelf,
	} {
		content = appendText(content, text)
	}
	return hashOf(content)
}

// Head is the ledger's end after some batch. Two ledgers with the same head have the same history.
type Head struct {
	// Position counts batches, and Sequence movements.
	Position     int64 `json:"position"`
	Sequence     int64 `json:"sequence"`
	Time         Time  `json:"time"`
	MovementHash Hash  `json:"movement_hash"`
	Hash         Hash  `json:"hash"`
}

// Entry is one batch in the log that followers read.
type Entry struct {
	Head
	// Changes holds the keys of the watched rows that changed, by table name.
	Changes map[string][]string
}

// Changed returns the addresses of the watched rows that changed.
func (e Entry) Changed() []Address {
	var addresses []Address
	for name, table := range watchedTables {
		for _, key := range e.Changes[name] {
			addresses = append(addresses, Address{table, key})
		}
	}
	return addresses
}

// Follows says whether the entry is the very next after previous, in the same history.
func (e Entry) Follows(previous Head) bool {
	return e.Position == previous.Position+1 && e.Hash == e.chain(previous.Hash)
}

func (e Entry) chain(previous Hash) Hash {
	content := appendText(appendText(nil, previous), e.MovementHash)
	for _, number := range [...]int64{e.Position, e.Sequence, int64(e.Time)} {
		content = binary.AppendVarint(content, number)
	}
	for _, table := range slices.Sorted(maps.Keys(e.Changes)) {
		content = binary.AppendVarint(appendText(content, table), int64(len(e.Changes[table])))
		for _, key := range e.Changes[table] {
			content = appendText(content, key)
		}
	}
	return hashOf(content)
}

// advance chains the movements onto the head and returns the batch's entry.
func (h Head) advance(now Time, movements []Movement, changed []Address) Entry {
	entry := Entry{Head: h, Changes: map[string][]string{}}
	entry.Position, entry.Time = h.Position+1, now
	for i := range movements {
		movements[i].Hash = movements[i].Chain(entry.MovementHash)
		entry.Sequence, entry.MovementHash = movements[i].Sequence, movements[i].Hash
	}
	for _, address := range changed {
		entry.Changes[address.Table.Name] = append(entry.Changes[address.Table.Name], address.Key)
	}
	entry.Hash = entry.chain(h.Hash)
	return entry
}
