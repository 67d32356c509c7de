package schemas

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	hamba "github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/sr"

	"github.com/streamgen/streamgen/runtime/codec/avro"
	"github.com/streamgen/streamgen/runtime/config"
)

// hambaSale is a Sale in the types that the reference library takes.
type hambaSale struct {
	ID       string           `avro:"id"`
	Price    *big.Rat         `avro:"price"`
	At       time.Time        `avro:"at"`
	Currency string           `avro:"currency"`
	Small    int8             `avro:"small"`
	Count    int64            `avro:"count"`
	Ratio    float32          `avro:"ratio"`
	Discount *int64           `avro:"discount"`
	Raw      []byte           `avro:"raw"`
	Sizes    []int32          `avro:"sizes"`
	Stock    map[string]int64 `avro:"stock"`
	Parts    []hambaPart      `avro:"parts"`
	Host     *string          `avro:"host"`
}

type hambaPart struct {
	Name string     `avro:"name"`
	Next *hambaPart `avro:"next"`
}

func partForHamba(p *Part) *hambaPart {
	if p == nil {
		return nil
	}
	return &hambaPart{p.Name, partForHamba(p.Next)}
}

func forHamba(s Sale) hambaSale {
	h := hambaSale{s.ID, big.NewRat(s.Cents, 100), s.At, s.Currency, s.Small, int64(s.Count), s.Ratio, s.Discount, s.Raw, s.Sizes, s.Stock, nil, nil}
	for _, p := range s.Parts {
		h.Parts = append(h.Parts, *partForHamba(&p))
	}
	if s.Host != nil {
		h.Host = new(s.Host.String())
	}
	return h
}

func parseAvro(text string) hamba.Schema {
	return must(hamba.ParseWithCache(text, "", &hamba.SchemaCache{}))
}

func TestAvroAgreesWithTheReference(t *testing.T) {
	encode, registered := writer[Sale](t, avro.Format(describeSinksAvroOut()))
	schema, r := parseAvro(registered.Schema), readerOf[Sale](t, avro.Format(describeSourcesAvroSales()), registered)
	smallBlocks := hamba.Config{BlockLength: 2}.Freeze()
	for seed := range uint64(100) {
		sale := randomSale(rand.New(rand.NewPCG(seed, 0)))
		theirs, ours := framed(1, must(smallBlocks.Marshal(schema, forHamba(sale)))), must(encode(nil, &sale))
		r.expect(theirs, sale)
		r.expect(ours, sale)
		var got hambaSale
		err := hamba.Unmarshal(schema, ours[5:], &got)
		if diff := cmp.Diff(forHamba(sale), got, same, cmp.Comparer(func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })); err != nil || diff != "" {
			t.Fatalf("seed %d: %v (-want +got):\n%s", seed, err, diff)
		}
		for cut := 0; cut < len(theirs) && seed < 4; cut++ {
			r.refuse(theirs[:cut], "")
		}
	}
}

func withField(name, typ string) string {
	return fmt.Sprintf(`{"type":"record","name":"R","namespace":"shop","fields":[{"name":%q,"type":%s},{"name":"ID","type":"string"}]}`, name, typ)
}

