package gen

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/streamgen/streamgen/gen/internal/emit"
)

// obsolete lists the files in dir, other than current, that the generator wrote.
func obsolete(dir, current string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !strings.HasSuffix(path, "_gen.go") || path == current {
			continue
		}
		// A merge conflict may have pushed the header down a line.
		code, _ := os.ReadFile(path)
		if bytes.Contains(code[:min(len(code), 256)], []byte(emit.Header)) {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// Stale reports whether Write would change anything.
func (r *Result) Stale() bool {
	old, _ := os.ReadFile(r.File)
	// A checkout on Windows may have changed the line ends.
	return !bytes.Equal(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n")), r.Code) || len(r.Obsolete) > 0
}

// Write replaces the generated file atomically, if it has changed, and removes the obsolete ones.
func (r *Result) Write() error {
	if !r.Stale() {
		return nil
	}
	temp := filepath.Join(filepath.Dir(r.File), "."+filepath.Base(r.File)+".tmp")
	if err := os.WriteFile(temp, r.Code, 0o666); err != nil {
		return errors.Join(err, os.RemoveAll(temp))
	}
	err := os.Rename(temp, r.File)
	for _, path := range r.Obsolete {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
