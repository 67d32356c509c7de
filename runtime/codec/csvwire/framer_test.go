package csvwire_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/codec/csvwire"
	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

var columns = csvwire.Source{{Name: "name", Needed: true}, {Name: "value", Needed: true}}

// read decodes a file that arrives so many bytes at a time. Each record has that much spare capacity, filled with delimiters.
func read(t *testing.T, file string, step, spare int) (rows []string) {
	framer, records := csvwire.NewFramer(columns), make([]connector.Record, len(file))
	var r csvwire.Reader
	var text []byte
	var line int64
	for done := 0; done < len(file); done += step {
		rest, n, err := framer.Cut(append(text, file[done:min(done+step, len(file))]...), done+step >= len(file), records, &line)
		if err != nil {
			t.Fatalf("%q: %v", file, err)
		}
		for _, record := range records[:n] {
			r.Use(framer.Header(), columns, config.CSV{})
			padded := slices.Concat(record.Value, slices.Repeat([]byte{','}, spare))
			rows = append(rows, fmt.Sprint(record.Offset, decode(&r, slices.Clip(padded)[:len(record.Value)])))
		}
		text = rest
	}
	return rows
}

func decode(r *csvwire.Reader, record []byte) string {
	if !r.Begin(record) {
		return r.Finish().Error()
	}
	var name string
	var number float64
	var at time.Time
	csvwire.String(r, 0, &name)
	csvwire.Float(r, 1, &number)
	csvwire.Time(r, 1, &at, "", time.UTC)
	return fmt.Sprintf("%q %v %v %v", name, number, at, r.Finish())
}

func TestRowsDoNotDependOnHowTheFileArrives(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	pieces := []string{`"`, `""`, ",", ",", ",", "\n", "\n", "\r\n", " ", "1", "20", ".", "-", "é", "\xff", "'=", "2024-1-2", "3:04", "Jan", "/", "some longer text, here"}
	for range 3000 {
		file := "Title\nname,value\n"
		for range random.IntN(40) {
			file += pieces[random.IntN(len(pieces))]
		}
		if diff := cmp.Diff(read(t, file, len(file), 0), read(t, file, 1+random.IntN(5), 40)); diff != "" {
			t.Fatalf("%q (-whole +in pieces):\n%s", file, diff)
		}
	}
}
