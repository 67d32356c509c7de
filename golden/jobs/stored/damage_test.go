package stored

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/streamgen/streamgen/runtime/checkpoint"
	"github.com/streamgen/streamgen/runtime/checkpoint/disk"
)

// rewrite changes the first entry with a prefix, in a checkpoint whose checksums are right.
func rewrite(prefix string, change func([]byte) []byte) func() {
	return func() {
		store := must(disk.Open("state", disk.Options{}))
		var delta checkpoint.Delta
		check(store.Scan(prefix, func(key, value []byte) error {
			if delta.Size() == 0 {
				delta.Add(checkpoint.Put, key, change(bytes.Clone(value)))
			}
			return nil
		}))
		check(store.Commit(&delta))
		check(store.Close())
	}
}

// spoil changes the largest of the files that match a pattern.
func spoil(pattern string, change func([]byte) []byte) func() {
	return func() {
		var largest string
		var content []byte
		for _, path := range must(filepath.Glob(pattern)) {
			if b := must(os.ReadFile(path)); len(b) > len(content) {
				largest, content = path, b
			}
		}
		check(os.WriteFile(largest, change(content), 0o600))
	}
}

func replace(old, with string) func([]byte) []byte {
	return func(b []byte) []byte { return bytes.Replace(b, []byte(old), []byte(with), 1) }
}

func halve(b []byte) []byte { return b[:len(b)/2] }
func flip(b []byte) []byte  { b[len(b)/2] ^= 1; return b }

func TestBadCheckpointsStopTheJob(t *testing.T) {
	fixture := fixtures()[0]
	for name, c := range map[string]struct {
		harm     func()
		want     string
		commands string
	}{
		"foreign":            {rewrite("manifest", replace(`"stored"`, `"other"`)), `that of the job "other"`, "run check"},
		"newer":              {rewrite("manifest", replace(`"Version":`, `"Version":9`)), "built with a newer streamgen", "run check state"},
		"truncated manifest": {rewrite("manifest", halve), "is damaged", "run check state"},
		"truncated entry":    {rewrite("state/running/", halve), "restoring stream running: the stored bytes do not fit", "run"},
		"corrupt data":       {spoil("state/checkpoint.db/*", flip), "is damaged", "run check state"},
		"truncated data":     {spoil("state/checkpoint.db/*", halve), "is damaged", "run check state"},
		"corrupt head":       {spoil("state/checkpoint.head", flip), "is damaged", "run check state"},
		"truncated head":     {spoil("state/checkpoint.head", halve), "is damaged", "run check state"},
	} {
		t.Run(name, func(t *testing.T) {
			enter(t, fixture)
			c.harm()
			for command := range strings.FieldsSeq(c.commands) {
				var out strings.Builder
				_, j := resume(1)
				if status := j.Command(t.Context(), []string{command, "--bounded"}, &out, &out); status != 1 || !strings.Contains(out.String(), c.want) {
					t.Errorf("%s exits with %d, and does not say %q:\n%s", command, status, c.want, &out)
				}
			}
		})
	}
}
