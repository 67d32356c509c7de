package disk

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/checkpoint"
)

// live creates a store, fills it, reopens it and fills it further. It reports each checkpoint that it is promised.
func live(files vfs.FS, h history, promised func(id string, checkpoint uint64)) error {
	for _, end := range []int{len(h.commits) / 2, len(h.commits)} {
		s, err := open(files, "/state", nil, Options{})
		if err != nil {
			return err
		}
		for promised(s.ID(), s.Latest()); err == nil && int(s.Latest()) < end; promised(s.ID(), s.Latest()) {
			err = h.play(s, int(s.Latest())+1)
		}
		if err := errors.Join(err, s.Close()); err != nil {
			return err
		}
	}
	return nil
}

type promise struct {
	id         string
	checkpoint uint64
}

// kept fails unless the store holds the promised checkpoint or the next, and can go on from it.
func (p promise) kept(t *testing.T, files vfs.FS, h history) {
	t.Helper()
	s := openIn(t, files)
	if n := s.Latest(); n < p.checkpoint || n > p.checkpoint+1 || p.id != "" && s.ID() != p.id {
		t.Fatalf("got checkpoint %d of %s, after %v was promised", n, s.ID(), p)
	}
	h.verify(t, s)
	must(t, h.play(s, min(int(s.Latest())+1, len(h.commits))))
	h.verify(t, s)
	must(t, s.Close())
}

// cloneSafe keeps CrashClone out of the methods of MemFS that take its read lock twice, where it would deadlock.
type cloneSafe struct {
	vfs.FS
	cloning *sync.Mutex
}

func (c cloneSafe) ReuseForWrite(from, to string, category vfs.DiskWriteCategory) (vfs.File, error) {
	c.cloning.Lock()
	defer c.cloning.Unlock()
	return c.FS.ReuseForWrite(from, to, category)
}

func (c cloneSafe) Link(from, to string) error {
	c.cloning.Lock()
	defer c.cloning.Unlock()
	return c.FS.Link(from, to)
}

func (c cloneSafe) Lock(name string) (io.Closer, error) {
	c.cloning.Lock()
	defer c.cloning.Unlock()
	return c.FS.Lock(name)
}

func TestCrashBeforeEveryWrite(t *testing.T) {
	h, files, random := newHistory(3, 12), newMemory(t), rand.New(rand.NewPCG(3, 0))
	var mu sync.Mutex
	var promised promise
	crashes := map[*vfs.MemFS]promise{}
	must(t, live(errorfs.Wrap(cloneSafe{files, &mu}, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpFileWrite || random.IntN(20) == 0 {
			for _, survives := range []int{0, 100} { // a power cut, and a kill
				crashes[files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: survives, RNG: random})] = promised
			}
		}
		return nil
	})), h, func(id string, checkpoint uint64) {
		mu.Lock()
		defer mu.Unlock()
		promised = promise{id, checkpoint}
	}))
	for crashed, promised := range crashes {
		promised.kept(t, crashed, h)
		delete(crashes, crashed)
	}
}

func TestCrashWhileAStageIsInstalled(t *testing.T) {
	h, files, random := newHistory(3, 4), newMemory(t), rand.New(rand.NewPCG(3, 0))
	var mu sync.Mutex
	var crashes []*vfs.MemFS
	var installing atomic.Bool
	s, err := open(errorfs.Wrap(cloneSafe{files, &mu}, errorfs.InjectorFunc(func(op errorfs.Op) error {
		mu.Lock()
		defer mu.Unlock()
		if installing.Load() && op.Kind.ReadOrWrite() == errorfs.OpIsWrite {
			for _, survives := range []int{0, 100} {
				crashes = append(crashes, files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: survives, RNG: random}))
			}
		}
		return nil
	})), "/state", nil, Options{})
	must(t, err)
	must(t, h.play(s, len(h.commits)))
	stage, err := s.Stage()
	must(t, err)
	must(t, stage.Add(checkpoint.Change{Op: checkpoint.Put, Key: []byte("new"), Value: []byte("content")}))
	installing.Store(true)
	must(t, errors.Join(stage.Install("other", 99, ""), stage.Close(), s.Close()))

	outcomes := map[uint64]bool{}
	for _, crashed := range crashes {
		s := openIn(t, crashed)
		got, err := read(s, "")
		must(t, err)
		switch outcomes[s.Latest()] = true; {
		case s.Latest() != 99:
			h.verify(t, s)
		case s.ID() != "other" || !cmp.Equal(got, contents{"new": "content"}):
			t.Errorf("the new checkpoint of %s has %v", s.ID(), got)
		}
		must(t, s.Close())
	}
	if diff := cmp.Diff(map[uint64]bool{0: true, 4: true, 99: true}, outcomes); diff != "" {
		t.Errorf("checkpoints after a crash (-want +got):\n%s", diff)
	}
}

