package file

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/connector"
)

// readLines returns each line, with "too large" for those that are.
func readLines(input io.Reader, piped bool) (lines []string, err error) {
	woken := make(chan struct{}, 1)
	r := &reader{name: "in", input: io.NopCloser(input), size: 16}
	if piped {
		r.input = newPipe(r.input, func() {
			select {
			case woken <- struct{}{}:
			default:
			}
		})
	}
	for {
		var batch connector.Batch
		status, err := r.Poll(&batch)
		if err != nil || status == connector.Finished {
			return lines, err
		}
		if status == connector.Waiting {
			<-woken
		}
		for _, record := range batch.Records {
			if record.Offset != int64(len(lines)) {
				return nil, fmt.Errorf("line %d has offset %d", len(lines), record.Offset)
			}
			if len(record.Value) > connector.MaxRecordBytes {
				record.Value = []byte("too large")
			}
			lines = append(lines, string(record.Value))
		}
	}
}

func TestLines(t *testing.T) {
	largest := strings.Repeat("x", connector.MaxRecordBytes)
	for name, c := range map[string]struct {
		input string
		want  []string
	}{
		"empty":            {"", nil},
		"no final newline": {"a\nb", []string{"a", "b"}},
		"windows":          {"\uFEFFa\r\n \t\r\n\r\nb\r\n", []string{"a\r", " \t\r", "\r", "b\r"}},
		"many":             {strings.Repeat("ab\n", 2000), strings.Fields(strings.Repeat("ab ", 2000))},
		"the largest":      {largest + "\nb", []string{largest, "b"}},
		"too large":        {"a\n" + largest + "x\nb\n" + largest + largest + largest + "\nc\n" + largest + "yyy", []string{"a", "too large", "b", "too large", "c", "too large"}},
	} {
		for _, piped := range []bool{false, true} {
			input := io.Reader(strings.NewReader(c.input))
			if piped && len(c.input) < 1e4 {
				input = iotest.OneByteReader(input)
			}
			got, err := readLines(input, piped)
			if err != nil || !cmp.Equal(c.want, got) {
				t.Errorf("%s, piped %v: got %.40q, %v", name, piped, got, err)
			}
		}
	}
}

func TestForeignFilesAreRefused(t *testing.T) {
	for want, text := range map[string]string{
		"UTF-16": "\xff\xfe{\x00}\x00\n\x00", "workbook": "PK\x03\x04\x14", "Avro": "Obj\x01\x04\n", "Parquet": "PAR1\x15\x04",
	} {
		if _, err := readLines(strings.NewReader(text), false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestMatch(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"in/b", "in/a", "in/folder/c", "odd[1]", "in/.a.old1", "in/.parts/d"} {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for pattern, want := range map[string]string{
		"in/*": "[in/a in/b]", "odd[1]": "[odd[1]]", "in": "is a folder", "out/*": "no file matches",
		"./in/*/*": "[in/folder/c]", "in/.*": "[in/.a.old1]", "in/../in/.parts/*": "[in/.parts/d]",
	} {
		if got := filepath.ToSlash(fmt.Sprint(Match(pattern))); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
}
