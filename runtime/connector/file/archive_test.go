package file

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
	"github.com/streamgen/streamgen/runtime/internal/s3test"
	"github.com/streamgen/streamgen/runtime/internal/wake"
)

// pack makes a member or frame of each piece. The gzip is the standard library's, with a name in each header.
func pack(t *testing.T, name string, pieces ...string) string {
	var all bytes.Buffer
	for _, piece := range pieces {
		if strings.HasSuffix(name, ".gz") {
			w := gzip.NewWriter(&all)
			w.Name = "piece"
			_, err := io.WriteString(w, piece)
			must(t, err)
			must(t, w.Close())
			continue
		}
		data, err := compressionOf(name).pack([]byte(piece))
		must(t, err)
		all.Write(data)
	}
	return all.String()
}

func numbered(label string, count int) string {
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, "%s %d %s\n", label, i, strings.Repeat("x", i%97))
	}
	return string(text)
}

// An archive is an open source, whose files are read a batch at a time.
type archive struct {
	t       *testing.T
	source  connector.Source
	readers []connector.Reader
	texts   [][]byte
	woken   wake.Signal
}

func openArchive(t *testing.T, path string, at []connector.Position, env connector.Env) (*archive, error) {
	source, err := OpenSource(t.Context(), &config.Source{File: &config.File{Path: path}}, env)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { must(t, source.Close()) })
	partitions, err := source.Partitions(t.Context())
	must(t, err)
	a := &archive{t: t, source: source, woken: wake.New(), texts: make([][]byte, len(partitions))}
	for i, p := range partitions {
		var from *connector.Position
		if at != nil {
			from = &at[i]
		}
		r, err := source.Read(t.Context(), p, from, a.woken.Raise)
		if err != nil {
			return nil, err
		}
		a.readers = append(a.readers, r)
	}
	return a, nil
}

// round takes one batch from each file, as when they overlap in time.
func (a *archive) round() (more bool, err error) {
	for i, r := range a.readers {
		var batch connector.Batch
		status, err := r.Poll(&batch)
		for ; status == connector.Waiting && err == nil; status, err = r.Poll(&batch) {
			a.woken.Wait(a.t.Context())
		}
		if err != nil {
			return false, err
		}
		for _, record := range batch.Records {
			a.texts[i] = append(append(a.texts[i], record.Value[:min(len(record.Value), 200)]...), '\n')
		}
		more = more || status != connector.Finished
	}
	return more, nil
}

func (a *archive) rest() (err error) {
	for more := true; more; {
		more, err = a.round()
	}
	return err
}

func (a *archive) positions() (at []connector.Position) {
	for _, r := range a.readers {
		at = append(at, r.Position())
	}
	return at
}

func readAll(t *testing.T, path string, at []connector.Position, env connector.Env) (string, error) {
	a, err := openArchive(t, path, at, env)
	if err != nil {
		return "", err
	}
	err = a.rest()
	return string(bytes.Join(a.texts, nil)), err
}

func wantError(t *testing.T, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want %q", err, cause)
	}
}

func TestDamageNeverPassesForAShorterFile(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second := numbered("a", 20), numbered("b", 20)
	for _, name := range []string{"in.gz", "in.zst"} {
		whole := pack(t, name, first, second)
		sound := map[int]string{len(pack(t, name, first)): first, len(whole): first + second}
		for size := range len(whole) + 1 {
			write(t, name, whole[:size])
			got, err := readAll(t, name, nil, stateful)
			if want, ok := sound[size]; !ok {
				wantError(t, err, "cut off")
			} else if err != nil || got != want {
				t.Errorf("%s with %d bytes: got %q, %v", name, size, got, err)
			}
		}
		for at := range len(whole) {
			damaged := []byte(whole)
			damaged[at] ^= 4
			write(t, name, string(damaged))
			if got, err := readAll(t, name, nil, stateful); err == nil && got != first+second {
				t.Errorf("%s damaged at %d: got %q", name, at, got)
			}
		}
		write(t, name, first)
		_, err := readAll(t, name, nil, stateful)
		wantError(t, err, "as its name says")
	}
}

func TestBombIsOneInvalidRecord(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "in.zst", strings.Repeat(pack(t, "in.zst", strings.Repeat("x", 1<<20)), 40)+pack(t, "in.zst", "\nnext\n"))
	a, err := openArchive(t, "in.zst", nil, stateful)
	must(t, err)
	largest := 0
	for more := true; more; largest = max(largest, cap(a.readers[0].(*fetched).buffer)) {
		more, err = a.round()
		must(t, err)
	}
	if got := string(a.texts[0]); got != strings.Repeat("x", 200)+"\nnext\n" || largest > 2*connector.MaxRecordBytes {
		t.Errorf("got %q with a buffer of %d bytes", got, largest)
	}
}

