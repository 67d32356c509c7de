package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/streamgen/streamgen/golden/internal/sim"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

func randomKinds(random *rand.Rand) Kinds {
	pieces := []string{"=1+1", "-", "-5", "+", "@", "'", `"`, ",", ";", "\t", "\n", "\r", " ", "é", "a", "NULL", "sep="}
	text := func() (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	at := time.UnixMilli(random.Int64N(4e12) - 1e12).UTC()
	v := Kinds{
		ID: Code(text()), Text: text(), Big: random.Uint64() >> random.IntN(64), Ratio: float32(random.NormFloat64()), Number: "-1.5e3",
		Float: float64(random.IntN(2e6)-1e6) / math.Pow10(random.IntN(12)), Epoch: at, Local: at,
	}
	if random.IntN(3) > 0 {
		v.Maybe, v.Small, v.Flag, v.Day = new(text()), new(int8(random.Int())), new(random.IntN(2) == 0), new(at.Truncate(24*time.Hour))
		v.Cents, v.Blob, v.Addr = new(int64(random.Uint64())>>random.IntN(64)), []byte("\xf8"+text()), netip.MustParseAddr("::1")
		v.Prices, v.Place, v.Any, v.Extra = []int64{-150, 7}, &Place{text()}, []any{text(), 1.5}, &Extra{random.Int()}
	}
	return v
}

func TestRowsReadBackAndHoldNoFormula(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var d kindsCSVDecoder
	d.reader.Use(connector.CSVHeader{}, kindsCSVColumns, config.CSV{})
	const header = "id,text,maybe,small,big,ratio,float,cents,flag,number,blob,epoch,local,day,addr,prices,place,any,count\n"
	file := []byte(header)
	for range 3000 {
		want, got := randomKinds(random), Kinds{}
		record, err := appendKindRowsCSV(nil, &want)
		check(t, err)
		if _, err := d.decode(record, &got); err != nil {
			t.Fatalf("%q: %v", record, err)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.Addr{})); diff != "" {
			t.Fatalf("%q (-want +got):\n%s", record, diff)
		}
		file = append(append(file, record...), '\n')
	}
	rows, err := stdcsv.NewReader(bytes.NewReader(file)).ReadAll()
	check(t, err)
	for _, row := range rows {
		for _, cell := range row {
			_, notNumber := strconv.ParseFloat(cell, 64)
			if bare := strings.TrimLeft(cell, " "); notNumber != nil && strings.IndexAny(bare, "=+-@\t\r") == 0 {
				t.Fatalf("a spreadsheet would evaluate %q", cell)
			}
		}
	}
	dir, status, said := run(t, map[string]string{"kinds.csv": string(file)})
	if status != 0 || output(t, dir, "kind_rows.csv") != string(file) {
		t.Errorf("the job did not copy the file; status %d: %s", status, said)
	}
}

