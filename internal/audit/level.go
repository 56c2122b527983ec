package audit

import (
	"context"
	"slices"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// documentsAtOnce bounds the memory that a level's orders take while they are checked.
const documentsAtOnce = 200

// Level checks one level, whose names are stored spellings. It starts from the level's checkpoint, which it then
// moves up to the oldest order or inbound that is still open, so the work does not grow with history.
func Level(ctx context.Context, db *store.Store, place warehouse.Place) ([]Finding, error) {
	check := levelCheck{place: place, seen: map[warehouse.Address]bool{}}
	if err := db.Snapshot(ctx, func(reader *store.Reader) error { return check.run(ctx, reader) }); err != nil {
		return nil, err
	}
	if len(check.findings) > 0 || check.next == check.start {
		return check.findings, nil
	}
	return nil, db.SaveCheckpoint(ctx, place, check.next)
}

type levelCheck struct {
	findings
	account
	place       warehouse.Place
	start, next store.Checkpoint
	seen        map[warehouse.Address]bool
	// named holds each document that the movements name, with the level as it was just before the first of them.
	named []namedDocument
}

type namedDocument struct {
	address warehouse.Address
	before  store.Checkpoint
}

func (c *levelCheck) run(ctx context.Context, reader *store.Reader) (err error) {
	if c.start, err = reader.Checkpoint(ctx, c.place); err != nil {
		return err
	}
	c.next, c.moved = c.start, c.start.Quantities
	for m, err := range store.All(ctx, reader.Movements, store.MovementFilter{Place: c.place, After: c.start.Sequence}) {
		if err != nil {
			return err
		}
		if address, opens := documentOf(m); opens && !c.seen[address] {
			c.seen[address] = true
			c.named = append(c.named, namedDocument{address, c.next})
		}
		c.replay(&c.account, m)
		c.next = store.Checkpoint{Sequence: m.Sequence, Quantities: c.moved}
	}
	for some := range slices.Chunk(c.named, documentsAtOnce) {
		if err := c.addDocuments(ctx, reader, some); err != nil {
			return err
		}
	}
	level := warehouse.Level{Place: c.place}
	rows, err := reader.Load(ctx, []warehouse.Address{level.Address()})
	if stored, found := rows[level.Address()].(warehouse.Level); found {
		level = stored
	}
	c.compare(level, c.account)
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

func (c *levelCheck) addDocuments(ctx context.Context, reader *store.Reader, documents []namedDocument) error {
	addresses := make([]warehouse.Address, len(documents))
	for i, document := range documents {
		addresses[i] = document.address
	}
	rows, err := reader.Load(ctx, addresses)
	for _, document := range documents {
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
		if c.documents != before && document.before.Sequence < c.next.Sequence {
			c.next = document.before
		}
	}
	return err
}
