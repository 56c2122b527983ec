package warehouse

import "encoding/binary"

// CountQueue holds summed counts until their turn comes. They are packed, since a million may wait for minutes.
type CountQueue struct {
	packed []byte
	length int
	// asOf is the first count's. The others are packed as their distance from it, which is nearly always none.
	asOf Time
}

// QueueCounts returns a queue that shares no memory with the counts.
func QueueCounts(summed []Count) CountQueue {
	q := CountQueue{length: len(summed)}
	for i, count := range summed {
		if i == 0 {
			q.asOf = count.AsOf
		}
		var create int64
		if count.create {
			create = 1
		}
		q.packed = appendText(appendText(q.packed, count.SKU), count.UnitCost)
		for _, number := range []int64{count.Quantity, int64(count.AsOf - q.asOf), create} {
			q.packed = binary.AppendVarint(q.packed, number)
		}
	}
	return q
}

// Len is the number of counts that wait.
func (q *CountQueue) Len() int { return q.length }

// Take removes and returns the next counts, up to a limit.
func (q *CountQueue) Take(limit int) []Count {
	counts := make([]Count, min(limit, q.length))
	q.length -= len(counts)
	for i := range counts {
		sku := Name(q.text())
		counts[i] = Count{SKU: sku, UnitCost: Money(q.text()), Quantity: q.number(), AsOf: q.asOf + Time(q.number()), create: q.number() == 1, key: sku.Key()}
	}
	return counts
}

func (q *CountQueue) number() int64 {
	number, size := binary.Varint(q.packed)
	q.packed = q.packed[size:]
	return number
}

func (q *CountQueue) text() string {
	size := q.number()
	text := string(q.packed[:size])
	q.packed = q.packed[size:]
	return text
}
