// Package attempts counts each buyer's refused orders and abandoned holds, in bounded memory and away from the database.
package attempts

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

const (
	// Unusual is the score from which a buyer is worth a look: ten refusals, or two abandoned holds.
	Unusual = 10
	// An abandoned hold kept a unit from other buyers, which a refusal never does.
	abandonedWeight = 5

	maxBuyers = 200_000
	// Most losers try once or twice, and are never written.
	leastStored   = 3
	storedAtOnce  = 250
	forgetIfQuiet = 10 * time.Minute
)

// Store keeps the counts.
type Store interface {
	AddAttempts(context.Context, []store.Attempts) error
}

type entrant struct {
	sale  warehouse.Name
	buyer warehouse.ID
}

// counts are those that have not been stored yet.
type counts struct {
	refused, abandoned int32
	// stored says that earlier ones have.
	stored bool
}

func (c counts) score() int64 { return int64(c.refused) + abandonedWeight*int64(c.abandoned) }

// Counter is one node's counts. Its zero value is ready for use.
type Counter struct {
	mutex   sync.Mutex
	buyers  map[entrant]counts
	changed bool
	flushed time.Time
}

// Refused counts an order that a sale has refused. sale is the stored spelling.
func (c *Counter) Refused(sale warehouse.Name, buyer warehouse.ID) {
	c.add(entrant{sale, buyer}, counts{refused: 1})
}

// Committed counts the holds that a batch has ended unpaid, other than those that a compensation cancelled.
func (c *Counter) Committed(effects warehouse.Effects) {
	for _, write := range effects.Writes {
		before, _ := write.Before.(warehouse.Reservation)
		if before.Sale == "" || before.State != warehouse.ReservationHeld || before.Fenced {
			continue
		}
		if after, _ := write.After.(warehouse.Reservation); !after.Paid && after.SaleUnits == 0 {
			c.add(entrant{before.Sale, before.Buyer}, counts{abandoned: 1})
		}
	}
}

func (c *Counter) add(who entrant, more counts) {
	// Trimmed and copied, an id cannot keep the padding that it came with in memory.
	if key := who.buyer.Key(); len(key) != len(who.buyer) {
		who.buyer = warehouse.ID(strings.Clone(key))
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.buyers == nil {
		c.buyers = map[entrant]counts{}
	}
	held, found := c.buyers[who]
	for !found && len(c.buyers) >= maxBuyers {
		c.thin()
	}
	c.buyers[who], c.changed = counts{held.refused + more.refused, held.abandoned + more.abandoned, held.stored}, true
}

// thin takes one from every count and forgets the buyers left with none, as in the Misra-Gries summary. A crowd
// cannot push out a buyer who keeps trying, and each step here was paid for by an earlier count.
func (c *Counter) thin() {
	for who, held := range c.buyers {
		if held.refused > 0 {
			held.refused--
		} else if held.abandoned > 0 {
			held.abandoned--
		}
		if held.score() == 0 {
			delete(c.buyers, who)
		} else {
			c.buyers[who] = held
		}
	}
}

// Flush stores the highest of the counts. Those that fail to be stored are lost, and so never counted twice.
func (c *Counter) Flush(ctx context.Context, into Store) error {
	if highest := c.takeHighest(time.Now()); len(highest) > 0 {
		return into.AddAttempts(ctx, highest)
	}
	return nil
}

func (c *Counter) takeHighest(now time.Time) (highest []store.Attempts) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.changed {
		if now.Sub(c.flushed) > forgetIfQuiet {
			c.buyers = nil
		}
		return nil
	}
	var toBeat int64
	keepHighest := func() {
		slices.SortFunc(highest, func(a, b store.Attempts) int { return cmp.Compare(b.Score, a.Score) })
		highest = highest[:min(len(highest), storedAtOnce)]
	}
	for who, held := range c.buyers {
		if score := held.score(); score > toBeat && (held.stored || score >= leastStored) {
			highest = append(highest, store.Attempts{
				Sale: who.sale, Buyer: who.buyer, Refused: int64(held.refused), Abandoned: int64(held.abandoned),
				Score: score, CreateTime: warehouse.TimeOf(now),
			})
		}
		if len(highest) == 2*storedAtOnce {
			keepHighest()
			toBeat = highest[storedAtOnce-1].Score
		}
	}
	keepHighest()
	for _, taken := range highest {
		c.buyers[entrant{taken.Sale, taken.Buyer}] = counts{stored: true}
	}
	c.changed, c.flushed = len(highest) == storedAtOnce, now
	return highest
}
