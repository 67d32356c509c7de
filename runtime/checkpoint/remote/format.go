package remote

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/s2"
	"github.com/zeebo/xxh3"
)

// formatVersion covers all files at a url. In every version a file starts with it, and ends in this checksum.
const formatVersion = 1

const sumBytes = 8

// pack returns a file's content. The checksum covers the name, so no file passes for another.
func pack(name string, payload []byte) []byte {
	size := 1 + s2.MaxEncodedLen(len(payload))
	buffer := make([]byte, size, size+sumBytes)
	buffer[0] = formatVersion
	buffer = buffer[:1+len(s2.Encode(buffer[1:], payload))]
	return binary.BigEndian.AppendUint64(buffer, checksum(name, buffer))
}

func checksum(name string, content []byte) uint64 {
	return xxh3.HashSeed(content, xxh3.HashString(name))
}

func unpack(name string, content []byte) ([]byte, error) {
	end := len(content) - sumBytes
	if end < 1 || checksum(name, content[:end]) != binary.BigEndian.Uint64(content[end:]) {
		return nil, damage{name, "fails its checksum"}
	}
	if content[0] != formatVersion {
		return nil, fmt.Errorf("the file %s has format %d, and this build knows only %d; run the newer build that wrote it", name, content[0], formatVersion)
	}
	return s2.Decode(nil, content[1:end])
}

// damage is what is wrong with a file. One that is missing must not pass for there being no state.
type damage struct{ file, problem string }

func (d damage) Error() string {
	return fmt.Sprintf("it is damaged (corrupt or incomplete): the file %s %s. Put the file back, or set checkpoint.url to an empty place: "+
		"a state folder that is up to date is uploaded there, and without one the job starts over, for Kafka with a new group", d.file, d.problem)
}

// dataFolder holds every file but the head. Each is named NUMBER-RANDOM, then its kind, and is written once.
const dataFolder = "data"

// A stem is the start of the names of the files of one checkpoint or base.
type stem struct {
	Number uint64
	Random string
}

func (s stem) String() string { return fmt.Sprintf("%012d-%s", s.Number, s.Random) }

// parseStem takes a stem, or the name of a file in dataFolder.
func parseStem(name string) (stem, bool) {
	name, _, _ = strings.Cut(strings.TrimPrefix(name, dataFolder+"/"), ".")
	digits, random, _ := strings.Cut(name, "-")
	number, err := strconv.ParseUint(digits, 10, 64)
	s := stem{number, random}
	return s, err == nil && s.String() == name && !strings.Contains(name, "/")
}

// manifestFile holds a checkpoint's manifest, a newline and the last part of its changes. Most checkpoints have no other file.
func (s stem) manifestFile() string { return dataFolder + "/" + s.String() + ".checkpoint" }

func (s stem) partFile(i int) string { return fmt.Sprintf("%s/%s.part%d", dataFolder, s, i) }

// A manifest says how to make a checkpoint: from a base, and the changes of each checkpoint since.
type manifest struct {
	Job, ID string
	Base    base
	Spans   []span // the last ends with this checkpoint
	Bytes   int64  // of the changes since the base
	Parts   int    // of this checkpoint's changes, before the one in the manifest's file
}

// A base is the whole content as of a checkpoint. Its zero value is an empty store.
type base struct {
	stem
	Of    stem // the published checkpoint that it equals, if any
	Parts int
	Bytes int64
}

// A span is the checkpoints that one writer has published in a row, which share the random part of their names.
type span struct {
	First, Last uint64
	Random      string
}

// latest returns the stem of the manifest's own checkpoint.
func (m *manifest) latest() stem {
	if len(m.Spans) == 0 {
		return stem{Number: m.Base.Number}
	}
	last := m.Spans[len(m.Spans)-1]
	return stem{last.Last, last.Random}
}

// extend adds the next checkpoint.
func (m *manifest) extend(random string) {
	latest := m.latest()
	if m.Spans = slices.Clone(m.Spans); latest.Random != random {
		m.Spans = append(m.Spans, span{First: latest.Number + 1, Random: random})
	}
	m.Spans[len(m.Spans)-1].Last = latest.Number + 1
}

// rebase drops the checkpoints that a newer base holds, which had so many bytes.
func (m *manifest) rebase(b base, bytes int64) {
	m.Base, m.Bytes = b, m.Bytes-bytes
	m.Spans = slices.DeleteFunc(slices.Clone(m.Spans), func(s span) bool { return s.Last <= b.Number })
	if len(m.Spans) > 0 {
		m.Spans[0].First = b.Number + 1
	}
}

// since returns the checkpoints after a number that is not below the base's.
func (m *manifest) since(number uint64) (stems []stem) {
	for _, s := range m.Spans {
		for n := max(s.First, number+1); n <= s.Last; n++ {
			stems = append(stems, stem{n, s.Random})
		}
	}
	return stems
}

// needs reports whether the files with a stem are part of the checkpoint.
func (m *manifest) needs(s stem) bool {
	return s == m.Base.stem || slices.ContainsFunc(m.Spans, func(p span) bool { return p.Random == s.Random && p.First <= s.Number && s.Number <= p.Last })
}

func (s stem) partFiles(count int) (names []string) {
	for i := range count {
		names = append(names, s.partFile(i))
	}
	return names
}

func manifestFiles(stems []stem) (names []string) {
	for _, s := range stems {
		names = append(names, s.manifestFile())
	}
	return names
}
