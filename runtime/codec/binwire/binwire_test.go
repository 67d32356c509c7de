package binwire

import (
	"errors"
	"math"
	"net/netip"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/streamgen/streamgen/runtime/eventtime"
)

type sample struct {
	Small   int8
	Large   uint64
	Float   float64
	Flag    bool
	Text    string
	Blob    []byte
	Next    *sample
	List    []string
	Pair    [2]int
	Map     map[string]struct{}
	Time    time.Time
	Stamp   eventtime.Stamp
	Address netip.Addr
	Any     any
}

func codeSample(c *Coder, v *sample) {
	Int(c, &v.Small)
	Int(c, &v.Large)
	Float(c, &v.Float)
	Bool(c, &v.Flag)
	String(c, &v.Text)
	Blob(c, &v.Blob)
	Pointer(c, &v.Next, codeSample)
	Slice(c, &v.List, String)
	Array(c, v.Pair[:], Int)
	Map(c, &v.Map, String, Empty)
	Time(c, &v.Time)
	Stamp(c, &v.Stamp)
	Binary(c, &v.Address)
	JSON(c, &v.Any)
}

func full() sample {
	return sample{
		-128, math.MaxUint64, math.Inf(-1), true, "a\x00é", []byte{0, 255},
		&sample{Float: math.NaN(), Blob: []byte{}, List: []string{}, Map: map[string]struct{}{}},
		[]string{"", "b"}, [2]int{math.MinInt, 1}, map[string]struct{}{"": {}, "c": {}},
		time.Date(1969, 1, 2, 3, 4, 5, 6, time.FixedZone("", -5*3600)),
		eventtime.Stamp{W: eventtime.Min, Seq: 9, Origin: math.MaxUint32, Index: 2},
		netip.MustParseAddr("2001:db8::1"), map[string]any{"d": []any{1.5, nil}},
	}
}

func diff(want, got sample) string {
	return cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateComparable(netip.Addr{}),
		cmp.Transformer("text", func(t time.Time) string { return t.Format(time.RFC3339Nano) }))
}

func written(v sample) []byte {
	var c Coder
	codeSample(&c, &v)
	return c.Bytes
}

func TestRoundTrip(t *testing.T) {
	reusing := func(data []byte) (c Coder) {
		c.Borrow(written(full()))
		codeSample(&c, new(sample))
		c.Borrow(data)
		return c
	}
	for name, reader := range map[string]func([]byte) Coder{"copying": Read, "borrowing": Borrow, "reusing": reusing} {
		for _, pair := range [][2]sample{{full(), {}}, {{}, full()}} {
			want, got := pair[0], pair[1]
			c := reader(written(want))
			codeSample(&c, &got)
			if d := diff(want, got); d != "" || c.Err() != nil || len(c.Bytes) > 0 {
				t.Errorf("%s: error %v, %d bytes left (-want +got):\n%s", name, c.Err(), len(c.Bytes), d)
			}
		}
	}
}

func TestCopiesShareNoMemory(t *testing.T) {
	original, data := full(), written(full())
	var read sample
	c := Read(data)
	codeSample(&c, &read)
	clone := Clone(original, codeSample)
	clear(data)
	clear(original.Blob)
	clear(original.List)
	clear(original.Map)
	original.Next.Small++
	if d := diff(full(), read) + diff(full(), clone); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

func TestTruncatedInput(t *testing.T) {
	data := written(full())
	for n := range data {
		c := Read(data[:n])
		if codeSample(&c, new(sample)); !errors.Is(c.Err(), ErrCorrupt) {
			t.Errorf("%d of %d bytes: got %v", n, len(data), c.Err())
		}
	}
}

func TestLengthBeyondTheInput(t *testing.T) {
	var list []string
	c := Read([]byte{1, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f})
	if Slice(&c, &list, String); !errors.Is(c.Err(), ErrCorrupt) || len(list) > 0 {
		t.Errorf("got %d items and %v", len(list), c.Err())
	}
}
