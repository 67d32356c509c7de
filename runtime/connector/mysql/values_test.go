package mysql_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

var noon = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

func TestEachTypeIsExactAsKeyAndValue(t *testing.T) {
	for name, test := range map[string]struct {
		column column
		values []any
		want   []string
	}{
		"text": {text,
			[]any{"", "a", "A", "á", "a ", "a\x00", "😀", `x'); DROP TABLE t;--`, `\'?`},
			[]string{"", "a", "A", "á", "a ", "a\x00", "😀", `x'); DROP TABLE t;--`, `\'?`}},
		"bytes": {column{Type: connector.Bytes}, []any{"", "\xff", "\xff\x00"}, []string{"", "\xff", "\xff\x00"}},
		"bool":  {column{Type: connector.Bool}, []any{false, true}, []string{"0", "1"}},
		"int": {integer,
			[]any{0, 1 << 53, 1<<53 + 1, math.MinInt64},
			[]string{"0", "9007199254740992", "9007199254740993", "-9223372036854775808"}},
		"uint": {column{Type: connector.Uint},
			[]any{uint64(math.MaxUint64), uint64(math.MaxUint64 - 1)},
			[]string{"18446744073709551615", "18446744073709551614"}},
		"float": {column{Type: connector.Float},
			[]any{0.0, 0.3, 0.30000000000000004, math.MaxFloat64, 5e-324},
			[]string{"0", "0.3", "0.30000000000000004", "1.7976931348623157e+308", "5e-324"}},
		"decimal": {column{Type: connector.Decimal, Scale: 2},
			[]any{0, 12995, -5, math.MaxInt64, math.MaxInt64 - 1},
			[]string{"0.00", "129.95", "-0.05", "92233720368547758.07", "92233720368547758.06"}},
		"time": {column{Type: connector.Time},
			[]any{time.Time{}, noon.In(time.FixedZone("", 8*3600)), noon.Add(time.Microsecond), time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)},
			[]string{"0001-01-01 00:00:00.000000", "2024-03-01 12:00:00.000000", "2024-03-01 12:00:00.000001", "2000-01-01 00:00:00.000000"}},
	} {
		for _, nullable := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/nullable=", nullable), func(t *testing.T) {
				t.Parallel()
				c, values, texts := test.column, test.values, test.want
				if c.Nullable = nullable; nullable {
					values, texts = append([]any{nil}, values...), append([]string{"NULL"}, texts...)
				}
				table := keyed(c, c)
				table.Columns = append(table.Columns, column{Name: "n", Type: connector.Int})
				f := setUp(t, table)
				var want []string
				for i := range values {
					want = append(want, texts[i]+"|"+texts[i])
				}
				for range 2 { // a restart writes them again
					f.open()
					for i, v := range values {
						f.write(f.row(v, v, i))
					}
				}
				for i, v := range values {
					f.expect("SELECT k, v FROM t ORDER BY n", want[i:]...)
					f.write(f.deletion(v))
				}
				f.expect("SELECT k FROM t")
			})
		}
	}
}

func TestFloatsRoundTrip(t *testing.T) {
	f := setUp(t, keyed(integer, column{Type: connector.Float})).open()
	random := rand.New(rand.NewPCG(1, 1))
	var rows []connector.Row
	var want []string
	for i := range 2500 {
		v := math.Float64frombits(random.Uint64() &^ (1 << 52)) // finite
		rows, want = append(rows, f.row(i, v)), append(want, strconv.FormatFloat(v, 'g', -1, 64))
	}
	f.write(rows...)
	f.expect("SELECT v FROM t ORDER BY k", want...)
	for i := range rows {
		rows[i].Value = nil
	}
	f.write(rows[1:]...)
	f.expect("SELECT k FROM t", "0")
}