func TestAvroWritersDiffer(t *testing.T) {
	decimal := func(scale int) string {
		return fmt.Sprintf(`{"type":"bytes","logicalType":"decimal","precision":60,"scale":%d}`, scale)
	}
	day := time.Date(1969, 12, 30, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		field, typ string
		value      any
		want       Sale
		invalid    string
	}{
		{"ccy", `"string"`, "CHF", Sale{Currency: "CHF"}, ""},
		{"currency", `{"type":"enum","name":"C","symbols":["A","B"]}`, "B", Sale{Currency: "B"}, ""},
		{"currency", `{"type":"fixed","name":"U","size":16,"logicalType":"uuid"}`, [16]byte{0: 0xab, 15: 1}, Sale{Currency: "ab000000-0000-0000-0000-000000000001"}, ""},
		{"currency", `"bytes"`, []byte{0xff}, Sale{}, "not UTF-8"},
		{"currency", `"long"`, int64(1), Sale{}, "field currency: 1 does not fit string"},
		{"added", `{"type":"map","values":{"type":"array","items":["null","double"]}}`, map[string][]*float64{"a": {nil, new(1.5)}}, Sale{}, ""},
		{"price", decimal(1), big.NewRat(-125, 10), Sale{Cents: -1250}, ""},
		{"price", decimal(18), big.NewRat(-12995, 100), Sale{Cents: -12995}, ""},
		{"price", decimal(40), big.NewRat(-12995, 100), Sale{Cents: -12995}, ""},
		{"price", decimal(3), big.NewRat(1005, 1000), Sale{}, "more digits after the point"},
		{"price", decimal(0), big.NewRat(math.MaxInt64, 1), Sale{}, "field price"},
		{"price", `"double"`, 129.95, Sale{Cents: 12995}, ""},
		{"price", `"int"`, 3, Sale{Cents: 300}, ""},
		{"price", `"bytes"`, []byte("12"), Sale{}, "does not fit"},
		{"ratio", `"long"`, int64(3), Sale{Ratio: 3}, ""},
		{"ratio", `"double"`, 1e300, Sale{}, "does not fit float32"},
		{"ratio", `"double"`, math.NaN(), Sale{}, "NaN"},
		{"small", `"int"`, 128, Sale{}, "128 does not fit int8"},
		{"small", `"double"`, 1.5, Sale{}, "field small"},
		{"count", `"int"`, -1, Sale{}, "-1 does not fit uint32"},
		{"discount", `["int","null"]`, new(7), Sale{Discount: new(int64(7))}, ""},
		{"discount", `["int","null"]`, (*int)(nil), Sale{}, ""},
		{"at", `{"type":"int","logicalType":"date"}`, day, Sale{At: day}, ""},
		{"at", `{"type":"long","logicalType":"timestamp-millis"}`, day.Add(time.Millisecond), Sale{At: day.Add(time.Millisecond)}, ""},
		{"at", `"long"`, int64(1), Sale{}, "no unit"},
		{"id", `["null","string"]`, (*string)(nil), Sale{}, "field id: required"},
	} {
		t.Run(c.field, func(t *testing.T) {
			schema := withField(c.field, c.typ)
			r := readerOf[Sale](t, avro.Format(describeSourcesAvroSales()), sr.Schema{Schema: schema})
			value := framed(1, must(hamba.Marshal(parseAvro(c.typ), c.value)), []byte("\x02x"))
			if c.want.ID = "x"; c.want.Currency == "" {
				c.want.Currency = "EUR"
			}
			if c.invalid != "" {
				r.refuse(value, c.invalid)
			} else {
				r.expect(value, c.want)
			}
		})
	}
}

func TestAvroReferences(t *testing.T) {
	part := sr.Schema{Schema: `{"type":"record","name":"Part","namespace":"shop","fields":[{"name":"name","type":"string"}]}`}
	root := sr.Schema{Schema: withField("parts", `{"type":"array","items":"Part"}`), References: []sr.SchemaReference{{Name: "shop.Part", Subject: "a", Version: 1}}}
	r := readerOf[Sale](t, avro.Format(describeSourcesAvroSales()), part, root)
	r.expect(framed(2, []byte("\x02\x02p\x00\x02x")), Sale{ID: "x", Currency: "EUR", Parts: []Part{{Name: "p"}}})
}

func TestAvroHostileRecords(t *testing.T) {
	r := readerOf[Sale](t, avro.Format(describeSourcesAvroSales()),
		sr.Schema{Schema: withField("sizes", `{"type":"array","items":"null"}`)},
		sr.Schema{Schema: withField("inner", `["null","R"]`)},
		sr.Schema{Schema: withField("raw", `"bytes"`)})
	for _, n := range []int64{1 << 20, math.MaxInt64, math.MinInt64} {
		r.refuse(framed(1, binary.AppendVarint(nil, n), []byte{0}), "far more values")
		r.refuse(framed(3, binary.AppendVarint(nil, n)), "ends too soon")
	}
	r.refuse(framed(2, bytes.Repeat([]byte{2}, 1<<20)), "1,000 deep")
	r.refuse(framed(2, []byte{4}), "branch")
	r.refuse(framed(3, bytes.Repeat([]byte{0xff}, 11)), "64 bits")
	r.refuse(framed(3, []byte{0, 0, 0}), "bytes follow")
	r.refuse(framed(9, []byte{0}), "no schema with id 9")
	r.refuse([]byte(`{"id":"x"}`), "zero byte")
}

func TestBareAvroFromAFile(t *testing.T) {
	const schema = `{"type":"record","name":"O","fields":[{"name":"event_time","type":{"type":"long","logicalType":"timestamp-micros"}},{"name":"category","type":"string"}]}`
	path := filepath.Join(t.TempDir(), "order.avsc")
	must(0, os.WriteFile(path, []byte(schema), 0o600))
	r := open[Order](t, avro.Format(describeSourcesOrders()), config.KafkaSource{Schema: &config.SchemaFile{Path: path}})
	value := append(binary.AppendVarint(nil, -7000), "\x02a"...)
	r.expect(value, Order{Category: "a", EventTime: -7})
	if _, seen, _ := r.read(value); seen != 1 && seen != 2 {
		t.Errorf("seen is %b, though of the category and the amount only one is there", seen)
	}
	r.refuse(append(binary.AppendVarint(nil, 7001), 0), "finer than the field's unit")
}
