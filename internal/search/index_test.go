package search_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/entrepot-inventory/entrepot/internal/search"
	"github.com/entrepot-inventory/entrepot/warehouse"
)

type catalog struct {
	skus    map[string]warehouse.SKU
	read    int
	failure error
}

func (c *catalog) SKUsAfter(ctx context.Context, after string, limit int) ([]warehouse.SKU, error) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(c.skus)), func(key string) bool { return key <= after })
	return c.SKUsAt(ctx, keys[:min(limit, len(keys))])
}

func (c *catalog) SKUsAt(_ context.Context, keys []string) (skus []warehouse.SKU, _ error) {
	for _, key := range keys {
		if sku, found := c.skus[key]; found {
			skus = append(skus, sku)
		}
	}
	c.read += len(skus)
	return skus, c.failure
}

func (c *catalog) put(index *search.Index, code, name string) {
	c.skus[code] = warehouse.SKU{Code: warehouse.Name(code), Name: name}
	index.Note(changeOf(code))
}

func changeOf(key string) warehouse.Entry {
	return warehouse.Entry{Changes: map[string][]string{"skus": {key}}}
}

func TestFindsWhatAScanWouldAsTheCatalogueChanges(t *testing.T) {
	t.Parallel()
	random, words := rand.New(rand.NewPCG(1, 2)), []string{"mug", "blue", "茶壶", "tray", "aaa"}
	stored := &catalog{skus: map[string]warehouse.SKU{}}
	index := search.New(stored, 1<<24)
	// The sizes take the index from nothing, through one segment, to a split.
	for _, changes := range []int{0, 3, 9000, 1, 22_000, 40} {
		for range changes {
			code := fmt.Sprintf("s%05d", random.IntN(40_000))
			if random.IntN(10) == 0 {
				delete(stored.skus, code)
				index.Note(changeOf(code))
			} else {
				stored.put(index, code, words[random.IntN(len(words))]+" "+words[random.IntN(len(words))])
			}
		}
		keys := slices.Sorted(maps.Keys(stored.skus))
		for _, text := range []string{"a", "壶", "blue mug", "s39", "777", "s00001", "nothing", "mugs"} {
			var want, got []string
			for _, key := range keys {
				if strings.Contains(key, text) || strings.Contains(stored.skus[key].Name, text) {
					want = append(want, key)
				}
			}
			for after := ""; ; after = got[len(got)-1] {
				page, err := index.Find(t.Context(), strings.ToUpper(text), after, 70)
				require.NoError(t, err)
				if got = append(got, page...); len(page) < 70 {
					break
				}
			}
			require.Equal(t, want, got, "%q after %d changes", text, changes)
		}
	}
}

func TestReadsOnlyWhatChangedAndRecoversFromAFailedRead(t *testing.T) {
	t.Parallel()
	stored := &catalog{skus: map[string]warehouse.SKU{}}
	index := search.New(stored, 1<<20)
	find := func(text string) []string {
		keys, err := index.Find(t.Context(), text, "", 10)
		require.NoError(t, err)
		return keys
	}
	stored.put(index, "a", "mug")
	stored.put(index, "b", "tray")
	require.Zero(t, stored.read, "nothing is read before the first search")
	require.Equal(t, []string{"a"}, find("mug"))
	stored.put(index, "b", "big mug")
	require.Equal(t, []string{"a", "b"}, find("mug"))
	require.Empty(t, find("tray"))
	require.Equal(t, 3, stored.read)

	stored.put(index, "c", "mug")
	stored.failure = errors.New("the database is away")
	_, err := index.Find(t.Context(), "mug", "", 10)
	require.ErrorIs(t, err, stored.failure)
	stored.failure = nil
	require.Equal(t, []string{"a", "b", "c"}, find("mug"))

	delete(stored.skus, "a")
	require.NoError(t, index.Rebuild(t.Context(), warehouse.Head{}, warehouse.Head{}))
	require.Equal(t, []string{"b", "c"}, find("mug"))
}

func TestRefusesMoreTextThanItsLimit(t *testing.T) {
	t.Parallel()
	stored := &catalog{skus: map[string]warehouse.SKU{}}
	grown := search.New(stored, 10)
	_, err := grown.Find(t.Context(), "mug", "", 10)
	require.NoError(t, err)
	stored.put(grown, "a", "a very long name")
	for _, index := range []*search.Index{grown, search.New(stored, 10)} {
		_, err = index.Find(t.Context(), "mug", "", 10)
		require.ErrorIs(t, err, search.ErrTooLarge)
	}
}
