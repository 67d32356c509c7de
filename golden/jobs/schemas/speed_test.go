package schemas

import (
	"math/rand/v2"
	"testing"

	"github.com/streamgen/streamgen/runtime/codec/avro"
	"github.com/streamgen/streamgen/runtime/codec/protobuf"
	"github.com/streamgen/streamgen/runtime/codec/registry"
	"github.com/streamgen/streamgen/runtime/connector"
)

type codec[T any] struct {
	name   string
	encode func([]byte, *T) ([]byte, error)
	decode func([]byte, *T) (uint64, error)
}

// codecOf writes and reads through a registry.
func codecOf[T any](t testing.TB, sink, source registry.Format) codec[T] {
	encode, schema := writer[T](t, sink)
	r := readerOf[T](t, source, schema)
	must(0, r.format.Learn(t.Context(), []connector.Record{{Value: framed(1)}}))
	return codec[T]{sink.Name(), encode, r.Decode}
}

func saleCodecs(t testing.TB) []codec[Sale] {
	return []codec[Sale]{
		codecOf[Sale](t, avro.Format(describeSinksAvroOut()), avro.Format(describeSourcesAvroSales())),
		codecOf[Sale](t, protobuf.Format(describeSinksProtoOut()), protobuf.Format(describeSourcesProtoSales())),
	}
}

var usualSale = Sale{
	ID: "order-1234567", Cents: 12995, At: randomSale(rand.New(rand.NewPCG(1, 0))).At, Currency: "EUR", Count: 3, Ratio: 0.5,
	Discount: new(int64(250)), Sizes: []int32{38, 40, 42}, Parts: []Part{{Name: "left"}, {Name: "right", Next: &Part{Name: "lace"}}},
}

func TestNothingIsAllocated(t *testing.T) {
	for _, c := range saleCodecs(t) {
		var into Sale
		var value []byte
		if n := testing.AllocsPerRun(100, func() {
			value = must(c.encode(value[:0], &usualSale))
			must(c.decode(value, &into))
		}); n != 0 {
			t.Errorf("%s allocates %v times for each record", c.name, n)
		}
	}
}

// Whatever is read must be written and read again as the same.
func FuzzDecode(f *testing.F) {
	codecs := saleCodecs(f)
	for seed := range uint64(8) {
		sale := randomSale(rand.New(rand.NewPCG(seed, 0)))
		f.Add(must(codecs[seed%2].encode(nil, &sale))[5:])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, c := range codecs {
			var sale Sale
			if _, err := c.decode(framed(1, body), &sale); err != nil {
				continue
			}
			first := must(c.encode(nil, &sale))
			must(c.decode(first, &sale))
			if second := must(c.encode(nil, &sale)); string(first) != string(second) {
				t.Errorf("%s: %x became %x", c.name, first, second)
			}
		}
	})
}

func benchmark[T any](b *testing.B, event T, codecs ...codec[T]) {
	for _, c := range codecs {
		value := must(c.encode(make([]byte, 0, 1024), &event))
		b.Run("decode/"+c.name, func(b *testing.B) {
			for into := new(T); b.Loop(); {
				must(c.decode(value, into))
			}
		})
		b.Run("encode/"+c.name, func(b *testing.B) {
			for b.Loop() {
				must(c.encode(value[:0], &event))
			}
		})
	}
}

func BenchmarkOrder(b *testing.B) {
	benchmark(b, Order{OrderID: "order-1234567", Category: "electronics", Amount: 129.95, EventTime: 1700000000123},
		codec[Order]{"json", appendOrder, new(orderDecoder).decode},
		codecOf[Order](b, avro.Format(describeSinksAvroOrders()), avro.Format(describeSourcesOrders())),
		codecOf[Order](b, protobuf.Format(describeSinksProtoOrders()), protobuf.Format(describeSourcesBare())))
}

func BenchmarkSale(b *testing.B) {
	benchmark(b, usualSale, append(saleCodecs(b), codec[Sale]{"json", appendSale, new(saleDecoder).decode})...)
}
