package disk

import (
	"encoding/binary"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/streamgen/streamgen/runtime/checkpoint"
)

// window replaces one window's state with that of the next.
func window(delta *checkpoint.Delta, n uint64, keys int) {
	delta.Reset()
	delta.Add(checkpoint.DeletePrefix, binary.BigEndian.AppendUint64([]byte("stats/"), n-1), nil)
	key := binary.BigEndian.AppendUint64([]byte("stats/"), n)
	var value [16]byte
	for range keys {
		binary.LittleEndian.PutUint64(value[:], rand.Uint64())
		delta.Add(checkpoint.Put, binary.BigEndian.AppendUint64(key, rand.Uint64()), value[:])
	}
}

func BenchmarkCommit(b *testing.B) {
	for name, keys := range map[string]int{"small": 100, "million": 1e6} {
		b.Run(name, func(b *testing.B) {
			dir := b.TempDir()
			s, err := Open(dir, Options{})
			must(b, err)
			var delta checkpoint.Delta
			for b.Loop() {
				window(&delta, s.Latest()+1, keys)
				must(b, s.Commit(&delta))
			}
			must(b, s.Close())
			var size int64
			must(b, filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
				size += info.Size()
				return err
			}))
			b.ReportMetric(float64(size)/1e6, "disk-MB")
		})
	}
}

// BenchmarkGrowth commits 300,000 new keys of 100 random bytes at a time. With -benchtime 70x the state passes 2 GB.
func BenchmarkGrowth(b *testing.B) {
	s, err := Open(b.TempDir(), Options{})
	must(b, err)
	var delta checkpoint.Delta
	var backlog int32
	entry, random := make([]byte, 100), rand.NewChaCha8([32]byte{})
	for b.Loop() {
		delta.Reset()
		for range 300_000 {
			_, _ = random.Read(entry) // it never fails
			delta.Add(checkpoint.Put, entry[:16], entry[16:])
		}
		must(b, s.Commit(&delta))
		backlog = max(backlog, s.db.Metrics().Levels[0].Sublevels)
	}
	metrics := s.db.Metrics()
	total := metrics.Total()
	b.ReportMetric(float64(backlog), "most-sublevels")
	b.ReportMetric(total.WriteAmp(), "write-amplification")
	b.ReportMetric(float64(metrics.DiskSpaceUsage())/1e6, "disk-MB")
	must(b, s.Close())
}
