package audit

import (
	"context"
	"errors"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// documentsAtOnce bounds the memory that a level's orders take while they are checked.
	documentsAtOnce = 200
	// A level is blamed only after this much of the chain before its first wrong figure has been found whole.
	rehashedForBlame = 20_000
)

// Replay is a level beside its movements, at one moment.
type Replay struct {
	Place         warehouse.Place
	Head          warehouse.Head
	Stored, Moved warehouse.Quantities
	// Undocumented is by how many units its movements differ from its open reservations and inbounds.
	Undocumented int64
	// Damage is the missing or altered movement that explains why Stored and Moved differ. Only Movements looks for it.
	Damage   *Finding
	Findings []Finding
}

// Documents checks one level, whose names are stored spellings, against its movements and its open reservations and
// inbounds. It starts from the level's checkpoint, which it then moves up to the oldest of those, so the work does
// not grow with history.
func Documents(ctx context.Context, db *store.Store, place warehouse.Place) (Replay, error) {
	check := levelCheck{place: place, open: map[warehouse.Address]bool{}}
	replay, err := check.run(ctx, db)
	if err != nil || len(replay.Findings) > 0 || check.next == check.start {
		return replay, err
	}
	if err := db.SaveCheckpoint(ctx, place, check.next); err != nil {
		return replay, err
	}
	// If the ledger was restored since the replay, it has just been given a checkpoint of the history that it lost.
	entries, err := db.Entries(ctx, replay.Head.Position-1, 1)
	if err != nil || len(entries) == 0 || entries[0].Head != replay.Head {
		return replay, errors.Join(err, db.SaveCheckpoint(ctx, place, store.Checkpoint{}))
	}
	return replay, nil
}

// Movements checks one level against its movements alone, which takes a fraction of the time.
func Movements(ctx context.Context, db *store.Store, place warehouse.Place) (Replay, error) {
	return (&levelCheck{place: place}).run(ctx, db)
}

type levelCheck struct {
	findings
	account
	place       warehouse.Place
	start, next store.Checkpoint
	// open holds the documents that have been counted. It is nil if documents are not checked.
	open map[warehouse.Address]bool
	// named holds documents that are yet to be read, each with the level as it was just before the movement naming it.
	named []namedDocument
}

type namedDocument struct {
	address warehouse.Address
	before  store.Checkpoint
}

func (c *levelCheck) run(ctx context.Context, db *store.Store) (Replay, error) {
	replay, level := Replay{Place: c.place}, warehouse.Level{Place: c.place}
	err := db.Snapshot(ctx, func(reader *store.Reader) (err error) {
		if replay.Head, err = reader.Head(ctx); err != nil {
			return err
		}
		rows, err := reader.Load(ctx, []warehouse.Address{level.Address()})
		if err != nil {
			return err
		}
		if stored, found := rows[level.Address()].(warehouse.Level); found {
			level = stored
		}
		if err = c.addMovements(ctx, reader, replay.Head); err == nil && c.open == nil && level.Quantities != c.moved {
			// In a later snapshot the movement may have been put right, which would leave a sound level with the blame.
			replay.Damage, err = c.damage(ctx, reader, level, replay.Head)
		}
		return err
	})
	if err != nil {
		return Replay{}, err
	}
	if c.open == nil {
		c.documents = level.Quantities
	}
	c.compare(level, c.account)
	c.documents.Available, c.documents.Damaged = c.moved.Available, c.moved.Damaged
	replay.Stored, replay.Moved, replay.Undocumented, replay.Findings = level.Quantities, c.moved, c.documents.Distance(c.moved), c.findings
	return replay, nil
}

// damage searches the stretch of the chain in which the level parted from its movements.
func (c *levelCheck) damage(ctx context.Context, reader *store.Reader, level warehouse.Level, head warehouse.Head) (*Finding, error) {
	soundThrough, wrongBy := c.last, head.Sequence
	switch level.Available - c.moved.Available {
	case 0:
		soundThrough = c.start.Sequence
	case c.drift.excess:
		soundThrough, wrongBy = c.drift.previous, c.drift.sequence
	}
	broken, err := Gaps(ctx, reader, soundThrough, wrongBy)
	if err == nil && len(broken) == 0 {
		broken, err = Stretch(ctx, reader, max(soundThrough, wrongBy-rehashedForBlame)+1, wrongBy)
	}
	for _, finding := range broken {
		if finding.SKU == "" || finding.Place == c.place {
			return &finding, err
		}
	}
	return nil, err
}

func (c *levelCheck) addMovements(ctx context.Context, reader *store.Reader, head warehouse.Head) (err error) {
	if c.start, err = reader.Checkpoint(ctx, c.place); err != nil {
		return err
	}
	if c.start.Sequence > head.Sequence {
		// It is of a lost history, and has yet to be taken back.
		c.start = store.Checkpoint{}
	}
	c.moved, c.last = c.start.Quantities, c.start.Sequence
	for m, err := range store.All(ctx, reader.Movements, store.MovementFilter{Place: c.place, After: c.start.Sequence}) {
		if err != nil {
			return err
		}
		if address, opens := documentOf(m); opens && c.open != nil && !c.open[address] {
			c.named = append(c.named, namedDocument{address, store.Checkpoint{Sequence: c.last, Quantities: c.moved}})
		}
		if c.replay(&c.account, m); len(c.named) == documentsAtOnce {
			if err := c.addDocuments(ctx, reader); err != nil {
				return err
			}
		}
	}
	err = c.addDocuments(ctx, reader)
	if len(c.open) == 0 {
		c.next = store.Checkpoint{Sequence: c.last, Quantities: c.moved}
	}
	return err
}

// documentOf returns the reservation or inbound that a movement leaves open units on, if it does.
func documentOf(m warehouse.Movement) (warehouse.Address, bool) {
	switch m.To {
	case warehouse.InTransit:
		return warehouse.Inbound{ID: m.Reference}.Address(), true
	case warehouse.Reserved, warehouse.Committed, warehouse.Picking:
		return warehouse.Reservation{ID: m.Reference}.Address(), true
	default:
		return warehouse.Address{}, false
	}
}

func (c *levelCheck) addDocuments(ctx context.Context, reader *store.Reader) error {
	documents := c.named
	c.named = c.named[:0]
	addresses := make([]warehouse.Address, len(documents))
	for i, document := range documents {
		addresses[i] = document.address
	}
	rows, err := reader.Load(ctx, addresses)
	for _, document := range documents {
		if c.open[document.address] {
			continue
		}
		before := c.documents
		switch row := rows[document.address].(type) {
		case warehouse.Reservation:
			for _, allocation := range row.Allocations {
				if allocation.Place == c.place {
					c.addAllocation(allocation)
				}
			}
		case warehouse.Inbound:
			for _, line := range row.Lines {
				if row.State == warehouse.InboundOpen && line.SKU == c.place.SKU {
					c.documents.InTransit += line.Owed()
				}
			}
		}
		if c.documents != before {
			if c.open[document.address] = true; len(c.open) == 1 {
				c.next = document.before
			}
		}
	}
	return err
}