// occupy leaves only a few seats, so that a few files make a crowd.
func occupy(t *testing.T) {
	seatsTaken.Add(seatCount - 2)
	t.Cleanup(func() {
		if left := seatsTaken.Add(2 - seatCount); left != 0 {
			t.Errorf("%d seats are still taken", left)
		}
	})
}

func TestCrowdResumes(t *testing.T) {
	for _, place := range []string{"local", "s3"} {
		t.Run(place, func(t *testing.T) {
			t.Chdir(t.TempDir())
			occupy(t)
			glob, put := "*", func(name, content string) { write(t, name, content) }
			if place == "s3" {
				bucket, prefix := s3test.Folder(t)
				glob, put = bucket.URL(prefix+"[^.]*"), func(name, content string) { must(t, bucket.Put(t.Context(), prefix+name, []byte(content))) }
			}
			var want []string
			for i := range 12 {
				name := fmt.Sprintf("%02d ü+%%.jsonl%s", i, []string{"", ".gz", ".zst"}[i%3])
				text := numbered(fmt.Sprint(i), i*i*60)
				want = append(want, text)
				put(name, pack(t, name, text[:len(text)/3], text[len(text)/3:]))
			}
			got := make([]string, len(want))
			var at []connector.Position
			for _, rounds := range []int{1, 0, 7, 1000} {
				a, err := openArchive(t, glob, at, stateful)
				must(t, err)
				for range rounds {
					_, err := a.round()
					must(t, err)
				}
				for i, text := range a.texts {
					got[i] += string(text)
				}
				at = a.positions()
			}
			for i := range want {
				if got[i] != want[i] {
					t.Errorf("file %d: got %d bytes, want %d", i, len(got[i]), len(want[i]))
				}
			}
			put("01 ü+%.jsonl.gz", pack(t, ".gz", numbered("other", 90)))
			_, err := readAll(t, glob, at, stateful)
			checkRefusal(t, err, "other content")
			reset := stateful
			reset.Reset = true
			text, err := readAll(t, glob, at, reset)
			must(t, err)
			if diff := cmp.Diff(numbered("other", 90), text); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFileReplacedBetweenTurns(t *testing.T) {
	for _, name := range []string{"in", "in.gz"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			seatsTaken.Add(seatCount)
			defer seatsTaken.Add(-seatCount)
			write(t, name, pack(t, name, numbered("a", 20000)))
			a, err := openArchive(t, name, nil, stateful)
			must(t, err)
			_, err = a.round()
			must(t, err)
			write(t, "new", pack(t, name, numbered("b", 30000)))
			must(t, os.Rename("new", name))
			wantError(t, a.rest(), "has changed")
		})
	}
}

func TestS3OutageAndReplacement(t *testing.T) {
	text := numbered("a", 5000)
	var requests atomic.Int32
	var replaced atomic.Bool
	mended := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			fmt.Fprintf(w, `<ListBucketResult><Contents><Key>in</Key><ETag>"false"</ETag><Size>%d</Size></Contents></ListBucketResult>`, len(text))
			return
		}
		switch requests.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		case 2:
			<-mended
		}
		w.Header().Set("ETag", fmt.Sprintf(`"%t"`, replaced.Load()))
		whole := httptest.NewRecorder()
		whole.Header().Set("ETag", w.Header().Get("ETag"))
		http.ServeContent(whole, r, "", time.Time{}, strings.NewReader(text))
		maps.Copy(w.Header(), whole.Header())
		w.WriteHeader(whole.Code)
		_, _ = io.CopyN(w, whole.Body, 50000) // every answer breaks off
	}))
	defer server.Close()
	s3test.Use(t, server.URL)

	a, err := openArchive(t, "s3://bucket/*", nil, stateful)
	must(t, err)
	for r := a.readers[0]; !strings.Contains(r.(connector.Gauged).Gauge().Trouble, "503"); time.Sleep(time.Millisecond) {
		if status, err := r.Poll(new(connector.Batch)); status != connector.Waiting || err != nil {
			t.Fatalf("in an outage: got %v, %v", status, err)
		}
	}
	close(mended)
	must(t, a.rest())
	if string(a.texts[0]) != text {
		t.Errorf("got %d bytes, want %d", len(a.texts[0]), len(text))
	}

	before := requests.Load()
	if rest, err := readAll(t, "s3://bucket/*", a.positions(), stateful); rest != "" || err != nil || requests.Load() != before {
		t.Errorf("a finished object is fetched again: %q, %v", rest, err)
	}
	replaced.Store(true)
	_, err = readAll(t, "s3://bucket/*", nil, stateful)
	wantError(t, err, "replaced")
}
