//go:build unix

package remote

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
	"github.com/streamgen/streamgen/runtime/internal/s3test"
)

type counted struct {
	Bucket
	bytes atomic.Int64
}

func (c *counted) Put(ctx context.Context, name string, content []byte) error {
	c.bytes.Add(int64(len(content)))
	return c.Bucket.Put(ctx, name, content)
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// entry is like that of a running sum.
func entry(n int) (key, value []byte) {
	key = binary.BigEndian.AppendUint64([]byte("state/totals/k"), uint64(n)*0x9e3779b97f4a7c15)
	return key, binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, rand.Uint64N(1e6)), 17e11+rand.Uint64N(1e8))
}

// BenchmarkCommit changes 1% of the keys in each checkpoint. Its figures include compactions and new bases.
func BenchmarkCommit(b *testing.B) {
	for _, c := range []struct {
		name string
		keys int
		s3   bool
	}{{"10k/local", 1e4, false}, {"10k/s3", 1e4, true}, {"10M/local", 1e7, false}, {"10M/s3", 1e7, true}} {
		b.Run(c.name, func(b *testing.B) {
			bucket, dir := &counted{Bucket: folder(b.TempDir())}, b.TempDir()
			if c.s3 {
				server, prefix := s3test.Folder(b)
				bucket.Bucket = &objects{server, prefix[:len(prefix)-1], newSite(b.Context(), Options{}).Log}
			}
			filled, err := Open(b.Context(), dir, Options{Bucket: bucket})
			must(b, err)
			must(b, filled.Replace(func(put func(key, value []byte) error) (err error) {
				for n := 0; n < c.keys && err == nil; n++ {
					err = put(entry(n))
				}
				return err
			}))
			var s checkpoint.Store = filled
			if !c.s3 {
				must(b, s.Close())
				s, err = disk.Open(dir, disk.Options{})
				must(b, err)
			}
			base, began := bucket.bytes.Swap(0), cpuTime(b)
			var delta checkpoint.Delta
			for b.Loop() {
				for range c.keys / 100 {
					key, value := entry(rand.IntN(c.keys))
					delta.Add(checkpoint.Put, key, value)
				}
				must(b, s.Commit(&delta))
				delta.Reset()
			}
			b.ReportMetric(float64(cpuTime(b)-began)/1e6/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(bucket.bytes.Load())/1e3/float64(b.N), "upload-kB/op")
			b.ReportMetric(float64(base)/1e6, "base-MB")
			must(b, s.Close())
			if c.s3 {
				began = cpuTime(b)
				s, err = Fetch(b.Context(), b.TempDir(), Options{Bucket: bucket})
				must(b, err)
				b.ReportMetric((cpuTime(b) - began).Seconds(), "restore-cpu-s")
				must(b, s.Close())
			}
		})
	}
}
