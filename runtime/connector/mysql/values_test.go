package mysql_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/connector/database/sinktest"
)

var noon = time.Date(2024, 3, 1, 12, 0, 0, 0, time.UTC)

func TestWideKeysAndAwkwardNames(t *testing.T) {
	f := setUp(t, connector.Table{Key: []int{3, 0, 1, 2}, Columns: []column{
		{Name: "se`lect", Type: connector.Text, Nullable: true},
		{Name: "a?b", Type: connector.Text},
		{Name: "key", Type: connector.Bytes, Nullable: true},
		{Name: "at", Type: connector.Time},
		{Name: "doc", Type: connector.JSON},
	}})
	f.Settings.MySQL.Table = f.Name + ".or`der; --"
	f.Settings.MySQL.DSN = config.Secret(strings.TrimSuffix(f.DSN, f.Name))
	f.open().Write(f.Row(nil, "x", nil, noon, "1"), f.Row("", "x", nil, noon, "2"), f.Row(nil, "x", "", noon, "3"))
	f.open().Write(f.Row(nil, "x", nil, noon, `{"b":92233720368547758.07,"a":1}`), f.Deletion(nil, "x", "", noon))
	f.expect("SELECT * FROM `or``der; --` ORDER BY LENGTH(doc)",
		"|x|NULL|2024-03-01 12:00:00.000000|2", `NULL|x|NULL|2024-03-01 12:00:00.000000|{"b":92233720368547758.07,"a":1}`)
}

func TestSessionOverridesTheDSN(t *testing.T) {
	f := setUp(t, keyed(text, column{Type: connector.Time}), "CREATE TABLE t (k VARBINARY(9) PRIMARY KEY, v TIMESTAMP(6) NULL)")
	f.Settings.MySQL.DSN += "?SQL_MODE=%27ANSI,NO_BACKSLASH_ESCAPES%27&time_zone=%27%2B08:00%27&loc=Local&charset=gbk&autocommit=0&parseTime=true"
	f.open().Write(f.Row(`é\'`, noon.Add(-1)))
	f.expect("SELECT k, UNIX_TIMESTAMP(v) FROM t", fmt.Sprintf(`é\'|%d.999999`, noon.Unix()-1))
	mentions(t, f.TryWrite(f.Row("far", noon.AddDate(500, 0, 0))), "never accept")
}

func TestRowsNeverAccepted(t *testing.T) {
	moment := column{Type: connector.Time}
	for name, test := range map[string]struct {
		column    column
		sqlType   string
		good, bad any
		cause     string
	}{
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
			sinktest.NeverAccepted(t, f.Sink, test.good, test.bad, test.cause)
		})
	}
}

func TestJSONColumnRoundsNothing(t *testing.T) {
	f := setUp(t, keyed(integer, column{Type: connector.JSON}), "CREATE TABLE t (k INT PRIMARY KEY, v JSON)").open()
	for i, number := range []string{"129.95", "0.30000000000000004", "18446744073709551615", "92233720368547758.07", "18446744073709551617"} {
		if err := f.TryWrite(f.Row(i, "["+number+"]")); err != nil && i > 2 { // MariaDB's JSON is text, and takes them all
			mentions(t, err, "column v", "would round "+number)
		} else {
			f.expect(fmt.Sprint("SELECT v FROM t WHERE k = ", i), "["+number+"]")
		}
	}
}

func TestRowOverThePacketLimit(t *testing.T) {
	f := setUp(t, keyed(integer, column{Type: connector.Bytes})).open()
	limit, _ := strconv.Atoi(f.Rows("SELECT @@max_allowed_packet")[0])
	mentions(t, f.TryWrite(f.Row(1, strings.Repeat("x", limit/2))), `{"k":1}`, "max_allowed_packet")
	f.Write(f.Row(2, strings.Repeat("x", 2<<20)))
	f.expect("SELECT k, LENGTH(v) FROM t", "2|2097152")
}

func TestKeyThatDoesNotFitTouchesNoOther(t *testing.T) {
	f := setUp(t, keyed(column{Type: connector.Time}, integer)).open()
	f.Write(f.Row(noon, 1))
	mentions(t, f.TryWrite(f.Row(noon.Add(1), 2)), "column k", "12:00:00.000000001Z")
	f.Write(f.Deletion(noon.Add(1)))
	f.expect("SELECT v FROM t", "1")
}
