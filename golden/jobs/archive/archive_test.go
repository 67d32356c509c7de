package archive

import (
	"compress/gzip"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/job"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, o job.Options) error {
	j := NewArchiveJob()
	j.Options = o
	j.Options.Log = slog.New(slog.DiscardHandler)
	return j.Run(t.Context())
}

// read returns the text of the files in a folder, except the sink's own.
func read(t *testing.T, folder string) map[string]string {
	files, texts := os.DirFS(folder), map[string]string{}
	must(t, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path[0] == '.' {
			return err
		}
		file, err := files.Open(path)
		must(t, err)
		defer file.Close()
		text := io.Reader(file)
		if strings.HasSuffix(path, ".gz") {
			text, err = gzip.NewReader(file)
			must(t, err)
		}
		content, err := io.ReadAll(text)
		texts[path] = string(content)
		return err
	}))
	return texts
}

func TestFieldsChooseFiles(t *testing.T) {
	sales := []string{
		`{"shop":"../x","till":1,"amount":4,"time":10}` + "\n",
		`{"shop":"A","till":null,"amount":1,"time":20}` + "\n",
		`{"shop":"a","till":1,"amount":8,"time":31536000}` + "\n",
	}
	want := map[string]map[string]string{
		"days": {
			"1970/01/01/%2E.%2Fx.jsonl": `{"shop":"../x","end":"1970-01-01T00:01:00Z","amount":4}` + "\n",
			"1970/01/01/A.jsonl":        `{"shop":"A","end":"1970-01-01T00:01:00Z","amount":1}` + "\n",
			"1971/01/01/a.jsonl":        `{"shop":"a","end":"1971-01-01T00:01:00Z","amount":8}` + "\n",
		},
		"rolled": {"1970/1-00000001.jsonl.gz": sales[0], "1970/%null-00000002.jsonl.gz": sales[1], "1971/1-00000003.jsonl.gz": sales[2]},
		"tills":  {"1.jsonl": `{"till":1,"amount":4}` + "\n" + `{"till":1,"_deleted":true}` + "\n"},
	}
	for _, state := range []string{"", "state"} {
		t.Chdir(t.TempDir())
		must(t, os.Mkdir("in", 0o777))
		must(t, os.WriteFile("in/sales", []byte(strings.Join(sales, "")), 0o666))
		for range 2 {
			must(t, run(t, job.Options{State: state}))
			for folder, files := range want {
				if diff := cmp.Diff(files, read(t, folder)); diff != "" {
					t.Errorf("%s with state %q:\n%s", folder, state, diff)
				}
			}
		}
	}
	for _, o := range []job.Options{{In: []string{"sales=tills/*"}}, {Out: []string{"days=tills/{Shop}.jsonl"}}} {
		if err := run(t, o); err == nil || !strings.Contains(err.Error(), "would write over") {
			t.Errorf("%v%v: got %v", o.In, o.Out, err)
		}
	}
}

func TestManyFiles(t *testing.T) {
	const files, each = 600, 60
	for name, timeOf := range map[string]func(file, i int) int{
		"in turn":     func(file, i int) int { return file*each + i },
		"overlapping": func(file, i int) int { return i*files + file },
	} {
		t.Chdir(t.TempDir())
		must(t, os.Mkdir("in", 0o777))
		sums := make([]int, files*each/60)
		for file := range files {
			var text []byte
			for i := range each {
				text = fmt.Appendf(text, `{"shop":"a","amount":%d,"time":%d}`+"\n", file+i, timeOf(file, i))
				sums[timeOf(file, i)/60] += file + i
			}
			must(t, os.WriteFile(fmt.Sprint("in/", file), text, 0o666))
		}
		must(t, run(t, job.Options{Parallelism: 3, Out: []string{"rolled=" + os.DevNull}}))
		var got []int
		for _, line := range slices.Sorted(strings.Lines(read(t, "days")["1970/01/01/a.jsonl"])) {
			var sum int
			_, err := fmt.Sscanf(line[strings.LastIndexByte(line, ':'):], ":%d", &sum)
			must(t, err)
			got = append(got, sum)
		}
		if diff := cmp.Diff(sums, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
