package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/internal/fuse"
)

type contents map[string]string

// A history is a series of random commits, and what the store holds after each number of them.
type history struct {
	commits [][]*checkpoint.Delta
	states  []contents
}

// newHistory makes every fourth commit or so large enough to be written as a table, and others to fill Pebble's log.
func newHistory(seed uint64, commits int) history {
	random := rand.New(rand.NewPCG(seed, 0))
	key := func(parts int) (key []byte) {
		for range parts {
			key = append(key, []string{"\x00", "a", "seven..", "\xff"}[random.IntN(4)]...)
		}
		return key
	}
	h, state := history{states: []contents{{}}}, contents{}
	for n := range commits {
		deltas := []*checkpoint.Delta{{}, {}}
		deltas[0].Add(checkpoint.Put, []byte("padding"), make([]byte, []int{0, bulkBytes / 4, bulkBytes / 2, bulkBytes}[random.IntN(4)]))
		deltas[0].Add(checkpoint.Delete, []byte("padding"), nil)
		for i := range random.IntN(100) {
			delta := deltas[min(i/20, 1)]
			switch k, dice := key(random.IntN(5)), random.IntN(20); {
			case dice == 0 && (len(k) > 0 || random.IntN(10) == 0):
				delta.Add(checkpoint.DeletePrefix, k, nil)
				maps.DeleteFunc(state, func(key, _ string) bool { return strings.HasPrefix(key, string(k)) })
			case dice < 4:
				delta.Add(checkpoint.Delete, k, nil)
				delete(state, string(k))
			default:
				state[string(k)] = strings.Repeat(fmt.Sprint(n, i), random.IntN(3))
				delta.Add(checkpoint.Put, k, []byte(state[string(k)]))
			}
		}
		h.commits, h.states = append(h.commits, deltas), append(h.states, maps.Clone(state))
	}
	return h
}

// play commits until the store holds checkpoint end.
func (h history) play(s checkpoint.Store, end int) error {
	for int(s.Latest()) < end {
		if err := s.Commit(h.commits[s.Latest()]...); err != nil {
			return err
		}
	}
	return nil
}

// verify fails unless the store holds what its number says.
func (h history) verify(t *testing.T, s checkpoint.Store) {
	t.Helper()
	got, err := read(s, "")
	must(t, err)
	if diff := cmp.Diff(h.states[s.Latest()], got); diff != "" {
		t.Fatalf("checkpoint %d (-want +got):\n%s", s.Latest(), diff)
	}
}

func read(s checkpoint.Store, prefix string) (contents, error) {
	got, keys := contents{}, []string{}
	err := s.Scan(prefix, func(key, value []byte) error {
		got[string(key)], keys = string(value), append(keys, string(key))
		return nil
	})
	if !slices.IsSorted(keys) {
		return nil, fmt.Errorf("out of order: %q", keys)
	}
	return got, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newMemory(t *testing.T) *vfs.MemFS {
	files := vfs.NewCrashableMem()
	must(t, fuse.MakeFolder(files, "/state"))
	return files
}

func openIn(t *testing.T, files vfs.FS) checkpoint.Store {
	t.Helper()
	s, err := open(files, "/state", nil, Options{})
	must(t, err)
	return s
}

func TestAgreesWithAMap(t *testing.T) {
	h, files := newHistory(1, 200), newMemory(t)
	s := openIn(t, files)
	id := s.ID()
	for n := 1; n <= len(h.commits); n++ {
		must(t, h.play(s, n))
		if n%17 == 0 {
			must(t, s.Close())
			s = openIn(t, files)
		}
		if s.ID() != id || s.Latest() != uint64(n) {
			t.Fatalf("got checkpoint %d of %s, want %d of %s", s.Latest(), s.ID(), n, id)
		}
		h.verify(t, s)
		for _, prefix := range []string{"a", "\xff", "a\xff\xff"} {
			want := maps.Clone(h.states[n])
			maps.DeleteFunc(want, func(key, _ string) bool { return !strings.HasPrefix(key, prefix) })
			if got, err := read(s, prefix); err != nil || !cmp.Equal(want, got) {
				t.Fatalf("checkpoint %d, prefix %q: %v\n%s", n, prefix, err, cmp.Diff(want, got))
			}
		}
	}
	must(t, s.Close())
}

// snapshot describes every file under dir.
func snapshot(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			files[path] = fmt.Sprint(info.Size(), info.ModTime())
		}
		return err
	}))
	return files
}

func TestReadersAndSecondCopiesChangeNothing(t *testing.T) {
	root, h := t.TempDir(), newHistory(2, 6)
	dir := filepath.Join(root, "new", "state")
	if _, err := Open(dir, Options{ReadOnly: true}); !errors.Is(err, fs.ErrNotExist) || len(snapshot(t, root)) != 1 {
		t.Fatalf("reading no state: %v, leaving %v", err, snapshot(t, root))
	}
	first, err := Open(dir, Options{})
	must(t, err)
	for _, readOnly := range []bool{false, true} {
		if _, err := Open(dir, Options{ReadOnly: readOnly}); !errors.Is(err, ErrLocked) {
			t.Fatalf("a second copy got %v", err)
		}
	}
	must(t, h.play(first, 6))
	must(t, first.Close())
	must(t, os.Remove(filepath.Join(dir, lockName)))

	before := snapshot(t, root)
	reader, err := Open(dir, Options{ReadOnly: true})
	must(t, err)
	h.verify(t, reader)
	if reader.Latest() != 6 || reader.ID() != first.ID() || reader.Commit() == nil {
		t.Errorf("the reader has checkpoint %d of %s, or can commit", reader.Latest(), reader.ID())
	}
	must(t, reader.Close())
	if diff := cmp.Diff(before, snapshot(t, root)); diff != "" {
		t.Errorf("reading changed files:\n%s", diff)
	}
}
