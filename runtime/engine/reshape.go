package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/state"
)

// This file turns the drained checkpoint of one machine into those of a cluster's shards, and back.

// tableSteps returns the prefixes of the entries of the steps that join a table.
func (m *manifest) tableSteps() (prefixes []string) {
	for name, step := range m.Steps {
		if step.JoinsTable {
			prefixes = append(prefixes, statePrefix(m.Lineage.Steps[name].Stored))
		}
	}
	return prefixes
}

// handedDown, added to a key group, marks the copy of an entry that every shard was given, until one writes it anew.
const handedDown = state.Groups

func (m *manifest) putInto(put func(key, value []byte) error) error {
	encoded, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return put([]byte(manifestKey), encoded)
}

// Cut gives put the entries of one shard's first checkpoint. It has every partition, of which the shard then keeps its own.
// everywhere reports whether an entry of a step that joins a table goes by the partitions that a shard reads, not by its key group.
func Cut(whole checkpoint.Store, shard, shards int, everywhere func(key []byte) bool, put func(key, value []byte) error) error {
	m, err := loadManifest(whole)
	if err != nil {
		return err
	}
	m.Serial += whole.Latest()
	if err := m.putInto(put); err != nil {
		return err
	}
	tables := m.tableSteps()
	return whole.Scan(allState, func(key, value []byte) error {
		switch i := slices.IndexFunc(tables, func(prefix string) bool { return strings.HasPrefix(Text(key), prefix) }); {
		case i >= 0 && everywhere(key[len(tables[i]):]):
			return put(key, append([]byte{value[0] | handedDown}, value[1:]...))
		case ShardOf(int(value[0]), shards) == shard:
			return put(key, value)
		}
		return nil
	})
}

// Join gives put the entries of one checkpoint for all shards. Of two with one key, the later counts.
func Join(shards []checkpoint.Store, put func(key, value []byte) error) error {
	var whole *manifest
	for _, store := range shards {
		m, err := loadManifest(store)
		if err != nil {
			return err
		}
		if m.Serial += store.Latest(); whole == nil {
			whole = m
		}
		if err := whole.absorb(m); err != nil {
			return err
		}
	}
	for _, prefix := range whole.tableSteps() {
		if err := joinCopies(shards, prefix, put); err != nil {
			return err
		}
	}
	for _, store := range shards {
		err := store.Scan(allState, func(key, value []byte) error {
			if value[0] >= handedDown {
				return nil
			}
			return put(key, value)
		})
		if err != nil {
			return err
		}
	}
	return whole.putInto(put)
}

// joinCopies gives put the handed-down entries that no shard has rewritten or deleted.
func joinCopies(shards []checkpoint.Store, prefix string, put func(key, value []byte) error) (err error) {
	enough := errors.New("no more are wanted")
	var others []func(key []byte) bool // whether a shard has a copy, for keys that rise
	for _, store := range shards[1:] {
		next, stop := iter.Pull(func(yield func([]byte) bool) {
			cause := store.Scan(prefix, func(key, value []byte) error {
				if value[0] >= handedDown && !yield(key) {
					return enough
				}
				return nil
			})
			if !errors.Is(cause, enough) {
				err = errors.Join(err, cause)
			}
		})
		defer stop()
		at, more := next()
		others = append(others, func(key []byte) bool {
			for more && bytes.Compare(at, key) < 0 {
				at, more = next()
			}
			return more && bytes.Equal(at, key)
		})
	}
	cause := shards[0].Scan(prefix, func(key, value []byte) error {
		if value[0] < handedDown || slices.ContainsFunc(others, func(has func([]byte) bool) bool { return !has(key) }) {
			return nil
		}
		return put(key, append([]byte{value[0] &^ handedDown}, value[1:]...))
	})
	return errors.Join(err, cause)
}

func (m *manifest) absorb(shard *manifest) error {
	m.Serial, m.Ended, m.Mail = max(m.Serial, shard.Serial), m.Ended && shard.Ended, nil
	for name, part := range shard.Sources {
		s := m.Sources[name]
		maps.Copy(s.Partitions, part.Partitions)
		s.Latest, s.Incomplete, s.Peers = max(s.Latest, part.Latest), max(s.Incomplete, part.Incomplete), nil
		s.Tally.Valid = max(s.Tally.Valid, part.Tally.Valid)
		m.Sources[name] = s
	}
	for name, part := range shard.Steps {
		s := m.Steps[name]
		if s.Done != part.Done || part.Frontier != nil {
			return fmt.Errorf("the shards have got unequally far in stream %s, to %s and %s; run the job with --cluster a little longer", name, s.Done, part.Done)
		}
		s.Withheld, s.Marks, s.Formerly = max(s.Withheld, part.Withheld), nil, nil
		m.Steps[name] = s
	}
	return nil
}

// Partitions returns how many of them each source's widest topic has, by the source's stored name.
func (r *Run) Partitions() map[string]int {
	counts := map[string]int{}
	for _, s := range r.sources {
		name := string(r.lineage.Sources[s.Name].Stored)
		for _, p := range s.partitions {
			counts[name] = max(counts[name], p.Number+1)
		}
	}
	return counts
}