func TestWideKeysAndAwkwardNames(t *testing.T) {
	f := setUp(t, connector.Table{Key: []int{3, 0, 1, 2}, Columns: []column{
		{Name: "se`lect", Type: connector.Text, Nullable: true},
		{Name: "a?b", Type: connector.Text},
		{Name: "key", Type: connector.Bytes, Nullable: true},
		{Name: "at", Type: connector.Time},
		{Name: "doc", Type: connector.JSON},
	}})
	f.settings.MySQL.Table = f.Name + ".or`der; --"
	f.settings.MySQL.DSN = config.Secret(strings.TrimSuffix(f.DSN, f.Name))
	f.open().write(f.row(nil, "x", nil, noon, "1"), f.row("", "x", nil, noon, "2"), f.row(nil, "x", "", noon, "3"))
	f.open().write(f.row(nil, "x", nil, noon, `{"b":92233720368547758.07,"a":1}`), f.deletion(nil, "x", "", noon))
	f.expect("SELECT * FROM `or``der; --` ORDER BY LENGTH(doc)",
		"|x|NULL|2024-03-01 12:00:00.000000|2", `NULL|x|NULL|2024-03-01 12:00:00.000000|{"b":92233720368547758.07,"a":1}`)
}

func TestTableOfOnlyAKey(t *testing.T) {
	f := setUp(t, connector.Table{Columns: sums.Columns[:1], Key: []int{0}}).open()
	f.write(f.row("a"))
	f.write(f.row("a"), f.row("b"))
	f.expect("SELECT k FROM t ORDER BY k", "a", "b")
}

func TestLastRowOfAKeyWinsAgainAfterARestart(t *testing.T) {
	f := setUp(t, sums)
	for range 2 {
		f.open().write(f.row("a", 1), f.row("gone", 1), f.deletion("b"), f.row("a", 3), f.row("b", 2), f.deletion("gone"), f.row("a", 7))
		f.expect("SELECT k, v FROM t ORDER BY k", "a|7", "b|2")
	}
}

func TestSessionOverridesTheDSN(t *testing.T) {
	f := setUp(t, keyed(text, column{Type: connector.Time}), "CREATE TABLE t (k VARBINARY(9) PRIMARY KEY, v TIMESTAMP(6) NULL)")
	f.settings.MySQL.DSN += "?SQL_MODE=%27ANSI,NO_BACKSLASH_ESCAPES%27&time_zone=%27%2B08:00%27&loc=Local&charset=gbk&autocommit=0&parseTime=true"
	f.open().write(f.row(`é\'`, noon.Add(-1)))
	f.expect("SELECT k, UNIX_TIMESTAMP(v) FROM t", fmt.Sprintf(`é\'|%d.999999`, noon.Unix()-1))
	mentions(t, f.tryWrite(f.row("far", noon.AddDate(500, 0, 0))), "never accept")
}

