package csv

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/golden/internal/sim"
)

// run gives each source the files under its name, or an empty one. It returns the folder of the outputs, and the log.
func run(t *testing.T, files map[string]string, flags ...string) (dir string, status int, said string) {
	t.Helper()
	dir = t.TempDir()
	args := []string{"run", "--parallelism=1"}
	for _, source := range []string{"orders", "plain", "sales", "kinds", "cells"} {
		check(t, os.WriteFile(filepath.Join(dir, source+".empty"), nil, 0o600))
		args = append(args, "--in", source+"="+filepath.Join(dir, source+".*"))
	}
	for name, text := range files {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	for _, out := range []string{"total_rows.csv", "order_rows.csv", "sale_rows.csv", "kind_rows.csv", "cell_rows.jsonl"} {
		sink, _, _ := strings.Cut(out, ".")
		args = append(args, "--out", sink+"="+filepath.Join(dir, out))
	}
	t.Chdir(dir)
	var log bytes.Buffer
	status = NewCsvJob().Command(t.Context(), append(args, flags...), &log, &log)
	return dir, status, log.String()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func output(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	check(t, err)
	return string(text)
}

const cleanSales = `shop,soldAt,price,units,note
Köln,2024-01-02T03:04:00Z,1234.5,1200,"a, ""b"""
Oslo,2024-01-13T15:00:00Z,-0.25,3,
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanSales) }
	delimited := func(by string) string { return swap(`a, `, `a, `, ",", by) }
	const first, second = "2024-01-02T03:04:00Z", "2024-01-13T15:00:00Z"
	for name, c := range map[string]struct{ text, set string }{
		"clean":            {text: cleanSales},
		"byte-order mark":  {text: "\uFEFF" + swap("shop", `"shop"`)},
		"CRLF":             {text: swap("\n", "\r\n")},
		"CR":               {text: swap("\n", "\r")},
		"no last newline":  {text: strings.TrimSpace(cleanSales)},
		"semicolons":       {text: delimited(";")},
		"tabs":             {text: delimited("\t")},
		"spaces":           {text: delimited(", ")},
		"sep line":         {text: "sep=:\n" + swap(`a, `, `a, `, ",", ":", first, `"`+first+`"`, second, `"`+second+`"`)},
		"header spelling":  {text: swap("shop", " SHOP ", "soldAt", "\"Sold\nat\"")},
		"empty rows":       {text: "\n,,,,\n" + swap("\n", "\n\n,,,,\n  \n")},
		"title":            {text: "Sales, \"by shop\nprice\n\n" + cleanSales},
		"empty columns":    {text: swap("\n", ",,\n")},
		"short row":        {text: swap("3,\n", "3\n")},
		"all quoted":       {text: swap("shop", `"shop"`, "3,\n", `"3",""`+"\n")},
		"repeated header":  {text: swap("Oslo", "shop,soldAt,price,units,note\n\uFEFFShop,Sold At,Price,Units,Note\nOslo")},
		"thousands":        {text: swap("1234.5", `"1,234.50"`, "1200", "1 200", "-0.25", "(.25)", ",3,", ",3.0,")},
		"decimal commas":   {text: swap("1234.5", `"1.234,5"`, "-0.25", "\"\u22120,25\"")},
		"named mark":       {text: swap("1234.5", `"1234,500"`, "1200", "1.200", "-0.25", `"-0,25"`), set: "decimal=comma"},
		"dots":             {text: swap(first, "02.01.2024 03:04", second, "2024/1/13 15:00")},
		"month names":      {text: swap(first, `"Tue, 2 Jan 2024 04:04:00 +0100"`, second, `"January 13, 2024 3:00 PM UTC"`)},
		"minus at the end": {text: swap("-0.25", "0.25-", "1200", "１２００")},
		"order shown":      {text: swap(first, "02/01/2024 03:04", second, "13/01/2024 15:00")},
		"groups shown":     {text: swap("1234.5", `"1,234.500"`, "1200", `"1,200"`)},
		"point shown":      {text: swap("a, ", "a, ", ",", ";", "1200", "1,200")},
		"comma shown":      {text: swap("a, ", "a, ", ",", ";", "1234.5", "1234,5", "-0.25", "-0,25", "1200", "1.200")},
		"named date order": {text: swap(first, "1/2/2024 3:04:00 AM", second, "1/13/2024 15:00"), set: "dates=month-first"},
	} {
		t.Run(name, func(t *testing.T) {
			var flags []string
			if c.set != "" {
				flags = []string{"--set", "sources.sales.csv." + c.set}
			}
			dir, status, said := run(t, map[string]string{"sales.csv": c.text}, flags...)
			if status != 0 || strings.Contains(said, "invalid record") {
				t.Fatalf("status %d: %s", status, said)
			}
			want := cleanSales
			if name == "month names" {
				want = swap(first, "2024-01-02T04:04:00+01:00")
			}
			if diff := cmp.Diff(want, output(t, dir, "sale_rows.csv")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanSales) }
	const at = "2024-01-13T15:00:00Z"
	for _, c := range []struct {
		text   string
		status int
		want   string
	}{
		{swap("price", "prize"), 1, `line 1: the header has no column "price" (is it "prize"?)`},
		{swap("note", "price"), 1, `two columns named "price"`},
		{swap("shop,soldAt,price,units,note\n", ""), 1, `no header row names the columns "shop", "soldAt"`},
		{`{"shop":"a"}`, 1, "it looks like JSON"},
		{"\xff\xfes\x00", 1, "is UTF-16 text"},
		{swap("ö", "\xf6"), 1, `line 2: column shop: "K\xf6ln" is not UTF-8`},
		{swap("-0.25", `"1,250"`), 1, `line 3: column price: "1,250" has either a decimal mark or a thousands separator`},
		{swap(",", ";", "1234.5", "5", "-0.25", "1.250"), 1, `line 3: column price: "1.250" has either`},
		{swap(",", "\t", "1234.5", "2,5", "-0.25", "1.250"), 1, `line 3: column price: "1.250" has either`},
		{swap(",3,", ",1.23457E+11,"), 1, `line 3: column units: "1.23457E+11" has an exponent`},
		{swap(at, "01/02/2024"), 1, `line 3: column soldAt: "01/02/2024" has either its day or its month first`},
		{swap(at, "13/02/24"), 1, "has a year of two digits"},
		{cleanSales + "soldAt,shop,price,units\n", 1, "line 4: \"soldAt,shop,price,units\" is a header with other columns"},
		{swap(at, "31.02.2024"), 0, "is not a time"},
		{swap(at, "2024-01-13 15:00 EST"), 0, "is not a time"},
		{swap(at, ""), 0, "line 3: column soldAt: required, but empty"},
		{swap("-0.25", "0,25"), 0, "line 3: the row has 6 cells, but the header names 5"},
		{swap(",3,", ""), 0, "line 3: the row has only 3 cells"},
		{swap("-0.25", "12 34"), 0, "is not a number"},
		{swap("-0.25", "n/a"), 0, "is not a number"},
		{swap("-0.25", "$3"), 0, "is not a number"},
	} {
		_, status, said := run(t, map[string]string{"sales.csv": c.text})
		if status != c.status || !strings.Contains(said, c.want) {
			t.Errorf("%q: status %d, want %d and %s in:\n%s", c.text, status, c.status, c.want, said)
		}
	}
	if _, status, said := run(t, map[string]string{"plain.csv": cleanSales}); status != 1 || !strings.Contains(said, "add format: csv") {
		t.Errorf("CSV for a JSON source: status %d: %s", status, said)
	}
}

func TestOnlyColumnsThatAreReadAreNeeded(t *testing.T) {
	if _, status, said := run(t, map[string]string{"orders.csv": "category,amount,eventTime\n"}); status != 1 || !strings.Contains(said, `no column "isTest"`) {
		t.Errorf("status %d: %s", status, said)
	}
	dir, status, said := run(t, map[string]string{
		"orders.1.csv": "category,amount,eventTime,isTest\na,1,1000,FALSE\na,8,1000,yes\n",
		"orders.2.csv": "isTest;other;eventTime;amount;category\n0;x;2000;2,5;a\n",
	})
	if got, want := output(t, dir, "total_rows.csv"), "category,end,amount,_deleted\na,60,3.5,false\n"; status != 0 || got != want {
		t.Errorf("status %d, rows %q, want %q: %s", status, got, want, said)
	}
}

func cells(t *testing.T, text string) (rows []Cells) {
	t.Helper()
	dir, status, said := run(t, map[string]string{"cells.csv": text})
	if status != 0 {
		t.Fatal(said)
	}
	for line := range strings.Lines(output(t, dir, "cell_rows.jsonl")) {
		rows = append(rows, Cells{})
		check(t, json.Unmarshal([]byte(line), &rows[len(rows)-1]))
	}
	return rows
}

func TestAStrayQuoteCostsOneLine(t *testing.T) {
	got := cells(t, "a,b\n1,\"open\n2,5\" disk\n3,\"x\ny\"\n\"4,z\n5,\"q\"\n6,\"never\n7,end\n")
	want := []Cells{{A: "2", B: `5" disk`, Line: 2}, {A: "3", B: "x\ny", Line: 3}, {A: "5", B: "q", Line: 6}, {A: "7", B: "end", Line: 8}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestSpectrum(t *testing.T) {
	dir := os.Getenv("STREAMGEN_TEST_DATA")
	if dir == "" {
		t.Skip("STREAMGEN_TEST_DATA is not set")
	}
	files, _ := filepath.Glob(filepath.Join(dir, "csv", "*.csv"))
	if len(files) == 0 {
		t.Fatalf("no csv/*.csv in %s", dir)
	}
	for _, file := range files {
		var want []Cells
		expected := json.NewDecoder(strings.NewReader(output(t, "", strings.TrimSuffix(file, "csv")+"json")))
		expected.DisallowUnknownFields()
		check(t, expected.Decode(&want))
		got := cells(t, output(t, "", file))
		for i := range got {
			got[i].Line = 0
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", file, diff)
		}
	}
}

func TestKafkaRecordsHoldTheFieldsInOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	s := sim.NewScript(t, NewCsvJob())
	p := s.Partition("sales", 0)
	for _, record := range []string{"shop,soldAt,price,units,note", `a,2024-01-02 03:04,"1,250",1,`, "b,2024-01-02 03:04,1.25,2,\"x\ny\"\r\n"} {
		p.Add(record)
	}
	s.Restart(1)
	s.Wait(time.Minute)
	check(t, s.Live.Close())
	if got, want := string(s.Lines("sale_rows")), "b,2024-01-02T03:04:00Z,1.25,2,\"x\ny\"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
