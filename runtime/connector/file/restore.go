package file

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"log/slog"
	"maps"
	"math"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

const treeVersion = 1

// A treeMark is a tree's position, as JSON. It names no file that is complete, or that is written in place.
type treeMark struct {
	Version     int
	Pattern     *pattern
	Header      uint64 // a checksum
	Epoch       uint64
	Ledger      int64  // its size
	Parts       uint64 // begun so far
	Open, Whole []*leaf
}

// decodeTreeMark returns nil for the position of a single file, or none.
func decodeTreeMark(position []byte) (*treeMark, error) {
	if len(position) == 0 || position[0] != '{' {
		return nil, nil
	}
	var m treeMark
	if err := json.Unmarshal(position, &m); err != nil || m.Version != treeVersion || m.Pattern == nil {
		return nil, errVersion
	}
	m.Pattern.fields = config.PathFields(m.Pattern.Names)
	return &m, nil
}

func (m *treeMark) isOf(p *pattern) bool {
	return p != nil && m.Pattern.Names == p.Names && m.Pattern.Rolls == p.Rolls && sameFile(m.Pattern.Folder, p.Folder)
}

func sortedLeaves(leaves iter.Seq[*leaf]) []*leaf {
	return slices.SortedFunc(leaves, func(a, b *leaf) int { return cmp.Compare(a.Number, b.Number) })
}

func (t *tree) undoLog(epoch uint64) string { return fmt.Sprintf("undo.v1.%s.%d", t.state, epoch) }

// openTree goes on from a mark, or starts afresh if it is nil.
func openTree(p *pattern, roll *config.Roll, saved *treeMark, env connector.SinkEnv) (*tree, error) {
	f, err := openFolder(p, env)
	if err != nil {
		return nil, err
	}
	t := &tree{
		folder: f, treeMark: treeMark{Version: treeVersion, Pattern: p, Header: xxh3.Hash(env.Header)},
		roll: *cmp.Or(roll, &config.Roll{Size: math.MaxInt64, Every: math.MaxInt64}), compression: compressionOf(p.Names), header: env.Header,
		state:  fmt.Sprintf("%016x", xxh3.HashString(env.State.ID)),
		leaves: map[string]*leaf{}, made: map[string]bool{}, written: map[string]bool{}, changed: true,
	}
	if saved == nil {
		err = t.startAfresh()
	} else {
		err = t.restore(saved, env)
	}
	if err != nil {
		return nil, errors.Join(err, f.close())
	}
	return t, nil
}

// startAfresh clears the sink's earlier output away. As with a single file, only a run with no state deletes it.
func (t *tree) startAfresh() error {
	drop := t.remove
	if t.durable {
		drop = t.makeWay
	}
	if err := t.abandon(); err != nil {
		return err
	}
	return t.forget(0, drop)
}

// abandon clears away the unfinished work of another run. A run with state keeps its parts, under hidden names.
func (t *tree) abandon() error {
	parts, err := fs.Glob(t.FS(), t.own+"/*.part")
	for i := 0; i < len(parts) && t.durable && err == nil; i++ {
		err = t.makeWay(parts[i])
	}
	if err != nil {
		return err
	}
	return t.tidy(func(string) bool { return false })
}

func (t *tree) restore(saved *treeMark, env connector.SinkEnv) error {
	t.Epoch, t.Parts = saved.Epoch, saved.Parts
	sizes, err := t.sizesAt(saved)
	if err != nil {
		return err
	}
	if problem := t.compare(saved, sizes); problem != "" && !env.Reset {
		return fmt.Errorf("%s %s. Put the folder back as it was, or go on regardless with --reset %s", t.Name(), problem, env.Name)
	} else if problem != "" {
		env.Log.Warn("going on, although the output folder "+problem, "folder", t.Name())
	}
	if !t.has(t.own + "/" + t.undoLog(t.Epoch)) { // there is nothing to go back to, so what is there stays
		saved, sizes = &treeMark{Ledger: max(t.size(t.own+"/"+ledgerName), 0)}, nil
		if err := t.abandon(); err != nil {
			return err
		}
	}
	for name, size := range sizes {
		if t.size(name) > size {
			if err := t.truncate(name, size); err != nil {
				return err
			}
		}
	}
	if err := t.publish(saved.Whole); err != nil {
		return err
	}
	keep := map[string]bool{t.undoLog(t.Epoch): true}
	for _, l := range saved.Open {
		if t.size(t.part(l)) == l.Size {
			t.leaves[string(l.Route)], keep[partName(l)] = l, true
			if saved.Header != t.Header {
				t.finish(l)
			}
		}
	}
	if !t.Pattern.Rolls {
		if err := t.forget(saved.Ledger, t.remove); err != nil {
			return err
		}
		if err := t.notes(ledgerName, 0, func(n note) error { t.made[n.Name] = true; return nil }); err != nil {
			return err
		}
	}
	return t.tidy(func(name string) bool { return keep[name] })
}

// sizesAt returns the sizes that the files which may have grown since a checkpoint had then.
func (t *tree) sizesAt(saved *treeMark) (map[string]int64, error) {
	sizes := map[string]int64{}
	for _, l := range saved.Open {
		sizes[t.part(l)] = l.Size
	}
	earliest := func(n note) error {
		sizes[n.Name] = cmp.Or(sizes[n.Name], n.Size)
		return nil
	}
	// The next checkpoint may have been under way.
	err := errors.Join(t.notes(t.undoLog(saved.Epoch), 0, earliest), t.notes(t.undoLog(saved.Epoch+1), 0, earliest))
	if t.Pattern.Rolls || err != nil {
		return sizes, err
	}
	// A file made since then goes altogether, and one that is gone has gone that way or been taken by a reader.
	maps.DeleteFunc(sizes, func(name string, _ int64) bool { return !t.has(name) })
	return sizes, t.notes(ledgerName, saved.Ledger, func(n note) error { delete(sizes, n.Name); return nil })
}

// compare says why the folder cannot be brought back to a checkpoint, if it cannot.
func (t *tree) compare(saved *treeMark, sizes map[string]int64) (problem string) {
	if !t.has(t.own + "/" + t.undoLog(saved.Epoch)) {
		return "is not as the checkpoint left it: it was emptied or written by another run, or the state is an old copy"
	}
	if !t.Pattern.Rolls && saved.Header != t.Header {
		return "has files with another header than the job now writes"
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		if t.size(name) < sizes[name] {
			return fmt.Sprintf("has less of %s than at the checkpoint, so rows that the job has written would be lost", name)
		}
	}
	return ""
}

// retire brings the files of a path that the sink no longer has to the checkpoint, and completes them.
func (m *treeMark) retire(env connector.SinkEnv) error {
	if _, err := os.Stat(m.Pattern.Folder); errors.Is(err, fs.ErrNotExist) {
		env.Log.Warn("the sink's former folder is not there, so its last files stay as they are", "folder", m.Pattern.Folder)
		return nil
	}
	env.Reset, env.Log = true, slog.New(slog.DiscardHandler) // an earlier start may have done it
	t, err := openTree(m.Pattern, nil, m, env)
	if err != nil {
		return err
	}
	t.finishDue(0)
	return errors.Join(t.publish(t.Whole), t.close())
}
