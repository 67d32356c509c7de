// Package memory keeps checkpoints for tests.
package memory

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/checkpoint"
)

// A Store is a checkpoint.Store in memory. Its zero value is empty.
type Store struct {
	Entries map[string][]byte
	Number  uint64
	Written int // bytes in the last commit
}

// ID implements checkpoint.Store.
func (*Store) ID() string { return "memory" }

// Latest implements checkpoint.Store.
func (s *Store) Latest() uint64 { return s.Number }

// Close keeps the checkpoint, for the next run.
func (*Store) Close() error { return nil }

// Scan implements checkpoint.Store.
func (s *Store) Scan(prefix string, each func(key, value []byte) error) error {
	for _, key := range slices.Sorted(maps.Keys(s.Entries)) {
		if !strings.HasPrefix(key, prefix) {
			continue
		}
		lent := []byte(key + string(s.Entries[key]))
		if err := each(lent[:len(key)], lent[len(key):]); err != nil {
			return err
		}
		clear(lent) // so that anything that still borrows from it shows
	}
	return nil
}

// Commit implements checkpoint.Store.
func (s *Store) Commit(deltas ...*checkpoint.Delta) error {
	if s.Number, s.Written = s.Number+1, 0; s.Entries == nil {
		s.Entries = map[string][]byte{}
	}
	var sorted, added []string // the keys when a prefix was first deleted, and those put since
	for _, delta := range deltas {
		s.Written += delta.Size()
		for c := range delta.All() {
			switch c.Op {
			case checkpoint.Put:
				s.Entries[string(c.Key)] = bytes.Clone(c.Value)
				added = append(added, string(c.Key))
			case checkpoint.Delete:
				delete(s.Entries, string(c.Key))
			case checkpoint.DeletePrefix:
				if sorted == nil {
					sorted, added = slices.Sorted(maps.Keys(s.Entries)), nil
				}
				for _, key := range added {
					if strings.HasPrefix(key, string(c.Key)) {
						delete(s.Entries, key)
					}
				}
				for i, _ := slices.BinarySearch(sorted, string(c.Key)); i < len(sorted) && strings.HasPrefix(sorted[i], string(c.Key)); i++ {
					delete(s.Entries, sorted[i])
				}
			}
		}
	}
	return nil
}
