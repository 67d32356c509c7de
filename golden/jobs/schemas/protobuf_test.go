package schemas

import (
	"bytes"
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/DataDog/sketches-go/ddsketch/pb/sketchpb"
	"github.com/bufbuild/protocompile"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/streamgen/streamgen/runtime/codec/protobuf"
	"github.com/streamgen/streamgen/runtime/codec/scalar"
	"github.com/streamgen/streamgen/runtime/config"
)

const partFile = `syntax = "proto3"; package shop; message Part { string name = 7; }`

// firstMessage compiles a file with the reference compiler.
func firstMessage(t testing.TB, text string) protoreflect.MessageDescriptor {
	files := protocompile.SourceAccessorFromMap(map[string]string{
		"root.proto": text, "part.proto": partFile,
		"confluent/type/decimal.proto": `syntax = "proto3"; package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	})
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: files})}
	return must(compiler.Compile(t.Context(), "root.proto"))[0].Messages().Get(0)
}

func fromJSON(m protoreflect.MessageDescriptor, text []byte) proto.Message {
	message := dynamicpb.NewMessage(m)
	return must(message, protojson.Unmarshal(text, message))
}

func TestProtobufAgreesWithTheReference(t *testing.T) {
	encode, registered := writer[Sale](t, protobuf.Format(describeSinksProtoOut()))
	m, r := firstMessage(t, registered.Schema), readerOf[Sale](t, protobuf.Format(describeSourcesProtoSales()), registered)
	for seed := range uint64(100) {
		sale := randomSale(rand.New(rand.NewPCG(seed, 0)))
		want := fromJSON(m, must(json.Marshal(struct {
			Sale
			Price string `json:"price"`
		}{sale, string(scalar.AppendDecimal(nil, sale.Cents, 2))})))
		r.expect(framed(1, []byte{0}, must(proto.Marshal(want))), sale)
		got, ours := dynamicpb.NewMessage(m), must(encode(nil, &sale))
		if err := proto.Unmarshal(ours[6:], got); err != nil || !proto.Equal(want, got) {
			t.Fatalf("seed %d: %v\nwant %v\ngot  %v", seed, err, want, got)
		}
		r.expect(ours, sale)
	}
}

func TestProtobufWritersDiffer(t *testing.T) {
	const imports = `import "google/protobuf/wrappers.proto"; import "google/protobuf/timestamp.proto"; import "part.proto"; import "confluent/type/decimal.proto";`
	price := must(json.Marshal(big.NewInt(129950).Bytes()))
	for _, c := range []struct {
		syntax, fields, value string
		want                  Sale
		invalid               string
	}{
		{"3", `sint32 small = 1; fixed64 count = 2; sfixed32 discount = 300;`, `{"small":-3,"count":9,"discount":-1}`, Sale{Small: -3, Count: 9, Discount: new(int64(-1))}, ""},
		{"3", `int64 discount = 1;`, `{}`, Sale{Discount: new(int64(0))}, ""},
		{"3", `optional int64 discount = 1; string price = 2;`, `{}`, Sale{}, ""},
		{"3", `google.protobuf.Int64Value discount = 1;`, `{"discount":0}`, Sale{Discount: new(int64(0))}, ""},
		{"3", `google.protobuf.DoubleValue price = 1;`, `{"price":129.95}`, Sale{Cents: 12995}, ""},
		{"3", `confluent.type.Decimal price = 1;`, `{"price":{"value":` + string(price) + `,"scale":3}}`, Sale{Cents: 12995}, ""},
		{"3", `google.protobuf.Timestamp at = 1;`, `{"at":"1969-12-31T23:59:59.5Z"}`, Sale{At: time.UnixMilli(-500)}, ""},
		{"3", `repeated sint32 sizes = 1 [packed = false];`, `{"sizes":[-1,0,2]}`, Sale{Sizes: []int32{-1, 0, 2}}, ""},
		{"3", `repeated fixed32 sizes = 1; map<string, sint64> stock = 2;`, `{"sizes":[1,2],"stock":{"":0,"a":-1}}`, Sale{Sizes: []int32{1, 2}, Stock: map[string]int64{"": 0, "a": -1}}, ""},
		{"3", `enum C { NONE = 0; CHF = 4; } C currency = 1;`, `{"currency":"CHF"}`, Sale{Currency: "CHF"}, ""},
		{"3", `enum C { NONE = 0; } C currency = 1;`, `{}`, Sale{Currency: "NONE"}, ""},
		{"3", `enum C { NONE = 0; } C currency = 1;`, `{"currency":5}`, Sale{}, "no name for 5"},
		{"3", `repeated shop.Part parts = 1; repeated double added = 2; oneof o { int32 small = 3; int32 discount = 4; }`, `{"parts":[{"name":"p"}],"added":[1],"small":2}`, Sale{Small: 2, Parts: []Part{{Name: "p"}}}, ""},
		{"3", `int32 small = 1;`, `{"small":128}`, Sale{}, "field small: 128 does not fit int8"},
		{"3", `uint64 discount = 1;`, `{"discount":"18446744073709551615"}`, Sale{}, "field discount"},
		{"3", `repeated int32 small = 1;`, `{"small":[1]}`, Sale{}, "a repeated field does not fit"},
		{"2", `optional int32 small = 1 [default = -4]; optional string currency = 2 [default = "CHF"];`, `{}`, Sale{Small: -4, Currency: "CHF"}, ""},
		{"2", `optional group G = 1 { optional int32 small = 2; }`, `{"g":{"small":1}}`, Sale{}, ""},
	} {
		t.Run("", func(t *testing.T) {
			text := `syntax = "proto` + c.syntax + `"; ` + imports + " message R { optional string id = 99; " + c.fields + " }"
			root := sr.Schema{Schema: text, References: []sr.SchemaReference{{Name: "part.proto", Subject: "a", Version: 1}}}
			r := readerOf[Sale](t, protobuf.Format(describeSourcesProtoSales()), sr.Schema{Schema: partFile}, root)
			value := framed(2, []byte{0}, must(proto.Marshal(fromJSON(firstMessage(t, text), []byte(c.value)))))
			if c.invalid != "" {
				r.refuse(value, c.invalid)
				return
			}
			r.refuse(value, "field id: required")
			c.want.ID = "x"
			r.expect(protowire.AppendString(protowire.AppendTag(value, 99, protowire.BytesType), "x"), c.want)
		})
	}
}

const nestedFile = `syntax = "proto3"; package shop; import "confluent/meta.proto";
message Other { int32 id = 1; }
message Outer {
  message StockEntry { option map_entry = true; string key = 1; int64 value = 2; }
  message Inner { string id = 1 [(confluent.field_meta) = {doc: "its id"}]; repeated Part parts = 2; }
  string id = 2;
  repeated StockEntry stock = 1;
}
message Part { Part next = 1; }`

func TestProtobufMessageIndexesAndHostileRecords(t *testing.T) {
	r := readerOf[Sale](t, protobuf.Format(describeSourcesProtoSales()), sr.Schema{Schema: nestedFile}, sr.Schema{Schema: "message {"})
	inner := must(new(sr.ConfluentHeader).AppendEncode(nil, 1, []int{1, 1}))
	r.expect(append(inner, "\x0a\x01x"...), Sale{ID: "x"})
	r.expect(framed(1, []byte("\x02\x02\x0a\x05\x0a\x01a\x10\x03")), Sale{Stock: map[string]int64{"a": 3}})
	r.refuse(framed(1, []byte("\x02\x08")), "indexes")
	r.refuse(framed(1, []byte("\xfe\xff\xff\xff\xff\xff\xff\x7f")), "ends too soon")
	r.refuse(framed(2, []byte{0}), "schema 2")
	r.refuse(append(inner, "\x0a\xff\xff\xff\xff\x0fx"...), "ends too soon")
	r.refuse(append(inner, "\x08\x01"...), "wire type")
	r.refuse(append(inner, 0), "impossible")
	r.refuse(append(inner, bytes.Repeat([]byte{0x1b}, 1<<20)...), "1,000 deep")
	var deep []byte
	for range 1001 {
		deep = protowire.AppendBytes([]byte{0x0a}, deep)
	}
	r.refuse(protowire.AppendBytes(append(inner, 0x12), deep), "1,000 deep")
}

func TestStructsFromProtocWorkAsTheyAre(t *testing.T) {
	store := &sketchpb.Store{BinCounts: map[int32]float64{-3: 1.5, 0: 0}, ContiguousBinCounts: []float64{1, 2}, ContiguousBinIndexOffset: -7}
	at := timestamppb.New(time.Unix(-5, 9))
	value := protowire.AppendBytes([]byte{0x0a}, must(proto.MarshalOptions{Deterministic: true}.Marshal(store)))
	value = protowire.AppendBytes(append(value, 0x12), must(proto.Marshal(at)))
	got, _, err := open[Compiled](t, protobuf.Format(describeSourcesCompiled()), config.KafkaSource{}).read(value)
	if err != nil || !proto.Equal(store, got.Store) || !proto.Equal(at, got.At) {
		t.Fatalf("got %v, %v", got, err)
	}
	encode, schema := writer[Compiled](t, protobuf.Format(describeSinksCompiledOut()))
	if ours := must(encode(nil, &got))[6:]; !bytes.Equal(value, ours) {
		t.Errorf("wrote %x, want %x", ours, value)
	}
	if name := firstMessage(t, schema.Schema).Fields().Get(1).Message().FullName(); name != "google.protobuf.Timestamp" {
		t.Errorf("at is a %s", name)
	}
}

func TestBareProtobuf(t *testing.T) {
	orders := open[Order](t, protobuf.Format(describeSourcesBare()), config.KafkaSource{})
	if _, seen, err := orders.read([]byte("\x20\x05")); seen != 0b11 || err != nil {
		t.Errorf("a zero amount and an empty category give seen %b and %v", seen, err)
	}
	encode, _ := writer[Order](t, protobuf.Format(describeSinksProtoOrders()))
	orders.expect(must(encode(nil, &Order{}))[6:], Order{}) // and so it is no tombstone

	sales, path := protobuf.Format(describeSourcesProtoSales()), filepath.Join(t.TempDir(), "shop.proto")
	must(0, os.WriteFile(path, []byte(nestedFile), 0o600))
	open[Sale](t, sales, config.KafkaSource{Schema: &config.SchemaFile{Path: path, Message: "shop.Outer.Inner"}}).expect([]byte("\x0a\x01x"), Sale{ID: "x"})
	for want, settings := range map[string]*config.SchemaFile{"field id of Sale has none": nil, "kafka.schema.message": {Path: path}} {
		_, err := sales.OpenSource(t.Context(), &config.Source{Kafka: &config.KafkaSource{Schema: settings}}, env)
		expectError(t, err, want)
	}
}
