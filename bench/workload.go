package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"
)

// A workload is a folder's workload.yaml. README.md explains its keys.
type workload struct {
	name, dir string

	Events     int64
	Data       string
	Shared     string
	FilesOnly  bool
	Output     map[string]string
	Compare    string
	DataStream string
	Memory     string
}

// loadWorkloads returns the workloads in dir that match the patterns, or all if there are none.
func loadWorkloads(dir string, patterns []string) ([]*workload, error) {
	if len(patterns) == 0 {
		patterns = []string{"*"}
	}
	var workloads []*workload
	for _, pattern := range patterns {
		files, err := filepath.Glob(filepath.Join(dir, pattern, "workload.yaml"))
		if err != nil || len(files) == 0 {
			return nil, fmt.Errorf("no workload in %s matches %q", dir, pattern)
		}
		for _, file := range files {
			w, err := loadWorkload(file)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", file, err)
			}
			if !slices.ContainsFunc(workloads, func(other *workload) bool { return other.name == w.name }) {
				workloads = append(workloads, w)
			}
		}
	}
	return workloads, nil
}

func loadWorkload(file string) (*workload, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	dir := filepath.Dir(file)
	w := &workload{name: filepath.Base(dir), dir: dir, Data: "data.yaml", Compare: "FROM output"}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(w); err != nil {
		return nil, err
	}
	if w.Events <= startupEvents || len(w.Output) == 0 {
		return nil, errors.New("a workload needs its number of events and its output columns")
	}
	return w, nil
}

func (w *workload) file(name string) string { return filepath.Join(w.dir, name) }
