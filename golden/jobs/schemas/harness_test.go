package schemas

import (
	"encoding/binary"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/twmb/franz-go/pkg/sr"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/streamgen/streamgen/runtime/codec/registry"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

var (
	env  = connector.Env{Log: slog.New(slog.DiscardHandler)}
	same = cmp.Options{cmpopts.EquateEmpty(), cmpopts.EquateComparable(netip.Addr{})}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newRegistry(t testing.TB, options ...srfake.Option) *srfake.Registry {
	r := srfake.New(options...)
	t.Cleanup(r.Close)
	return r
}

func framed(id int, body ...[]byte) []byte {
	return append(binary.BigEndian.AppendUint32([]byte{0}, uint32(id)), slices.Concat(body...)...)
}

// A reader decodes as a source does.
type reader[T any] struct {
	*registry.Decoder[T]
	t      testing.TB
	format connector.Binary
}

func open[T any](t testing.TB, format registry.Format, settings config.KafkaSource) reader[T] {
	opened := must(format.OpenSource(t.Context(), &config.Source{Kafka: &settings}, env))
	return reader[T]{registry.NewDecoder[T](opened, false), t, opened.(connector.Binary)}
}

// readerOf registers the schemas with ids from 1.
func readerOf[T any](t testing.TB, format registry.Format, schemas ...sr.Schema) reader[T] {
	r := newRegistry(t)
	for i, s := range schemas {
		s.Type = format.Language.Type
		r.SeedSchema(string(rune('a'+i)), 1, i+1, s)
	}
	return open[T](t, format, config.KafkaSource{Registry: &config.Registry{URL: r.URL()}})
}

func (r reader[T]) read(value []byte) (v T, seen uint64, err error) {
	if records := []connector.Record{{Value: value}}; !r.format.Knows(records) {
		if err := r.format.Learn(r.t.Context(), records); err != nil {
			r.t.Fatal(err)
		}
	}
	seen, err = r.Decode(value, &v)
	return v, seen, err
}

func (r reader[T]) expect(value []byte, want T) {
	r.t.Helper()
	got, _, err := r.read(value)
	if diff := cmp.Diff(want, got, same); err != nil || diff != "" {
		r.t.Fatalf("%x: %v (-want +got):\n%s", value, err, diff)
	}
}

func (r reader[T]) refuse(value []byte, reason string) {
	r.t.Helper()
	_, _, err := r.read(value)
	expectError(r.t, err, reason)
}

func expectError(t testing.TB, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %.300v, want one with %q", err, want)
	}
}

// writer returns a sink's encoder, and the schema that it registered with id 1.
func writer[T any](t testing.TB, format registry.Format) (func([]byte, *T) ([]byte, error), sr.Schema) {
	r := newRegistry(t)
	opened := must(format.OpenSink(t.Context(), &config.Sink{Kafka: &config.KafkaSink{Topic: "out", Registry: &config.Registry{URL: r.URL()}}}, env))
	registered, ok := r.GetSchema("out-value", 1)
	if !ok || registered.ID != 1 {
		t.Fatalf("out-value has %+v", registered)
	}
	return registry.NewEncoder[T](opened), registered.Schema
}

func randomSale(r *rand.Rand) Sale {
	number := func() int64 {
		return []int64{0, math.MinInt64, math.MaxInt64, int64(r.Uint64()) >> r.IntN(64), int64(r.Uint64()) >> r.IntN(64)}[r.IntN(5)]
	}
	text := func() string { return strings.Repeat([]string{"", "a", "é\x00", "日本"}[r.IntN(4)], 1<<r.IntN(8)) }
	s := Sale{
		ID: text(), Cents: number(), At: time.UnixMicro(number() >> 12), Currency: text(), Small: int8(number()),
		Count: uint32(number()), Ratio: float32(number()) / 8, Raw: []byte(text() + "\xff"), Stock: map[string]int64{},
	}
	for range r.IntN(7) {
		s.Discount, s.Host = new(number()), new(netip.AddrFrom4([4]byte{192, 0, 2, byte(number())}))
		s.Sizes, s.Stock[text()] = append(s.Sizes, int32(number())), number()
		s.Parts = append(s.Parts, Part{Name: text()}, Part{Next: &Part{Name: text(), Next: &Part{}}})
	}
	return s
}
