package records

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/snappy/xerial"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/streamgen/streamgen/runtime/connector"
)

type encoding struct {
	attributes int16
	compress   func([]byte) []byte
}

func streamed(open func(io.Writer) io.WriteCloser) func([]byte) []byte {
	return func(plain []byte) []byte {
		var out bytes.Buffer
		w := open(&out)
		_, err := w.Write(plain)
		if err := errors.Join(err, w.Close()); err != nil {
			panic(err)
		}
		return out.Bytes()
	}
}

func lz4With(options ...lz4.Option) encoding {
	return encoding{3, streamed(func(out io.Writer) io.WriteCloser {
		w := lz4.NewWriter(out)
		if err := w.Apply(options...); err != nil {
			panic(err)
		}
		return w
	})}
}

var (
	plain     = encoding{0, slices.Clone[[]byte]}
	encodings = map[string]encoding{
		"none":        plain,
		"gzip":        {1, streamed(func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) })},
		"snappy":      {2, func(b []byte) []byte { return snappy.Encode(nil, b) }},
		"snappy-java": {2, func(b []byte) []byte { return xerial.Encode(nil, b) }},
		"lz4":         lz4With(lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false)),
		"lz4-options": {3, func(b []byte) []byte {
			return lz4With(lz4.BlockSizeOption(lz4.Block256Kb), lz4.BlockChecksumOption(true), lz4.SizeOption(uint64(len(b)))).compress(b)
		}},
		"zstd": {4, streamed(func(out io.Writer) io.WriteCloser {
			w, _ := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<17))
			return w
		})},
	}
)

func value(offset int64) string {
	return fmt.Sprintf(`{"orderId":"%016x","category":"category-%02d","amount":%3d.95,"eventTime":%d,"isTest":false,"n":"xxxx"}`,
		uint64(offset)*0x9e3779b97f4a7c15, offset*7%50, offset*31%1000, 1700000000000+offset)
}

func between(first, end int64) (offsets []int64) {
	for o := first; o < end; o++ {
		offsets = append(offsets, o)
	}
	return offsets
}

// encode builds, with kmsg, a batch that spans first to last and holds records at the offsets.
func encode(e encoding, producer, first, last int64, offsets ...int64) []byte {
	var body []byte
	for _, offset := range offsets {
		r := kmsg.Record{OffsetDelta: int32(offset - first), Value: []byte(value(offset))}
		r.Length = int32(len(r.AppendTo(nil)) - 1)
		body = r.AppendTo(body)
	}
	b := kmsg.RecordBatch{
		FirstOffset: first, Magic: magic, Attributes: e.attributes, LastOffsetDelta: int32(last - first),
		ProducerID: producer, NumRecords: int32(len(offsets)), Records: e.compress(body),
	}
	return seal(b.AppendTo(nil))
}

func seal(b []byte) []byte {
	binary.BigEndian.PutUint32(b[atLength:], uint32(len(b)-atLeaderEpoch))
	binary.BigEndian.PutUint32(b[atChecksum:], crc32.Checksum(b[atAttributes:], castagnoli))
	return b
}

func dense(e encoding, batches, size int64) (data []byte) {
	for first := int64(0); first < batches*size; first += size {
		data = append(data, encode(e, -1, first, first+size-1, between(first, first+size)...)...)
	}
	return data
}

// expect reads everything, and checks the records' offsets and values and where the cursor ends.
func expect(t *testing.T, c *Cursor, want []int64, end int64) {
	t.Helper()
	var got []int64
	dst := make([]connector.Record, connector.BatchRecords)
	for !c.Done() {
		n, err := c.Read(dst)
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range dst[:n] {
			if got = append(got, r.Offset); string(r.Value) != value(r.Offset) {
				t.Fatalf("offset %d has the value %q", r.Offset, r.Value)
			}
		}
	}
	if diff := cmp.Diff(want, got); diff != "" || c.Offset != end {
		t.Errorf("ended at %d, want %d; offsets (-want +got):\n%s", c.Offset, end, diff)
	}
}

func TestEncodings(t *testing.T) {
	for name, e := range encodings {
		t.Run(name, func(t *testing.T) {
			for _, shape := range [][2]int64{{20, 1}, {12, 100}, {2, 3000}} {
				c := Cursor{Offset: 5}
				c.Load(dense(e, shape[0], shape[1]), nil)
				expect(t, &c, between(5, shape[0]*shape[1]), shape[0]*shape[1])
			}
		})
	}
}

func TestTinyBatchesFillARead(t *testing.T) {
	var c Cursor
	c.Load(dense(plain, 600, 1), nil)
	if n, err := c.Read(make([]connector.Record, connector.BatchRecords)); n != connector.BatchRecords || err != nil {
		t.Errorf("got %d records, %v", n, err)
	}
}

func TestGapsAndEmptyBatches(t *testing.T) {
	var c Cursor
	c.Load(slices.Concat(encode(plain, -1, 3, 9, 4, 7), encode(plain, -1, 20, 29, 20), encode(plain, 1, 30, 39)), nil)
	expect(t, &c, []int64{4, 7, 20}, 40)
}

func TestTimestamps(t *testing.T) {
	for _, test := range []struct {
		attributes      int16
		base, max, want int64
	}{{0, 10, 20, 10}, {logAppendTime, 10, 20, 20}, {0, -1, -1, connector.NoTimestamp}} {
		b := encode(encoding{test.attributes, plain.compress}, -1, 0, 0, 0)
		binary.BigEndian.PutUint64(b[atBaseTimestamp:], uint64(test.base))
		binary.BigEndian.PutUint64(b[atMaxTimestamp:], uint64(test.max))
		var dst [1]connector.Record
		if err := readAll(new(Cursor), dst[:], seal(b)); err != nil || dst[0].Timestamp != test.want {
			t.Errorf("%+v: got %d, %v", test, dst[0].Timestamp, err)
		}
	}
}

