package search

import (
	"bytes"
	"index/suffixarray"
	"maps"
	"slices"
	"sort"
)

const (
	// Larger segments make a search visit fewer of them, and a change cost more to take in.
	segmentSize = 8192
	// Past this many occurrences in a segment, reading its text in order fills a page sooner than sorting them does.
	maxSorted = 256
	// A query holds no control character, so no match spans two documents.
	terminator = '\n'
)

// segment is a suffix array over the texts of a range of keys, laid end to end in key order. It never changes.
type segment struct {
	keys []string
	// starts holds where each document's text begins, and then the end of the last.
	starts []int
	index  *suffixarray.Index
}

// segmentsOf indexes documents that are in key order, in segments of equal size.
func segmentsOf(documents []Document) (segments []segment) {
	if len(documents) == 0 {
		return nil
	}
	count := max(1, len(documents)/segmentSize)
	for some := range slices.Chunk(documents, (len(documents)+count-1)/count) {
		s, text := segment{starts: []int{0}}, []byte(nil)
		for _, document := range some {
			text = append(append(text, document.Text...), terminator)
			s.keys, s.starts = append(s.keys, document.Key), append(s.starts, len(text))
		}
		s.index = suffixarray.New(text)
		segments = append(segments, s)
	}
	return segments
}

func (s segment) text(i int) []byte { return s.index.Bytes()[s.starts[i] : s.starts[i+1]-1] }

func (s segment) documentAt(offset int) int { return sort.SearchInts(s.starts, offset+1) - 1 }

// find appends the keys after a key whose text holds the query, until there are limit.
func (s segment) find(found []string, query []byte, after string, limit int) []string {
	next := sort.Search(len(s.keys), func(i int) bool { return s.keys[i] > after })
	offsets := s.index.Lookup(query, maxSorted)
	if len(offsets) < maxSorted {
		slices.Sort(offsets)
		for _, offset := range offsets {
			if i := s.documentAt(offset); i >= next && len(found) < limit {
				found, next = append(found, s.keys[i]), i+1
			}
		}
		return found
	}
	for len(found) < limit {
		offset := bytes.Index(s.index.Bytes()[s.starts[next]:], query)
		if offset < 0 {
			break
		}
		i := s.documentAt(s.starts[next] + offset)
		found, next = append(found, s.keys[i]), i+1
	}
	return found
}

// with returns what the segment becomes when some documents change. One without text is removed.
func (s segment) with(changes []Document) []segment {
	unchanged := func(change Document) bool {
		i, found := slices.BinarySearch(s.keys, change.Key)
		return found && string(s.text(i)) == change.Text || !found && change.Text == ""
	}
	if changes = slices.DeleteFunc(changes, unchanged); len(changes) == 0 && len(s.keys) > 0 {
		return []segment{s}
	}
	texts := make(map[string]string, len(s.keys)+len(changes))
	for i, key := range s.keys {
		texts[key] = string(s.text(i))
	}
	for _, change := range changes {
		texts[change.Key] = change.Text
	}
	var documents []Document
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if texts[key] != "" {
			documents = append(documents, Document{key, texts[key]})
		}
	}
	return segmentsOf(documents)
}