func TestDiskFillsAtEveryWrite(t *testing.T) {
	h := newHistory(4, 16)
	for room := int64(0); ; room += 1 + room/150 {
		files := newMemory(t)
		var writes atomic.Int64
		var promised promise
		err := live(errorfs.Wrap(files, errorfs.InjectorFunc(func(op errorfs.Op) error {
			if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && op.Kind != errorfs.OpRemove && writes.Add(1) > room {
				return &fs.PathError{Op: "write", Path: op.Path, Err: syscall.ENOSPC}
			}
			return nil
		})), h, func(id string, checkpoint uint64) { promised = promise{id, checkpoint} })
		if err != nil && (!errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "is full")) {
			t.Fatalf("with room for %d writes: %v", room, err)
		}
		promised.kept(t, files, h)
		if writes.Load() <= room {
			return
		}
	}
}

func readFile(t *testing.T, files vfs.FS, name string) []byte {
	file, err := files.Open(name)
	must(t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	must(t, err)
	return content
}

func writeFile(t *testing.T, files vfs.FS, name string, content []byte) {
	file, err := files.Create(name, vfs.WriteCategoryUnspecified)
	must(t, err)
	_, err = file.Write(slices.Clone(content))
	must(t, errors.Join(err, file.Close()))
}

func clone(files *vfs.MemFS) *vfs.MemFS {
	return files.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: rand.New(rand.NewPCG(0, 0))})
}

func TestDamageIsRefusedOrHarmless(t *testing.T) {
	h, files, random := newHistory(5, 30), newMemory(t), rand.New(rand.NewPCG(5, 0))
	must(t, live(files, h, func(string, uint64) {}))
	names, err := files.List("/state/" + databaseName)
	must(t, err)
	slices.Sort(names)
	refusals := 0
	try := func(what string, damage func(*vfs.MemFS)) {
		damaged := clone(files)
		damage(damaged)
		for _, readOnly := range []bool{true, false, false} { // a refusal must not wear off
			var got contents
			s, err := open(damaged, "/state", nil, Options{ReadOnly: readOnly})
			if err == nil {
				got, err = read(s, "")
				must(t, s.Close())
			}
			if err != nil {
				refusals++
				if errors.Is(err, fs.ErrNotExist) || strings.Count(err.Error(), "start over") != 1 {
					t.Fatalf("%s: %v", what, err)
				}
			} else if diff := cmp.Diff(h.states[len(h.commits)], got); diff != "" || int(s.Latest()) != len(h.commits) {
				t.Fatalf("%s: opened at checkpoint %d with\n%s", what, s.Latest(), diff)
			}
		}
	}
	try("database deleted", func(files *vfs.MemFS) { must(t, files.RemoveAll("/state/"+databaseName)) })
	for _, name := range append(names, "../"+headName) {
		name = path.Join("/state", databaseName, name)
		content := readFile(t, files, name)
		try(name+" deleted", func(files *vfs.MemFS) { must(t, files.Remove(name)) })
		for i := range min(len(content), 10) {
			at, bit := random.IntN(len(content)), random.IntN(8)
			try(fmt.Sprintf("%s flipped at %d.%d", name, at, bit), func(files *vfs.MemFS) {
				flipped := slices.Clone(content)
				flipped[at] ^= 1 << bit
				writeFile(t, files, name, flipped)
			})
			at *= min(i, 1)
			try(fmt.Sprintf("%s cut at %d", name, at), func(files *vfs.MemFS) { writeFile(t, files, name, content[:at]) })
		}
	}
	if refusals == 0 {
		t.Error("no damage was noticed")
	}
}

func TestHeadsThatDoNotFit(t *testing.T) {
	const name = "/state/" + headName
	h, files, other := newHistory(6, 4), newMemory(t), newMemory(t)
	must(t, live(other, h, func(string, uint64) {}))
	s := openIn(t, files)
	must(t, h.play(s, 2))
	must(t, s.Close())
	older := clone(files)
	s = openIn(t, files)
	must(t, h.play(s, 4))
	must(t, s.Close())
	newer := readFile(t, files, name)
	newer[0]++
	end := len(newer) - crc32.Size
	binary.BigEndian.PutUint32(newer[end:], crc32.ChecksumIEEE(newer[:end]))

	for want, c := range map[string]struct {
		database *vfs.MemFS
		head     []byte
	}{
		"gone back to checkpoint 2": {older, readFile(t, files, name)},
		"does not follow":           {files, readFile(t, older, name)},
		"different state folders":   {files, readFile(t, other, name)},
		"run the newer build":       {files, newer},
	} {
		mixed := clone(c.database)
		writeFile(t, mixed, name, c.head)
		if _, err := open(mixed, "/state", nil, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
