package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
)

// runLocally takes the job in a folder to a checkpoint, with no url.
func runLocally(t *testing.T, dir string, number uint64) {
	s, err := disk.Open(dir, disk.Options{})
	must(t, err)
	for s.Latest() < number {
		must(t, s.Commit(changes(s.Latest()+1)))
	}
	must(t, s.Close())
}

func TestFilesStayFew(t *testing.T) {
	b := newFake()
	s := open(t, t.TempDir(), b)
	for n := range uint64(100) {
		if must(t, play(s, n)); len(b.files) > 30 {
			t.Fatalf("%d files at checkpoint %d", len(b.files), n)
		}
	}
	published(t, b, 99)
}

func TestFolderThatIsBehind(t *testing.T) {
	for _, end := range []uint64{2, 3, 4, 5, 12} {
		b, dir := newFake(), t.TempDir()
		run(t, dir, b, 2)
		run(t, t.TempDir(), b, end)
		s := open(t, dir, b)
		holds(t, s, end)
		must(t, play(s, end+1))
		published(t, b, end+1)
	}
}

func TestURLIsSetLater(t *testing.T) {
	b, dir := newFake(), t.TempDir()
	for _, n := range []uint64{5, 10} { // for the first time, and after a time without it
		runLocally(t, dir, n)
		run(t, dir, b, n+1)
		published(t, b, n+1)
	}
	moved := folder(t.TempDir())
	run(t, dir, moved, 12)
	published(t, moved, 12)
}

func TestMisfitsAreRefused(t *testing.T) {
	b, other, dir := newFake(), newFake(), t.TempDir()
	run(t, dir, b, 2)
	older := b.clone()
	run(t, dir, b, 3)
	run(t, t.TempDir(), other, 3)
	for _, c := range []struct {
		dir, word string
		o         Options
	}{
		{dir, "it is empty", Options{Bucket: newFake()}}, {dir, "older", Options{Bucket: older}}, {dir, "another history", Options{Bucket: other}},
		{t.TempDir(), "of job job, not of second", Options{Bucket: b, Job: "second"}},
	} {
		_, err := Preview(t.Context(), c.dir, c.o)
		refused(t, err, c.word)
		_, err = Open(t.Context(), c.dir, c.o)
		refused(t, err, c.word)
	}
	holds(t, open(t, dir, b), 3)
}

func TestPreviewChangesNothing(t *testing.T) {
	b, behind, live, empty, scratch := newFake(), t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", scratch)
	o := Options{Bucket: b, Job: "job"}
	if _, err := Preview(t.Context(), empty, o); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("got %v with no state", err)
	}
	run(t, behind, b, 1)
	must(t, play(open(t, live, b), 2))
	before := b.clone()
	for _, dir := range []string{behind, live, empty} {
		s, err := Preview(t.Context(), dir, o)
		must(t, err)
		holds(t, s, 2)
		refused(t, s.Commit(), "reading only")
		must(t, s.Close())
	}
	if diff := cmp.Diff(before.files, b.files); diff != "" {
		t.Error(diff)
	}
	for _, dir := range []string{empty, scratch} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}

// A cell is a Head that is kept elsewhere.
type cell struct {
	name    string
	failure error
}

func (c *cell) Read(context.Context) (string, error) { return c.name, nil }

func (c *cell) Write(_ context.Context, _ uint64, name string) error {
	if c.failure == nil {
		c.name = name
	}
	return c.failure
}

func TestReplace(t *testing.T) {
	head, dir, stale := new(cell), t.TempDir(), t.TempDir()
	o := Options{Bucket: newFake(), Head: head, ID: "given"}
	reopen := func(dir string, number uint64, want map[string]string) *Store {
		t.Helper()
		s, err := Open(t.Context(), dir, o)
		must(t, err)
		if s.ID() != "given" || s.Latest() != number || !cmp.Equal(want, content(t, s)) {
			t.Fatalf("got checkpoint %d of %s with %d entries, want %d with %d", s.Latest(), s.ID(), len(content(t, s)), number, len(want))
		}
		return s
	}
	first, second := map[string]string{}, map[string]string{}
	s := reopen(dir, 0, first)
	must(t, s.Replace(func(put func(key, value []byte) error) error {
		random := rand.New(rand.NewPCG(1, 1))
		for i := range 300 { // more than is held in memory
			key, value := fmt.Sprint(random.IntN(200)), strings.Repeat(fmt.Sprintf("%4d", i), 10_000)
			first[key], second["k"+key] = value, value[:4]
			must(t, put([]byte(key), []byte(value)))
		}
		return nil
	}))
	must(t, errors.Join(s.Close(), reopen(stale, 1, first).Close()))
	shorten := func(put func(key, value []byte) error) error {
		return s.Scan("", func(key, value []byte) error { return put(bytes.Join([][]byte{nil, key}, []byte("k")), value[:4]) })
	}
	s, head.failure = reopen(dir, 1, first), errCrash
	refused(t, errors.Join(s.Replace(shorten), s.Close()), "crash")
	s, head.failure = reopen(dir, 1, first), nil
	must(t, errors.Join(s.Replace(shorten), s.Commit(), s.Close()))
	for _, dir := range []string{dir, stale, t.TempDir()} {
		must(t, reopen(dir, 3, second).Close())
	}
}
