package file

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

var stateless = connector.Env{Name: stateful.Name, Log: stateful.Log}

func openHolder(t *testing.T, settings config.FileSink, env connector.Env, resume []byte) (connector.Appender, error) {
	sink, err := OpenSink(t.Context(), &config.Sink{File: &settings}, connector.SinkEnv{Env: env, Resume: resume, PathFields: []string{"A", "B"}, Header: []byte("head\n")})
	if err != nil {
		return nil, err
	}
	return sink.(connector.Appender), nil
}

func routeOf(values ...string) (route []byte) {
	for _, value := range values {
		route = connector.AppendRoute(route, connector.TextValue(value), "")
	}
	return route
}

func put(t *testing.T, sink connector.Appender, line string, values ...string) {
	t.Helper()
	if router, ok := sink.(connector.Router); ok {
		must(t, router.Route(routeOf(values[:len(router.Fields())]...), []byte(line+"\n")))
	} else {
		must(t, sink.Append([]byte(line+"\n")))
	}
}

func checkpoint(t *testing.T, sink connector.Appender) []byte {
	t.Helper()
	must(t, sink.(connector.Holder).Prepare(false))
	position := sink.Position()
	must(t, sink.Sync())
	must(t, sink.(connector.Holder).Committed())
	return position
}

// visible returns the text of the files that a reader sees.
func visible(t *testing.T) contents {
	t.Helper()
	got := contents{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && !strings.Contains(path, ".streamgen-") {
			got[path], err = readAll(t, path, nil, stateless)
		}
		return err
	}))
	return got
}

