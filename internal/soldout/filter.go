package soldout

import (
	"hash/maphash"
	"sync/atomic"
	"time"

	"github.com/entrepot-inventory/entrepot/warehouse"
)

// 16 MiB take one new id in 300 for a used one once they hold five million. Such an order is only answered later.
const filterWords = 1 << 21

// filter is a Bloom filter of ids. All the bits of an id are in one word, so a lookup touches memory once.
type filter struct {
	seed  maphash.Seed
	words []atomic.Uint64
	made  time.Time
	// It holds every id that was first used after from and no later than through.
	from, through warehouse.Time
}

func newFilter(from warehouse.Time) *filter {
	return &filter{maphash.MakeSeed(), make([]atomic.Uint64, filterWords), time.Now(), from, from}
}

func (f *filter) locate(id string) (word *atomic.Uint64, bits uint64) {
	hash := maphash.String(f.seed, id)
	for shift := 40; shift < 64; shift += 6 {
		bits |= 1 << (hash >> shift & 63)
	}
	return &f.words[hash%filterWords], bits
}

func (f *filter) add(id string) {
	word, bits := f.locate(id)
	word.Or(bits)
}

func (f *filter) mayHold(id string) bool {
	word, bits := f.locate(id)
	return word.Load()&bits == bits
}