func TestADeleteHasOnlyItsKey(t *testing.T) {
	t.Chdir(t.TempDir())
	s := sim.NewScript(t, NewCsvJob())
	s.Partition("plain", 0).Add(`{"eventTime":70000}`)
	s.Restart(1)
	for _, record := range []string{"1,=a,1,1000,", "2,b,0,70000,", "3,=a,-2,2000,"} {
		s.Partition("orders", 0).Add(record)
		s.Wait(time.Second)
	}
	check(t, s.Live.Close())
	if got, want := output(t, "", "totals.csv"), "category,end,amount,_deleted\n'=a,60,1,false\n'=a,60,,true\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// orders returns the same events in both formats, with a column that the type lacks.
func orders() (asCSV, asJSON [][]byte) {
	random := rand.New(rand.NewPCG(7, 8))
	categories := []string{"toys", "health", "automotive", "books", "electronics", "garden", "clothing", "pets"}
	var rows, objects []byte
	for i := range 1 << 15 {
		values := []any{100000000 + i, random.IntN(1e6), categories[random.IntN(len(categories))], float64(random.IntN(50000)) / 100, 1704067199686 + i, random.IntN(50) == 0}
		rows = fmt.Appendf(rows, "o-%d,u%d,%s,%v,%d,%v\n", values...)
		objects = fmt.Appendf(objects, `{"orderId":"o-%d","userId":"u%d","category":%q,"amount":%v,"eventTime":%d,"isTest":%v}`+"\n", values...)
	}
	lines := func(text []byte) (all [][]byte) {
		for len(text) > 0 {
			end := bytes.IndexByte(text, '\n')
			all, text = append(all, text[:end]), text[end+1:]
		}
		return all
	}
	return lines(rows), lines(objects)
}

const ordersHeader = "orderId,userId,category,amount,eventTime,isTest"

func newOrdersDecoder() *ordersCSVDecoder {
	d := new(ordersCSVDecoder)
	d.reader.Use(connector.CSVHeader{Line: ordersHeader, Delimiter: ',', Newline: '\n'}, ordersCSVColumns, config.CSV{})
	return d
}

func TestOrdersEqualTheirJSON(t *testing.T) {
	asCSV, asJSON := orders()
	d := newOrdersDecoder()
	for i := range asCSV {
		var got, want Order
		_, err := d.decode(asCSV[i], &got)
		if check(t, json.Unmarshal(asJSON[i], &want)); err != nil || got != want {
			t.Fatalf("%s gives %+v, %v", asCSV[i], got, err)
		}
	}
}

func TestNothingAllocates(t *testing.T) {
	var d salesCSVDecoder
	d.reader.Use(connector.CSVHeader{}, salesCSVColumns, config.CSV{})
	records := [][]byte{[]byte("a,2024-01-02T03:04:00Z,1.5,2,x"), []byte(`"é ""b""",13 Jan 2024 3:04 PM,"1.234,50",1 000,'=x`)}
	var v Sale
	var out []byte
	allocations := testing.AllocsPerRun(100, func() {
		for _, record := range records {
			_, err := d.decode(record, &v)
			check(t, err)
			out, err = appendSaleRowsCSV(out[:0], &v)
			check(t, err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkDecode(b *testing.B) {
	asCSV, asJSON := orders()
	for _, c := range []struct {
		name   string
		lines  [][]byte
		decode func([]byte, *Order) (uint64, error)
	}{{"csv", asCSV, newOrdersDecoder().decode}, {"json", asJSON, new(orderDecoder).decode}} {
		b.Run(c.name, func(b *testing.B) {
			var v Order
			for i := 0; b.Loop(); i++ {
				if _, err := c.decode(c.lines[i&(len(c.lines)-1)], &v); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	_, lines := orders()
	rows := make([]Order, len(lines))
	for i, line := range lines {
		check(b, json.Unmarshal(line, &rows[i]))
	}
	for name, encode := range map[string]func([]byte, *Order) ([]byte, error){"csv": appendOrderRowsCSV, "json": appendOrder} {
		b.Run(name, func(b *testing.B) {
			var out []byte
			var err error
			for i := 0; b.Loop(); i++ {
				if out, err = encode(out[:0], &rows[i&(len(rows)-1)]); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestAnOutputHoldsWhatItsNamePromises(t *testing.T) {
	for path, want := range map[string]string{"x.ndjson": `{"category":"a"`, "x.tsv": "cannot be written", "x.csv.xz": "cannot be written"} {
		t.Chdir(t.TempDir())
		check(t, os.WriteFile("in.jsonl", []byte(`{"category":"a","amount":1,"eventTime":10}`), 0o600))
		args := []string{"run", "--in=plain=in.jsonl", "--out=sale_rows=sales.csv", "--out=total_rows=" + path}
		for _, source := range []string{"orders", "sales", "kinds", "cells"} {
			args = append(args, "--in="+source+"="+os.DevNull)
		}
		var log bytes.Buffer
		status := NewCsvJob().Command(t.Context(), args, &log, &log)
		got := log.String()
		if status == 0 {
			got = output(t, "", path)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