func wantVisible(t *testing.T, want contents) {
	t.Helper()
	if diff := cmp.Diff(want, visible(t)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func TestCrashesChangeNoFile(t *testing.T) {
	roll := &config.Roll{Size: 30, Every: time.Hour}
	for _, settings := range []config.FileSink{
		{Path: "out/{A}/{B}.txt"}, {Path: "out/{A}.zst"}, {Path: "out/all.gz"}, {Path: "out/all.txt", Roll: roll}, {Path: "out/{A}/{B}.gz", Roll: roll},
	} {
		var want contents
		for seed := range uint64(3) { // the first is undisturbed
			t.Chdir(t.TempDir())
			random := rand.New(rand.NewPCG(seed, 0))
			crashes := func() bool { return seed > 0 && random.IntN(6) == 0 }
			var stored []byte
			complete := contents{}
			for next, ended := 0, false; !ended; {
				sink, err := openHolder(t, settings, stateful, stored)
				must(t, err)
				holder := sink.(connector.Holder)
				if stored == nil {
					stored = checkpoint(t, sink)
				}
				row := next
				add := func(count int) {
					for end := min(row+count, 60); row < end; row++ {
						put(t, sink, fmt.Sprint("row ", row), fmt.Sprint(row/25), fmt.Sprint(row%2))
					}
					for _, second := range []int64{0, 20} {
						_, err := holder.Tick(time.Unix(second, 0))
						must(t, err)
					}
				}
				for !ended {
					if add(random.IntN(15)); crashes() {
						break
					}
					must(t, holder.Prepare(row == 60))
					position, reached := sink.Position(), row
					add(random.IntN(4)) // while the checkpoint is being stored
					if must(t, sink.Sync()); crashes() {
						break
					}
					if stored, next = position, reached; crashes() {
						break
					}
					must(t, holder.Committed())
					ended = reached == 60
				}
				must(t, sink.Close())
				if settings.Roll != nil {
					now := visible(t)
					for name, text := range complete {
						if now[name] != text {
							t.Fatalf("%s, seed %d: %s has changed after it appeared", settings.Path, seed, name)
						}
					}
					complete = now
				}
			}
			if seed == 0 {
				want = visible(t)
				all := strings.Join(slices.Collect(maps.Values(want)), "")
				if strings.Count(all, "row") != 60 || strings.Count(all, "head") != len(want) {
					t.Errorf("%s: got %q", settings.Path, want)
				}
			} else if diff := cmp.Diff(want, visible(t)); diff != "" {
				t.Errorf("%s, seed %d:\n%s", settings.Path, seed, diff)
			}
		}
	}
}

func TestRollsByTime(t *testing.T) {
	t.Chdir(t.TempDir())
	settings := config.FileSink{Path: "{A}.txt", Roll: &config.Roll{Size: 1 << 20, Every: time.Minute}}
	sink, err := openHolder(t, settings, stateful, nil)
	must(t, err)
	tick := func(second int64) bool {
		changed, err := sink.(connector.Holder).Tick(time.Unix(second, 0))
		must(t, err)
		return changed
	}
	tick(0)
	put(t, sink, "1", "a")
	early := tick(59)
	put(t, sink, "2", "b")
	if early || !tick(60) {
		t.Error("a file is not due after exactly a minute")
	}
	wantVisible(t, contents{})
	position := checkpoint(t, sink)
	wantVisible(t, contents{"a-00000001.txt": "head\n1\n"})
	must(t, sink.Close())

	// A reader may take a complete file away, and a new path completes the files of the old one.
	must(t, os.Remove("a-00000001.txt"))
	sink, err = openHolder(t, config.FileSink{Path: "one.txt"}, stateful, position)
	must(t, err)
	must(t, sink.Close())
	wantVisible(t, contents{"b-00000002.txt": "head\n2\n", "one.txt": "head\n"})
}

func TestAnyTextHasAFileOfItsOwn(t *testing.T) {
	long := strings.Repeat("é", 4000)
	texts := []string{"", ".", "..", "../../x", "/", "a/b", `a\b`, "a%2Fb", "\x00", "\xff", "\uFFFD", "a", "A", "a.", "a ", "a-", "-a", "-", "é", "e\u0301",
		"CON", "nul.txt", "%empty", "%null", "c:", ".streamgen", long, long + "x"}
	for _, folds := range []bool{false, true} {
		p := patternOf(&config.FileSink{Path: "{A}-{B}"})
		p.folds = folds
		seen := map[string]bool{}
		for _, a := range texts {
			for _, b := range texts {
				name := p.name(routeOf(a, b), 0)
				if folds {
					name = strings.ToLower(name)
				}
				if seen[name] || len(name) > 200 || name[0] == '.' || strings.ContainsAny(name, "/\\:\x00 ") || strings.HasSuffix(name, ".") {
					t.Errorf("%.20q and %.20q give %s", a, b, name)
				}
				seen[name] = true
			}
		}
	}
	p := patternOf(&config.FileSink{Path: "{A}"})
	for text, want := range map[string]string{"Books": "Books", "example.com": "example.com", "..": "%2E%2E", "CON": "%43ON", "Köln 1": "Köln%201"} {
		if got := p.name(routeOf(text), 0); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestLinksLeadNowhere(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("out", 0o777))
	must(t, os.MkdirAll("private", 0o777))
	if err := os.Symlink(filepath.Join("..", "private"), "out/a"); err != nil {
		t.Skip(err)
	}
	sink, err := openHolder(t, config.FileSink{Path: "out/{A}/{B}"}, stateless, nil)
	must(t, err)
	put(t, sink, "1", "a", "b")
	wantError(t, sink.Close(), "escapes")
	wantVisible(t, contents{})
}

func TestReplacesOnlyItsOwnOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(env connector.Env, values ...string) {
		sink, err := openHolder(t, config.FileSink{Path: "{A}.txt"}, env, nil)
		must(t, err)
		for _, value := range values {
			put(t, sink, value, value)
		}
		must(t, sink.(connector.Holder).Prepare(true))
		must(t, sink.Close())
	}
	run(stateless, "a", "b", "c")
	write(t, "b.txt", "edited\n")
	write(t, "d.txt", "mine\n")
	write(t, "e.txt", "notes\n")
	run(stateless, "c", "d")
	wantVisible(t, contents{"b.txt": "edited\n", "c.txt": "head\nc\n", "d.txt": "head\nd\n", ".d.txt.old1": "mine\n", "e.txt": "notes\n"})
	run(stateful)
	wantVisible(t, contents{"b.txt": "edited\n", ".c.txt.old1": "head\nc\n", ".d.txt.old2": "head\nd\n", ".d.txt.old1": "mine\n", "e.txt": "notes\n"})
}

func TestTreeRefusals(t *testing.T) {
	t.Chdir(t.TempDir())
	settings := config.FileSink{Path: "out/{A}.txt"}
	sink, err := openHolder(t, settings, stateful, nil)
	must(t, err)
	old := checkpoint(t, sink)
	for i := range 300 {
		put(t, sink, "1", fmt.Sprint(i))
	}
	if position := checkpoint(t, sink); len(position) > len(old)+10 {
		t.Errorf("the position grows with the files: %s", position)
	}
	_, err = openHolder(t, settings, stateless, nil)
	wantError(t, err, "being written")
	must(t, sink.Close())
	_, err = openHolder(t, settings, stateful, old)
	checkRefusal(t, err, "old copy")
	for path, cause := range map[string]string{"s3://bucket/out": "reading only", "{C}": "go generate", "{A}{B}": "share a file", "{A}/../x": ".."} {
		_, err := openHolder(t, config.FileSink{Path: path}, stateless, nil)
		wantError(t, err, cause)
	}
}

func TestChangedHeaderIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"one.gz", "{A}.txt"} {
		settings := config.FileSink{Path: path}
		sink, err := openHolder(t, settings, stateful, nil)
		must(t, err)
		put(t, sink, "1", "a")
		env := connector.SinkEnv{Env: stateful, Resume: checkpoint(t, sink), PathFields: []string{"A"}, Header: []byte("other\n")}
		must(t, sink.Close())
		_, err = OpenSink(t.Context(), &config.Sink{File: &settings}, env)
		checkRefusal(t, err, "another header")
	}
}