func TestInterleavedTransactions(t *testing.T) {
	data, marker := encoding{transactional, plain.compress}, encoding{transactional | control, plain.compress}
	var log []byte
	for offset, b := range []struct {
		encoding
		producer int64
	}{{data, 1}, {data, 2}, {plain, -1}, {marker, 1}, {data, 1}, {marker, 2}, {data, 2}, {marker, 1}, {data, 1}, {marker, 2}, {marker, 1}} {
		log = append(log, encode(b.encoding, b.producer, int64(offset), int64(offset), int64(offset))...)
	}
	var c Cursor
	c.Load(log, []Aborted{{ProducerID: 1, FirstOffset: 8}, {ProducerID: 2, FirstOffset: 6}, {ProducerID: 1, FirstOffset: 0}})
	expect(t, &c, []int64{1, 2, 4}, 11)
}

func TestScan(t *testing.T) {
	first, second := encode(plain, -1, 0, 1, 0, 1), encode(plain, -1, 5, 5, 5)
	data := slices.Concat(first, second)
	check := func(data []byte, end int64, want Span) {
		t.Helper()
		if got, err := Scan(data, end); got != want || err != nil {
			t.Errorf("Scan of %d bytes = %+v, %v, want %+v", len(data), got, err, want)
		}
	}
	for cut := range len(second) {
		var piece Span
		if cut > atMagic {
			piece.LargestBatch = len(first) // so that the next fetch can ask for all of it
		}
		check(data[:cut], math.MaxInt64, piece)
		check(data[:len(first)+cut], math.MaxInt64, Span{Bytes: len(first), LargestBatch: len(first), NextOffset: 2})
	}
	check(data, 6, Span{Bytes: len(data), LargestBatch: len(first), NextOffset: 6})
	check(data, 4, Span{Bytes: len(first), LargestBatch: len(first), NextOffset: 2, ReachedEnd: true})

	old := (&kmsg.MessageV1{Magic: 1, MessageSize: 23, Value: []byte("v")}).AppendTo(nil)
	if _, err := Scan(old, 1); err == nil || !strings.Contains(err.Error(), "message format 1") {
		t.Errorf("got %v for an old message", err)
	}
}

func readAll(c *Cursor, dst []connector.Record, data []byte) (err error) {
	c.Offset = 0
	for c.Load(data, nil); !c.Done() && err == nil; {
		_, err = c.Read(dst)
	}
	return err
}

func TestDamage(t *testing.T) {
	good, dst := dense(plain, 1, 3), make([]connector.Record, 8)
	for at := atChecksum; at < len(good); at++ {
		bad := slices.Clone(good)
		bad[at] ^= 1
		if err := readAll(new(Cursor), dst, bad); !errors.Is(err, errChecksum) {
			t.Fatalf("a flipped bit in byte %d gives %v", at, err)
		}
	}
	for _, count := range []byte{2, 4} {
		bad := slices.Clone(good)
		bad[headerBytes-1] = count
		if err := readAll(new(Cursor), dst, seal(bad)); !errors.Is(err, errMalformed) {
			t.Errorf("a count of %d gives %v", count, err)
		}
	}
	if err := readAll(new(Cursor), dst, encode(plain, -1, 0, 1, 0, 9)); !errors.Is(err, errMalformed) {
		t.Errorf("a record outside its batch gives %v", err)
	}
}

func TestDecompressionBombs(t *testing.T) {
	const piece = 1 << 20
	for _, name := range []string{"gzip", "snappy-java", "lz4", "zstd"} {
		e := encodings[name]
		bomb := e.compress(make([]byte, piece))
		repeated := bomb
		if name == "snappy-java" {
			repeated = bomb[xerialHeaderBytes:]
		}
		bomb = slices.Concat(bomb, bytes.Repeat(repeated, maxPlainBytes/piece))
		if _, err := decompress(byte(e.attributes), nil, bomb); !errors.Is(err, errTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, e := range encodings {
		f.Add(dense(e, 1, 3))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		inputs := [][]byte{data}
		if len(data) >= headerBytes { // get past the checksum too
			inputs = append(inputs, seal(slices.Clone(data)))
		}
		for _, data := range inputs {
			if span, _ := Scan(data, math.MaxInt64); span.Bytes > len(data) {
				t.Fatalf("a span of %d bytes in %d", span.Bytes, len(data))
			}
			var c Cursor
			var dst [2]connector.Record
			for c.Load(data, []Aborted{{ProducerID: 1}}); !c.Done(); {
				next := c.Offset
				n, err := c.Read(dst[:])
				if err != nil {
					break
				}
				for _, r := range dst[:n] {
					if r.Offset < next || r.Offset >= c.Offset {
						t.Fatalf("offset %d is not in [%d, %d)", r.Offset, next, c.Offset)
					}
					next = r.Offset + 1
					r.Headers.Get("name")
				}
			}
		}
	})
}

func BenchmarkRead(b *testing.B) {
	const total = 6000
	dst := make([]connector.Record, connector.BatchRecords)
	run := func(name string, size int64) {
		b.Run(fmt.Sprintf("%s/batch=%d", name, size), func(b *testing.B) {
			var c Cursor
			data := dense(encodings[name], total/size, size)
			for b.Loop() {
				if err := readAll(&c, dst, data); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*total), "ns/record")
		})
	}
	run("none", 1)
	for name := range encodings {
		run(name, 120)
	}
}
