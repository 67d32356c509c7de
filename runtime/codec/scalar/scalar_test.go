package scalar_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/streamgen/streamgen/runtime/codec/scalar"
)

func randomInt(random *rand.Rand) int64 {
	n := int64(random.Uint64()) >> random.IntN(64)
	return n - n%int64(scalar.Pow10[random.IntN(1+random.IntN(19))])
}

// exact writes n / 10^scale by way of math/big.
func exact(n *big.Int, scale int) string {
	text := new(big.Rat).SetFrac(n, new(big.Int).SetUint64(scalar.Pow10[scale])).FloatString(scale + 1)
	return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
}

func TestDecimalsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		n, scale := randomInt(random), random.IntN(19)
		text := string(scalar.AppendDecimal(nil, n, scale))
		if want := exact(big.NewInt(n), scale); text != want {
			t.Fatalf("AppendDecimal(%d, %d) = %s, want %s", n, scale, text, want)
		}
		for _, text := range []string{text, fmt.Sprintf("%d.00e-%d", n, scale)} {
			if got, err := scalar.ParseDecimal(text, scale); got != n || err != nil {
				t.Fatalf("ParseDecimal(%s, %d) = %d, %v; want %d", text, scale, got, err, n)
			}
		}
	}
}

func TestDecimalLimits(t *testing.T) {
	for text, want := range map[string]int64{
		"92233720368547758.07": math.MaxInt64, "-92233720368547758.08": math.MinInt64,
		"0e99999999999999999999": 0, "-0": 0, "1." + strings.Repeat("0", 50): 100, "0." + strings.Repeat("0", 50) + "1E+51": 100,
	} {
		if got, err := scalar.ParseDecimal(text, 2); got != want || err != nil {
			t.Errorf("%s: got %d, %v; want %d", text, got, err, want)
		}
	}
	for _, text := range []string{
		"92233720368547758.08", "-92233720368547758.09", "184467440737095516.16", "1e99999999999999999999", "1e-99999999999999999999",
		"0.001", "1.00000000000000000001", "", "-", "1.", ".5", "01", "+1", "1e", " 1",
	} {
		if got, err := scalar.ParseDecimal(text, 2); err == nil {
			t.Errorf("%q gave %d, want an error", text, got)
		}
	}
}

func TestEpochsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for unit, scale := range map[time.Duration]int{time.Second: 9, time.Millisecond: 6, time.Microsecond: 3, time.Nanosecond: 0} {
		for range 10_000 {
			sec, nsec := randomInt(random)%6e10, randomInt(random)%1e9
			nanos := big.NewInt(sec)
			nanos.Mul(nanos, big.NewInt(1e9)).Add(nanos, big.NewInt(nsec))
			want := time.Unix(sec, nsec)
			text := string(scalar.AppendEpoch(nil, want, unit))
			got, err := scalar.ParseEpoch(text, unit)
			if text != exact(nanos, scale) || !got.Equal(want) || got.Location() != time.UTC || err != nil {
				t.Fatalf("%v ns in %v: wrote %s, read %v, %v", nanos, unit, text, got, err)
			}
		}
	}
	for text, want := range map[string]int64{"1.9": 1, "-1.1": -2} {
		if got, err := scalar.ParseEpoch(text, time.Nanosecond); got.UnixNano() != want || err != nil {
			t.Errorf("%s ns: got %v, %v; want %d", text, got, err, want)
		}
	}
}

func TestNumbersPrintAsInEncodingJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 100_000 {
		n := randomInt(random)
		if got := string(scalar.AppendInt(nil, n)); got != strconv.FormatInt(n, 10) {
			t.Fatalf("AppendInt(%d) = %s", n, got)
		}
		short := float64(n) / math.Pow10(random.IntN(10))
		for _, f := range []float64{short, math.Nextafter(short, 0)} {
			want, _ := json.Marshal(f)
			if got, err := scalar.AppendFloat(nil, f); string(got) != string(want) || err != nil {
				t.Fatalf("got %s, %v; want %s", got, err, want)
			}
		}
	}
}

func TestParseTime(t *testing.T) {
	const named = "2006-01-02 15:04 MST"
	paris := scalar.MustZone("Europe/Paris")
	for _, c := range []struct{ text, layout, want string }{
		{"2020-04-15T20:13:40Z", "", "2020-04-15T20:13:40Z"},
		{"2020-04-15t20:13:40,5z", "", "2020-04-15T20:13:40.5Z"},
		{"2020-04-15 20:13:40.564", "", "2020-04-15T20:13:40.564+02:00"},
		{"2020-02-29T20:13:40", "", "2020-02-29T20:13:40+01:00"},
		{"2020-04-15 20:13:40.1234567899-03:30", "", "2020-04-15T20:13:40.123456789-03:30"},
		{"2020-04-15 20:13:40 +0545", "", "2020-04-15T20:13:40+05:45"},
		{"2020-04-15 20:13:40+00", "", "2020-04-15T20:13:40Z"},
		{"2020-04-15T1:13:40Z", "", "2020-04-15T01:13:40Z"},
		{"2021-02-29 20:13:40", "", ""},
		{"2020-04-31 20:13:40", "", ""},
		{"2020-04-15 24:00:00", "", ""},
		{"2020-04-15 20:13:40.", "", ""},
		{"2020-04-15 20:13:40 ", "", ""},
		{"2020-04-15 20:13:40+25:00", "", ""},
		{"2020-04-15", "", ""},
		{"2020-04-15 20:13 CEST", named, "2020-04-15T20:13:00+02:00"},
		{"2020-04-15 20:13 GMT", named, "2020-04-15T20:13:00Z"},
		{"2020-04-15 20:13 PDT", named, ""},
	} {
		parsed, err := scalar.ParseTime(c.text, c.layout, paris)
		got := ""
		if err == nil {
			got = parsed.Format(time.RFC3339Nano)
		}
		if got != c.want {
			t.Errorf("%q: got %q, %v; want %q", c.text, got, err, c.want)
		}
	}
}

func FuzzParseTime(f *testing.F) {
	f.Add("2020-02-29T20:13:40.564-03:30")
	f.Fuzz(func(t *testing.T, text string) {
		got, err := scalar.ParseTime(text, "", time.UTC)
		if want, wantErr := time.Parse(time.RFC3339, text); wantErr == nil && (err != nil || !got.Equal(want)) {
			t.Fatalf("%q: got %v, %v; want %v", text, got, err, want)
		}
	})
}
