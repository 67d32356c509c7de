package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/memory"
)

var errCrash = errors.New("crash")

// A fake is a Bucket in memory whose requests fail from one on. That one may have had its effect.
type fake struct {
	mu       sync.Mutex
	files    map[string][]byte
	requests int
	crashAt  int // 0 is never
	lands    bool
	before   func(name string) // is called before each Put and Get
}

func newFake() *fake { return &fake{files: map[string][]byte{}} }

func (f *fake) String() string { return "fake" }

func (f *fake) clone() *fake { return &fake{files: maps.Clone(f.files)} }

func (f *fake) do(request func() error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.requests++; f.crashAt == 0 || f.requests < f.crashAt {
		return request()
	}
	if f.requests == f.crashAt && f.lands {
		return errors.Join(errCrash, request())
	}
	return errCrash
}

func (f *fake) Get(_ context.Context, name string) (content []byte, err error) {
	if f.before != nil {
		f.before(name)
	}
	err = f.do(func() error {
		var found bool
		if content, found = f.files[name]; !found {
			return fs.ErrNotExist
		}
		return nil
	})
	return content, err
}

func (f *fake) Put(_ context.Context, name string, content []byte) error {
	if f.before != nil {
		f.before(name)
	}
	return f.do(func() error {
		if _, found := f.files[name]; found {
			panic(name + " is written twice")
		}
		f.files[name] = bytes.Clone(content)
		return nil
	})
}

func (f *fake) Swap(_ context.Context, name string, old, content []byte) error {
	return f.do(func() error {
		if !bytes.Equal(f.files[name], old) {
			return ErrChanged
		}
		f.files[name] = bytes.Clone(content)
		return nil
	})
}

func (f *fake) List(_ context.Context, folder string) (names []string, err error) {
	err = f.do(func() error {
		names = slices.DeleteFunc(slices.Sorted(maps.Keys(f.files)), func(name string) bool { return !strings.HasPrefix(name, folder) })
		return nil
	})
	return names, err
}

func (f *fake) Delete(_ context.Context, name string) error {
	return f.do(func() error { delete(f.files, name); return nil })
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func refused(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) || errors.Is(err, fs.ErrNotExist) {
			t.Fatalf("got %v, want a refusal with %q", err, word)
		}
	}
}

// changes returns those of a checkpoint, which are the same in every test.
func changes(number uint64) *checkpoint.Delta {
	random, delta := rand.New(rand.NewPCG(number, 8)), new(checkpoint.Delta)
	for range random.IntN(12) {
		key := fmt.Appendf(nil, "%02d", random.IntN(60))
		switch random.IntN(12) {
		case 0:
			delta.Add(checkpoint.DeletePrefix, key[:1], nil)
		case 1, 2:
			delta.Add(checkpoint.Delete, key, nil)
		default:
			delta.Add(checkpoint.Put, key, fmt.Append(nil, random.Uint32()))
		}
	}
	return delta
}

func content(t testing.TB, s checkpoint.Store) map[string]string {
	t.Helper()
	entries := map[string]string{}
	must(t, s.Scan("", func(key, value []byte) error { entries[string(key)] = string(value); return nil }))
	return entries
}

// holds checks that a store is at a checkpoint.
func holds(t *testing.T, s checkpoint.Store, number uint64) {
	t.Helper()
	model := new(memory.Store)
	for model.Latest() < number {
		must(t, model.Commit(changes(model.Latest()+1)))
	}
	if diff := cmp.Diff(content(t, model), content(t, s)); diff != "" || s.Latest() != number {
		t.Fatalf("got checkpoint %d, want %d (-want +got):\n%s", s.Latest(), number, diff)
	}
}

// tryOpen opens a store with tiny parts, which wants a base every few checkpoints.
func tryOpen(t *testing.T, dir string, b Bucket) (*Store, error) {
	s, err := Open(t.Context(), dir, Options{Bucket: b, Job: "job"})
	if err == nil {
		s.site.partBytes, s.site.minBaseBytes = 100, 3*requestBytes
		t.Cleanup(func() { must(t, s.Close()) })
	}
	return s, err
}

func open(t *testing.T, dir string, b Bucket) *Store {
	t.Helper()
	s, err := tryOpen(t, dir, b)
	must(t, err)
	return s
}

// play commits up to a checkpoint, and lets each chore end.
func play(s *Store, number uint64) error {
	for s.Latest() < number {
		if err := s.Commit(changes(s.Latest() + 1)); err != nil {
			return err
		}
		if s.chore != nil {
			<-s.chore.done
		}
	}
	return nil
}

// run takes the job in a folder to a checkpoint.
func run(t *testing.T, dir string, b Bucket, number uint64) {
	t.Helper()
	s := open(t, dir, b)
	must(t, errors.Join(play(s, number), s.Close()))
}

// published checks what an empty machine restores.
func published(t *testing.T, b Bucket, number uint64) {
	t.Helper()
	s, err := Fetch(t.Context(), t.TempDir(), Options{Bucket: b})
	must(t, err)
	holds(t, s, number)
	must(t, s.Close())
}
