package file

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/streamgen/streamgen/runtime/config"
	"github.com/streamgen/streamgen/runtime/connector"
)

func openSink(t *testing.T, path string, env connector.Env, resume []byte) (connector.Appender, error) {
	sink, err := OpenSink(t.Context(), &config.Sink{File: &config.FileSink{Path: path}}, connector.SinkEnv{Env: env, Resume: resume})
	if err != nil {
		return nil, err
	}
	return sink.(connector.Appender), nil
}

// appendTo opens a sink, appends lines and returns the position after them.
func appendTo(t *testing.T, path string, env connector.Env, resume []byte, lines string) []byte {
	t.Helper()
	sink, err := openSink(t, path, env, resume)
	must(t, err)
	must(t, sink.Append([]byte(lines)))
	position := sink.Position()
	must(t, sink.Sync())
	must(t, sink.Close())
	return position
}

type contents = map[string]string

func checkTree(t *testing.T, want contents) {
	t.Helper()
	got := contents{}
	must(t, fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		got[path] = string(content)
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func TestRollsBackOrSetsAside(t *testing.T) {
	t.Chdir(t.TempDir())
	const path = "a/b/out"
	empty := appendTo(t, path, stateful, nil, "")
	appendTo(t, path, stateful, empty, "undone\n")
	first := appendTo(t, path, stateful, empty, "1\n")
	appendTo(t, path, stateful, first, "undone")
	idle := appendTo(t, path, stateful, first, "")
	absolute, err := filepath.Abs(path)
	must(t, err)
	appendTo(t, absolute, stateful, idle, "2\n")
	checkTree(t, contents{path: "1\n2\n"})

	appendTo(t, path, stateful, nil, "3\n")
	appendTo(t, path, stateful, appendTo(t, "other", stateful, nil, "4\n"), "5\n")
	appendTo(t, "other", connector.Env{}, nil, "replaced\n")
	checkTree(t, contents{path: "5\n", "a/b/.out.old1": "1\n2\n", "a/b/.out.old2": "3\n", "other": "replaced\n"})
}

func TestChangedOutput(t *testing.T) {
	long := strings.Repeat("x", 2*chunkBytes)
	reset, dry := stateful, stateful
	reset.Reset, dry.DryRun = true, true
	for refusal, c := range map[string]struct {
		before     contents
		afterReset string
	}{
		"missing":       {contents{}, "new\n"},
		"shorter":       {contents{"out": "one\ntw"}, "one\nnew\n"},
		"other content": {contents{"out": "uno\ndos\ntres\n" + long}, "uno\ndos\ntres\nnew\n"},
	} {
		t.Chdir(t.TempDir())
		position := appendTo(t, "out", stateful, nil, "one\ntwo\n")
		must(t, os.Remove("out"))
		for path, content := range c.before {
			write(t, path, content)
		}
		for _, env := range []connector.Env{stateful, dry} {
			_, err := openSink(t, "out", env, position)
			checkRefusal(t, err, refusal)
			checkTree(t, c.before)
		}
		position = appendTo(t, "out", reset, position, "")
		appendTo(t, "out", reset, position, "undone\n") // a reset that is left in place changes nothing
		appendTo(t, "out", reset, position, "new\n")
		checkTree(t, contents{"out": c.afterReset})
	}
}

func TestOthersLeaveAnOpenFileAlone(t *testing.T) {
	t.Chdir(t.TempDir())
	live, err := openSink(t, "out", stateful, nil)
	must(t, err)
	defer live.Close()
	start := live.Position()
	must(t, live.Append([]byte("live\n")))
	for _, env := range []connector.Env{{}, stateful} {
		if _, err := openSink(t, "out", env, nil); err == nil || !strings.Contains(err.Error(), "running job") {
			t.Errorf("got %v", err)
		}
		env.DryRun = true
		appendTo(t, "out", env, start, "")
		appendTo(t, "new/out", env, nil, "")
	}
	checkTree(t, contents{"out": "live\n"})
	if _, err := os.Stat("new"); err == nil {
		t.Error("a dry run made a folder")
	}
}

func TestDeviceHasNoPosition(t *testing.T) {
	if position := appendTo(t, os.DevNull, stateful, nil, "gone\n"); position != nil {
		t.Errorf("got %q", position)
	}
}

func TestAsideStartsOnAFreshLine(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "late.jsonl", "whole\ncu")
	for range 2 {
		aside := &Aside{Name: "late", Dir: os.Getwd, Log: stateful.Log}
		must(t, aside.Append([]byte("next\n")))
		must(t, aside.Sync())
		must(t, aside.Close())
	}
	checkTree(t, contents{"late.jsonl": "whole\ncu\nnext\nnext\n"})
}