func TestRowsNeverAccepted(t *testing.T) {
	float, moment := column{Type: connector.Float}, column{Type: connector.Time}
	for name, test := range map[string]struct {
		column    column
		sqlType   string
		good, bad any
		cause     string
	}{
		"NaN":            {float, "DOUBLE", 1.5, math.NaN(), "column v: MySQL has no NaN"},
		"infinity":       {float, "DOUBLE", 1.5, math.Inf(-1), "column v: MySQL has no -Inf"},
		"invalid UTF-8":  {text, "TEXT", "é", "\xff", "column v: the text is not valid"},
		"too long":       {text, "VARCHAR(2)", "éé", "abc", "column v: a length of 3"},
		"spaces cut":     {text, "VARCHAR(2)", "a ", "ab ", "column v: a length of 3"},
		"long spaces":    {text, "TINYTEXT", "a", "é" + strings.Repeat(" ", 254), "column v: a length of 256"},
		"spaces trimmed": {text, "CHAR(5)", "a", "a ", "column v: char(5) would drop"},
		"other charset":  {text, "VARCHAR(5) CHARSET latin1", "é", "😀", "Incorrect string value"},
		"padded":         {column{Type: connector.Bytes}, "BINARY(2)", "ab", "a", "column v: binary(2) would pad"},
		"out of range":   {integer, "TINYINT", 1, 128, "column 'v'"},
		"wide decimal":   {column{Type: connector.Decimal, Scale: 2}, "DECIMAL(4,2)", 9999, 10000, "column 'v'"},
		"fraction":       {moment, "DATETIME", noon, noon.Add(time.Millisecond), "column v: datetime cannot hold"},
		"time of day":    {moment, "DATE", noon.Add(12 * time.Hour), noon, "column v: date cannot hold"},
		"year":           {moment, "DATETIME", noon, noon.AddDate(9000, 0, 0), "column v: datetime cannot hold"},
		"nil":            {column{Type: connector.Int, Nullable: true}, "INT NOT NULL", 1, nil, "column v: the value is nil"},
		"constraint":     {integer, "INT, CONSTRAINT positive CHECK (v > 0)", 1, 0, "positive"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, keyed(integer, test.column), "CREATE TABLE t (k INT PRIMARY KEY, v "+test.sqlType+") CHARSET utf8mb4")
			rows := []connector.Row{f.row(1, test.good), f.row(2, test.bad), f.row(3, test.good)}
			mentions(t, f.open().tryWrite(rows...), `{"k":2}`, test.cause, "--set sinks.db.on_error=skip")

			var skipped []string
			f.env.Skip = func(line []byte) error { skipped = append(skipped, string(line)); return nil }
			f.open().write(rows...)
			f.expect("SELECT k FROM t ORDER BY k", "1", "3")
			if len(skipped) != 1 || !strings.Contains(skipped[0], `"row":{"k":2,`) {
				t.Errorf("skipped %q", skipped)
			}
		})
	}
}

func TestJSONColumnRoundsNothing(t *testing.T) {
	f := setUp(t, keyed(integer, column{Type: connector.JSON}), "CREATE TABLE t (k INT PRIMARY KEY, v JSON)").open()
	for i, number := range []string{"129.95", "0.30000000000000004", "18446744073709551615", "92233720368547758.07", "18446744073709551617"} {
		if err := f.tryWrite(f.row(i, "["+number+"]")); err != nil && i > 2 { // MariaDB's JSON is text, and takes them all
			mentions(t, err, "column v", "would round "+number)
		} else {
			f.expect(fmt.Sprint("SELECT v FROM t WHERE k = ", i), "["+number+"]")
		}
	}
}

func TestRowOverThePacketLimit(t *testing.T) {
	f := setUp(t, keyed(integer, column{Type: connector.Bytes})).open()
	limit, _ := strconv.Atoi(f.Rows("SELECT @@max_allowed_packet")[0])
	mentions(t, f.tryWrite(f.row(1, strings.Repeat("x", limit/2))), `{"k":1}`, "max_allowed_packet")
	f.write(f.row(2, strings.Repeat("x", 2<<20)))
	f.expect("SELECT k, LENGTH(v) FROM t", "2|2097152")
}

func TestKeyThatDoesNotFitTouchesNoOther(t *testing.T) {
	f := setUp(t, keyed(column{Type: connector.Time}, integer)).open()
	f.write(f.row(noon, 1))
	mentions(t, f.tryWrite(f.row(noon.Add(1), 2)), "column k", "12:00:00.000000001Z")
	f.write(f.deletion(noon.Add(1)))
	f.expect("SELECT v FROM t", "1")
}

func BenchmarkWrite(b *testing.B) {
	f := setUp(b, connector.Table{Key: []int{0, 1}, Columns: []column{
		{Name: "category", Type: connector.Text}, {Name: "window_end", Type: connector.Int}, {Name: "amount", Type: connector.Float},
	}}).open()
	const rows = 10_000
	var chunk []byte
	for i := range rows {
		chunk = connector.AppendRow(chunk, f.row(fmt.Sprint("category-", i*7919%1000), 1700000000000+i/1000*60000, float64(i)*1.07))
	}
	for b.Loop() {
		b.StopTimer()
		f.Exec("TRUNCATE t")
		b.StartTimer()
		if err := f.writer.Write(b.Context(), 1, connector.Rows{chunk}); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N*rows)/b.Elapsed().Seconds(), "rows/s")
}
