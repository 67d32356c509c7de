package main

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/streamgen/streamgen/bench/internal/nexmark"
	"github.com/streamgen/streamgen/bench/internal/records"
)

// A generator writes so many events to dir, as SOURCE-0.jsonl and up for each source.
type generator func(description []byte, events int64, dir string) error

// generators are named after their packages in internal/.
var generators = map[string]generator{
	"nexmark": nexmark.Write,
	"records": records.Write,
}

// data returns the folder of a workload's input.
func (b *bench) data(w *workload, events int64) (string, error) {
	file := w.file(w.Data)
	description, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	var head struct{ Generator string }
	if err := yaml.Unmarshal(description, &head); err != nil {
		return "", fmt.Errorf("%s: %w", file, err)
	}
	generate := generators[head.Generator]
	if generate == nil {
		return "", fmt.Errorf("%s: no generator %q: there are %s", file, head.Generator, names(generators))
	}
	// A change to the description or to the generator makes new data.
	version := sha256.New()
	version.Write(description)
	if err := copyFiles(version, filepath.Join(b.root, "internal", head.Generator), ".go"); err != nil {
		return "", err
	}
	name := fmt.Sprintf("data-%s-%d-%x", filepath.Base(filepath.Dir(file)), events, version.Sum(nil)[:4])
	return b.cached(name, func(dir string) error {
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		return generate(description, events, dir)
	})
}

// copyFiles writes the contents of the files in dir that have the extension, other than tests.
func copyFiles(to io.Writer, dir, extension string) error {
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if filepath.Ext(file.Name()) != extension || strings.HasSuffix(file.Name(), "_test.go") {
			continue
		}
		f, err := os.Open(filepath.Join(dir, file.Name()))
		if err != nil {
			return err
		}
		_, err = io.Copy(to, f)
		f.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
