package rowwire_test

import (
	"encoding/hex"
	"math"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/codec/rowwire"
	"github.com/streamgen/streamgen/runtime/connector"
)

// The bytes are in stored checkpoints, and the text decides a record's Kafka partition, so neither may change.
func TestForms(t *testing.T) {
	for _, test := range []struct {
		kind             connector.ColumnType
		value            []byte
		hex, plain, json string
	}{
		{connector.Bool, rowwire.AppendBool(nil, true), "01", "true", "true"},
		{connector.Int, rowwire.AppendInt(nil, -2), "7ffffffffffffffe", "-2", "-2"},
		{connector.Int, rowwire.AppendInt(nil, 1<<53+1), "8020000000000001", "9007199254740993", "9007199254740993"},
		{connector.Uint, rowwire.AppendUint(nil, math.MaxUint64), "ffffffffffffffff", "18446744073709551615", "18446744073709551615"},
		{connector.Decimal, rowwire.AppendInt(nil, 12995), "80000000000032c3", "129.95", "129.95"},
		{connector.Float, rowwire.AppendFloat(nil, math.Copysign(0, -1)), "0000000000000000", "0", "0"},
		{connector.Float, rowwire.AppendFloat(nil, -math.NaN()), "7ff8000000000000", "NaN", `"NaN"`},
		{connector.Float, rowwire.AppendFloat32(nil, float32(math.Inf(1))), "7ff0000000000000", "+Inf", `"+Inf"`},
		{connector.Float, rowwire.AppendFloat32(nil, 0.1), "3fb999999999999a", "0.1", "0.1"},
		{connector.Time, rowwire.AppendTime(nil, time.Unix(-1, 5).In(time.FixedZone("", 3600))), "7fffffffffffffff00000005",
			"1969-12-31T23:59:59.000000005Z", `"1969-12-31T23:59:59.000000005Z"`},
		{connector.Text, rowwire.AppendText(nil, "a\"\n"), "0000000361220a", "a\"\n", `"a\"\n"`},
		{connector.Text, rowwire.AppendText(nil, ""), "00000000", "", `""`},
		{connector.Bytes, rowwire.AppendText(nil, []byte{0xff}), "00000001ff", "\xff", `"/w=="`},
		{connector.JSON, rowwire.AppendText(nil, "[1]"), "000000035b315d", "[1]", "[1]"},
	} {
		columns := []connector.Column{{Name: "a", Type: connector.Int, Nullable: true}, {Name: "b", Type: test.kind, Scale: 2}}
		plain, ok := rowwire.AppendKeyText(nil, test.value, connector.Table{Columns: columns, Key: []int{1}})
		array, _ := rowwire.AppendKeyText(nil, append(test.value[:len(test.value):len(test.value)], 0), connector.Table{Columns: columns, Key: []int{1, 0}})
		object := rowwire.AppendObject(nil, append([]byte{0}, test.value...), columns)
		want := []string{test.hex, test.plain, "[" + test.json + ",null]", `{"a":null,"b":` + test.json + "}"}
		if diff := cmp.Diff(want, []string{hex.EncodeToString(test.value), string(plain), string(array), string(object)}); diff != "" || !ok {
			t.Errorf("ok = %v (-want +got):\n%s", ok, diff)
		}
	}
}

func TestNoKeyText(t *testing.T) {
	columns := []connector.Column{{Nullable: true}}
	for _, table := range []connector.Table{{Columns: columns}, {Columns: columns, Key: []int{0}}} {
		if text, ok := rowwire.AppendKeyText([]byte("x"), []byte{0}, table); ok || string(text) != "x" {
			t.Errorf("key %v: got %q, %v", table.Key, text, ok)
		}
	}
}
