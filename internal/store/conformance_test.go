package store_test

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/entrepot-inventory/entrepot/internal/store"
	"github.com/entrepot-inventory/entrepot/internal/testservers"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

// TestConformance is what every database must do alike. Its parts share one database, and so keep to their own keys.
func TestConformance(t *testing.T) {
	t.Parallel()
	testservers.OnEveryDatabase(t, func(t *testing.T, location string) {
		db := openStore(t, location)
		for _, part := range []struct {
			name string
			test func(*testing.T, *store.Store)
		}{
			{"every table keeps its rows", everyTableKeepsItsRows},
			{"any one column can change", anyOneColumnCanChange},
			{"keys are bytes", keysAreBytes},
			{"impossible text finds nothing", impossibleTextFindsNothing},
			{"large values", largeValues},
			{"large batches", largeBatches},
			{"batches of any size and likeness", batchesOfAnyShape},
			{"guards", guards},
			{"a rejected row", aRejectedRow},
			{"rows that come with the lock", likelyRows},
			{"flows", flows},
			{"sums on either side of a checkpoint", sums},
			{"pages by time", pagesByTime},
			{"the log", theLog},
			{"the head before a sequence", headBefore},
			{"snapshots", snapshots},
			{"cursors", cursors},
			{"leases", leases},
			{"pruning", pruning},
			{"a newer format", func(t *testing.T, db *store.Store) {
				execute(t, db, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
				_, err := store.Open(t.Context(), location)
				require.ErrorIs(t, err, store.ErrNewerFormat)
			}},
		} {
			t.Run(part.name, func(t *testing.T) { part.test(t, db) })
		}
	})
}

const awkward = `é名😀 '"\?$1%;{,}`

// sampleRow fills every column. Rows of one number have the same text, and so the same address.
func sampleRow(rowType reflect.Type, columns [][]int, number int, figure int64) warehouse.Row {
	row := reflect.New(rowType).Elem()
	for i, index := range columns {
		switch field := row.FieldByIndex(index); {
		case field.Kind() == reflect.String:
			field.SetString(fmt.Sprint(awkward, number, i))
		case field.Kind() == reflect.Bool:
			field.SetBool(figure > 0)
		case field.CanInt():
			field.SetInt(figure - int64(i))
		case field.Kind() == reflect.Slice && field.Type().Elem().Kind() != reflect.Uint8 && figure > 0:
			field.Set(reflect.MakeSlice(field.Type(), 2, 2))
		}
	}
	return row.Interface().(warehouse.Row)
}

func everyTableKeepsItsRows(t *testing.T, db *store.Store) {
	var inserts, updates, removals []warehouse.Write
	for rowType, columns := range store.RowTypes() {
		for number := range 3 {
			first, second := sampleRow(rowType, columns, number, math.MaxInt64), sampleRow(rowType, columns, number, -1)
			if slices.ContainsFunc(inserts, func(w warehouse.Write) bool { return w.Address == first.Address() }) {
				continue // The table has one row.
			}
			if second.Address() != first.Address() {
				second = first // A figure is part of the key.
			}
			inserts, updates, removals = append(inserts, inserted(first)), append(updates, updated(first, second)), append(removals, removed(second))
		}
	}
	require.NotEmpty(t, inserts)
	for _, writes := range [][]warehouse.Write{inserts, updates, removals} {
		write(t, db, writes...)
		requireWritten(t, db, writes...)
	}
}

func anyOneColumnCanChange(t *testing.T, db *store.Store) {
	for _, rowType := range []reflect.Type{reflect.TypeFor[warehouse.Level](), reflect.TypeFor[warehouse.Reservation]()} {
		columns := store.RowTypes()[rowType]
		row, other := sampleRow(rowType, columns, 3, 100), reflect.ValueOf(sampleRow(rowType, columns, 4, -1))
		write(t, db, inserted(row))
		for _, index := range columns {
			changed := reflect.New(rowType).Elem()
			changed.Set(reflect.ValueOf(row))
			changed.FieldByIndex(index).Set(other.FieldByIndex(index))
			if next := changed.Interface().(warehouse.Row); next.Address() == row.Address() {
				write(t, db, updated(row, next))
				requireWritten(t, db, inserted(next))
				row = next
			}
		}
		write(t, db, removed(row))
	}
}

func keysAreBytes(t *testing.T, db *store.Store) {
	ids := []warehouse.ID{"a", "A", "B", "á", "a\u0301", "a b", "a-b", "ab", "_", "10", "9", "ß", "ss", "😀", "😁", "\ufffd", warehouse.ID(strings.Repeat("😀", 128))}
	var writes []warehouse.Write
	for _, id := range ids {
		writes = append(writes, inserted(warehouse.Key{ID: id, Role: warehouse.Admin}), inserted(warehouse.Request{Key: string(id)}), inserted(warehouse.Request{Key: string(id) + " "}))
	}
	write(t, db, writes...)
	requireWritten(t, db, writes...)

	var listed []warehouse.ID
	for page := (store.Page{Size: 2}); ; {
		found, err := db.Keys(t.Context(), "", true, page)
		require.NoError(t, err)
		for _, key := range found.Rows {
			listed = append(listed, key.ID)
		}
		if page.After = found.Next; page.After == "" {
			break
		}
	}
	require.Equal(t, slices.Sorted(slices.Values(ids)), listed)
}

func impossibleTextFindsNothing(t *testing.T, db *store.Store) {
	sku := warehouse.SKU{Code: "Mug_50%", Name: "Blue 茶杯"}
	write(t, db, inserted(sku), inserted(warehouse.Alias{Code: "X00ABC", SKU: sku.Code}))
	for search, count := range map[string]int{"x00a": 1, "G_50%": 1, "BLUE 茶": 1, "M_g": 0, "%50": 0, "\xff": 0, "x\x00": 0} {
		found, err := db.SKUs(t.Context(), search, store.Page{Size: 5})
		require.NoError(t, err)
		require.Len(t, found.Rows, count, "%q", search)
	}
	requireRows(t, db, store.Rows{sku.Address(): sku, warehouse.Request{Key: "\x00"}.Address(): nil, warehouse.Request{Key: "\xff"}.Address(): nil})
}

func largeValues(t *testing.T, db *store.Store) {
	text := strings.Repeat(awkward, 100_000)
	writes := []warehouse.Write{
		inserted(warehouse.Callback{Key: "large", Body: text}),
		inserted(warehouse.Channel{ID: "large", Warehouses: []warehouse.Name{warehouse.Name(text), "\x00"}}),
	}
	write(t, db, writes...)
	requireWritten(t, db, writes...)
}

func level(sku string, available int64) warehouse.Level {
	return warehouse.Level{Place: warehouse.Place{SKU: warehouse.Name(sku), Warehouse: "sz"}, Quantities: warehouse.Quantities{Available: available}}
}

func largeBatches(t *testing.T, db *store.Store) {
	var inserts, updates, removals []warehouse.Write
	for i := range int64(2100) {
		first, second := level(fmt.Sprint("many-", i), i), level(fmt.Sprint("many-", i), i+1)
		inserts, updates, removals = append(inserts, inserted(first)), append(updates, updated(first, second)), append(removals, removed(second))
	}
	for _, writes := range [][]warehouse.Write{inserts, updates, removals} {
		write(t, db, writes...)
		requireWritten(t, db, writes...)
	}
}

// A database may write many rows in one statement, and send a value that they share only once.
func batchesOfAnyShape(t *testing.T, db *store.Store) {
	for _, size := range []int64{2, 4, 5, 16, 64, 85} {
		for likeness, figure := range map[string]func(row int64) int64{
			"alike":        func(int64) int64 { return 1 },
			"but the last": func(row int64) int64 { return 1 + row/(size-1) },
			"all differ":   func(row int64) int64 { return 1 + row },
		} {
			var inserts, updates []warehouse.Write
			for i := range size {
				first := level(fmt.Sprint("shape-", size, likeness, i), figure(i))
				second := first
				second.Available, second.Reserved = 0, first.Available
				// The documents are alike, or differ, or are NULL in some rows.
				first.Arrivals = []warehouse.Arrival{{Time: 1, Units: figure(i)}}
				if figure(i)%2 == 0 {
					second.Arrivals = first.Arrivals
				}
				inserts, updates = append(inserts, inserted(first)), append(updates, updated(first, second))
			}
			write(t, db, inserts...)
			oneStale := slices.Clone(updates)
			oneStale[size/2].Before = updates[size/2].After
			require.ErrorIs(t, tryWrite(t, db, nil, oneStale...), store.ErrConflict)
			requireWritten(t, db, inserts...)
			write(t, db, updates...)
			requireWritten(t, db, updates...)
		}
	}
}

func guards(t *testing.T, db *store.Store) {
	a, b, mate := level("guarded-a", 5), level("guarded-b", 5), warehouse.Request{Key: "guarded"}
	write(t, db, inserted(a), inserted(b))
	staleVersion := a
	staleVersion.Version++
	head := headOf(t, db)
	for name, writes := range map[string][]warehouse.Write{
		"another version":   {updated(staleVersion, level("guarded-a", 1))},
		"another quantity":  {updated(level("guarded-a", 6), level("guarded-a", 1))},
		"one row of two":    {updated(staleVersion, level("guarded-a", 1)), updated(b, level("guarded-b", 1))},
		"a missing row":     {updated(level("guarded-c", 5), level("guarded-c", 1)), updated(b, level("guarded-b", 1))},
		"a stale removal":   {removed(staleVersion), removed(b)},
		"a missing removal": {removed(level("guarded-c", 5))},
	} {
		require.ErrorIs(t, tryWrite(t, db, nil, append(writes, inserted(mate))...), store.ErrConflict, name)
		require.Equal(t, head, headOf(t, db), name)
		requireRows(t, db, store.Rows{a.Address(): a, b.Address(): b, mate.Address(): nil, level("guarded-c", 0).Address(): nil})
	}
	write(t, db, updated(a, a))
	write(t, db, updated(a, a), updated(b, b))
}

func aRejectedRow(t *testing.T, db *store.Store) {
	taken, mate := warehouse.Request{Key: "taken"}, warehouse.Channel{ID: "a mate"}
	write(t, db, inserted(taken))
	require.ErrorIs(t, tryWrite(t, db, nil, inserted(mate), inserted(taken)), store.ErrRejected)
	requireRows(t, db, store.Rows{mate.Address(): nil})
}

func likelyRows(t *testing.T, db *store.Store) {
	likely, absent, other := level("likely", 1), level("likely-absent", 0), level("unlikely", 2)
	write(t, db, inserted(likely), inserted(other))
	batch, err := db.Begin(t.Context(), likely.Address(), absent.Address())
	require.NoError(t, err)
	defer batch.Rollback()
	for _, want := range []store.Rows{
		{likely.Address(): likely, absent.Address(): nil},
		{likely.Address(): likely, other.Address(): other},
	} {
		found, err := batch.Load(t.Context(), slices.Collect(maps.Keys(want)))
		require.NoError(t, err)
		require.Equal(t, want, found)
	}
}

func sums(t *testing.T, db *store.Store) {
	start, plain, marked := headOf(t, db).Sequence, level("summed", 0).Place, level("summed-marked", 0).Place
	var movements []warehouse.Movement
	for _, quantity := range []int64{1, 10, 100} {
		for _, place := range []warehouse.Place{plain, marked, {SKU: plain.SKU, Warehouse: "elsewhere"}} {
			movements = append(movements, warehouse.Movement{Place: place, From: warehouse.Outside, To: warehouse.Available, Quantity: quantity})
		}
	}
	require.NoError(t, tryWrite(t, db, movements))
	// It differs from the movements before it, which shows that they are not read.
	require.NoError(t, db.SaveCheckpoint(t.Context(), marked, store.Checkpoint{Sequence: start + 6, Quantities: warehouse.Quantities{Available: 1011}}))
	for round, units := range []int64{0, 1, 11, 111} {
		found, err := db.SumMovements(t.Context(), []warehouse.Place{plain, marked}, start+3*int64(round))
		require.NoError(t, err)
		require.Equal(t, map[warehouse.Place]warehouse.Quantities{plain: {Available: units}, marked: {Available: 1000 + units}}, found)
	}
}

func flows(t *testing.T, db *store.Store) {
	const many = math.MaxInt32
	move := func(shelf string, occurred warehouse.Time, from, to warehouse.State, quantity int64) warehouse.Movement {
		return warehouse.Movement{Shelf: shelf, OccurTime: occurred, From: from, To: to, Quantity: quantity}
	}
	require.NoError(t, tryWrite(t, db, []warehouse.Movement{
		move("cup", 10, warehouse.Outside, warehouse.Available, many), move("cup", 20, warehouse.Outside, warehouse.Available, many),
		move("cup", 30, warehouse.Available, warehouse.Damaged, 2), move("CUP", 30, warehouse.Outside, warehouse.Available, 7),
		move("", 30, warehouse.Available, warehouse.Reserved, 1),
	}))
	want := store.Rows{}
	for _, flow := range []warehouse.Flow{
		{Level: "cup", After: 9, Net: warehouse.Quantities{Available: 2*many - 2, Damaged: 2}},
		{Level: "cup", After: 20, Net: warehouse.Quantities{Available: -2, Damaged: 2}},
		{Level: "cup", After: 30},
		{Level: "CUP", After: 9, Net: warehouse.Quantities{Available: 7}},
	} {
		want[flow.Address()] = flow
	}
	for i := range 450 {
		still := warehouse.Flow{Level: fmt.Sprint("still-", i)}
		want[still.Address()] = still
	}
	requireRows(t, db, want)
}

func pagesByTime(t *testing.T, db *store.Store) {
	order := func(id warehouse.ID, buyer warehouse.ID, created warehouse.Time) warehouse.Reservation {
		return warehouse.Reservation{ID: id, Buyer: buyer, CreateTime: 1_800_000_000_000_000 + created}
	}
	first, second, third := order("c", "ann", 1), order("a", "ann", 2), order("b", "ann", 4)
	write(t, db, inserted(first), inserted(second), inserted(third), inserted(order("d", "Ann", 3)))
	filter := store.ReservationFilter{Buyer: "ann"}
	found, err := db.Reservations(t.Context(), filter, store.Page{Size: 2})
	require.NoError(t, err)
	require.Equal(t, []warehouse.Reservation{third, second}, found.Rows)
	found, err = db.Reservations(t.Context(), filter, store.Page{After: found.Next, Size: 2})
	require.NoError(t, err)
	require.Equal(t, store.Listing[warehouse.Reservation]{Rows: []warehouse.Reservation{first}}, found)
	_, err = db.Reservations(t.Context(), filter, store.Page{After: "nonsense", Size: 2})
	require.ErrorIs(t, err, store.ErrPageToken)
}

func theLog(t *testing.T, db *store.Store) {
	start := headOf(t, db)
	var writers errgroup.Group
	for range 12 {
		writers.Go(func() error { return tryWrite(t, db, nil) })
	}
	require.NoError(t, writers.Wait())
	entries, err := db.Entries(t.Context(), start.Position, 100)
	require.NoError(t, err)
	require.Len(t, entries, 12)
	previous := start
	for _, entry := range entries {
		require.True(t, entry.Follows(previous))
		previous = entry.Head
	}

	batch, err := db.Begin(t.Context())
	require.NoError(t, err)
	defer batch.Rollback()
	require.Equal(t, previous, batch.Head())
	require.InDelta(t, int64(warehouse.TimeOf(time.Now())), int64(batch.Now()), float64(time.Minute.Microseconds()))
	locked, err := batch.Entries(t.Context(), start.Position, 5)
	require.NoError(t, err)
	require.Equal(t, entries[:5], locked)
}

func headBefore(t *testing.T, db *store.Store) {
	heads := []warehouse.Head{headOf(t, db)}
	for _, movements := range []int{1, 0, 0, 3, 1, 0, 2} {
		require.NoError(t, tryWrite(t, db, make([]warehouse.Movement, movements)))
		heads = append(heads, headOf(t, db))
	}
	for more, want := range []int{0, 3, 3, 3, 4, 6, 6, 7, 7} {
		found, err := db.HeadBefore(t.Context(), heads[0].Sequence+int64(more)+1)
		require.NoError(t, err)
		require.Equal(t, heads[want], found)
	}
}

func snapshots(t *testing.T, db *store.Store) {
	late := warehouse.Request{Key: "late"}
	require.NoError(t, db.Snapshot(t.Context(), func(reader *store.Reader) error {
		before, err := reader.Head(t.Context())
		require.NoError(t, err)
		write(t, db, inserted(late))
		after, err := reader.Head(t.Context())
		require.NoError(t, err)
		require.Equal(t, before, after)
		rows, err := reader.Load(t.Context(), []warehouse.Address{late.Address()})
		require.Nil(t, rows[late.Address()])
		return err
	}))
	requireWritten(t, db, inserted(late))
}

func cursors(t *testing.T, db *store.Store) {
	_, found, err := db.Cursor(t.Context(), "feed")
	require.NoError(t, err)
	require.False(t, found)
	for _, saved := range []warehouse.Head{{}, headOf(t, db), headOf(t, db)} {
		require.NoError(t, db.SaveCursor(t.Context(), "feed", saved))
		cursor, found, err := db.Cursor(t.Context(), "feed")
		require.NoError(t, err)
		require.True(t, found)
		require.Equal(t, saved, cursor)
	}
}

func leases(t *testing.T, db *store.Store) {
	// The first race is for a lease that does not exist, and the second for one that was given up.
	for range 2 {
		var (
			racers errgroup.Group
			won    = make([]bool, 6)
		)
		for i := range won {
			racers.Go(func() (err error) {
				won[i], err = db.Lease(t.Context(), "job", fmt.Sprint(i), time.Hour)
				return err
			})
		}
		require.NoError(t, racers.Wait())
		winner := slices.Index(won, true)
		require.NotContains(t, won[winner+1:], true)
		for _, term := range []time.Duration{time.Hour, 0} {
			held, err := db.Lease(t.Context(), "job", fmt.Sprint(winner), term)
			require.NoError(t, err)
			require.True(t, held)
			served, err := db.Served(t.Context())
			require.NoError(t, err)
			require.Equal(t, term > 0, served)
		}
	}
}

func pruning(t *testing.T, db *store.Store) {
	var writes []warehouse.Write
	for i := range 1100 {
		writes = append(writes, inserted(warehouse.Request{Key: fmt.Sprint("old-", i), CreateTime: 1}))
	}
	writes = append(writes, inserted(warehouse.Callback{Key: "old", CreateTime: 1}))
	write(t, db, writes...)
	recent := warehouse.Request{Key: "recent", CreateTime: math.MaxInt64}
	write(t, db, inserted(recent))
	head := headOf(t, db)

	require.NoError(t, db.Prune(t.Context(), head.Time))
	want := store.Rows{recent.Address(): recent}
	for _, w := range writes {
		want[w.Address] = nil
	}
	requireRows(t, db, want)
	entries, err := db.Entries(t.Context(), 0, 100)
	require.NoError(t, err)
	require.Len(t, entries, 1)
	require.Equal(t, head, entries[0].Head)
	for sequence, want := range map[int64]warehouse.Head{head.Sequence: {}, head.Sequence + 1: head} {
		before, err := db.HeadBefore(t.Context(), sequence)
		require.NoError(t, err)
		require.Equal(t, want, before)
	}
	movements, err := db.Movements(t.Context(), store.MovementFilter{}, store.Page{Size: 100})
	require.NoError(t, err)
	require.Len(t, movements.Rows, int(head.Sequence))
}
