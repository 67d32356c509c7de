package remote

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCrashAtEveryRequest(t *testing.T) {
	// The job loses its machine once, so this covers uploading, publishing, new bases, cleaning up and restoring.
	live := func(t *testing.T, b Bucket) (dir, id string, promised uint64, err error) {
		for _, end := range []uint64{5, 6} {
			dir = t.TempDir()
			s, err := tryOpen(t, dir, b)
			if err != nil {
				return dir, id, promised, err
			}
			err = errors.Join(play(s, end), s.Close())
			if id, promised = s.ID(), s.Latest(); err != nil {
				return dir, id, promised, err
			}
		}
		return dir, id, promised, nil
	}
	whole := newFake()
	_, _, _, err := live(t, whole)
	must(t, err)
	random := rand.New(rand.NewPCG(8, 8))
	for at := 1; at <= whole.requests; at++ {
		b, emptyMachine := newFake(), random.IntN(2) == 0
		b.crashAt, b.lands = at, random.IntN(3) > 0
		t.Run(fmt.Sprint(at), func(t *testing.T) {
			t.Parallel()
			dir, id, promised, err := live(t, b)
			if err != nil && !errors.Is(err, errCrash) {
				t.Fatal(err)
			}
			if b.crashAt = 0; emptyMachine {
				dir = t.TempDir()
			}
			s := open(t, dir, b)
			if n := s.Latest(); n < promised || n > promised+1 || promised > 0 && s.ID() != id {
				t.Fatalf("got checkpoint %d of %s, after %d of %s was promised", n, s.ID(), promised, id)
			}
			holds(t, s, s.Latest())
			must(t, play(s, s.Latest()+1))
			published(t, b, s.Latest())
		})
	}
}

func TestDamagedFilesAreRefused(t *testing.T) {
	whole, dir := newFake(), t.TempDir()
	run(t, t.TempDir(), whole, 5)
	random, kinds := rand.New(rand.NewPCG(1, 2)), map[string]bool{}
	var needed []string
	whole.before = func(name string) {
		whole.mu.Lock()
		defer whole.mu.Unlock()
		needed = append(needed, name)
	}
	published(t, whole, 5)
	slices.Sort(needed)
	for _, name := range slices.Compact(needed) {
		kinds[strings.TrimRight(filepath.Ext(name), "0123456789")] = true
		good := whole.files[name]
		flipped, newer := bytes.Clone(good), bytes.Clone(good[:len(good)-sumBytes])
		flipped[random.IntN(len(good))] ^= 1 << random.IntN(8)
		newer[0]++
		for _, c := range []struct {
			content []byte
			word    string
		}{
			{flipped, "checksum"}, {good[:random.IntN(len(good))], "checksum"}, {pack("other", nil), "checksum"}, {nil, "is missing"},
			{binary.BigEndian.AppendUint64(newer, checksum(name, newer)), "newer build"},
		} {
			b := whole.clone()
			if b.files[name] = c.content; c.content == nil {
				delete(b.files, name)
			}
			_, err := tryOpen(t, dir, b)
			refused(t, err, name, c.word)
		}
	}
	if len(kinds) != 3 {
		t.Errorf("damaged only %v", kinds)
	}
	holds(t, open(t, dir, whole), 5)
}

func TestEveryBitAndLengthOfAFileIsChecked(t *testing.T) {
	good := pack("name", changes(3).Bytes())
	for bit := range 8 * len(good) {
		flipped := bytes.Clone(good)
		flipped[bit/8] ^= 1 << (bit % 8)
		for _, bad := range [][]byte{flipped, good[:bit/8]} {
			_, err := unpack("name", bad)
			refused(t, err, "checksum")
		}
	}
}

func TestDamagedFolderIsRestored(t *testing.T) {
	for _, name := range []string{"checkpoint.head", "checkpoint.db"} {
		b, dir := newFake(), t.TempDir()
		run(t, dir, b, 4)
		must(t, os.RemoveAll(filepath.Join(dir, name)))
		_, err := tryOpen(t, dir, newFake())
		refused(t, err, "damaged")
		holds(t, open(t, dir, b), 4)
	}
}

func TestLostFileIsUploadedAgain(t *testing.T) {
	b, dir := newFake(), t.TempDir()
	run(t, dir, b, 2)
	delete(b.files, slices.Sorted(maps.Keys(b.files))[0])
	run(t, dir, b, 3)
	published(t, b, 3)
}

func TestSecondWriterStops(t *testing.T) {
	b := newFake()
	first := open(t, t.TempDir(), b)
	must(t, play(first, 2))
	second := open(t, t.TempDir(), b)
	must(t, play(first, 3))
	for range 2 {
		refused(t, second.Commit(changes(99)), "another copy")
	}
	must(t, play(first, 4))
	published(t, b, 4)
}

func TestStaleCleanUpSparesTheSuccessor(t *testing.T) {
	b := newFake()
	stale := open(t, t.TempDir(), b)
	must(t, play(stale, 2))
	successor := open(t, t.TempDir(), b)
	for n := uint64(3); n < 9; n++ {
		must(t, errors.Join(play(successor, n), stale.site.cleanUp(t.Context(), stale.manifest)))
		published(t, b, n)
	}
}

func TestSlowBaseHoldsNothingUp(t *testing.T) {
	b := newFake()
	s := open(t, t.TempDir(), b)
	must(t, play(s, 2))
	release := make(chan struct{})
	b.before = func(name string) {
		if !strings.Contains(name, s.random) {
			<-release
		}
	}
	for s.Latest() < 9 {
		must(t, s.Commit(changes(s.Latest()+1)))
	}
	close(release)
	<-s.chore.done
	must(t, play(s, 10))
	if s.manifest.Base.Number != 3 {
		t.Errorf("the base is that of checkpoint %d, want 3", s.manifest.Base.Number)
	}
	published(t, b, 10)
}

func TestFetchOutlivesACleanUp(t *testing.T) {
	b := newFake()
	s := open(t, t.TempDir(), b)
	must(t, play(s, 2))
	b.before = func(name string) {
		if name != headName {
			b.before = nil
			must(t, play(s, 9))
		}
	}
	published(t, b, 9)
}
